"""Exports, as people really save them."""

import csv
import datetime
import gzip
import io
import json
import zipfile
from pathlib import Path

import pyarrow
import pytest
import xlsxwriter
from hypothesis import assume, given, seed, settings
from hypothesis import strategies as st
from pyarrow import parquet
from support import DATA, SHARED, needs_shared, opinex, written

from opinex import OpinexError, make_report
from opinex.files.reviews import reviews_of
from opinex.files.tables import Reading, open_table
from opinex.labels.reading import read_labelled
from opinex.results.records import record_of
from opinex.results.tables import RESULT_TYPES, ResultTable
from opinex.topics.topic_file import read_topic_file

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


def grid_text(rows, separator=","):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows(rows)
    return content.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, part in files.items():
            archive.writestr(name, part)
    return content.getvalue()


def parquet_bytes(table):
    content = io.BytesIO()
    parquet.write_table(table, content)
    return content.getvalue()


def read(path, *columns, **reading):
    with open_table(path, Reading(columns, **reading)) as table:
        return list(reviews_of(table, columns).rows)


def texts_of(path, *columns, **reading):
    return [review.text for review in read(path, *columns, **reading)]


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
    "quote-hint.csv": 'sep="\r\n' + delimited(delimiter=";"),
    "empty-hint.csv": "sep=\r\n" + delimited(),
    "text.xls": delimited(delimiter="\t"),
    "export.zip": zipped({"export/reviews.csv": delimited(), "__MACOSX/export/._reviews.csv": "\0"}),
    "book.zip": zipped({"book.xlsx": workbook(Data=GRID)}),
    "table.zip": zipped({"table.parquet": parquet_bytes(pyarrow.Table.from_pylist(ROWS))}),
    "pairs-title.csv": "Product,Kettle\r\n" + delimited(),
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
        ("raw.tsv", 'id\treview\n1\t"Top fan\n2\tLoud\n3\tOnly 9"\n', ['"Top fan', "Loud", 'Only 9"']),
        ("raw.tsv", 'review\tstars\n"Top fan\t5\nOnly 9"\t2\n', ['"Top fan', 'Only 9"']),
        ("quoted.tsv", 'id\treview\tstars\n1\t"Top fan.\nLoud."\t4\n', ["Top fan.\nLoud."]),
        ("bare.csv", "Fan,Top marks\nFan,It is much too loud.\n", ["Top marks", "It is much too loud."]),
        (
            "bare.csv",
            "Al,It is much too loud.\nBo,Feedback\nCy,It works well for us\n",
            ["It is much too loud.", "Feedback", "It works well for us"],
        ),
        ("bare.csv", "Excellent\nNo comment\nIt is loud.\n", ["Excellent", "No comment", "It is loud."]),
        ("bare.txt", "Late parcel,no answer\nIt is loud.\n", ["Late parcel,no answer", "It is loud."]),
        ("a.csv", "Имя,Текст отзыва\nАня,Крышка сломалась через неделю.\n", ["Крышка сломалась через неделю."]),
        ("a.csv", "Lodge,What guests said\nElm,It is much too loud.\n", ["It is much too loud."]),
        ("a.csv", "Filter,All stores.\nName,review\nAl,It is loud.\n", ["It is loud."]),
        ("one.xls", "Comment\nIt is loud\n", ["It is loud"]),
        (
            "french.csv",
            "Nom;Votre avis\nLuc;Le lit est très bon.\nEve;Trop de bruit le soir.\n",
            ["Le lit est très bon.", "Trop de bruit le soir."],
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


@pytest.mark.parametrize(
    ("first", "below", "is_header"),
    [
        ("Wer,Was war gut", ["Anna,Das Bett war bequem."], True),
        ("Wer,Was war gut", [f"{name},das Zimmer von {name} war sehr ruhig" for name in "ABCDE"], True),
        ("Haus,Was war gut", ["Nord,Die Lage.", "Nord,Das Bett.", "Ost,Der Tee.", "Ost,Alles!"], True),
        ("Anna,Das weiche Bett", ["Ben,Die ruhige Lage", "Cem,Der Tee am Morgen"], False),
        ("Al,Sturdy strap", ["Bo,Weak zip", "Cy,The colour fades in a week.", "Di,Soft lining"], False),
        ("Al,Great value", ["Bo,The zip broke within a week.", "Cy,The colour fades in the sun."], False),
        ("Bag,Sturdy strap", ["Bag,The zip broke within a week.", "Belt,The colour fades in the sun."], False),
    ],
)
def test_the_rows_below_tell_whether_unknown_words_are_a_header(first, below, is_header, tmp_path):
    rows = below if is_header else [first, *below]
    with open_table(written(tmp_path / "a.csv", "\n".join([first, *below])), Reading()) as table:
        assert [",".join(row.values.values()) for row in table.rows] == rows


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


def test_pros_and_cons_are_read_as_if_both_were_named(tmp_path):
    path = written(tmp_path / "a.csv", "id,Cons,Pros\n1,thin walls and no lift,nice view of the bay\n2,cold room,\n")
    both, one = read(path)
    assert [both, one] == read(path, "pros", "cons")
    assert (both.text, one.text) == ("nice view of the bay\n\nthin walls and no lift", "cold room")
    assert both.fields["Pros"] == "nice view of the bay"


@pytest.mark.parametrize(
    ("columns", "rows", "chosen"),
    [
        (
            "Review,Owner response",
            ["Good,Thank you so much for coming to see us", "Bad,We are so very sorry"],
            "Review",
        ),
        ("review,response", ["Good,Thank you so much for coming to see us", "Bad,We are so very sorry"], "review"),
        ("content,replyContent", [",Thank you so much for coming to see us", ",We are so very sorry"], "content"),
        ("id,response", ["1,The desk was slow", "2,I liked the tea"], "response"),
        ("id,reply_text", ["1,The desk was slow", "2,I liked the tea"], "reply_text"),
        ("Negative_Review,Positive_Review", ["Slow lift,Soft bed", ",Warm pool"], "Positive_Review,Negative_Review"),
        (
            "What did you like?,What did you like least?",
            ["Tea,The lift"],
            "What did you like?,What did you like least?",
        ),
        ("likes,dislikes,comment", ["3,1,Soft bed", "0,0,Slow lift"], "comment"),
        ("pros,cons,review", ["Pay,Hours,A good place to learn the trade"], "review"),
        ("product,review", ["Steel kettle,", "Desk lamp,"], "review"),
        ("town,comment", [*(f"North {letter}ton," for letter in "ABCDEFG"), "Hull,Fine"], "comment"),
        ("comment,said", [",The lid broke on the first day", ",It boils fast enough for me"], "said"),
    ],
)
def test_the_customers_own_text_is_chosen(columns, rows, chosen, tmp_path):
    with open_table(written(tmp_path / "a.csv", "\n".join([columns, *rows])), Reading()) as table:
        assert reviews_of(table, ()).text_columns == chosen.split(",")


def test_liked_and_disliked_are_joined_in_json_too(tmp_path):
    rows = [
        {"hostReply": "Thank you for all those kind words", "disliked": "Slow lift.", "liked": "Soft bed."},
        {"hostReply": None, "disliked": "Cold tea.", "liked": None},
    ]
    assert texts_of(written(tmp_path / "a.json", json.dumps(rows))) == ["Soft bed.\n\nSlow lift.", "Cold tea."]


def test_an_empty_review_column_draws_a_warning(tmp_path, caplog):
    assert texts_of(written(tmp_path / "a.csv", "product,review\nDesk lamp,\n")) == [""]
    assert "'review' is empty in the first 1 rows" in caplog.text


ANSWERS = ["The tea was cold.", "No comment", "Lovely garden, and a soft bed."]
QUESTION = "Please tell us, in your own words, how your visit went."
QUALTRICS = [
    ["StartDate", "ResponseId", "Q1", "Q2"],
    ["Start Date", "Response ID", "Why did you come?", QUESTION],
    [json.dumps({"ImportId": code}) for code in ("startDate", "_recordId", "QID1", "QID2_TEXT")],
    *(["2025-01-05 09:00:00", f"R_{n}", "Work", text] for n, text in enumerate(ANSWERS)),
]
MONKEY = [
    ["Respondent ID", "Why did you come?", "", "", QUESTION],
    ["", "To see some friends", "For a day of work", "Other (please specify)", "Open-Ended Response"],
    *([str(n), "To see some friends", "For a day of work", "", text] for n, text in enumerate(ANSWERS)),
]


@pytest.mark.parametrize("columns", [(), (QUESTION,), ("please tell us",)])
@pytest.mark.parametrize("rows", [QUALTRICS, QUALTRICS[:2] + QUALTRICS[3:], MONKEY], ids=["three", "two", "monkey"])
def test_a_surveys_further_header_rows_are_no_reviews(rows, columns, tmp_path):
    for name, content in (("a.csv", grid_text(rows)), ("a.xlsx", workbook(A=rows))):
        assert texts_of(written(tmp_path / name, content), *columns) == ANSWERS


def test_a_surveys_columns_are_offered_by_code_and_question(tmp_path):
    path = written(tmp_path / "a.csv", grid_text(QUALTRICS))
    assert texts_of(path, "q2") == ANSWERS
    with pytest.raises(OpinexError, match=r"'Q1' \('Why did you come\?'\), 'Q2' \('Please tell us"):
        read(path, "Q9")


ENCODED = {
    "cp1252": "The café’s crème brûlée was “fine”, but £9 is dear.",
    "cp1251": "Очень хороший чайник, но крышка сломалась через неделю.",
    "cp932": "このケトルはとても静かで、すぐにお湯が沸きます。",
    "utf-16": "Café 👍",
    "utf-16-le": "A fine café",
    "utf-8": "A+B-C ~{ab~} \x1b[31m\x01",
}


@pytest.mark.parametrize("encoding", ENCODED)
def test_the_encoding_is_detected_and_named(encoding, tmp_path, caplog):
    caplog.set_level("INFO", "opinex")
    content = delimited([{"id": 1, "review": ENCODED[encoding]}]).encode(encoding)
    for name, saved in (
        ("a.csv", content),
        ("a.csv.gz", gzip.compress(content)),
        ("a.zip", zipped({"a.csv": content})),
    ):
        assert texts_of(written(tmp_path / name, saved)) == [ENCODED[encoding]]
    assert ("a.csv as " in caplog.text) == (encoding != "utf-8")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_topic_files_and_label_sheets_are_decoded_too(encoding, tmp_path):
    text = ENCODED["cp1252"]
    topics = grid_text([["topic", "aspect"], ["The café’s “sweets”", "crème brûlée"]], ";")
    sheet = grid_text([["Text", "Aspect", "Opinion", "Sentiment"], [text, "crème brûlée", "fine", "positive"]])
    assert read_topic_file(written(tmp_path / "a.csv", topics.encode(encoding))).topics == ["The café’s “sweets”"]
    assert [each.text for each in read_labelled(written(tmp_path / "b.csv", sheet.encode(encoding)))] == [text]


def test_a_named_encoding_is_obeyed(tmp_path):
    path = written(tmp_path / "a.csv", "review\nnaïve\n".encode("mac-roman"))
    assert texts_of(path, encoding="mac-roman") == ["naïve"]
    with pytest.raises(OpinexError, match=r"line 2: this is not utf-8 text"):
        read(path, encoding="utf-8")


def test_an_accent_beyond_the_detected_bytes_is_utf_8(tmp_path, monkeypatch):
    monkeypatch.setattr("opinex.files.lines._DETECTED_BYTES", 100)
    assert texts_of(written(tmp_path / "a.txt", "Good tea.\n" * 20 + "Café"))[-1] == "Café"


def test_a_pipe_is_utf_8(monkeypatch):
    content = f"review\n{ENCODED['cp1252']}\n".encode("cp1252")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    with pytest.raises(OpinexError, match=r"standard input, line 2: this is not UTF-8 text.*`encoding="):
        read(Path("-"))


def folder_or_zip(kind, path, files):
    if kind == "zip":
        return written(path / "all.zip", zipped(files))
    for name, content in files.items():
        (path / name).parent.mkdir(exist_ok=True)
        written(path / name, content)
    return path


@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_several_exports_are_one_table(kind, tmp_path, caplog):
    files = {
        "0.csv": "",
        "1.csv": "stars,review\n5,Soft bed\n",
        "2.xlsx": workbook(A=[["Review"], ["Slow lift"]]),
        "old/3.jsonl": '{"review": "Cold tea"}',
        "README.txt": "Our reviews.",
        ".DS_Store": "",
        "__MACOSX/._1.csv": "\0",
    }
    reviews = read(folder_or_zip(kind, tmp_path, files))
    assert [(each.row, each.text, each.fields["file"]) for each in reviews] == [
        (1, "Soft bed", "1.csv"),
        (2, "Slow lift", "2.xlsx"),
        (3, "Cold tea", "old/3.jsonl"),
    ]
    assert [record.message.rpartition(": ")[2] for record in caplog.records if record.levelname == "WARNING"] == [
        "'README.txt'."
    ]


@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_each_of_several_texts_is_one_review(kind, tmp_path):
    path = folder_or_zip(kind, tmp_path, {"a.txt": "Soft bed.\r\nSlow lift.\r\n", "b.txt": "", "c.txt": "Cold tea."})
    assert texts_of(path) == ["Soft bed.\nSlow lift.", "", "Cold tea."]
    assert texts_of(path, format="text") == ["Soft bed.", "Slow lift.", "Cold tea."]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.csv": "id,review\n1,Good\n", "b.csv": "id,body\n1,Bad\n"},
            r"b\.csv has no column 'review'.*read them apart",
        ),
        ({"photo.png": ""}, "holds no export"),
    ],
)
@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_files_that_make_no_table_are_refused(kind, files, message, tmp_path):
    with pytest.raises(OpinexError, match=message):
        read(folder_or_zip(kind, tmp_path, files))


@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_a_report_takes_no_tables_of_results_for_an_export(kind, tmp_path):
    content = delimited([{"row": 1, "review": "Soft bed, slow lift.", **dict.fromkeys(RESULT_TYPES, "")}] * 2)
    with pytest.raises(OpinexError, match="holds tables of results"):
        make_report(folder_or_zip(kind, tmp_path, {"a.csv": content, "b.csv": content}))


def test_no_output_is_written_into_a_folder_that_is_read(tmp_path):
    export = written(tmp_path / "a.csv", delimited())
    assert "would be taken for reviews" in opinex("extract", tmp_path, "-o", export).error
    assert texts_of(export) == TEXTS


def test_a_damaged_or_huge_archive_is_refused(tmp_path, monkeypatch):
    content = zipped({"a.csv": delimited()}, zipfile.ZIP_STORED)
    with pytest.raises(OpinexError, match="cannot be unpacked"):
        read(written(tmp_path / "a.zip", content.replace(b"flimsy", b"sturdy")))
    monkeypatch.setattr("opinex.files.tables.folders.MAX_UNPACKED_BYTES", 50)
    with pytest.raises(OpinexError, match="unpacks to over"):
        read(written(tmp_path / "a.zip", content))


@pytest.mark.parametrize("corner", ["C1048576", "XFD1048576"])
def test_a_stray_cell_far_down_a_sheet_fills_no_memory(corner, tmp_path, monkeypatch):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["day", "stars", "review"])
        sheet.write_row(1, 0, [datetime.date(2025, 1, 5), 5, "Soft bed.\r\nSlow lift."])
        sheet.write(corner, 7)
    monkeypatch.setattr("python_calamine.CalamineWorkbook.get_sheet_by_name", None)
    first, stray = read(path)
    assert (first.text, first.fields) == ("Soft bed.\r\nSlow lift.", {"day": "2025-01-05", "stars": 5})
    assert (stray.error, stray.text or stray.fields["column_16384"]) == (None, "7" if corner[0] == "C" else 7)


SHORT_ANSWERS = ["No comment", "no response", "Great product", "Quick answer", "N/A", "None", "Good", "Why so slow?"]
SENTENCES = ["The lid is flimsy.", 'Too small at 5"', '"Best kettle ever', "Soft bed, slow lift!", "Fine.\nBut loud."]


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(
    answers=st.lists(st.sampled_from([*SHORT_ANSWERS, *SENTENCES, ""]), min_size=1, max_size=7),
    header=st.sampled_from([None, ["Name", "What did you think?"], ["id", "review"], ["Wer", "Meinung"]]),
    numbered=st.booleans(),
    title=st.booleans(),
    form=st.sampled_from([",", ";", "\t", "xlsx", "zip"]),
)
def test_no_table_loses_a_row(tmp_path_factory, answers, header, numbered, title, form):
    # Without a header, a question in the first row would be one, and a lone sentence has no telling separator.
    answers = [*answers, *["The strap is sturdy, and the zip runs well."] * 2]
    assume(header or (answers[0] and not answers[0].endswith("?")))
    rows = [[str(n) if numbered else f"Guest {'ABCDEFGHI'[n]}x", text] for n, text in enumerate(answers)]
    grid = [*([["Spring survey"], []] if title and header else []), *([header] if header else []), *rows]
    content = workbook(A=grid) if form == "xlsx" else grid_text(grid, "," if form == "zip" else form)
    path = written(
        tmp_path_factory.getbasetemp() / "rows.csv", zipped({"a.csv": content}) if form == "zip" else content
    )
    with open_table(path, Reading()) as table:
        reviews = reviews_of(table, table.columns[-1:])
        records = [record_of(review, "none", ()) for review in reviews.rows]
    written_rows = [row[1:3] for row in ResultTable(lambda: records, reviews).rows()]
    assert written_rows == rows


def expected(kind):
    path = SHARED / "inputs" / "expected.json"
    samples = json.loads(path.read_bytes()) if path.exists() else {}
    return [pytest.param(name, each[kind], id=name) for name, each in samples.items() if kind in each]


@needs_shared
@pytest.mark.parametrize(("name", "texts"), expected("texts"))
def test_the_invented_samples_give_their_texts(name, texts):
    assert [(each.text, each.error) for each in read(SHARED / "inputs" / name)] == [(text, None) for text in texts]


@needs_shared
@pytest.mark.parametrize(("name", "refusal"), expected("refusal"))
def test_the_invented_samples_get_their_refusals(name, refusal):
    messages = {"says that XML is not read, and what to do": "is XML, which is not read. Convert it to CSV or JSON"}
    with pytest.raises(OpinexError, match=messages[refusal]):
        read(SHARED / "inputs" / name)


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
        ("a.csv", "product,stars\nDesk lamp,5\n", [], "No column of"),
        ("a.csv", delimited(), ["--encoding", "klingon"], "is no text encoding"),
        ("a.xml", "<reviews><review>", [], "XML"),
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
