import csv
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support import found, opinex, written

from opinex.labels.reading import check_labelled, read_labelled
from opinex.text.search import find_term

HEADER = ["Text", "ASPECT", "opinion", "Sentiment "]
ROWS = [
    ["The soup was great, the bread stale.", "soup", "great", "POS"],
    ["Way too dear.", "", "too dear", "Negative"],
    ["We came on Monday.", "", "", ""],
    ["The soup was great, the bread stale.", " bread ", "stale", "neg"],
    ["", "soup", "great", "positive"],
]


def sheet(path, rows, header=HEADER, **dialect):
    content = io.StringIO()
    csv.writer(content, **dialect).writerows([header, *rows])
    return written(path, content.getvalue())


def workbook(path, rows):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Guide").write_column(0, 0, ["Label every opinion.", "Ask when unsure."])
        labels = book.add_worksheet("Labels")
        for number, row in enumerate([["Batch 1"], [], HEADER, *rows]):
            labels.write_row(number, 0, row)
    return path


@pytest.mark.parametrize(
    "save",
    [
        lambda folder: sheet(folder / "a.csv", ROWS),
        lambda folder: sheet(folder / "a.csv", ROWS, delimiter=";"),
        lambda folder: sheet(folder / "a.txt", ROWS, ["Review", *HEADER[1:]], delimiter="\t"),
        lambda folder: workbook(folder / "a.xlsx", ROWS),
    ],
)
def test_rows_merge_by_text(save, tmp_path):
    examples = read_labelled(save(tmp_path))
    assert [(len(each.triplets), found(each.triplets)) for each in examples] == [
        (2, {("soup", "great", "positive"), ("bread", "stale", "negative")}),
        (1, {(None, "too dear", "negative")}),
        (0, set()),
    ]


@pytest.mark.parametrize(
    ("text", "aspect", "opinion", "starts", "warning"),
    [
        ("Teacups are ugly but tea is good", "tea", "good", (21, 28), None),
        ("Tea is good and so is the tea", "tea", "good", (26, 7), None),
        ("The  WI-FI isn’t good", "the wi–fi", "isn't good", (0, 11), None),
        ("The case is red, the other case is flimsy", "case", "flimsy", (27, 35), "occurs 2 times"),
        ("Good soup and good wine", "wine", "GOOD", (19, 14), "occurs 2 times"),
        ("The seats are hard", "seat", "hard", (4, 14), "only part of a word"),
        ("A user-friendly app", "app", "friendly", (16, 7), "only part of a word"),
        ("Not-so-clean room, but the pool is Clean", "pool", "clean", (27, 35), None),
        ("C++ is (very) good", "C++", "(very) good", (0, 7), None),
    ],
)
def test_terms_are_found(text, aspect, opinion, starts, warning, tmp_path):
    labels = check_labelled(sheet(tmp_path / "a.csv", [[text, aspect, opinion, "pos"]]))
    ((triplet,),) = (example.triplets for example in labels.examples)
    assert (triplet.aspect.start, triplet.opinion.start) == starts
    assert [warning in each.message and each.is_warning for each in labels.problems] == [True] * bool(warning)


@given(st.text(), st.text(min_size=1).map(str.strip).filter(bool), st.text())
def test_a_term_that_is_there_is_found_there(before, term, after):
    text = f"{before} {term} {after}"
    spans = find_term(term, text).spans
    assert spans
    assert all(text[span.start : span.end] == span.text == term for span in spans)


def test_check_lists_every_problem_and_training_names_the_first(tmp_path):
    rows = [
        ["The battery is weak.", "batery", "weak", "neg"],
        ["Fine screen.", "screen", "Fine", "happy"],
        ["Fine screen.", "screen", "", "pos"],
        ["It is a b c d e f g h i j k l.", "", "a b c d e f g h i j k l", "pos"],
        ["Loud fan.", "fan", "Loud", "neg"],
    ]
    path = sheet(tmp_path / "a.csv", rows)
    outcome = opinex("data", "check", path)
    expected = [
        "line 2: error: the aspect 'batery' is not in the text. Did you mean 'battery'?",
        "line 3: error: 'happy' is no sentiment",
        "line 4: error: the opinion is empty",
        "line 5: warning: the model cannot learn",
        "2 texts, 2 triplets, 3 errors, 1 warning.",
    ]
    assert all(part in line for part, line in zip(expected, outcome.out.splitlines(), strict=True))
    assert "Correct the 3 errors" in outcome.error
    assert "There are 2 more" in opinex("train", path, "--from", "default", "-o", tmp_path / "m").error
    assert opinex("data", "check", sheet(path, rows[3:])).code == 0


def test_a_missing_column_is_named(tmp_path):
    assert "has no column Sentiment" in opinex("data", "check", sheet(tmp_path / "a.csv", [], HEADER[:3])).error


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_extracts_own_tables_are_labels(suffix, tmp_path):
    export = written(
        tmp_path / "e.csv", "text,said\nx,- The red case is sturdy and the blue case is sturdy.\ny,\nz,We sat.\n"
    )
    for name in (f"out{suffix}", "out.jsonl"):
        opinex("extract", export, "--column", "said", "-o", tmp_path / name)
    labels = check_labelled(tmp_path / f"out{suffix}")
    expected = [each for each in read_labelled(tmp_path / "out.jsonl") if each.text]
    assert labels.problems == []
    assert [each.text for each in labels.examples] == [each.text for each in expected]
    assert [t.opinion for t in labels.examples[0].triplets] == [t.opinion for t in expected[0].triplets]
    assert len(expected[0].triplets) == 2


def test_a_corrected_term_wins_over_its_old_offset(tmp_path):
    path = tmp_path / "out.csv"
    opinex("extract", "--text", "The staff were very rude.", "-o", path)
    written(path, path.read_text(encoding="utf-8-sig").replace(",very rude,", ",rude,"))
    assert found(read_labelled(path)[0].triplets) == {("staff", "rude", "negative")}


def test_an_exports_own_columns_are_not_taken_for_labels_or_the_text(tmp_path):
    export = written(
        tmp_path / "e.csv",
        "polarity,review,review_clean,Aspect 2\npositive,Oh! Terrible battery.,oh terrible battery,x\n",
    )
    opinex("extract", export, "--column", "review", "-o", tmp_path / "out.csv")
    (example,) = read_labelled(tmp_path / "out.csv")
    assert (example.text, found(example.triplets)) == ("Oh! Terrible battery.", {("battery", "Terrible", "negative")})


@pytest.mark.parametrize("more", [["Aspect 2", "Opinion 2", "Sentiment 2"], HEADER[1:], ["Sentiment", "a", "b"]])
def test_a_second_set_of_label_columns_is_refused(more, tmp_path):
    rows = [["Good bed but rude staff.", "bed", "Good", "pos", "staff", "rude", "neg"]]
    assert "a second column of labels" in opinex("data", "check", sheet(tmp_path / "a.csv", rows, HEADER + more)).error


@pytest.mark.parametrize(("before", "after"), [("", ""), ("Here it is:\n", "\nAsk me, if you need more.\n")])
def test_a_markdown_fence_is_no_text(before, after, tmp_path):
    plain = sheet(tmp_path / "a.csv", ROWS)
    labels = check_labelled(written(tmp_path / "b.csv", f"{before}```csv\n{plain.read_text()}```\n{after}"))
    assert labels.examples == read_labelled(plain)
    assert ["fence" in each.message and each.is_warning for each in labels.problems] == [True] * bool(after)


def test_a_markdown_fence_round_json_or_in_a_workbook(tmp_path):
    row = '{"text": "Way too dear.", "aspect": "", "opinion": "too dear", "sentiment": "negative"}'
    fenced = written(tmp_path / "a.txt", f"```json\n[{row}]\n```")
    pasted = workbook(tmp_path / "a.xlsx", [ROWS[1], ["```"]])
    assert read_labelled(fenced) == read_labelled(pasted) == read_labelled(sheet(tmp_path / "a.csv", ROWS[1:2]))


@pytest.mark.parametrize("stray", [False, True])
def test_a_merged_cell_counts_for_each_of_its_rows(stray, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        labels = book.add_worksheet()
        labels.write_row("B2", HEADER)
        labels.merge_range("B3:B4", "The bed was firm but comfortable.")
        labels.merge_range("C3:C4", "bed")
        labels.write_row("D3", ["firm", "neu"])
        labels.write_row("D4", ["comfortable", "pos"])
        if stray:
            labels.write("XFD5000", "x")
            # It would fill all the space up to that cell.
            monkeypatch.setattr("python_calamine.CalamineWorkbook.get_sheet_by_name", None)
    (example,) = read_labelled(tmp_path / "a.xlsx")
    assert found(example.triplets) == {("bed", "firm", "neutral"), ("bed", "comfortable", "positive")}


def test_a_stray_space_makes_no_second_text_and_a_contradiction_is_named_by_its_rows(tmp_path):
    rows = [["Good bed.\nRude staff.", "bed", "Good", "pos"], ["Good bed.\nRude staff. ", "bed", "Good", "neg"]]
    labels = check_labelled(sheet(tmp_path / "a.csv", rows))
    assert len(labels.examples) == 1
    assert labels.problems == [
        (
            "line 4 (row 3 in a spreadsheet)",
            "this pair is negative here and positive in line 2. Keep one of them.",
            True,
        )
    ]
