from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from opinex.cli import flags
from opinex.cli.terminal import markdown_table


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
    from opinex import experiments

    tables = experiments.reproduce(
        names or (),
        schedule=schedule,
        datasets=datasets,
        seeds=seeds,
        encoder=encoder,
        show=show,
        plot=plot,
        data=data,
        runs=runs,
        models=models,
        device=device,
        threads=threads,
    )
    if not names and not compare:
        print(markdown_table(["experiment", "in the paper"], experiments.list_experiments().items()))
    for table in tables:
        print(table.title, markdown_table(table.header, table.rows), sep="\n\n", end="\n\n")
    if compare:
        test = experiments.compare_series(*compare, runs=runs)
        print(
            f"{compare[0]} minus {compare[1]}: {test.difference:+.2f} test F1 over {test.pairs} pairs of runs "
            f"(t = {test.t:.2f}, two-sided p = {test.p_value:.4f})"
        )
