"""The experiments' tables and schedules. The records and sentences are invented."""

import json
import re

import pytest
from support import SHARED, needs_shared, opinex, written

from opinex.experiments import catalogue, list_experiments, reproduce
from opinex.training.settings import Settings

SMALL = {"encoder": catalogue.SMALL_ENCODER}


def record(folder, dataset, f1=50, **keys):
    content = {
        "arch": "sbn",
        "encoder": catalogue.BASE_ENCODER,
        "dataset": f"aste-v2/{dataset}",
        "variant": "",
        "seed": 1,
        "schedule": "short",
        "dev_f1": 0,
        "test_f1": f1,
        "predictions": [],
        "decodings": {},
        "test_scores": {"triplet": {"precision": f1 + 5, "recall": f1 - 4, "f1": f1}},
    }
    written(folder / f"{len(list(folder.iterdir()))}.json", json.dumps(content | keys))


def shown(name, runs, **options):
    (table,) = reproduce(name, show=True, runs=runs, **options)
    return {label: cells for label, *cells in [table.header, *table.rows]}


def test_precision_recall_and_the_authors_protocol_follow_the_rows_of_release_1(tmp_path):
    theirs = {"epoch": 3, "epochs_scored": 9, "precision": 71, "recall": 61, "f1": 66}
    record(tmp_path, "14lap", 60, authors_protocol=theirs)
    record(tmp_path, "15res", 50)
    assert list(shown("sbn-v2", tmp_path, datasets=["14lap", "15res"]).items()) == [
        ("test F1: ours (published)", ["14lap", "15res", "mean"]),
        ("SBN", ["60.00 (62.65)", "50.00 (64.82)", "55.00 (63.73)"]),
        ("without conflict removal", ["not run", "not run", "not run"]),
        ("SBN, precision", ["65.00 (65.68)", "55.00 (69.93)", "60.00 (67.81)"]),
        ("SBN, recall", ["56.00 (59.88)", "46.00 (60.41)", "51.00 (60.14)"]),
        ("under the authors' protocol (optimistic)", ["66.00 (62.65)", "not run (64.82)", "not run (63.73)"]),
        ("their protocol (optimistic), precision", ["71.00 (65.68)", "not run (69.93)", "not run (67.81)"]),
        ("their protocol (optimistic), recall", ["61.00 (59.88)", "not run (60.41)", "not run (60.14)"]),
    ]
    shown("sbn-v2", tmp_path, datasets=["14lap"], plot=tmp_path / "plot.svg")
    assert re.findall(r">([^<]+)</text>", (tmp_path / "plot.svg").read_text())[1:] == ["SBN", "60.0"]


def test_the_separation_weight_is_shown_on_dev(tmp_path):
    record(tmp_path, "14lap", dev_f1=40, **SMALL)
    record(tmp_path, "15res", dev_f1=44, **SMALL)
    table = shown("sbn-separation-weight", tmp_path)
    assert (table["dev F1"], table["weight 0.005"]) == (["14lap", "15res", "mean"], ["40.00", "44.00", "42.00"])


def test_a_grid_puts_a_joined_variant_in_its_cell(tmp_path):
    (run,) = (run for run in catalogue.plan_of("sbn-ablation-grid", "short").runs() if "js+opinion" in str(run))
    assert (run.settings["separation"], run.settings["directions"]) == ("js", "opinion_to_aspect")
    kept = {"keep-conflicts": {"triplet": {"f1": 48}}}
    record(tmp_path, "14lap", variant=run.series.variant, decodings=kept, **SMALL)
    table = shown("sbn-ablation-grid", tmp_path)
    assert table.pop("test F1: ours (published)")[1] == "JS"
    assert table["opinion to aspect"][1] == "50.00 (62.03)"
    assert table["opinion to aspect, conflicts kept"][1] == "48.00 (60.15)"
    assert sum(cell.startswith("not run") for cells in table.values() for cell in cells) == 28


def test_baselines_are_listed_and_train_nothing(tmp_path):
    (table,) = reproduce("com-mrc-d1-baselines", data=tmp_path, runs=tmp_path, models=tmp_path)
    rows = {label: cells for label, *cells in table.rows}
    assert list_experiments()["com-mrc-d1-baselines"] == table.title
    assert (rows["BMRC"][0], rows["BMRC"][-1], rows["IMN+IOG"][-2:]) == ("- / - / 70.01", "63.52", ["- / - / -", "-"])


@needs_shared
@pytest.mark.parametrize(
    ("name", "order"),
    [
        ("com-mrc-v2-baselines", (0, 1, 2, 3)),
        ("com-mrc-d1-baselines", (0, 1, 2, 3)),
        ("sbn-v2-baselines", (1, 0, 2, 3)),
        ("sbn-triplets-baselines", range(6)),
    ],
)
def test_each_baseline_row_stands_in_its_paper(name, order):
    paper = (SHARED / "papers" / f"{name.rsplit('-', 2)[0]}.txt").read_text(encoding="utf-8").replace("*", "")
    (table,) = reproduce(name)
    for _, *cells in table.rows:
        assert "\t".join(cells[place] for place in order).replace(" / ", "\t") in paper


def test_the_case_study_shows_the_recorded_predictions_beside_gold(tmp_path):
    sets = {
        "16res": "Fine tea .####[([1], [0], 'POS')]\n"
        "Nice ambience , but highly overrated place .####[([1], [0], 'POS')]",
        "14lap": "Slow disk .####[([1], [0], 'NEG')]",
    }
    for name, lines in sets.items():
        (tmp_path / "aste-v2" / name).mkdir(parents=True)
        written(tmp_path / "aste-v2" / name / "test_triplets.txt", lines)

    def rows():
        return [row[1:] for row in reproduce("com-mrc-cases", show=True, runs=tmp_path, data=tmp_path)[0].rows]

    assert rows()[3] == ["ours", "not run"]
    record(tmp_path, "16res", arch="com-mrc", predictions=[[], [[1, 1, 0, 0, "POS"], [6, 6, 4, 5, "NEU"]]])
    record(tmp_path, "16res", arch="com-mrc", seed=2, predictions=[[[1, 1, 0, 0, "POS"]], []])
    gold, _, _, first, second, missing = rows()
    assert gold == ["gold, 16res test", "(ambience, Nice, positive)"]
    assert first == ["ours, seed 1", "(ambience, Nice, positive); (place, highly overrated, neutral) wrong"]
    assert second == ["ours, seed 2", "none"]
    assert missing == ["", "The sentence is not in the test split of aste-v2/14lap."]
    command = ["reproduce", "com-mrc-cases", "--show", "--runs", tmp_path, "--data", tmp_path]
    assert "no scores to draw" in opinex(*command, "--plot", tmp_path / "plot.svg").error
    record(tmp_path, "16res", arch="com-mrc", seed=3)
    assert "has 0 test sentences" in opinex(*command).error


@pytest.mark.parametrize("name", ["com-mrc-v2", "sbn-v2"])
def test_a_papers_schedule_trains_in_fp32(name):
    runs = catalogue.plan_of(name, "paper").runs()
    assert {Settings.of(run.settings).trainer.precision for run in runs} == {"fp32"}


def test_sbns_paper_schedule_is_the_papers_and_not_the_codes():
    expected = {"epochs": 120, "batch_size": 16, "encoder_rate": 1e-5, "head_rate": 1e-4, "negative_share": 1}
    expected |= {"separation": "kl", "separation_weight": 1, "position_features": False}
    for run in catalogue.plan_of("sbn-v2", "paper").runs():
        settings = Settings.of(run.settings).to_dict()
        assert settings.items() >= expected.items()
        assert settings["separation_anchors"] >= 100 * settings["max_span_words"]


def test_d1_has_the_encoder_and_recipe_of_the_matching_v2_set():
    d1, v2 = (
        [run.settings for run in catalogue.plan_of(name, "short").runs()] for name in ("com-mrc-d1", "com-mrc-v2")
    )
    assert d1 == v2


def test_an_encoders_own_settings_reach_only_its_runs(monkeypatch):
    base, large = (catalogue.plan_of(name, "short") for name in ("span-pair-v2", "span-pair-large"))
    monkeypatch.setitem(large.paper.schedules["short"].by_encoder, "FacebookAI/roberta-large", {"epochs": 77})
    assert [run.settings["epochs"] for run in large.runs()] == [77] * 4
    assert 77 not in [run.settings["epochs"] for run in base.runs()]
