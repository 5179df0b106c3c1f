"""The named experiments, read from one TOML file per architecture."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from opinex.errors import OpinexError

BASE_ENCODER = "google-bert/bert-base-uncased"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
V2 = ("aste-v2/14res", "aste-v2/14lap", "aste-v2/15res", "aste-v2/16res")

ScheduleName = Literal["short", "paper"]
_Values = dict[str, Any]


class Row(msgspec.Struct, forbid_unknown_fields=True):
    """One line of a table: which runs, decoded how, scored on which `breakdown/group` of the test set.

    Variants can be joined with "+". Rows that name a `column` are the cells of a grid, on one data set.
    """

    label: str
    column: str = ""
    variant: str = ""
    decoding: str = ""
    group: str = ""
    measure: Literal["f1", "precision", "recall"] = "f1"
    authors_protocol: bool = False
    published: tuple[float, ...] = ()
    published_mean: float | None = None


class Case(msgspec.Struct, forbid_unknown_fields=True):
    """A sentence of a paper's case study, with each system's (aspect, opinion, sentiment) as the paper prints them."""

    dataset: str
    sentence: str
    published: dict[str, list[tuple[str, str, str]]]


class Experiment(msgspec.Struct, forbid_unknown_fields=True):
    """With `small_on`, the short schedule runs it on those sets and with the small encoder.

    With `cases`, its table shows the answers to those sentences instead of scores.
    """

    title: str
    rows: list[Row]
    datasets: tuple[str, ...] = V2
    small_on: tuple[str, ...] = ()
    encoder: str | None = None
    split: Literal["test", "dev"] = "test"
    cases: tuple[Case, ...] = ()


class Statistics(msgspec.Struct, forbid_unknown_fields=True):
    """A paper's table of its data: for each "dataset split", a count per column."""

    title: str
    columns: list[str]
    published: dict[str, list[int]]


class Baselines(msgspec.Struct, forbid_unknown_fields=True):
    """The systems that a paper compares with. A cell holds the `measures`, F1 last, and nan where there is none."""

    title: str
    measures: str
    columns: list[str]
    published: dict[str, list[list[float]]]
    with_mean: bool = True


class _Schedule(msgspec.Struct, forbid_unknown_fields=True):
    """Settings hang on the encoder and not on the experiment, so that a run's name decides its recipe."""

    seeds: list[int]
    settings: _Values
    by_dataset: dict[str, _Values] = {}
    by_encoder: dict[str, _Values] = {}


class Paper(msgspec.Struct, forbid_unknown_fields=True):
    """Variants change the training; decodings are scored on every trained model."""

    arch: str
    schedules: dict[ScheduleName, _Schedule]
    experiments: dict[str, Experiment]
    encoder: str = BASE_ENCODER
    variants: dict[str, _Values] = {}
    decodings: dict[str, _Values] = {}
    statistics: dict[str, Statistics] = {}
    baselines: dict[str, Baselines] = {}

    def settings_of(self, variant: str) -> _Values:
        return {key: value for part in variant.split("+") if part for key, value in self.variants[part].items()}


@dataclass(frozen=True)
class Series:
    """Runs that differ only in their data set and seed."""

    arch: str
    encoder: str
    schedule: str
    variant: str = ""

    def __str__(self) -> str:
        return "_".join([self.arch, Path(self.encoder).name, self.schedule, self.variant or "main"])


@dataclass(frozen=True)
class PlannedRun:
    series: Series
    dataset: str
    seed: int
    settings: _Values
    decodings: dict[str, _Values]

    def __str__(self) -> str:
        return f"{self.series}_{self.dataset.replace('/', '-')}_seed{self.seed}"


@dataclass(frozen=True)
class Plan:
    """An experiment under one schedule."""

    name: str
    paper: Paper
    schedule: ScheduleName
    encoder: str
    datasets: tuple[str, ...]

    @property
    def experiment(self) -> Experiment:
        return self.paper.experiments[self.name]

    @property
    def title(self) -> str:
        return f"{self.experiment.title} ({Path(self.encoder).name}, {self.schedule} schedule)"

    def series(self, row: Row) -> Series:
        return Series(self.paper.arch, self.encoder, self.schedule, row.variant)

    def narrowed(self, encoder: str | None, datasets: list[str] | None) -> "Plan":
        """With another encoder, or on other sets of the experiment."""
        offered = self.experiment.datasets
        chosen = [each for each in offered for name in datasets or () if name.lower() in (each, each.split("/")[1])]
        if len(chosen) < len(datasets or ()):
            raise OpinexError(f"{self.name} runs on {', '.join(offered)}. Give `datasets=` one of these.")
        return replace(self, encoder=encoder or self.encoder, datasets=tuple(chosen) or self.datasets)

    def runs(self, seeds: list[int] | None = None) -> list[PlannedRun]:
        schedule = self.paper.schedules[self.schedule]
        return [
            PlannedRun(
                series,
                dataset,
                seed,
                {
                    **schedule.settings,
                    **schedule.by_dataset.get(dataset, {}),
                    **schedule.by_encoder.get(self.encoder, {}),
                    **self.paper.settings_of(series.variant),
                    **{"arch": series.arch, "encoder": series.encoder, "seed": seed},
                },
                self.paper.decodings,
            )
            for seed in seeds or schedule.seeds
            for series in dict.fromkeys(map(self.series, self.experiment.rows))
            for dataset in self.datasets
        ]


@cache
def papers() -> dict[str, Paper]:
    """Each experiment's paper, by the experiment's name."""
    loaded = [
        msgspec.toml.decode(path.read_bytes(), type=Paper) for path in sorted(Path(__file__).parent.glob("*.toml"))
    ]
    return {name: paper for paper in loaded for name in paper.experiments}


def statistics() -> dict[str, Statistics]:
    return {name: table for paper in papers().values() for name, table in paper.statistics.items()}


def baselines() -> dict[str, Baselines]:
    return {name: table for paper in papers().values() for name, table in paper.baselines.items()}


def titles() -> dict[str, str]:
    trained = {name: paper.experiments[name].title for name, paper in papers().items()}
    counted = {name: table.title for name, table in statistics().items()}
    quoted = {name: table.title for name, table in baselines().items()}
    return dict(sorted((trained | counted | quoted).items()))


def plan_of(name: str, schedule: ScheduleName) -> Plan:
    if name not in papers():
        raise OpinexError(f"There is no experiment {name!r}. Choose one of {', '.join(titles())}.")
    paper = papers()[name]
    experiment = paper.experiments[name]
    if schedule == "short" and experiment.small_on:
        return Plan(name, paper, schedule, SMALL_ENCODER, experiment.small_on)
    return Plan(name, paper, schedule, experiment.encoder or paper.encoder, experiment.datasets)
