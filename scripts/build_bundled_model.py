"""Rebuilds the bundled model from public data. Run it again after a kill and it goes on."""

from pathlib import Path
from typing import Annotated

import typer

from opinex.bundle import BUNDLED
from opinex.cli.terminal import log_to_stderr
from opinex.training.pooled import pooled_job
from opinex.training.trainer import run_job, write_quantised


def main(
    data: Annotated[Path, typer.Option(help="Where `opinex data download all` put the sets.")] = Path("data"),
    work: Annotated[Path, typer.Option(help="Where the fp32 original goes.")] = Path("models/pooled-fp32"),
) -> None:
    log_to_stderr()
    job = pooled_job(data, command="python scripts/build_bundled_model.py")
    if not work.exists():
        run_job(job, work, resume=True)
    print(f"Wrote {BUNDLED}. Its triplet F1 on dev is {write_quantised(work, job, BUNDLED):.2f}.")


if __name__ == "__main__":
    typer.run(main)
