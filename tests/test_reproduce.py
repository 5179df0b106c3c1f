import json
import re

import pytest
from refresh_tables import TABLE
from scipy.stats import ttest_1samp
from support import DATA, ROOT, V2_LINES, needs_data, opinex, written

from opinex.evaluation.run_records import read_run_record
from opinex.experiments import catalogue
from opinex.labels.datasets import read_split
from opinex.scoring.scorer import score
from opinex.training.settings import Settings

RUNS = ROOT / "benchmarks/runs"
CONTRACT_KEYS = {
    "arch",
    "encoder",
    "dataset",
    "variant",
    "seed",
    "epochs",
    "command",
    "hardware",
    "dev_f1",
    "test_f1",
    "predictions",
}


@pytest.mark.parametrize("schedule", ["short", "paper"])
def test_every_experiment_has_valid_settings_and_figures(schedule):
    for name in catalogue.papers():
        plan = catalogue.plan_of(name, schedule)
        for run in plan.runs():
            for decoding in [{}, *run.decodings.values()]:
                assert Settings.of(run.settings | decoding).trainer.arch == plan.paper.arch
        for row in plan.experiment.rows:
            assert set(row.variant.split("+")) <= {"", *plan.paper.variants}
            assert row.decoding in {"", *plan.paper.decodings}
            assert len(row.published) in (0, len(plan.experiment.datasets))


def test_the_papers_schedule_is_100_epochs_and_five_seeds():
    runs = catalogue.plan_of("com-mrc-v2", "paper").runs()
    assert (len(runs), {run.settings["epochs"] for run in runs}) == (20, {100})


def test_reproduce_records_a_run_and_skips_it_next_time(tiny_bert, tmp_path):
    folder = tmp_path / "data/aste-v2/14res"
    places = ["--data", tmp_path / "data", "--runs", tmp_path / "runs", "--models", tmp_path / "models"]
    arguments = [
        "reproduce",
        "com-mrc-inference",
        "--dataset",
        "14res",
        "--encoder",
        tiny_bert,
        "--threads",
        1,
        *places,
    ]
    assert "opinex data download aste-v2/14res" in opinex(*arguments).error
    folder.mkdir(parents=True)
    for split in ("train", "dev", "test"):
        written(folder / f"{split}_triplets.txt", "\n".join(V2_LINES))
    first, second = opinex(*arguments), opinex(*arguments)
    assert ("Running" in first.err, second.err) == (True, "")
    assert first.out == second.out
    assert re.search(r"multi-aspect, AAI 1 +\| \d+\.\d\d \(68\.80\)", first.out)
    (path,) = (tmp_path / "runs").iterdir()
    record = json.loads(path.read_text())
    assert record.keys() >= CONTRACT_KEYS
    assert (
        opinex("evaluate", folder / "test_triplets.txt", "--predictions", path, "--json").json["triplet"]["f1"]
        == record["test_f1"]
    )


def test_seeds_give_a_mean_a_spread_and_a_paired_t_test(tmp_path):
    figures = {"": [60, 62, 64], "linear": [59, 60, 60, 99]}
    for variant, scores in figures.items():
        for seed, f1 in enumerate(scores):
            record = {
                "arch": "com-mrc",
                "encoder": catalogue.SMALL_ENCODER,
                "dataset": "aste-v2/15res",
                "variant": variant,
                "seed": seed,
            }
            record |= {
                "schedule": "short",
                "dev_f1": 0,
                "test_f1": f1,
                "predictions": [],
                "decodings": {},
                "test_scores": {"triplet": {"f1": f1}},
            }
            written(tmp_path / f"{variant}{seed}.json", json.dumps(record))
    assert (
        "62.00 ± 2.00, 3 seeds (64.53)" in opinex("reproduce", "com-mrc-augmentation", "--show", "--runs", tmp_path).out
    )
    opinex("reproduce", "com-mrc-augmentation", "--show", "--runs", tmp_path, "--plot", tmp_path / "plot.svg")
    assert re.findall(r">([\w.]+)</text>", (tmp_path / "plot.svg").read_text()) == [
        "exponential",
        "62.0",
        "linear",
        "69.5",
    ]
    series = [f"com-mrc_all-MiniLM-L6-v2_short_{variant}" for variant in ("main", "linear")]
    printed = opinex("reproduce", "--compare", *series, "--runs", tmp_path).out
    assert "+2.33 test F1 over 3 pairs" in printed
    assert f"p = {ttest_1samp([1, 2, 4], 0).pvalue:.4f}" in printed
    assert series[1] in opinex("reproduce", "--compare", series[0], "other", "--runs", tmp_path).error


@pytest.mark.parametrize("cases", [False, pytest.param(True, marks=needs_data("aste-v2"))])
def test_the_tables_in_the_docs_are_those_of_the_run_records(cases):
    tables = [
        (command, table)
        for page in (ROOT / "docs").rglob("*.md")
        for command, table in TABLE.findall(page.read_text(encoding="utf-8"))
        if ("-cases" in command) == cases
    ]
    assert tables
    for command, table in tables:
        printed = opinex(*command.split(), "--runs", RUNS, "--data", DATA).out
        assert f"\n\n{table}\n" in printed, "Run scripts/refresh_tables.py."


@needs_data("aste-v2", "aste-d1")
def test_each_recorded_score_follows_from_its_predictions():
    records = [read_run_record(path) for path in RUNS.glob("*.json")]
    assert records
    for record in records:
        test = read_split(DATA, record.dataset, "test")
        assert score(test, record.triplets(test)).measures["triplet"].f1 == record.test_f1
