"""Rebuilds the bundled model from public data. Run it again after a kill and it goes on."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from opinex.training.pooled import pooled_job
from opinex.training.trainer import run_job


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    work: Annotated[Path, typer.Option(help="Where the fp32 original goes.")] = Path("models/pooled-fp32"),
) -> None:
    logging.basicConfig(format="%(message)s", stream=sys.stderr)
    logging.getLogger("opinex").setLevel(logging.INFO)
    job = pooled_job(data, command="python scripts/build_bundled_model.py")
    if not work.exists():
        run_job(job, work, resume=True)


if __name__ == "__main__":
    typer.run(main)
