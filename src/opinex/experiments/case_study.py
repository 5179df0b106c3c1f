"""A paper's example sentences: the gold, the published answers and our recorded ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from opinex.errors import OpinexError
from opinex.experiments.catalogue import Case, Plan
from opinex.experiments.tables import Records, Table
from opinex.labels.datasets import read_split
from opinex.types import SENTIMENT_OF_TAG, Triplet

_Answer = Sequence[tuple[str, str, str]]


def case_table(plan: Plan, records: Records, data: Path) -> Table:
    rows = [
        ["" if line else case.sentence, *cells]
        for case in plan.experiment.cases
        if case.dataset in plan.datasets
        for line, cells in enumerate(_lines(case, plan, records, data))
    ]
    return ["sentence", "answer of", "triplets"], rows


def _lines(case: Case, plan: Plan, records: Records, data: Path) -> Iterator[tuple[str, str]]:
    test = read_split(data, case.dataset, "test")
    # The sets put spaces round punctuation, and the paper does not.
    texts, wanted = ["".join(example.text.split()) for example in test], "".join(case.sentence.split())
    if wanted not in texts:
        yield "", f"The sentence is not in the test split of {case.dataset}."
        return
    place = texts.index(wanted)
    gold = _in_words(test[place].triplets)
    yield f"gold, {case.dataset.split('/')[1]} test", _shown(gold, gold)
    for system, answer in case.published.items():
        published = [(aspect, opinion, SENTIMENT_OF_TAG[tag]) for aspect, opinion, tag in answer]
        yield f"{system} (published)", _shown(published, gold)
    for row in plan.experiment.rows:
        runs = records.runs(plan, row, case.dataset)
        if not runs:
            yield row.label, "not run"
        for record in runs:
            if len(record.predictions) != len(test):
                raise OpinexError(
                    f"The run of {plan.series(row)} on {case.dataset} has {len(record.predictions)} test sentences, "
                    f"and {data} has {len(test)}. Fetch the set again with `opinex data download {case.dataset}`."
                )
            yield f"{row.label}, seed {record.seed}", _shown(_in_words(record.triplets(test)[place]), gold)


def _in_words(triplets: Sequence[Triplet]) -> _Answer:
    return [(each.aspect.text if each.aspect else "-", each.opinion.text, each.sentiment) for each in triplets]


def _shown(answer: _Answer, gold: _Answer) -> str:
    return "; ".join(f"({', '.join(each)}){'' if each in gold else ' wrong'}" for each in answer) or "none"
