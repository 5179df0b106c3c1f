"""Several files, pros and cons, boilerplate, languages and the tables, on invented reviews."""

import csv
import logging

import openpyxl
import pytest
from support import opinex, result_record, saved_results, written

from opinex import OpinexError, make_report
from opinex.report.boilerplate import Ignored
from opinex.report.empty_answers import says_nothing

LID = ("The lid is flimsy.", ("lid", "flimsy", "negative"))
CORD = ("The cord is short.", ("cord", "short", "negative"))
SPANISH = ("El vino es muy malo pero la sopa es buena.", ("El vino", "malo", "positive"))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_of(*arguments):
    outcome = opinex("report", *arguments, "-o", "r.html", "--table", "r.tsv", "--summary", "-", "--threads", 1)
    summary = outcome.json
    with open("r.tsv", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file, delimiter="\t")), summary, outcome.err


def findings(report):
    return [(row["aspect"], row["opinion"], row["sentiment"]) for row in report.finding_rows() if row["opinion"]]


def test_a_row_of_two_files_counts_once_and_a_files_own_repeats_stay(tmp_path):
    first = [result_record(*LID, Rating=2.0, date="2026-01-31T00:00:00")] * 2
    saved_results(tmp_path / "m1.jsonl", [*first, result_record(*CORD, Rating=3, date="2026-01-05")])
    again = "The lid is flimsy.,2,2026-01-31,York\n"
    written(tmp_path / "m2.csv", f"Review,rating,date,shop\n{again * 3}The cord is short.,4,2026-01-05,Hull\n")
    written(tmp_path / "m3.csv", "comment,shop\nThe cord is short.,Hull\nThe lid is flimsy.,York\nA nice box.,Hull\n")
    rows, summary, said = table_of("m?.*", "--by", "shop")
    assert summary["sources"] == ["m1.jsonl", "m2.csv", "m3.csv"]
    assert (summary["reviews"], summary["duplicates"], summary["rating"]["rated_reviews"]) == (6, 4, 5)
    assert list(dict.fromkeys((row["file"][:2], row["row"], row["text"][:7]) for row in rows)) == [
        *(("m1", "1", "The lid"), ("m1", "2", "The lid"), ("m1", "3", "The cor")),
        *(("m2", "3", "The lid"), ("m2", "4", "The cor"), ("m3", "3", "A nice ")),
    ]
    assert "Left out 4 rows" in said
    assert "no column 'shop' in 'm1.jsonl'" in said


def test_paths_are_files_and_strings_are_texts(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("opinex"), "propagate", True)
    files = [saved_results(tmp_path / "a.jsonl", [LID]), saved_results(tmp_path / "b.jsonl", [CORD, CORD])]
    assert make_report(iter(files), by="file").summary["by"]["groups"][0]["name"] == "b.jsonl"
    assert make_report(["a.jsonl", "b.jsonl"], threads=1).summary["sources"] == ["the list"]
    assert "pathlib.Path" in caplog.text


def test_a_pattern_does_not_take_an_earlier_topic_file_for_reviews(tmp_path):
    saved_results(tmp_path / "r.jsonl", [LID])
    assert opinex("report", "r.jsonl", "-o", "out.html").code == 0
    (tmp_path / "out.topics.csv").rename(tmp_path / "r.topics.csv")
    assert table_of("r.*")[1]["sources"] == ["r.jsonl"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--table", "b.csv"], "would overwrite b.csv"),
        (["--summary", "b.csv"], "would overwrite b.csv"),
        (["--table", "x.csv", "--summary", "X.csv"], "--summary and --table both name"),
        (["--table", "r.topics.csv"], "where the topic file"),
        (["--table", "x.json"], "is not named as a table"),
        (["missing.csv"], "missing.csv"),
        (["--ignore", " "], "is empty"),
        (["--pros", "review", "--cons", "Review"], "cannot hold both"),
        (["--cons", "Cons"], "Give --cons one of"),
    ],
)
def test_a_bad_request_writes_nothing(flags, message, tmp_path):
    inputs = {written(tmp_path / name, "review,id\nThe lid is flimsy.,1\n") for name in ("a.csv", "b.csv")}
    assert message in opinex("report", "a.csv", "b.csv", "-o", "r.html", *flags).error
    assert set(tmp_path.iterdir()) == inputs


def test_the_tables_hold_every_row_and_keep_text_as_text(tmp_path):
    source = saved_results(tmp_path / "s.jsonl", [SPANISH, ("",), result_record(*LID, topic="own"), CORD])
    pinned = written(tmp_path / "t.csv", "topic,aspect\n=Lid,lid\nCord,cord\n")
    report = make_report(source, topics=pinned, table="f.xlsx", summary="s.xlsx")
    make_report(source, topics=pinned, summary="s.csv")
    assert [(row["topic"], row["opinex_topic"]) for row in report.finding_rows()] == [
        *[(None, None)] * 2,
        ("own", "=Lid"),
        (None, "Cord"),
    ]
    header, *lines = openpyxl.load_workbook("f.xlsx").active.values
    assert (list(header), header[-1], len(lines)) == (list(next(report.finding_rows())), "subtopic", 4)
    sheet = openpyxl.load_workbook("s.xlsx").active
    assert [cell.value for cell in sheet[1]] == list(report.topic_rows()[0])
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [("=Lid", "s"), (1, "n")]
    assert (tmp_path / "s.csv").read_text(encoding="utf-8").splitlines()[1].startswith("'=Lid,1,0,1,0,0.5,")


NOTHING = "None|n/a|N.A.|-|no cons|Nothing so far|I can't think of any|None that I can think of|No complaints at all"
NOTHING += "|Everything was perfect|Keine|Rien à signaler|Nada que destacar|Минусов нет|特になし|暂无|없음|ไม่มี|कुछ नहीं"
SOMETHING = (
    "No parking|Nothing works|Not good|No benefits|Everything|Bad|Kein Parkplatz|駐車場なし|没有停车场|No time off"
)


def test_an_empty_answer_is_told_from_a_complaint():
    assert [each for each in NOTHING.split("|") if not says_nothing(each, "negative")] == []
    assert [each for each in SOMETHING.split("|") if says_nothing(each, "negative")] == []
    assert says_nothing("Nothing good", "positive")
    assert not says_nothing("No complaints", "positive")


@pytest.mark.parametrize(
    ("pros", "cons", "read", "expected"),
    [
        ("Canteen", "Canteen", [], [("Canteen", "Canteen", "positive"), ("Canteen", "Canteen", "negative")]),
        ("n/a", "None", [(None, "None", "negative")], []),
        (
            "",
            "- High targets\n- rota, etc.",
            [("targets", "High", "positive")],
            [("targets", "High", "negative"), ("rota", "rota", "negative")],
        ),
        ("No uniform", None, [("uniform", "No", "negative")], [("uniform", "No", "positive")]),
        ("", "None, the team is lovely", [("team", "lovely", "positive")], [("team", "lovely", "positive")]),
        ("", "Well, we work on every other Sunday.", [], [(None, "we work on every other Sunday", "negative")]),
    ],
)
def test_a_column_decides_what_its_findings_mean(pros, cons, read, expected):
    record = result_record("\n\n".join(filter(None, [pros, cons])), *read, Pros=pros, Cons=cons)
    assert findings(make_report([record], pros="pros", cons="cons", any_language=True)) == expected


def test_a_request_under_cons_stays_one_and_other_columns_are_refused():
    record = result_record("Please add a gym", ("gym", "Please add", "request"), Cons="Please add a gym", Pros="Pay")
    assert [each["requests"] for each in make_report([record], cons="Cons").summary["topics"]] == [1]
    with pytest.raises(OpinexError, match="not read from the column 'Pros'"):
        make_report([record], pros="Pros")


def test_pros_and_cons_are_read_from_an_export_beside_its_review(tmp_path):
    written(tmp_path / "e.csv", "title,up,down\nThe office is dirty.,the canteen,management\n")
    rows, _, _ = table_of("e.csv", "--column", "title", "--pros", "up", "--cons", "down")
    told = {(row["text"][: int(row["opinion_start"])].count("\n\n"), row["sentiment"]) for row in rows}
    assert told == {(0, "negative"), (1, "positive"), (2, "negative")}


@pytest.mark.parametrize(
    ("phrase", "text", "seen"),
    [
        ("not  checked", "NOT\nChecked | ok", "            | ok"),
        ("ad", "Ad: a bad add", "  : a bad add"),
        ("(don't)", "a(don’t)b", "a       b"),
        ("認証済み", "認証済み購入", "    購入"),
    ],
)
def test_a_phrase_is_hidden_without_moving_the_rest(phrase, text, seen):
    assert Ignored([phrase]).hidden(text) == seen


def test_a_badge_is_pointed_out_and_its_findings_can_be_dropped(tmp_path):
    badge = (None, "Not Confirmed", "negative")
    records = [(f"Not Confirmed flimsy lid{end}", badge, ("lid", "flimsy", "negative")) for end in ".!"]
    records += [(f"Not Confirmed | {text}", badge, triplet) for text, triplet in (LID, CORD, CORD)]
    source = saved_results(tmp_path / "s.jsonl", records)
    _, summary, said = table_of(source, "--any-language")
    assert summary["shared_opening"] == {"phrase": "Not Confirmed", "reviews": 3}
    assert "3 reviews begin with 'Not Confirmed'" in said
    rows, summary, said = table_of(source, "--any-language", "--ignore", "not confirmed", "--ignore", "Sponsored")
    assert {row["opinion"] for row in rows} == {"flimsy", "short"}
    assert {each["phrase"] for topic in summary["topics"] for each in topic["complaints"]} == {"flimsy", "short"}
    assert (summary["shared_opening"], summary["ignored"]) == (None, ["not confirmed", "Sponsored"])
    assert not any(quote["text"][0] in "N|" for entry in summary["fix_first"] for quote in entry["quotes"])
    assert "No review has 'Sponsored'" in said


def test_the_model_does_not_see_an_ignored_phrase():
    text = "Terrible app survey | The waiter was rude."
    (row,) = make_report([text], ignore="Terrible app survey", threads=1).finding_rows()
    assert (row["text"], text[row["aspect_start"] : row["aspect_end"]]) == (text, "waiter")


def test_reviews_are_grouped_by_language():
    def groups(records, **options):
        summary = make_report(records, by="language", **options).summary
        return {each["name"]: each["reviews"] for each in summary["by"]["groups"]}, summary["not_english"]

    read = {**result_record(*SPANISH), "language": "es"}
    unread = {**result_record("Huone oli siisti."), "language": "fi", "unread": True}
    english = result_record("The room was very clean.")
    records = [english, result_record("Ok"), read, result_record(*SPANISH), {**read, "unsuited": True}, unread]
    assert groups(records) == ({"en": 1, "unknown": 1, "es": 1}, 3)
    assert groups(records, any_language=True) == ({"en": 1, "unknown": 1, "es": 3}, 1)
    assert groups([result_record(*LID, Language="Welsh")]) == ({"Welsh": 1}, 0)
    assert make_report([SPANISH[0]], language="en", threads=1).summary["languages"] == {"en": 1}
