from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.data import announce_labels
from opinex.cli.results import Tally
from opinex.cli.terminal import with_progress
from opinex.errors import OpinexError
from opinex.extractor import Extractor
from opinex.io.label_output import check_label_name, write_labels
from opinex.io.labelled import read_labelled
from opinex.io.lines import DEFAULT_ENCODING
from opinex.io.output import check_output
from opinex.io.reviews import reviews_of
from opinex.io.tables import Reading, open_table
from opinex.scoring.threshold import confident
from opinex.suggestions import MAX_POOL, most_informative, sentence_pool, uncertainty
from opinex.types import Example


def suggest(
    file: Annotated[Path, Argument(help="An export, as for extract.")],
    count: Annotated[int, Option("-n", min=1, max=MAX_POOL, help="How many sentences.")] = 200,
    output: Annotated[
        Path, Option("-o", "--output", help="A new .xlsx or .csv file, or .json for Label Studio.")
    ] = Path("to-label.xlsx"),
    skip: Annotated[list[Path] | None, Option(help="Labels that you already have. Can be repeated.")] = None,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    text_format: flags.Format = None,
    model: flags.Model = None,
    style: flags.Style = None,
    threads: flags.Threads = None,
) -> None:
    """Pick the sentences most worth labelling, and fill in the model's guesses."""
    check_output(output, file)
    check_label_name(output)
    if output.exists():
        raise OpinexError(f"{output} exists, and may hold your labels. Give -o a new name.")
    labelled = {
        sentence for path in skip or () for sentence in sentence_pool(enumerate(e.text for e in read_labelled(path)))
    }
    extractor = Extractor(model, threads=threads, min_confidence=0, style=style)
    reading, tally = Reading(columns or (), encoding or DEFAULT_ENCODING, sheet, text_format), Tally()
    with open_table(file, reading) as table:
        records = tally.counting(review.record("", ()) for review in reviews_of(table, reading.columns).rows)
        pool = sentence_pool((record["row"], record["text"]) for record in records)
    sentences = [sentence for sentence in pool if sentence not in labelled]
    if not sentences:
        raise OpinexError(f"{table.name} has no English sentence left to label. Check --column.")
    candidates = list(with_progress(extractor.stream(sentences), None))
    chosen = most_informative(sentences, list(map(uncertainty, candidates)), count)
    threshold = extractor._predictor.cutoff(style).threshold
    examples = [Example(sentences[index], tuple(confident(candidates[index], threshold))) for index in chosen]
    configuration = write_labels(output, examples, [pool[each.text] for each in examples], extractor.name)
    announce_labels(output, len(examples), configuration)
    tally.raise_problems()
