"""Files that release 1 wrote still open, whole."""

import json
import shutil
from pathlib import Path

import pytest
from support import opinex, set_flags

from opinex import load
from opinex.training import TrainingSettings, train

STORED = Path(__file__).parent / "stored"
RESULTS = [f"results.{suffix}" for suffix in ("jsonl", "jsonl.gz", "csv", "tsv", "xlsx", "parquet")]
# Each file, and the records that hold its texts and triplets.
LABELS = {
    **dict.fromkeys(RESULTS, "results.jsonl"),
    **dict.fromkeys(("sheet.xlsx", "sheet.csv", "label-studio-export.json"), "expected/suggested.jsonl"),
    "labels.jsonl": "labels.jsonl",
    "styled-labels.jsonl": "styled-labels.jsonl",
}
# Each folder, and how far a confidence may move: int8 rounds differently from one processor to the next.
FOLDERS = {"span-pair": 0.002, "span-pair-int8": 0.03, "com-mrc": 0.002, "sbn": 0.002}
BRIEFLY = {"threads": 1, "precision": "fp32", "tune_thresholds": False, "threshold": 0.4}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    """So that a migration in place could not change the originals."""
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def records(name):
    return [json.loads(line) for line in (STORED / name).read_bytes().splitlines()]


def spans(triplets):
    """Release 1's keys only, since later releases may add some."""

    def span(each):
        return each and (each["text"], each["start"], each["end"])

    return [(span(each["aspect"]), span(each["opinion"]), each["sentiment"]) for each in triplets]


def summary_of(results, *flags):
    outcome = opinex("report", results, "-o", "new.html", "--summary", "new.json", *flags)
    assert outcome.code == 0, outcome.err
    return json.loads(Path("new.json").read_bytes())


def stances(summary):
    return {each["name"]: (each["reviews"], each["positive"], each["negative"]) for each in summary["topics"]}


@pytest.mark.parametrize("name", LABELS)
def test_a_file_gives_the_same_texts_and_triplets(name):
    def content(record):
        return spans(record["triplets"]), *map(record.get, ("text", "style", "pretokenised", "one_sentence"))

    assert list(map(content, opinex("data", "convert", name).records)) == list(map(content, records(LABELS[name])))


@pytest.mark.parametrize("name", LABELS)
def test_a_file_still_scores_as_gold_and_as_predictions(name):
    count = sum(len(record["triplets"]) for record in records(LABELS[name]))
    for gold, predictions in ((name, LABELS[name]), (LABELS[name], name)):
        score = opinex("evaluate", gold, "--predictions", predictions, "--json").json["triplet"]
        assert (score["correct"], score["predicted"], score["gold"]) == (count, count, count)


@pytest.mark.parametrize("name", RESULTS)
def test_results_give_the_same_totals(name):
    def totals(summary):
        keys = ("model", "reviews", "with_findings", "without_findings", "empty", "not_english", "unreadable")
        return {
            **{key: summary[key] for key in keys},
            "groups": {group["name"]: group["reviews"] for group in summary["by"]["groups"]},
            "dated": summary["date"]["dated_reviews"],
            "rating": round(summary["rating"]["mean"], 6),
            # How aspects are grouped is free to change, but none of their opinions may be lost.
            "phrases": {
                (kind, each["phrase"])
                for topic in summary["topics"]
                for kind in ("praise", "complaints")
                for each in topic[kind]
            },
        }

    then = json.loads((STORED / "expected" / "summary.json").read_bytes())
    assert totals(summary_of(name, "--by", "product")) == totals(then)


@pytest.mark.parametrize("name", RESULTS)
def test_results_keep_their_confidences(name):
    found = summary_of(name, "--topics", "report.topics.csv", "--min-confidence", 0.95)
    assert stances(found).keys() == {"handle", "lid", "light", "base"}


def test_the_topic_file_of_a_report_gives_that_reports_topics():
    then = json.loads((STORED / "expected" / "summary.json").read_bytes())
    assert stances(summary_of("results.jsonl", "--topics", "report.topics.csv")) == stances(then)


def test_own_categories_still_hold_their_aspects():
    topics = summary_of("results.jsonl", "--topics", "own.topics.csv")["topics"]
    phrases = {topic["name"]: {each["phrase"] for each in topic["praise"] + topic["complaints"]} for topic in topics}
    assert phrases["Build"] >= {"very comfortable", "flimsy", "sturdy"}
    assert phrases["Listening"] >= {"great", "aren't soft at all"}
    assert phrases["Power"] >= {"dies fast"}
    assert phrases["In general"] >= {"way overpriced"}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_model_folder_gives_the_same_triplets(name):
    earlier = records(f"expected/{name}.jsonl")
    extractors = {style: load(f"folders/{name}", threads=1, style=style) for style in {e["style"] for e in earlier}}
    for then in earlier:
        now = extractors[then["style"]].extract(then["text"])
        assert spans(triplet.to_dict() for triplet in now) == spans(then["triplets"])
        confidences = [triplet["confidence"] for triplet in then["triplets"]]
        assert [triplet.confidence for triplet in now] == pytest.approx(confidences, abs=FOLDERS[name])


@pytest.mark.parametrize("name", FOLDERS)
def test_a_model_folder_can_be_trained_further(name):
    flags = ["--from", f"folders/{name}", "--epochs", 1, *set_flags(BRIEFLY)]
    outcome = opinex("train", "labels.jsonl", "--dev", "labels.jsonl", "-o", "tuned", *flags)
    assert outcome.code == 0, outcome.err
    # One small step teaches nothing, so the new model knows this only if the old weights were read.
    then = records(f"expected/{name}.jsonl")[0]
    now = load("tuned", threads=1).extract(then["text"])
    assert spans(triplet.to_dict() for triplet in now) == spans(then["triplets"])


def test_a_model_folder_can_be_trained_further_from_python():
    settings = TrainingSettings(epochs=1, seed=2, device="cpu", more=BRIEFLY)
    result = train("labels.jsonl", "tuned", dev="labels.jsonl", start_from="folders/span-pair", settings=settings)
    assert (result.folder, result.start_f1, result.dev_f1, result.dev_triplets) == (Path("tuned"), 100, 100, 9)
