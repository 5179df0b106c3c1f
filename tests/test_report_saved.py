"""Saved results, old pickles and kept reports, on invented reviews."""

import gc
import pickle
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import result_record, written

from opinex import OpinexError, Span, Triplet, extract_file, load, make_report
from opinex.bundle import model_folder
from opinex.results.later_columns import ours_in
from opinex.results.records import Record
from opinex.results.tally import Tally

ENGLISH, GERMAN = "The lid is faulty.", "Das Zimmer war sehr schmutzig und das Personal war unfreundlich."
LID = result_record(ENGLISH, ("lid", "faulty", "negative"))
HEADER = "row,review,aspect,opinion,sentiment,confidence,aspect_start,aspect_end,opinion_start,opinion_end,model,error"


@pytest.mark.parametrize(
    ("after_error", "ours"),
    [
        ("Request Language Topic", ""),
        ("language topic", ""),
        ("request Language", "request"),
        ("request note language", "request"),
        ("request topic", "request"),
        ("request language Topic subtopic", "request language"),
        ("request language subtopic", "request language"),
        ("note opinex_request language opinex_topic subtopic", "opinex_request language opinex_topic subtopic"),
    ],
)
def test_a_later_column_is_ours_by_its_spelling_and_place(after_error, ours):
    assert list(ours_in([*HEADER.split(","), *after_error.split()]).values()) == ours.split()


def test_added_columns_are_fields(tmp_path):
    row = f"1,{ENGLISH},lid,faulty,negative,0.9,4,7,11,17,en-reviews-3,,False,English,Kitchen,{ENGLISH} Call back."
    table = written(tmp_path / "a.csv", f"{HEADER},request,Language,Topic,Note\n{row}\n")
    summary = make_report(table, by="Topic", threads=1).summary
    assert (summary["languages"], summary["text_columns"]) == ({"en": 1}, ["review"])
    assert [each["name"] for each in summary["by"]["groups"]] == ["Kitchen"]


def test_pickles_from_before_the_newer_fields_load():
    triplet = (
        b"copinex.types\nTriplet\n)\x81](Ncopinex.types\nSpan\n)\x81](Va\nK\x00K\x01ebVnegative\nF0.5\n",
        Triplet(None, Span("a", 0, 1), "negative", 0.5),
    )
    record = b"copinex.results.records\nRecord\n)\x81](K\x01Va\n}Vtoy\n)NN", Record(1, "a", {}, "toy")
    for start, expected in (triplet, record):
        assert pickle.loads(start + b"eb.") == expected
    assert pickle.loads(triplet[0] + b"\x88eb.").request
    assert pickle.loads(b"copinex.results.tally\nTally\n)\x81}(Vrows\nK\x02ub.") == Tally(rows=2)
    for value in (Triplet(None, Span("a", 0, 1), "neutral", topic="t"), Tally(other_languages=["fi"])):
        assert pickle.loads(pickle.dumps(value)) == value


@pytest.mark.parametrize(("own_row", "expected"), [("", [1, 1, 1]), ("overall,(implicit),\n", [2, 2, 0])])
def test_coverage_counts_overall_only_if_the_topic_file_has_it(own_row, expected, tmp_path):
    book = written(tmp_path / "b.csv", f"topic,aspect,description\nLid,lid,\nPrice,,price\n{own_row}")
    remark = result_record("Terrible!", (None, "Terrible", "negative"))
    report = make_report([LID, remark], tmp_path / "r.html", topics=book, threads=1)
    assert [report.summary["coverage"][key] for key in ("findings", "covered", "left_out")] == expected
    assert ("are in neither number" in (tmp_path / "r.html").read_text("utf-8")) == (not own_row)


@pytest.mark.parametrize(
    ("name", "language", "left_out"), [("a.jsonl", None, 1), ("a.csv", None, 1), ("a.csv", "de", 0)]
)
def test_a_named_models_saved_results_give_the_same_report_as_the_export(name, language, left_out, tmp_path):
    model = load(model_folder(None), threads=1, language=language)
    extract_file([ENGLISH, GERMAN], tmp_path / name, model=model)
    saved = written(tmp_path / name, (tmp_path / name).read_text("utf-8-sig").replace(model.name, "my-model"))
    later, direct = make_report(saved, threads=1), make_report([ENGLISH, GERMAN], model=model)
    assert later.summary["not_english"] == direct.summary["not_english"] == left_out
    assert later.tally == direct.tally


def test_the_tally_counts_foreign_rows_of_results_without_a_language():
    report = make_report([LID, result_record(GERMAN)], threads=1)
    assert (report.summary["not_english"], report.tally.not_english, report.tally.first_not_english) == (1, 1, 2)


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="needs a list of the open files")
def test_a_kept_report_holds_no_open_file_and_threads_can_share_it(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    report = make_report([LID] * 40, threads=1)
    assert not [each for each in Path("/proc/self/fd").iterdir() if each.resolve().is_relative_to(tmp_path)]
    with ThreadPoolExecutor(4) as pool:
        read = list(pool.map(lambda each: [row["row"] for row in each.finding_rows()], [report] * 4))
    assert read == [list(range(1, 41))] * 4
    del report
    gc.collect()
    assert not list(tmp_path.iterdir())


def shops():
    return ({"review": ENGLISH, "shop": shop, "date": "2026-01-15"} for shop in ("York", "Leeds", "York"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "shop", "compare": ("York", "Leds")}, "has no group 'Leds'"),
        ({"by": "language", "compare": ("en", "english")}, "has no group 'english'"),
        ({"compare": ("2025", "2026")}, "No review is dated 2025"),
    ],
)
def test_a_mistyped_side_is_refused_before_the_model_runs(options, message, extractor, monkeypatch):
    monkeypatch.delattr("opinex.report.parts.records_of")
    with pytest.raises(OpinexError, match=message):
        make_report(shops(), model=extractor, **options)


def test_an_input_that_can_be_read_only_once_is_compared(extractor):
    compared = make_report(shops(), model=extractor, by="shop", compare=("york", "leeds")).summary["compare"]
    assert (compared["a"]["reviews"], compared["b"]["reviews"]) == (2, 1)
