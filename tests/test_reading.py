"""Exports, as people really save them."""

import csv
import datetime
import gzip
import io
import json

import pyarrow
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from support import DATA, needs_shared, opinex, written

from opinex import OpinexError
from opinex.files.reviews import reviews_of
from opinex.files.tables import Reading, open_table

TEXTS = [
    "Boils fast, and the handle is nice.",
    'The lid is "flimsy"; it broke.\nSent back.',
    "",
    "Café quality | a bit loud",
    "42",
]
ROWS = [{"stars": str(number), "review": text} for number, text in enumerate(TEXTS, 1)]


def delimited(rows=ROWS, **dialect):
    content = io.StringIO()
    writer = csv.DictWriter(content, rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return content.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def parquet_bytes(table):
    content = io.BytesIO()
    parquet.write_table(table, content)
    return content.getvalue()


def read(path, *columns, **reading):
    with open_table(path, Reading(columns, **reading)) as table:
        return list(reviews_of(table, columns).rows)


GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
SAVED = {
    "plain.csv": delimited(),
    "semicolon.csv": delimited(delimiter=";"),
    "pipe.csv": delimited(delimiter="|"),
    "tabs.TSV": delimited(delimiter="\t"),
    "tabs.txt": delimited(delimiter="\t"),
    "no-suffix": delimited(),
    "quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "mac.csv": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "bom.csv": "\ufeff" + delimited(),
    "hint.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "title.csv": "Kettle reviews, March 2024\r\nReview\r\n\r\n" + delimited(),
    "padded-title.csv": "Review export;\r\nExported;2024-03-01\r\n;\r\n" + delimited(delimiter=";"),
    "empty-rows.csv": "\r\n" + delimited(lineterminator="\r\n,\r\n\r\n"),
    "trailing.csv": delimited(lineterminator=",\r\n"),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": JSON_LINES,
    "lines.json": JSON_LINES,
    "lines.txt": "\n" + JSON_LINES,
    "lines.gz": gzip.compress(JSON_LINES.encode()),
    "array.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "jq.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped.json": json.dumps({"page": 1, "reviews": ROWS}),
    "pandas.json": json.dumps({key: {n: row[key] for n, row in enumerate(ROWS)} for key in ROWS[0]}),
    "book.xlsx": workbook(Data=[["Our reviews"], [], *GRID[:3], [], *GRID[3:]], Empty=[]),
    "misnamed.csv": workbook(Data=GRID),
    "table.parquet": parquet_bytes(pyarrow.Table.from_pylist(ROWS)),
}


@pytest.mark.parametrize("columns", [(), (" REVIEW",)])
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_reviews(name, columns, tmp_path):
    reviews = read(written(tmp_path / name, SAVED[name]), *columns)
    assert [(each.row, each.text, each.fields, each.error) for each in reviews] == [
        (number, text, {"stars": str(number)}, None) for number, text in enumerate(TEXTS, 1)
    ]


@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_any_cells_survive_a_csv_writer(tmp_path_factory, texts, separator):
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    path = written(tmp_path_factory.getbasetemp() / "any.csv", delimited(rows, delimiter=separator))
    assert [review.text for review in read(path, "text")] == texts


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", 'Good, cheap\n\n  \n"Bad" one\r\n[SEP] last', ["Good, cheap", '"Bad" one', "[SEP] last"]),
        ("a.txt", "Clear text, nice font\nBad", ["Clear text, nice font", "Bad"]),
        ("one.csv", 'Review\nGood, but dear\n""\n"Bad, slow"\n', ["Good, but dear", "", "Bad, slow"]),
        ("one.csv", 'review,\n"Good, but dear",\nBad,\n', ["Good, but dear", "Bad"]),
        ("one.csv", "What did you like, or dislike?\nThe view\n", ["The view"]),
        (
            "bare.csv",
            "Great screen, bad fan\nLoud\nFine, I guess.\n",
            ["Great screen, bad fan", "Loud", "Fine, I guess."],
        ),
        ("bare.csv", "5,Great screen and a fine price.\n1,Loud fan\n", ["Great screen and a fine price.", "Loud fan"]),
        ("spaced.csv", 'id, review\n1, "Good, cheap"\n2, Bad\n', ["Good, cheap", "Bad"]),
        (
            "raw.tsv",
            'id\treview\n1\t"Great" lid\n2\t"Never closed\n3\tA 5" fan\n',
            ['"Great" lid', '"Never closed', 'A 5" fan'],
        ),
        ("escaped.csv", 'id,review\n1,"A \\"fine\\" lid, too"\n', ['A "fine" lid, too']),
        ("short.csv", "id,review\n1\n2,Good\0\n", ["", "Good\0"]),
        (
            "survey.csv",
            "Nr,Tell us in your own words how it went\n1,All went well today\n2,Too slow for us\n",
            ["All went well today", "Too slow for us"],
        ),
        ("strings.json", '["Good", null, 7]', ["Good", "", "7"]),
        ("keys.jsonl", '{"id": 1}\n{"text": "Good one"}\n{"text": null}\n', ["", "Good one", ""]),
        ("header.csv", "id,review\n", []),
        ("empty.csv", "", []),
    ],
)
def test_awkward_files(name, content, texts, tmp_path):
    assert [(review.text, review.error) for review in read(written(tmp_path / name, content))] == [
        (t, None) for t in texts
    ]


def test_a_cell_may_be_longer_than_the_csv_modules_limit(tmp_path):
    (review,) = read(written(tmp_path / "a.csv", f'id,review\n1,"{"ab " * 400_000}"\n'))
    assert len(review.text) == 1_200_000


def test_blank_and_repeated_headers_get_distinct_names(tmp_path):
    (review,) = read(written(tmp_path / "a.csv", ",tag,tag,tag_2,review\n0,a,b,c,Good\n"))
    assert review.fields == {"column_1": "0", "tag": "a", "tag_3": "b", "tag_2": "c"}


def test_typed_cells_stay_typed_and_dates_are_iso(tmp_path):
    day = datetime.date(2024, 3, 1)
    from_workbook = read(written(tmp_path / "a.xlsx", workbook(A=[["day", "stars", "review"], [day, 5, 123]])))
    table = pyarrow.table({"day": [day], "stars": [5], "review": [123]})
    assert from_workbook == read(written(tmp_path / "a.parquet", parquet_bytes(table)))
    assert (from_workbook[0].text, from_workbook[0].fields) == ("123", {"day": "2024-03-01", "stars": 5})


def test_json_that_json_cannot_hold_becomes_null(tmp_path):
    (review,) = read(written(tmp_path / "a.jsonl", '{"text": "Good", "a": NaN, "b": [1e999]}'))
    assert review.fields == {"a": None, "b": [None]}


def test_the_text_column_is_found_among_long_titles_and_likely_names(tmp_path):
    rows = [
        {
            "item": "Acme steel kettle with a cool handle and a limescale filter, 1.7 litres",
            "feedback": "yes",
            "said": text,
            "review_title": f"Day {text}",
        }
        for text in (
            "It boils very fast",
            "The lid broke at once",
            "Loud but it works",
            "I like the long cord",
            "Too heavy for me",
        )
    ] + [
        {
            "item": "Acme steel kettle with a cool handle and a limescale filter, 1.7 litres",
            "feedback": "no",
            "said": f"Used it for {n} weeks now",
            "review_title": "Fine",
        }
        for n in range(9)
    ]
    assert read(written(tmp_path / "a.csv", delimited(rows)))[0].text == "It boils very fast"


def test_pros_and_cons_are_ambiguous_until_both_are_named(tmp_path):
    path = written(tmp_path / "a.csv", "id,Pros,Cons\n1,nice view of the bay,thin walls and no lift\n2,,cold room\n")
    with pytest.raises(OpinexError, match=r"could hold the reviews: 'Cons', 'Pros'"):
        read(path)
    both, one = read(path, "pros", "cons")
    assert (both.text, one.text) == ("nice view of the bay\n\nthin walls and no lift", "cold room")
    assert both.fields["Pros"] == "nice view of the bay"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_and_then_read(encoding, tmp_path):
    path = written(tmp_path / "a.csv", delimited().encode(encoding))
    with pytest.raises(OpinexError, match=r"a\.csv, line \d: this is not UTF-8 text.*`encoding="):
        read(path)
    assert [review.text for review in read(path, encoding=encoding)] == TEXTS


def test_a_sheet_is_chosen_by_its_header_name_or_number(tmp_path):
    one = written(tmp_path / "one.xlsx", workbook(Notes=[["Read me first."], ["Then this."]], Data=GRID))
    two = written(tmp_path / "two.xlsx", workbook(Old=GRID[:2], Data=GRID))
    with pytest.raises(OpinexError, match=r"could be meant: 'Old', 'Data'. Name one with `sheet=`"):
        read(two)
    assert [review.text for review in read(one)] == TEXTS
    assert read(two, sheet="2") == read(two, sheet="data") == read(one)


@pytest.mark.parametrize(
    ("name", "content", "flags", "message"),
    [
        ("a.csv", delimited(), ["--column", "body"], "has no column 'body'. Give --column one of: 'stars', 'review'."),
        ("a.jsonl", JSON_LINES, ["--column", "body"], "has no column 'body'. Give --column one of: 'stars', 'review'."),
        ("a.csv", "id,stars\n1,5\n", [], "No column of"),
        ("a.csv", delimited(), ["--encoding", "klingon"], "is no text encoding"),
        ("a.csv", delimited(), ["--sheet", "1"], "is no workbook"),
        ("a.json", '[\n{"text": "Good"},\n{oops}]', [], "line 3: this is not valid JSON"),
        ("a.json", "[" * 100_000, [], "nested too deeply"),
        ("a.csv.gz", SAVED["packed.csv.gz"][:-12], [], "damaged gzip"),
        ("a.xlsx", SAVED["book.xlsx"][:500], [], "cannot be opened as a workbook"),
        ("a.parquet", SAVED["table.parquet"][:-9], [], "cannot be read as Parquet"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_gets_one_error(name, content, flags, message, tmp_path):
    assert message in opinex("extract", written(tmp_path / name, content), *flags).error


@needs_shared
@pytest.mark.parametrize(
    ("name", "column", "rows"),
    [
        ("airline-seats.csv", "content", 1258),
        ("airline-lounges.csv", "content", 2264),
        ("alexa.tsv", "verified_reviews", 3150),
    ],
)
def test_real_exports_need_no_flag_however_they_are_saved_again(name, column, rows, tmp_path):
    with (DATA / "exports" / name).open(encoding="utf-8-sig", newline="") as file:
        original = list(csv.DictReader(file, delimiter="\t" if name.endswith("tsv") else ","))
    again = written(tmp_path / "again.csv", "Export of all reviews\n\n" + delimited(original, delimiter=";"))
    assert len(original) == rows
    for path in (DATA / "exports" / name, again):
        assert [review.text for review in read(path)] == [row[column] for row in original]
