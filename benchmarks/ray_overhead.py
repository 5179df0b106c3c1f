"""What a local Ray costs beside a single process, and an estimate for 100 million reviews. Run it on idle cores."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer
from recording import Record, RecordOption
from speed import EXTRACT

from opinex.runtime.workers import usable_cores

REVIEWS = 100_000_000
MACHINE_CORES, MACHINES = 32, (1, 4, 16)


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([*EXTRACT, *map(str, arguments)], check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def main(
    export: Annotated[Path, typer.Argument(help="A real export of a few thousand reviews.")],
    record: RecordOption = None,
) -> None:
    # Keeps Ray on loopback.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "one.txt").write_text("Great sound.\n")
        start_up = seconds(folder / "one.txt", "--ray", "local", "-o", folder / "out")
        on_ray = seconds(export, "--ray", "local", "-o", folder / "out")
        alone = seconds(export, "-o", folder / "alone.jsonl")
        rows = (folder / "alone.jsonl").read_bytes().count(b"\n")
    times = {"seconds_alone": alone, "seconds_on_ray": on_ray, "seconds_to_start_and_stop": start_up}
    Record(record, export=export.name, reviews=rows, **{name: round(each, 1) for name, each in times.items()})
    working = on_ray - start_up
    print(f"{rows:,} reviews on {usable_cores()} cores: {alone:.1f} s alone, {on_ray:.1f} s on Ray")
    print(f"Ray starts and stops in {start_up:.1f} s; without that it takes {working / alone - 1:+.0%}")
    core_hours = REVIEWS * working * usable_cores() / rows / 3600
    print(f"an estimate for {REVIEWS:,} such reviews: {core_hours:,.0f} core-hours")
    for machines in MACHINES:
        print(f"  {machines} x {MACHINE_CORES} cores: {core_hours / machines / MACHINE_CORES:.1f} hours")


if __name__ == "__main__":
    typer.run(main)
