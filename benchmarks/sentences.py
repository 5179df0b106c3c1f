"""The sentences that the benchmarks time. No two are the same, since a repeated one is answered from memory."""

from pathlib import Path
from typing import Annotated

import typer

from opinex.labels.datasets import read_split

DataOption = Annotated[Path, typer.Option("--data", help="Where `opinex data download aste-v2` put the sets.")]
CountOption = Annotated[int | None, typer.Option("--sentences", min=20, help="Time only so many, evenly spread.")]


def benchmark_sentences(data: Path, count: int | None = None) -> list[str]:
    """The distinct sentences of 14res, 14lap and 16res; 15res is a part of 16res."""
    splits = [(f"aste-v2/{name}", split) for name in ("14res", "14lap", "16res") for split in ("train", "dev", "test")]
    sentences = list(dict.fromkeys(example.text for split in splits for example in read_split(data, *split)))
    count = min(count or len(sentences), len(sentences))
    return [sentences[index * len(sentences) // count] for index in range(count)]
