from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.terminal import markdown_table
from opinex.errors import OpinexError, needing
from opinex.io.output import check_output, write_text


def reproduce(
    names: Annotated[
        list[str] | None, Argument(metavar="[EXPERIMENT]...", help="Without any, they are listed.")
    ] = None,
    schedule: Annotated[Literal["short", "paper"], Option(help="The paper's needs a GPU.")] = "short",
    datasets: Annotated[
        list[str] | None, Option("--dataset", help="Only this set, such as 14lap. Can be repeated.")
    ] = None,
    seeds: Annotated[
        list[int] | None, Option("--seed", help="Instead of the schedule's seeds. Can be repeated.")
    ] = None,
    encoder: Annotated[str | None, Option(help="Instead of the experiment's encoder.")] = None,
    show: Annotated[bool, Option("--show", help="Train nothing; print what is recorded.")] = False,
    plot: Annotated[Path | None, Option(help="Also draw one experiment's F1 into this .svg file.")] = None,
    compare: Annotated[
        tuple[str, str] | None, Option(metavar="SERIES SERIES", help="A paired t-test between two series of runs.")
    ] = None,
    data: Annotated[Path, Option(metavar="DIR", help="Where `opinex data download` put the sets.")] = Path("data"),
    runs: Annotated[Path, Option(metavar="DIR", help="The run records.")] = Path("benchmarks/runs"),
    models: Annotated[Path, Option(metavar="DIR", help="The trained models and checkpoints.")] = Path("models"),
    device: flags.Device = None,
    threads: flags.Threads = None,
) -> None:
    """Run or resume the papers' experiments, and print our figures beside theirs."""
    from opinex.experiments import catalogue, tables

    counts = catalogue.statistics()
    plans = [
        catalogue.plan_of(name, schedule).narrowed(encoder, datasets) for name in names or () if name not in counts
    ]
    if plot and (len(plans) != 1 or plot.suffix.lower() != ".svg"):
        raise OpinexError("--plot draws one experiment that trains models. Name one, and end the file's name in .svg.")
    check_output(plot)
    if not names and not compare:
        print(markdown_table(["experiment", "in the paper"], catalogue.titles().items()))
    for name in (name for name in names or () if name in counts):
        print(counts[name].title, markdown_table(*tables.statistics_table(counts[name], data)), sep="\n\n", end="\n\n")
    for plan in plans:
        if not show:
            with needing("train", "opinex reproduce"):
                from opinex.experiments.runner import Runner
            Runner(data, runs, models, {"device": device or "cpu", "threads": threads}).run_plan(plan, seeds)
        records = tables.Records(runs)
        print(plan.title, markdown_table(*tables.result_table(plan, records)), sep="\n\n", end="\n\n")
        if plot:
            write_text(plot, [tables.result_plot(plan, records)])
    if compare:
        with needing("train", "The t-test"):
            test = tables.paired_t_test(tables.Records(runs), *compare)
        print(
            f"{compare[0]} minus {compare[1]}: {test.difference:+.2f} test F1 over {test.pairs} pairs of runs "
            f"(t = {test.t:.2f}, two-sided p = {test.p_value:.4f})"
        )
