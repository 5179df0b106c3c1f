"""Our run records beside the published figures, and the t-test between two series of them."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

from opinex.errors import OpinexError
from opinex.evaluation.run_records import RunRecord, read_run_record
from opinex.experiments.catalogue import Plan, Row, Series, Statistics
from opinex.files.clutter import without_clutter
from opinex.labels.datasets import read_split
from opinex.labels.stats import dataset_stats
from opinex.templating import environment

_Table = tuple[list[str], list[list[str]]]
"""A header and rows."""


class Records:
    def __init__(self, folder: Path) -> None:
        self.by_series: dict[str, list[RunRecord]] = {}
        for record in map(read_run_record, without_clutter(folder.glob("*.json"))):
            series = Series(record.arch, record.encoder, record.schedule, record.variant)
            self.by_series.setdefault(str(series), []).append(record)

    def figures(self, plan: Plan, row: Row) -> list[list[float]]:
        """For each of the plan's sets, the F1 of every recorded seed."""
        figures: dict[str, list[float]] = {dataset: [] for dataset in plan.datasets}
        for record in self.by_series.get(str(plan.series(row)), ()):
            scores = record.decodings.get(row.decoding, {}) if row.decoding else record.test_scores
            breakdown, _, group = row.group.partition("/")
            counts = scores.get("breakdowns", {}).get(breakdown, {}).get(group) if group else scores.get("triplet")
            if counts and record.dataset in figures:
                figures[record.dataset].append(counts["f1"])
        return list(figures.values())


def result_table(plan: Plan, records: Records) -> _Table:
    """A cell is our mean over seeds, their spread, and the published figure in brackets."""
    offered = plan.experiment.datasets
    several = len(plan.datasets) > 1
    rows = []
    for row in plan.experiment.rows:
        ours = records.figures(plan, row)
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


def result_plot(plan: Plan, records: Records) -> str:
    """SVG bars of each row's test F1, averaged over seeds and then over sets."""
    figures = {row.label: records.figures(plan, row) for row in plan.experiment.rows}
    bars = [(label, mean(map(mean, ours))) for label, ours in figures.items() if all(ours)]
    if not bars:
        raise OpinexError(f"{plan.name} has no finished row to draw. Run it without `show=True` first.")
    template = environment("opinex.experiments").get_template("bars.svg")
    return template.render(title=f"Test F1. {plan.title}", bars=bars)


def statistics_table(table: Statistics, data: Path) -> _Table:
    rows = []
    for name, published in table.published.items():
        counts = dataset_stats(read_split(data, *name.split()))
        rows.append(
            [name, *(f"{counts[column]} ({theirs})" for column, theirs in zip(table.columns, published, strict=True))]
        )
    return ["ours (published)", *(column.replace("_", " ") for column in table.columns)], rows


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
            "Run more seeds, or compare two runs with `evaluate`."
        )
    result = ttest_rel([first[key] for key in shared], [second[key] for key in shared])
    return TTest(len(shared), mean(differences), float(result.statistic), float(result.pvalue))
