import json

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support import opinex, result_record, saved_results, written

from opinex.files.reviews import Reviews
from opinex.files.spreadsheet_text import as_spreadsheet_text, from_spreadsheet_text
from opinex.labels.reading import read_labelled
from opinex.report import examples
from opinex.report.phrases import opinion_start, phrase
from opinex.report.tallies import Stances
from opinex.results.records import Record
from opinex.results.tables import TABLE_WRITERS, ResultTable
from opinex.topics.topic_file import read_topic_file

RUDE = ("The cabin crew were rude.", ("The cabin crew", "rude", "negative"))
KIND = ("Kind crew, kind Crews.", ("crew", "Kind", "positive"), ("Crews", "kind", "positive"))
SEAT = ("The seat was not very comfortable.", ("seat", "comfortable", "negative"))


@pytest.fixture
def summary_of(tmp_path):
    def summary(source, *flags):
        path = saved_results(tmp_path / "saved.jsonl", source) if isinstance(source, list) else source
        outcome = opinex("report", path, "-o", tmp_path / "report.html", "--summary", tmp_path / "summary.json", *flags)
        assert outcome.code == 0, outcome.err
        return json.loads((tmp_path / "summary.json").read_text())

    return summary


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It is not very good", "not very good"),
        ("It wasn’t as good", "wasn’t as good"),
        ("I would never call it good", "never call it good"),
        ("Far from good", "Far from good"),
        ("Not cheap, but good", "good"),
        ("It is not only good", "good"),
    ],
)
def test_an_opinion_is_shown_with_its_negator(text, shown):
    assert text[opinion_start(text, text.index("good"), len(text)) :] == shown


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("Cold &amp; <b>damp</b>!", "cold & damp"),
        ("cold<br />&amp;amp; damp", "cold & damp"),
        ("cheap&nothing else", "cheap&nothing else"),
        ("Çok İyi", "çok iyi"),
        ("とても高い。", "とても高い"),
        ("अच्छा नहीं।", "अच्छा नहीं"),
        (":(", ":("),
        ("!!!", "!!!"),
    ],
)
def test_a_phrase_is_shown_without_markup_in_any_script(words, shown):
    assert phrase(words) == shown


@pytest.fixture
def pinned(tmp_path):
    return "--topics", written(tmp_path / "own.csv", "topic,aspect\ncrew,crew\nseat,seat\noverall,(implicit)\n")


def test_topics_count_reviews_and_show_fitting_phrases(summary_of, pinned):
    slip = ("Seat: kind.", ("Seat", "kind", "negative"))
    summary = summary_of(
        [RUDE, RUDE, KIND, KIND, SEAT, slip, ("Too dear.", (None, "Too dear", "negative")), ("We flew.",), ("",)],
        *pinned,
    )
    crew, seat, overall = summary["topics"]
    assert [summary[key] for key in ("reviews", "with_findings", "without_findings", "empty", "model")] == [
        9,
        7,
        1,
        1,
        "toy",
    ]
    assert [crew[key] for key in ("reviews", "positive", "negative", "net")] == [4, 2, 2, 0]
    assert seat["complaints"] == [{"phrase": "not very comfortable", "reviews": 1}]
    assert overall["name"] == "overall"


def test_the_interval_is_agresti_and_mins():
    figures = Stances(reviews=100, positive=60, negative=30, mixed=10).figures()
    margin = 1.96 * (50.5 + 20.5 - 30**2 / 102) ** 0.5 / 102
    assert [figures[key] for key in ("net", "net_low", "net_high")] == pytest.approx(
        [0.3, 30 / 102 - margin, 30 / 102 + margin]
    )


def test_rows_that_are_not_english_are_counted_and_left_out(summary_of):
    records = [RUDE, ("El vino es muy malo pero la sopa es buena.", ("El vino", "malo", "positive"))]
    summary = summary_of(records)
    assert (summary["reviews"], summary["not_english"], len(summary["topics"])) == (2, 1, 1)
    assert len(summary_of(records, "--any-language")["topics"]) == 2


def test_groups_trends_and_ratings(summary_of, pinned):
    early = [result_record(*KIND, Site="Leeds", When="13/01/2024", Score="5 stars") for _ in range(20)]
    late = [result_record(*RUDE, Site=site, When="02/12/2024", Score="1,5") for site in ["York"] * 11 + ["york "] * 9]
    summary = summary_of(
        [*early, *late, result_record(*SEAT, Site="", When="soon", Score="")],
        "--by",
        "site",
        "--date",
        "when",
        "--rating",
        "score",
        *pinned,
    )
    groups = {group["name"]: group["topics"].get("crew", {}).get("net") for group in summary["by"]["groups"]}
    assert groups == {"Leeds": 1, "York": -1, "(none)": None}
    assert summary["date"]["periods"] == [
        {"start": "2024-01-01", "reviews": 20},
        {"start": "2024-12-01", "reviews": 20},
    ]
    assert [summary["date"]["topics"][0][key] for key in ("negative", "change")] == [[0, 20], "worse"]
    assert summary["rating"]["complaints"] == [{"name": "crew", "reviews": 20, "mean": 1.5, "mean_of_others": 5}]


def test_the_topic_file_round_trips_and_edits_are_kept(summary_of, tmp_path):
    records, file = (
        [RUDE, KIND, SEAT, ("Odd =x.", ("=x", "Odd", "neutral")), ("Bad.", (None, "Bad", "negative"))],
        tmp_path / "report.topics.csv",
    )
    first = summary_of(records)
    assert first == summary_of(records)
    assert first["topics"] == summary_of(records, "--topics", file)["topics"]
    assert "'=x" in file.read_text()
    edited = written(file, "Topic;Aspects\nOn board;crew, seat\n").read_bytes()
    assert summary_of(records, "--topics", file)["topics"][0]["name"] == "On board"
    summary_of(records)
    assert file.read_bytes() == edited


def test_an_unedited_topic_file_follows_the_data(summary_of, tmp_path):
    summary_of([RUDE])
    summary_of([SEAT])
    assert list(read_topic_file(tmp_path / "report.topics.csv").aspects) == ["seat"]


@given(st.text(alphabet="'=+-@ \t1a"))
def test_formula_guards_come_off_again(text):
    guarded = as_spreadsheet_text(text)
    assert from_spreadsheet_text(guarded) == text
    assert not guarded.startswith(("=", "@", "\t"))


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".xlsx", ".parquet"])
def test_saved_output_gives_the_same_report_as_the_export(suffix, summary_of, tmp_path):
    export = written(
        tmp_path / "export.csv", "rating,review\n3,\n5,- Great soup but stale bread.\n1,We sat down.\n2,Too dear.\n"
    )
    opinex("extract", export, "-o", tmp_path / f"found{suffix}")
    direct, saved = summary_of(export), summary_of(tmp_path / f"found{suffix}")
    assert direct["with_findings"] == 2
    assert direct["text_columns"] == ["review"]
    names = {"source": f"found{suffix}", "sources": [f"found{suffix}"]}
    assert saved == {**direct, **names, "text_columns": ["text" if suffix == ".jsonl" else "review"]}


def test_the_page_names_the_columns_that_were_read(summary_of, tmp_path):
    export = written(tmp_path / "e.csv", "Good,<Bad>\nThe soup.,The bread.\n")
    assert summary_of(export, "--column", "Good", "--column", "<Bad>")["text_columns"] == ["Good", "<Bad>"]
    assert "from the columns “Good” and “&lt;Bad&gt;”." in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", "a CSV saved as XLSX"])
def test_an_apostrophe_of_the_reviews_own_survives_a_table(suffix, summary_of, tmp_path):
    records = [
        result_record("'- Great sound", ("sound", "Great", "positive"), site="'=York"),
        result_record("- Weak bass", ("bass", "- Weak", "negative"), site="'=York"),
        result_record("'- Loud fan", ("fan", "'- Loud", "negative"), site="'=York"),
    ]
    table = ResultTable(
        lambda: [Record.from_dict({"row": n, **r}) for n, r in enumerate(records, 1)], Reviews(iter(()))
    )
    if suffix in TABLE_WRITERS:
        TABLE_WRITERS[suffix](table, path := tmp_path / f"found{suffix}")
    else:
        with xlsxwriter.Workbook(path := tmp_path / "found.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([table.header, *table.rows()]):
                sheet.write_row(number, 0, list(map(as_spreadsheet_text, row)))
    assert [(each["name"], each["reviews"]) for each in summary_of(path, "--by", "site")["by"]["groups"]] == [
        ("'=York", 3)
    ]
    assert [each.text for each in read_labelled(path)] == [each["text"] for each in records]


@pytest.mark.parametrize("name", ["r.topics.csv", "R.Topics.csv"])
def test_the_summary_may_not_take_the_topic_files_name(name, tmp_path):
    source = saved_results(tmp_path / "s.jsonl", [RUDE])
    assert (
        "where the topic file"
        in opinex("report", source, "-o", tmp_path / "r.html", "--summary", tmp_path / name).error
    )
    assert list(tmp_path.iterdir()) == [source]


def test_typed_files_are_kept_and_our_own_are_replaced(summary_of, tmp_path):
    for name in ("report.html", "summary.json"):
        written(tmp_path / name, "typed")
    summary_of([RUDE])
    summary_of([SEAT])
    assert {each.name: each.read_text() for each in tmp_path.glob("*.bak")} == {
        "report.html.bak": "typed",
        "summary.json.bak": "typed",
    }


def test_the_page_or_the_summary_can_go_to_standard_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = saved_results(tmp_path / "s.jsonl", [RUDE])
    assert "<h1>What reviewers say" in opinex("report", source, "-o", "-").out
    assert list(tmp_path.iterdir()) == [source]
    assert opinex("report", source, "-o", "r.html", "--summary", "-").json["reviews"] == 1
    assert "cannot both" in opinex("report", source, "-o", "-", "--summary", "-").error


@pytest.mark.parametrize(("encoding", "separator"), [("utf-16", "\t"), ("cp1252", ";"), ("utf-8", ",")])
def test_a_topic_file_is_read_as_excel_saves_it(encoding, separator, tmp_path):
    content = "topic,aspect\r\nCafé,crème brûlée\r\nCafé,entrée\r\nRoom,décor\r\n".replace(",", separator)
    path = written(tmp_path / "t.csv", content.encode(encoding))
    topics = {aspect: placement.topic for aspect, placement in read_topic_file(path).aspects.items()}
    assert topics == {"crème brûlée": "Café", "entrée": "Café", "décor": "Room"}


def test_examples_are_capped_while_counts_stay_complete(summary_of, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "MAX_EXAMPLE_BYTES", 2000)
    summary = summary_of([RUDE] * 500 + [SEAT])
    page = (tmp_path / "report.html").read_text()
    assert summary["topics"][0]["reviews"] == 500
    assert 5 < page.count('"row":') < 20
    assert '"row":501' in page
    assert "holds a sample" in page


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "city"], "has no column 'city'. Give --by one of: 'site'."),
        (["--date", "site"], "holds no date, only cells like 'York'"),
        (["--rating", "site"], "holds no rating"),
        (["--style", "word"], "already holds a model's results"),
    ],
)
def test_bad_flags_leave_an_earlier_report_whole(flags, message, tmp_path):
    source, page = (
        saved_results(tmp_path / "s.jsonl", [result_record(*RUDE, site="York")]),
        written(tmp_path / "r.html", "earlier"),
    )
    assert message in opinex("report", source, "-o", page, *flags).error
    assert page.read_text() == "earlier"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title,words\na,b\n", "needs a column 'topic'"),
        ("topic,aspect\nA,crew\nB,Crew\n", "line 3: 'crew' is already under 'A'"),
        ("topic,aspect\n,crew\n", "line 2"),
    ],
)
def test_a_bad_topic_file_is_named(content, message, tmp_path):
    source = saved_results(tmp_path / "s.jsonl", [RUDE])
    assert (
        message
        in opinex("report", source, "-o", tmp_path / "r.html", "--topics", written(tmp_path / "t.csv", content)).error
    )
