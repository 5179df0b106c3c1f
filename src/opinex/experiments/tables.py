"""Our run records beside the published figures, and the t-test between two series of them."""

from collections.abc import Sequence
from math import isnan
from pathlib import Path
from statistics import mean, stdev
from typing import Any, NamedTuple

from opinex.errors import OpinexError
from opinex.evaluation.run_records import RunRecord, read_run_record
from opinex.experiments.catalogue import Baselines, Plan, Row, Series, Statistics
from opinex.files.clutter import without_clutter
from opinex.labels.datasets import read_split
from opinex.labels.stats import dataset_stats
from opinex.templating import environment

Table = tuple[list[str], list[list[str]]]
"""A header and rows."""


class Records:
    def __init__(self, folder: Path) -> None:
        self.by_series: dict[str, list[RunRecord]] = {}
        for record in map(read_run_record, without_clutter(folder.glob("*.json"))):
            series = Series(record.arch, record.encoder, record.schedule, record.variant)
            self.by_series.setdefault(str(series), []).append(record)

    def runs(self, plan: Plan, row: Row, dataset: str) -> list[RunRecord]:
        recorded = self.by_series.get(str(plan.series(row)), ())
        return sorted((record for record in recorded if record.dataset == dataset), key=lambda record: record.seed)

    def figures(self, plan: Plan, row: Row) -> list[list[float]]:
        """For each of the plan's sets, the row's measure in every recorded seed that has it."""
        return [
            [scores[row.measure] for record in self.runs(plan, row, dataset) if (scores := _scores(record, plan, row))]
            for dataset in plan.datasets
        ]


def _scores(record: RunRecord, plan: Plan, row: Row) -> dict[str, Any] | None:
    if plan.experiment.split == "dev":
        return {"f1": record.dev_f1}
    if row.authors_protocol:
        return record.authors_protocol
    scores = record.decodings.get(row.decoding, {}) if row.decoding else record.test_scores
    breakdown, _, group = row.group.partition("/")
    found: dict[str, Any] | None = (
        scores.get("breakdowns", {}).get(breakdown, {}).get(group) if group else scores.get("triplet")
    )
    return found


def result_table(plan: Plan, records: Records) -> Table:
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
    corner = "dev F1" if plan.experiment.split == "dev" else "test F1: ours (published)"
    if columns := list(dict.fromkeys(row.column for row in plan.experiment.rows if row.column)):
        grid = {(row.label, row.column): cells[1] for row, cells in zip(plan.experiment.rows, rows, strict=True)}
        labels = dict.fromkeys(label for label, _ in grid)
        return [corner, *columns], [[label, *(grid[label, column] for column in columns)] for label in labels]
    return [corner, *(name.split("/")[1] for name in plan.datasets), *["mean"] * several], rows


def _cell(ours: Sequence[float], published: float | None) -> str:
    spread = f" ± {stdev(ours):.2f}, {len(ours)} seeds" if len(ours) > 1 else ""
    return (f"{mean(ours):.2f}{spread}" if ours else "not run") + ("" if published is None else f" ({published:.2f})")


def result_plot(plan: Plan, records: Records) -> str:
    """SVG bars of each row's F1 by our protocol, averaged over seeds and then over sets."""
    figures = {
        ", ".join(filter(None, (row.column, row.label))): records.figures(plan, row)
        for row in plan.experiment.rows
        if row.measure == "f1" and not row.authors_protocol
    }
    bars = [(label, mean(map(mean, ours))) for label, ours in figures.items() if all(ours)]
    if not bars:
        raise OpinexError(f"{plan.name} has no finished row to draw. Run it without `show=True` first.")
    template = environment("opinex.experiments").get_template("bars.svg")
    return template.render(title=f"{plan.experiment.split.capitalize()} F1. {plan.title}", bars=bars)


def statistics_table(table: Statistics, data: Path) -> Table:
    rows = []
    for name, published in table.published.items():
        counts = dataset_stats(read_split(data, *name.split()))
        rows.append(
            [name, *(f"{counts[column]} ({theirs})" for column, theirs in zip(table.columns, published, strict=True))]
        )
    return ["ours (published)", *(column.replace("_", " ") for column in table.columns)], rows


def baseline_table(table: Baselines) -> Table:
    rows = []
    for system, cells in table.published.items():
        shown = [*cells, [mean(cell[-1] for cell in cells)]] if table.with_mean else cells
        rows.append([system, *(" / ".join("-" if isnan(each) else f"{each:.2f}" for each in cell) for cell in shown)])
    return [f"published {table.measures}", *table.columns, *["mean F1"] * table.with_mean], rows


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
