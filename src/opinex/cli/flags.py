"""The arguments and options that several commands share."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from opinex.files.tables import TextFormat
from opinex.runtime.workers import MAX_THREADS

Export = Annotated[
    Path | None,
    Argument(
        metavar="[FILE]",
        help="CSV, TSV, XLSX, Parquet, JSON, JSON Lines or text, also zipped or in a folder; - is standard input.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", help="The text column: its name, survey question or dotted path. Repeat it to read several."),
]
Encoding = Annotated[str | None, Option(help="The file's encoding, such as cp1252 or utf-16.  [default: detected]")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook, by name or number.")]
Format = Annotated[TextFormat | None, Option("--format", help="How to read a text file whose name does not say.")]
Model = Annotated[
    str | None,
    Option(metavar="DIR", help="A model folder, multilingual or fast, to read every text.  [default: by its language]"),
]
Fast = Annotated[
    bool, Option("--fast", help="Read English with the fast, less accurate model, and other languages as usual.")
]
Language = Annotated[
    str | None, Option(metavar="CODE", help="The language of every text, such as de.  [default: identified for each]")
]
Threads = Annotated[int | None, Option(min=1, max=MAX_THREADS, help="How many cores to use.  [default: all]")]
MinConfidence = Annotated[
    float | None,
    Option(min=0, max=1, help="Keep triplets from this confidence up.  [default: the model's own]"),
]
Style = Annotated[str | None, Option(help="The labelling style: finding, phrase, word or term for the English model.")]
Topics = Annotated[Path | None, Option(help="A topic file, as for report. Each triplet gets its topic.")]
Device = Annotated[str | None, Option(help="The torch device, such as cuda.  [default: cpu]")]


def command_line() -> str:
    return shlex.join(["opinex", *sys.argv[1:]])
