"""A request stays one through every output, label format and training run. All texts are invented."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pandas
import pytest
import spacy
from support import EXAMPLES, OVERFITTING, ROOT, jsonl, written
from support import opinex as command

import opinex
from opinex.bundle import BUNDLED, Bundle
from opinex.cli.train import verdict
from opinex.integrations.pandas import extract_frame
from opinex.integrations.ray import AddTriplets
from opinex.labels.reading import read_labelled
from opinex.schemes.base import pooled, without_conflicts
from opinex.scoring.counts import Counts
from opinex.scoring.scorer import score
from opinex.training import TrainingResult, TrainingSettings, train
from opinex.training.job import Job
from opinex.training.trainer import run_job
from opinex.types import WordTriplet

TEXT = "The app is slow. Please add a dark mode."
KINDS = ["negative", "request"]
SHEET = (
    "Text,Aspect,Opinion,Sentiment,Request\nThe soup was great,soup,great,positive,\nMore salad please,salad,More,{}\n"
)
STORED_MODELS = ROOT / "tests/release_1/stored/folders"


def kinds_in(path):
    return [triplet.kind for example in read_labelled(path) for triplet in example.triplets]


def test_only_a_request_has_the_key(extractor, server):
    complaint, request = extractor.extract(TEXT)
    assert (request.aspect.text, request.sentiment, request.request) == ("dark mode", "negative", True)
    triplets = [complaint.to_dict(), request.to_dict()]
    assert [each.get("request") for each in triplets] == [None, True]
    assert command("extract", "--text", TEXT).records[0]["triplets"] == triplets
    assert server.extract(TEXT).json()["results"][0]["triplets"] == triplets


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx", "parquet"])
@pytest.mark.parametrize("own_column", ["source", "Request"])
def test_a_saved_request_is_no_complaint_in_the_report_and_a_request_as_a_label(
    suffix, own_column, tmp_path, extractor
):
    saved = tmp_path / f"saved.{suffix}"
    opinex.extract_file([{"text": TEXT, own_column: "yes"}], saved, model=extractor)
    summary = opinex.make_report(saved, by=own_column).summary
    counts = {topic["name"]: (topic["negative"], topic["requests"], topic["net"]) for topic in summary["topics"]}
    assert counts == {"app": (1, 0, -1), "dark mode": (0, 1, 0)}
    assert [group["name"] for group in summary["by"]["groups"]] == ["yes"]
    assert kinds_in(saved) == KINDS


def test_an_exports_own_request_column_keeps_its_name(tmp_path, extractor):
    opinex.extract_file([{"text": TEXT, "request": "R-17"}], tmp_path / "a.csv", model=extractor)
    header, *rows = csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (header[:3], header[-3:]) == (["row", "text", "request"], ["error", "opinex_request", "language"])
    assert [(row[2], row[-2]) for row in rows] == [("R-17", "False"), ("R-17", "True")]


def test_a_table_from_before_requests_does_not_take_the_exports_column_for_ours(tmp_path, extractor):
    opinex.extract_file([{"text": TEXT, "request": "yes"}], tmp_path / "a.csv", model=extractor)
    pandas.read_csv(tmp_path / "a.csv").drop(columns="opinex_request").to_csv(tmp_path / "b.csv", index=False)
    assert kinds_in(tmp_path / "b.csv") == ["negative", "negative"]
    assert [topic["requests"] for topic in opinex.make_report(tmp_path / "b.csv").summary["topics"]] == [0, 0]


def test_the_integrations_mark_requests(extractor):
    frame = pandas.DataFrame({"text": [TEXT, ""]})
    assert extract_frame(frame, "text", extractor)["request"].tolist() == [False, True, pandas.NA]
    assert "opinex_request" in frame.assign(request=1).pipe(lambda own: own.join(extract_frame(own, "text", extractor)))
    (triplets,) = AddTriplets("text", extractor)({"text": [TEXT]})["triplets"].to_pylist()
    assert [each["request"] for each in triplets] == [False, True]
    nlp = spacy.blank("en")
    nlp.add_pipe("opinex")
    assert [(len(each), each.request) for each in nlp(TEXT)._.triplets] == [(4, False), (4, True)]


def test_the_page_lists_requests_apart(browser, tmp_path, extractor):
    opinex.make_report([TEXT, "The app is lovely."], tmp_path / "a.html", model=extractor)
    page = browser.new_page()
    page.goto((tmp_path / "a.html").as_uri())
    assert "dark mode" not in page.locator("#fix-first").inner_text()
    page.locator("#requests a").first.click()
    assert page.locator("#review-list mark.request").all_inner_texts() == ["Please add"]


@pytest.mark.parametrize("cells", ["negative,yes", "negative,TRUE", "NEG,x", ",1", "negative,WAHR", "Request,", "!,"])
def test_the_ways_to_mark_a_request_in_a_sheet(cells, tmp_path):
    assert kinds_in(written(tmp_path / "a.csv", SHEET.format(cells))) == ["positive", "request"]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [("positive,yes", "line 3: error: a request is negative"), ("negative,ys", "line 3: warning: 'ys' is neither")],
)
def test_a_doubtful_request_is_pointed_out(cells, problem, tmp_path):
    assert problem in command("data", "check", written(tmp_path / "a.csv", SHEET.format(cells))).out


def test_a_text_column_may_be_called_request(tmp_path):
    sheet = written(tmp_path / "a.csv", "Request,Aspect,Opinion,Sentiment\nThe soup was cold,soup,cold,negative\n")
    assert command("data", "check", sheet).out.endswith("1 text, 1 triplet, 0 errors, 0 warnings.\n")


def test_a_request_goes_through_label_studio(tmp_path):
    command("data", "convert", written(tmp_path / "a.csv", SHEET.format("request,")), "-o", tmp_path / "tasks.json")
    tasks = json.loads((tmp_path / "tasks.json").read_bytes())
    export = written(tmp_path / "b.json", json.dumps([{**each, "annotations": each["predictions"]} for each in tasks]))
    assert kinds_in(export) == ["positive", "request"]
    assert '<Label value="Request"' in (tmp_path / "tasks.xml").read_text()
    command("data", "convert", export, "-o", tmp_path / "c.jsonl")
    assert jsonl(tmp_path / "c.jsonl")[1]["triplets"][0]["request"] is True


def test_a_request_matches_a_negative_triplet_but_is_no_complaint():
    (complaint,) = EXAMPLES[1].triplets
    measures = score([EXAMPLES[1]], [[replace(complaint, request=True)]]).measures
    assert (measures["triplet"], measures["complaints"]) == (Counts(1, 1, 1), Counts(0, 0, 1))
    assert measures["requests"] == Counts(0, 1, 0)


def test_a_model_from_before_requests_learns_them(tmp_path):
    sheet = written(tmp_path / "a.csv", SHEET.format("request,"))
    start = STORED_MODELS / "span-pair"
    train(sheet, tmp_path / "model", dev=sheet, start_from=start, settings=TrainingSettings(more=OVERFITTING))
    evaluation = opinex.evaluate(sheet, model=tmp_path / "model")
    assert (evaluation.requests, evaluation.praise) == (Counts(1, 1, 1), Counts(1, 1, 1))


def test_each_style_gets_its_own_calibration_and_threshold(tiny_bert, tmp_path):
    word, term = (replace(EXAMPLES[1], style=style) for style in ("word", "term"))
    dev = [word, term, replace(term, triplets=())] * 100
    settings = {**OVERFITTING, "encoder": tiny_bert, "calibrate": True, "styles": "word,term"}
    run_job(Job([word, term], dev, settings), tmp_path / "model")
    (sure,), (unsure,) = (opinex.load(tmp_path / "model", style=style).extract(word.text) for style in (None, "term"))
    assert (sure.confidence, unsure.confidence) == pytest.approx((1, 0.5), abs=0.05)


def test_train_takes_the_style_of_the_labels(tiny_bert, labels, tmp_path):
    refusal = command("train", labels, "--from", "default", "--style", "short", "-o", tmp_path / "model")
    assert "has no style 'short'. Choose one of finding" in refusal.error
    command(
        "train", labels, "--dev", labels, "--encoder", tiny_bert, "--epochs", 1, "--style", "own", "-o", tmp_path / "m"
    )
    assert Bundle.open(tmp_path / "m").manifest.options["styles"] == ["own"]


@pytest.mark.parametrize(
    ("triplets", "interval", "ending"),
    [
        (40, (-9, -1), "so take this as a rough sign."),
        (400, (-4, 2), "could be chance; more dev labels would tell."),
        (400, (-9, -1), "Tuning did not help: keep the model that you started from, or label more."),
        (400, (1, 9), "Before tuning it was 60.00."),
    ],
)
def test_tuning_is_called_a_failure_only_where_dev_shows_it(triplets, interval, ending):
    result = TrainingResult(
        folder=Path(), dev_f1=60 + sum(interval) / 2, start_f1=60, dev_triplets=triplets, gain_interval=interval
    )
    assert verdict(result).endswith(ending)


def test_the_readings_of_a_request_together_outweigh_one_likelier_complaint():
    complaint, elsewhere = WordTriplet((0, 0), (1, 2), "negative", 0.375), WordTriplet((0, 0), (7, 7), "positive", 0.5)
    requests = [WordTriplet((0, 0), (1, last), "negative", 0.25 - last / 64, True) for last in (1, 2, 3)]
    kept = without_conflicts(pooled([complaint, elsewhere, *requests]))
    assert kept == [requests[0]._replace(confidence=0.75 - 6 / 64), elsewhere]


def test_labels_without_a_style_teach_the_default_one_even_among_others():
    unstyled = replace(EXAMPLES[0], style=None)
    train, dev, settings = Job([*EXAMPLES, unstyled], [unstyled], {}, start=Bundle.open(BUNDLED)).setup("mine")
    assert (settings.options.styles[0], train[-1].style, dev[0].style) == ("word", "finding", "finding")


def test_suggestions_keep_the_style_that_was_asked_for(tmp_path):
    opinex.suggest_labels([TEXT], tmp_path / "a.jsonl", style="term")
    assert {record["style"] for record in jsonl(tmp_path / "a.jsonl")} == {"term"}


def test_an_unclear_request_in_saved_results_is_pointed_out(tmp_path, extractor):
    opinex.extract_file([TEXT], saved := tmp_path / "a.csv", model=extractor)
    written(saved, saved.read_bytes().replace(b"True", b"perhaps"))
    assert "'perhaps' in 'request' is neither yes nor no" in command("report", saved, "-o", tmp_path / "a.html").err
