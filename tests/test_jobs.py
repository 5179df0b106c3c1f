"""Each job as a Python function."""

import json
import subprocess
import sys
from importlib.metadata import metadata

import pandas
import pytest
import typer
from support import ROOT, V2_LINES, jsonl, written
from support import opinex as command

import opinex
from opinex import labels
from opinex.cli import app, terminal

EXPORT = ROOT / "examples/invented-reviews.csv"
TEXTS = ["The battery is terrible.", "Great sound.", None]


def test_extract_file_writes_what_the_command_writes(tmp_path, extractor):
    steps = []
    tally = opinex.extract_file(EXPORT, tmp_path / "a.csv", model=extractor, progress=lambda *step: steps.append(step))
    command("extract", EXPORT, "-o", tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert [rows for rows, _ in steps] == list(range(1, tally.rows + 1))
    assert steps[-1][1] == 1


def test_a_row_that_cannot_be_read_is_kept_and_counted(tmp_path, extractor):
    tally = opinex.extract_file([{"text": "Good tea."}, {"text": ["a list"]}], tmp_path / "a.jsonl", model=extractor)
    assert (tally.rows, tally.failed) == (2, 1)
    assert ["error" in record for record in jsonl(tmp_path / "a.jsonl")] == [False, True]


def test_a_record_comes_back_from_its_dictionary(extractor):
    records = list(opinex.extract_records(EXPORT, model=extractor))
    assert [record.to_dict() for record in records] == command("extract", EXPORT).records
    assert [opinex.Record.from_dict(record.to_dict()) for record in records] == records


def test_a_report_is_the_same_from_a_file_a_frame_and_the_command(tmp_path, extractor):
    from_file = opinex.make_report(EXPORT, by="product", model=extractor)
    command("report", EXPORT, "-o", tmp_path / "b.html", "--by", "product", "--summary", tmp_path / "b.json")
    from_file.save(tmp_path / "a.html")
    assert from_file.summary == json.loads((tmp_path / "b.json").read_bytes())
    for suffix in ("html", "topics.csv"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    from_frame = opinex.make_report(pandas.read_csv(EXPORT), by="product", model=extractor)
    assert from_frame.summary == {**from_file.summary, "source": "the DataFrame", "sources": ["the DataFrame"]}


@pytest.mark.parametrize("make", [list, iter, pandas.Series, lambda texts: pandas.Series(texts).tolist()])
def test_texts_in_any_container_make_a_report(make, extractor):
    summary = opinex.make_report(make(TEXTS), model=extractor).summary
    assert (summary["reviews"], summary["empty"]) == (3, 1)
    assert {topic["name"]: topic["net"] for topic in summary["topics"]} == {"battery": -1, "sound": 1}


def test_a_frames_dates_ratings_and_gaps_are_read(extractor):
    days = pandas.to_datetime(["2026-01-03", "2026-02-04", None]).rename("date")
    frame = pandas.DataFrame({"review": TEXTS, "rating": pandas.array([1, None, 3], "Int64")}, index=days)
    summary = opinex.make_report(frame, model=extractor).summary
    assert (summary["date"]["dated_reviews"], summary["rating"]["rated_reviews"]) == (2, 1)


def test_a_report_shows_itself_in_a_notebook(browser, extractor):
    report = opinex.make_report(['"></iframe><b id="out">The battery is terrible.'], model=extractor)
    page = browser.new_page()
    page.set_content(report._repr_html_())
    assert '"></iframe>' in page.frame_locator("iframe").locator("#review-list li").inner_text()
    assert page.locator("#out").count() == 0


def test_a_saved_report_never_replaces_its_input(tmp_path, extractor):
    export = written(tmp_path / "reviews.html", "Good tea.\n")
    with pytest.raises(opinex.OpinexError, match="would overwrite"):
        opinex.make_report(export, format="text", model=extractor).save(export)


def test_evaluate_returns_what_the_command_prints(labels, extractor):
    evaluation = opinex.evaluate(labels, model=extractor)
    assert evaluation.to_dict() == command("evaluate", labels, "--json").json
    assert (evaluation.triplet.gold, evaluation.complaints.gold, evaluation.praise.gold) == (7, 2, 2)


def test_the_label_jobs(tmp_path, extractor):
    opinex.suggest_labels(EXPORT, tmp_path / "a.xlsx", count=3, model=extractor)
    labels.convert_labels(tmp_path / "a.xlsx", tmp_path / "a.jsonl")
    assert labels.read_labels(tmp_path / "a.xlsx") == jsonl(tmp_path / "a.jsonl")
    assert labels.count_labels(tmp_path / "a.jsonl")[str(tmp_path / "a.jsonl")]["texts"] == 3
    checked = labels.check_labels(written(tmp_path / "b.txt", f"{V2_LINES[0]}\nBad####[([5], [0], 'NEG')]"))
    assert (checked.texts, [problem.place for problem in checked.problems]) == (1, ["line 2"])


def test_the_library_names_an_argument_where_the_command_names_a_flag(tmp_path):
    with pytest.raises(opinex.OpinexError, match="Give `by=` one of") as refusal:
        opinex.make_report(EXPORT, by="colour")
    assert "--" not in str(refusal.value)
    assert "Give --by one of" in command("report", EXPORT, "-o", tmp_path / "a.html", "--by", "colour").error


def test_every_argument_that_a_message_names_becomes_a_real_flag(capsys):
    def flags_of(parent):
        yield from (flag for parameter in parent.params for flag in parameter.opts)
        for child in getattr(parent, "commands", {}).values():
            yield from flags_of(child)

    sources = [path for path in (ROOT / "src/opinex").rglob("*.py") if "cli" not in path.parts]
    named = {match[0] for path in sources for match in terminal._ARGUMENT.finditer(path.read_text(encoding="utf-8"))}
    for argument in named:
        terminal.say(argument)
    shown = {line.split()[0] for line in capsys.readouterr().err.splitlines()}
    assert len(shown) > 15
    assert shown - set(flags_of(typer.main.get_command(app))) == {"OPINEX_API_KEY"}


def test_the_library_prints_nothing(tmp_path):
    script = (
        "import opinex; rows = [{'text': 'Good tea.', 'date': day} for day in ('2026-01-02', 'soon')]; "
        "opinex.make_report(rows, 'a.html'); opinex.extract_file(rows, 'a.csv')"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"source": [3]}, TypeError, "Item 1 must be a string"),
        ({"source": {"text": ["Good."]}}, TypeError, "not dict"),
        ({"source": TEXTS, "format": "xlsx"}, opinex.OpinexError, "`format=` must be one of"),
        ({"source": TEXTS, "date_order": "ymd"}, opinex.OpinexError, "must be dmy or mdy"),
        ({"source": TEXTS, "style": "word"}, opinex.OpinexError, "Give them to `load`"),
    ],
)
def test_wrong_arguments_are_named(arguments, error, message, extractor):
    with pytest.raises(error, match=message):
        opinex.make_report(**arguments, model=extractor)


def test_the_version_and_the_reprs():
    assert opinex.__version__ == metadata("opinex")["Version"]
    extractor = opinex.load(threads=1, min_confidence=0.5, style="word")
    assert repr(extractor) == f"<opinex.Extractor {extractor.name} style='word' min_confidence=0.5 threads=1>"
    assert repr(opinex.make_report(TEXTS, model=extractor)) == "<opinex.Report on the list: 3 reviews, 2 topics>"
