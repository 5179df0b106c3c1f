"""Our run records beside the published figures, and the t-test between two series of them."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

from opinex.errors import OpinexError
from opinex.experiments.catalogue import Plan, Row, Series
from opinex.io.run_records import RunRecord, read_run_record

Figures = dict[tuple[str, int], float]
"""F1 by data set and seed."""


class Records:
    def __init__(self, folder: Path) -> None:
        self.by_series: dict[str, list[RunRecord]] = {}
        for record in map(read_run_record, sorted(folder.glob("*.json"))):
            series = Series(record.arch, record.encoder, record.schedule, record.variant)
            self.by_series.setdefault(str(series), []).append(record)

    def figures(self, plan: Plan, row: Row) -> Figures:
        figures = {}
        for record in self.by_series.get(str(plan.series(row)), ()):
            scores = record.decodings.get(row.decoding, {}) if row.decoding else record.test_scores
            breakdown, _, group = row.group.partition("/")
            counts = scores.get("breakdowns", {}).get(breakdown, {}).get(group) if group else scores.get("triplet")
            if counts:
                figures[record.dataset, record.seed] = counts["f1"]
        return figures


def result_table(plan: Plan, records: Records) -> tuple[list[str], list[list[str]]]:
    """A header and rows. A cell is our mean over seeds, their spread, and the published figure in brackets."""
    offered = plan.experiment.datasets
    several = len(plan.datasets) > 1
    rows = []
    for row in plan.experiment.rows:
        figures = records.figures(plan, row)
        ours = [[f1 for (name, _), f1 in figures.items() if name == dataset] for dataset in plan.datasets]
        theirs = [row.published[offered.index(dataset)] if row.published else None for dataset in plan.datasets]
        cells = [_cell(*each) for each in zip(ours, theirs, strict=True)]
        if several:
            published = [each for each in theirs if each is not None]
            whole = row.published_mean if plan.datasets == offered else None
            cells.append(_cell([mean(map(mean, ours))] if all(ours) else [], mean(published) if published else whole))
        elif row.published_mean:
            cells[0] += f" ({row.published_mean:.2f} over all sets)"
        rows.append([row.label, *cells])
    return [
        "test F1: ours (published)",
        *(name.split("/")[1] for name in plan.datasets),
        *["mean"] * several,
    ], rows


def _cell(ours: Sequence[float], published: float | None) -> str:
    spread = f" ± {stdev(ours):.2f}, {len(ours)} seeds" if len(ours) > 1 else ""
    return (f"{mean(ours):.2f}{spread}" if ours else "not run") + ("" if published is None else f" ({published:.2f})")


class TTest(NamedTuple):
    pairs: int
    difference: float
    t: float
    p_value: float


def paired_t_test(records: Records, one: str, other: str) -> TTest:
    """Over the data sets and seeds that both series have."""
    from scipy.stats import ttest_rel

    for name in (one, other):
        if name not in records.by_series:
            raise OpinexError(
                f"No run belongs to {name!r}. The recorded series are: {', '.join(records.by_series) or 'none'}."
            )
    first, second = ({(run.dataset, run.seed): run.test_f1 for run in records.by_series[name]} for name in (one, other))
    shared = sorted(first.keys() & second.keys())
    differences = [first[key] - second[key] for key in shared]
    if len(set(differences)) < 2:
        raise OpinexError(
            f"A t-test needs pairs of runs that vary, and these series share {len(shared)} by data set and seed. "
            "Run more seeds, or compare two runs with `opinex evaluate --predictions --against`."
        )
    result = ttest_rel([first[key] for key in shared], [second[key] for key in shared])
    return TTest(len(shared), mean(differences), float(result.statistic), float(result.pvalue))
