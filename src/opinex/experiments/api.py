"""The jobs behind `opinex reproduce` and `opinex attention`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from opinex.bundle import Bundle, model_folder
from opinex.errors import OpinexError, requires_extra
from opinex.experiments import catalogue, tables
from opinex.experiments.case_study import case_table
from opinex.files.output import check_output, write_text
from opinex.templating import environment
from opinex.text.messages import printable
from opinex.types import File


class ResultTable(NamedTuple):
    """An experiment's table.

    Attributes:
        title: What the table is in its paper.
        header: The names of the columns.
        rows: Our figures as text, with the published ones in brackets.
    """

    title: str
    header: list[str]
    rows: list[list[str]]


def list_experiments() -> dict[str, str]:
    """Lists the experiments.

    Returns:
        For each experiment's name, what it is in its paper.
    """
    return catalogue.titles()


def reproduce(
    names: str | Sequence[str],
    *,
    schedule: Literal["short", "paper"] = "short",
    datasets: Sequence[str] | None = None,
    seeds: Sequence[int] | None = None,
    encoder: str | None = None,
    show: bool = False,
    plot: File | None = None,
    data: File = "data",
    runs: File = "benchmarks/runs",
    models: File = "models",
    device: str | None = None,
    threads: int | None = None,
) -> list[ResultTable]:
    """Runs or resumes the papers' experiments, as `opinex reproduce` does.

    Args:
        names: One or more names from `list_experiments`.
        schedule: "short", which a CPU can run, or "paper", which needs a GPU.
        datasets: Only these sets, such as "14lap".
        seeds: The seeds, instead of the schedule's.
        encoder: The encoder, instead of the experiment's.
        show: Whether to train nothing and use only the runs that are recorded.
        plot: An .svg file to draw one experiment's F1 into.
        data: The folder of the public sets.
        runs: The folder of the run records.
        models: The folder of the trained models and their checkpoints.
        device: The torch device.
        threads: How many cores to use.

    Returns:
        A table for each experiment, the dataset statistics first.
    """
    asked = [names] if isinstance(names, str) else names
    counts, baselines = catalogue.statistics(), catalogue.baselines()
    trained = [name for name in asked if name not in counts and name not in baselines]
    only = list(datasets) if datasets else None
    plans = [catalogue.plan_of(name, schedule).narrowed(encoder, only) for name in trained]
    picture = Path(plot) if plot else None
    if picture and (len(plans) != 1 or picture.suffix.lower() != ".svg"):
        raise OpinexError("`plot=` draws one experiment that trains models. Name one, and end the file's name in .svg.")
    if picture and plans[0].experiment.cases:
        raise OpinexError(f"{plans[0].name} has no scores to draw. Leave out `plot=`.")
    check_output(picture)
    statistics = [counts[name] for name in asked if name in counts]
    results = [ResultTable(each.title, *tables.statistics_table(each, Path(data))) for each in statistics]
    for plan in plans:
        if not show:
            with requires_extra("train", "opinex reproduce"):
                from opinex.experiments.runner import Runner
            runner = Runner(Path(data), Path(runs), Path(models), {"device": device or "cpu", "threads": threads})
            runner.run_plan(plan, list(seeds) if seeds else None)
        records = tables.Records(Path(runs))
        table = case_table(plan, records, Path(data)) if plan.experiment.cases else tables.result_table(plan, records)
        results.append(ResultTable(plan.title, *table))
        if picture:
            write_text(picture, [tables.result_plot(plan, records)])
    quoted = [baselines[name] for name in asked if name in baselines]
    return results + [ResultTable(each.title, *tables.baseline_table(each)) for each in quoted]


def compare_series(one: str, other: str, *, runs: File = "benchmarks/runs") -> tables.TTest:
    """Runs a paired t-test between two series of recorded runs, as `opinex reproduce --compare` does.

    Args:
        one: The name of a series.
        other: The series whose test F1 is subtracted.
        runs: The folder of the run records.

    Returns:
        The number of `pairs`, the mean `difference`, `t` and the two-sided `p_value`.
    """
    with requires_extra("train", "The t-test"):
        return tables.paired_t_test(tables.Records(Path(runs)), one, other)


def draw_attention(
    model: str | Path, text: str, output: File, *, layer: int | None = None, head: int | None = None
) -> None:
    """Draws a COM-MRC model's attention with and without the other aspects masked, as `opinex attention` does.

    Args:
        model: A com-mrc model folder.
        text: One sentence, best with several aspects.
        output: The .svg file to write.
        layer: The layer, counted from 1. The default is the last.
        head: The head, counted from 1. The default is the mean of all.
    """
    picture = Path(output)
    if picture.suffix.lower() != ".svg":
        raise OpinexError(f"The picture is an SVG file, and {picture} is not named as one. End the name in .svg.")
    check_output(picture)
    bundle = Bundle.open(model_folder(model))
    with requires_extra("train", "opinex attention"):
        from opinex.training.networks.com_mrc_attention import attention_figure

    figure = attention_figure(bundle, printable(text), layer, head)
    write_text(picture, [environment("opinex.experiments").get_template("attention.svg").render(figure=figure)])
