"""Reviews nested in JSON. All the samples are invented."""

import json
import logging
from itertools import islice
from unittest.mock import patch

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, needs_shared, written

import opinex
from opinex import OpinexError
from opinex.files.reviews import reviews_of
from opinex.files.tables import Reading, json_stream, open_table
from opinex.files.tables.json_files import json_table

TEXTS = ["The strap is sturdy and soft.", "Very poor zip.", "Nice colour, but it fades."]
NAMES = ["Maria de la Cruz Ortega", "Jan van der Berg", "Li Wei"]
REPLY = "Thank you so much for taking the time to write, and we hope to see you here again soon"
ABOUT = "A family shop by the harbour that has made bags and belts by hand for three generations"


def read(path, *columns):
    with open_table(path, Reading(columns)) as table:
        return list(reviews_of(table, columns).rows)


def texts(path, *columns):
    reviews = read(path, *columns)
    assert [each.error for each in reviews if each.error] == []
    return [each.text for each in reviews]


def each(record):
    return [record(text, name) for text, name in zip(TEXTS, NAMES, strict=True)]


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


ROWS = each(lambda text, name: {"author": name, "text": text, "stars": 4})
SHOPS = [
    {"name": "Quay", "description": ABOUT, "photos": [{"caption": ABOUT}], "reviews": ROWS[:2]},
    {"name": "New", "description": "Opens in the spring of next year", "reviews": []},
    {"name": "Hill", "description": "A stall at the weekly market", "reviews": ROWS[2:]},
]
FEED = each(
    lambda text, name: {"author": {"name": {"label": name}}, "title": {"label": name}, "content": {"label": text}}
)
DOCUMENTS = {
    "envelope": {"code": 200, "message": "All of the records that you asked for were found", "data": ROWS},
    "message alone": {"message": "Done", "rows": ROWS},
    "inner envelope": {"response": {"statusText": "Fine", "result": {"total": 3, "items": ROWS}}},
    "warnings": {"warnings": [{"message": REPLY}], "users": [{"name": name} for name in NAMES], "hits": ROWS},
    "unnamed text": {"success": True, "message": "Done", "data": each(lambda text, name: {"said": text, "n": 1})},
    "graph": {"data": {"shop": {"reviews": {"edges": [{"node": row} for row in ROWS]}}}},
    "feed": {"feed": {"author": {"name": {"label": "Shop"}}, "link": [{"href": "http://a.example"}], "entry": FEED}},
    "features": {"features": each(lambda text, name: {"properties": {"place": {"name": name}, "review_text": text}})},
    "place": {"result": {"name": "Quay", "editorial": {"overview": ABOUT}, "reviews": ROWS}},
    "places": SHOPS,
    "wrapped places": {"places": SHOPS},
    "lists of strings": [{"name": NAMES[0], "reviews": TEXTS[:1]}, {"name": NAMES[1], "reviews": TEXTS[1:]}],
    "text objects": each(lambda text, name: {"by": name, "text": {"text": text, "languageCode": "en"}}),
    "titles": each(lambda text, name: {"title": {"text": name}, "body": {"text": text}}),
    "replies": each(lambda text, name: {"review": {"text": text}, "response": {"text": REPLY + name}}),
    "threads": {"reviews": each(lambda text, name: {"body": text, "comments": [{"text": REPLY + name}]})},
    "both sides": each(lambda text, name: {"userComment": {"text": text}, "developerComment": {"text": REPLY + name}}),
    "sometimes bare": [{"review": {"text": TEXTS[0]}}, {"review": TEXTS[1]}, {"review": {"text": TEXTS[2]}}],
    "keyed": {"reviews": {f"-Nq{n}x": row for n, row in enumerate(ROWS)}},
    "keyed lists": {"B00A1X": ROWS[:2], "B00B2Y": ROWS[2:]},
    "pages": [ROWS[:2], ROWS[2:]],
    "grid": {"range": "A1:B4", "values": [["stars", "review"], *([4, text] for text in TEXTS)]},
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_nested_reviews_are_found(name, indent, tmp_path):
    assert texts(written(tmp_path / "a.json", json.dumps(DOCUMENTS[name], indent=indent))) == TEXTS


@pytest.mark.parametrize("name", [name for name, each in DOCUMENTS.items() if name != "pages" and type(each) is list])
def test_json_lines_read_as_the_array_does(name, tmp_path):
    array = written(tmp_path / "a.json", json.dumps(DOCUMENTS[name]))
    assert read(written(tmp_path / "a.jsonl", as_lines(DOCUMENTS[name]))) == read(array)


def test_a_line_for_each_page_of_an_api(tmp_path):
    pages = [{"status": "ok", "message": f"This is page {n} of the results", "data": [ROWS[n]]} for n in range(3)]
    assert texts(written(tmp_path / "a.jsonl", as_lines(pages))) == TEXTS


def test_a_feed_with_one_entry_has_no_list(tmp_path):
    feed = {"feed": {"author": {"name": {"label": "Shop"}}, "entry": FEED[0]}}
    assert texts(written(tmp_path / "a.json", json.dumps(feed))) == TEXTS[:1]


def test_a_review_keeps_the_fields_of_its_place(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "opinex"):
        reviews = read(written(tmp_path / "a.json", json.dumps(SHOPS)))
    assert [review.fields["parent.name"] for review in reviews] == ["Quay", "Quay", "Hill"]
    assert reviews[0].fields == {"author": NAMES[0], "stars": 4, "parent.name": "Quay", "parent.description": ABOUT}
    assert "1 of the records have nothing under 'reviews'" in caplog.text


@pytest.mark.parametrize(
    "document",
    [
        {"status": "error", "message": "The key has expired"},
        {"message": "The key has expired", "data": []},
        {"error": {"code": 401, "message": "The key has expired"}},
        {"errors": [{"message": "The key has expired"}], "data": None},
    ],
)
def test_a_status_message_is_no_review(document, tmp_path):
    path = written(tmp_path / "a.json", json.dumps(document))
    with pytest.raises(OpinexError, match="no reviews, only the status message 'The key has expired'"):
        read(path)
    assert texts(path, "message") == ["The key has expired"]


@pytest.mark.parametrize(
    ("name", "column", "expected"),
    [
        ("feed", "feed.entry.content.label", TEXTS),
        ("feed", "content.label", TEXTS),
        ("feed", "Content", TEXTS),
        ("feed", "author.name.label", NAMES),
        ("places", "reviews.text", TEXTS),
        ("places", "reviews[].text", TEXTS),
        ("places", "text", TEXTS),
        ("places", "name", ["Quay", "New", "Hill"]),
        ("envelope", "data.author", NAMES),
        ("replies", "review", TEXTS),
        ("replies", "response.text", [REPLY + name for name in NAMES]),
        ("lists of strings", "reviews", TEXTS),
        ("sometimes bare", "review.text", TEXTS),
        ("keyed", "reviews.text", TEXTS),
    ],
)
def test_column_takes_a_dotted_path(name, column, expected, tmp_path):
    assert texts(written(tmp_path / "a.json", json.dumps(DOCUMENTS[name])), column) == expected


def test_a_wrong_path_is_answered_with_the_right_ones(tmp_path):
    with pytest.raises(OpinexError, match=r"no column 'content.body'.*'content.label'"):
        read(written(tmp_path / "a.json", json.dumps(DOCUMENTS["feed"])), "content.body")


def test_two_lists_of_reviews_need_a_choice(tmp_path):
    path = written(tmp_path / "a.json", json.dumps({"train": ROWS, "test": ROWS[:2]}))
    with pytest.raises(OpinexError, match=r"'train.text', 'test.text'. Choose with `column=`"):
        read(path)
    assert texts(path, "test.text") == TEXTS[:2]


@pytest.mark.parametrize("wrap", [as_lines, json.dumps, lambda rows: json.dumps({"page": 1, "reviews": rows})])
@pytest.mark.parametrize("key", ["text", "message", "said"])
def test_flat_records_keep_the_shape_of_their_fields(key, wrap, tmp_path):
    fields = {"status": "ok", "a.b": 1, "user": {"name": NAMES[0]}, "replies": [{"text": REPLY}], "tags": ["new"]}
    path = written(tmp_path / "a.json", wrap([{key: text, **fields} for text in TEXTS]))
    for columns in ((), (key,)):
        assert [(review.text, review.fields) for review in read(path, *columns)] == [(text, fields) for text in TEXTS]


def test_a_result_of_ours_stays_one_row(tmp_path):
    record = {"row": 1, "text": "", "fields": {"reviews": ROWS}, "triplets": [{"opinion": {"text": "poor"}}]}
    with open_table(written(tmp_path / "a.jsonl", as_lines([record])), Reading()) as table:
        assert [row.values for row in table.rows] == [record]


@pytest.mark.parametrize("nested_text", [True, False])
def test_a_report_reaches_nested_dates_and_ratings(nested_text, tmp_path):
    about = {"meta": {"when": "2024-03-05", "marks": {"given": 4}, "shop": "Quay"}}
    rows = [{"review": {"text": text} if nested_text else text, **about} for text in TEXTS]
    flat = [{"review": text, "meta.when": "2024-03-05", "meta.marks.given": 4, "meta.shop": "Quay"} for text in TEXTS]
    nested, plain = (
        opinex.make_report(
            written(tmp_path / "a.jsonl", as_lines(each)), date="meta.when", rating="meta.marks.given", by="meta.shop"
        ).summary
        for each in (rows, flat)
    )
    for summary in (nested, plain):
        summary.pop("text_columns", None)
    assert nested == plain


@pytest.mark.parametrize("index", [None, ["a", "b", "c"]])
@pytest.mark.parametrize("orient", ["split", "records", "index", "columns", "values", "table"])
def test_every_orient_of_pandas(orient, index, tmp_path):
    frame = pandas.DataFrame({"stars": [5, 1, 3], "review": TEXTS}, index=index)
    reviews = read(written(tmp_path / "a.json", frame.to_json(orient=orient)))
    stars = "column_1" if orient == "values" else "stars"
    assert [(review.text, review.fields[stars]) for review in reviews] == list(zip(TEXTS, [5, 1, 3], strict=True))


@pytest.mark.parametrize("orient", ["split", "records", "index", "table"])
def test_a_series_and_a_column_with_any_name(orient, tmp_path):
    for data in (pandas.Series(TEXTS), pandas.DataFrame({"said": TEXTS, "n": 1})):
        assert texts(written(tmp_path / "a.json", data.to_json(orient=orient))) == TEXTS


@pytest.mark.parametrize(
    "broken", ['{"text": "Cut', '{"text": "Cut",', '{"tags": [', '{"text":', "{", "[INFO] go", 't"}']
)
def test_a_broken_first_line_is_one_error_row(broken, tmp_path):
    first, *rest = read(written(tmp_path / "a.jsonl", f"{broken}\n{as_lines(ROWS)}"))
    assert first.error.startswith("line 1: not valid JSON")
    assert first.fields == {"line": broken}
    assert [review.text for review in rest] == TEXTS


@pytest.mark.parametrize("layout", ["[\n%s\n]", '{"reviews":\n[%s]}', '{"reviews": [\n%s\n]}'])
def test_a_document_with_a_record_on_its_second_line(layout, tmp_path):
    assert texts(written(tmp_path / "a.json", layout % "\n,".join(map(json.dumps, ROWS)))) == TEXTS


@pytest.mark.parametrize(
    ("column", "record"),
    [
        ("said", {"said": "Good", "tags": [{"name": "new"}]}),
        ("review.text", {"review": {"text": "Good"}}),
        ("reviews.text", {"name": "Quay", "reviews": [{"text": "Good"}]}),
    ],
)
def test_a_slow_pipe_is_answered_line_by_line(column, record):
    sent = []

    def lines():
        while True:
            sent.append(json.dumps(record) + "\n")
            yield sent[-1]

    reviews = reviews_of(json_table(lines(), "the pipe", [column]), [column]).rows
    assert [(review.text, len(sent)) for review in islice(reviews, 3)] == [("Good", 1), ("Good", 2), ("Good", 3)]


@pytest.mark.parametrize(("limit", "message"), [("MAX_CHARACTERS", "characters"), ("MAX_VALUES", "commas")])
def test_an_array_streams_past_the_limit_of_one_object(limit, message, tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, limit, 500)
    monkeypatch.setattr(json_stream, "_PIECE_CHARACTERS", 50)
    for indent in (None, 1):
        assert texts(written(tmp_path / "a.json", json.dumps(ROWS * 100, indent=indent))) == TEXTS * 100
        with pytest.raises(OpinexError, match=f"line 1: one JSON object has over 500 {message}"):
            read(written(tmp_path / "a.json", json.dumps({"reviews": ROWS * 100}, indent=indent)))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["text", "data", "1", "a"]), inner),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(VALUES, max_size=6), st.sampled_from([None, 1]), st.integers(1, 9))
def test_streaming_gives_what_parsing_it_whole_gives(values, indent, piece):
    lines = json.dumps(values, indent=indent).splitlines(keepends=True)
    with patch.object(json_stream, "_PIECE_CHARACTERS", piece):
        assert list(json_stream.document_values(lines, "it")) == values


@pytest.mark.parametrize("ending", ["", ",", ', {"text": "Cut', ' {"text": "No comma"}]'])
def test_an_array_that_breaks_late_names_the_line(ending, tmp_path):
    content = "[\n" + ",\n".join(map(json.dumps, ROWS * 1000)) + ending
    with pytest.raises(OpinexError, match="line 3001: this is not valid JSON"):
        read(written(tmp_path / "a.json", content))


@needs_shared
def test_the_shared_samples_of_json():
    expected = json.loads((SHARED / "inputs" / "expected.json").read_text())
    wanted = {name: each["texts"] for name, each in expected.items() if name.endswith((".json", ".jsonl"))}
    assert wanted
    assert {name: texts(SHARED / "inputs" / name) for name in wanted} == wanted


def test_reviews_without_words_are_not_replaced_by_their_place(tmp_path):
    shops = [{**shop, "reviews": [{"stars": 4, "text": None}]} for shop in SHOPS]
    assert texts(written(tmp_path / "a.json", json.dumps(shops))) == ["", "", ""]


@pytest.mark.parametrize("columns", [(), ("review.text",)])
def test_one_review_with_its_reply(columns, tmp_path):
    document = {"review": {"text": TEXTS[0]}, "reply": {"text": REPLY}}
    assert texts(written(tmp_path / "a.json", json.dumps(document, indent=1)), *columns) == TEXTS[:1]


@pytest.mark.parametrize("first", [{"comments": [{"text": REPLY}]}, {"text": ["odd"]}, {"text": {"odd": 1}}])
@pytest.mark.parametrize("columns", [(), ("text",)])
def test_an_odd_first_record_does_not_decide_for_a_flat_file(first, columns, tmp_path):
    reviews = read(written(tmp_path / "a.jsonl", as_lines([first, *ROWS])), *columns)
    assert [review.text for review in reviews] == ["", *TEXTS]
    assert reviews[1].fields == {"author": NAMES[0], "stars": 4}


@pytest.mark.parametrize("columns", [(), ("message",)])
def test_messages_in_an_envelope_with_a_message(columns, tmp_path):
    document = {"code": 0, "message": "Done", "data": [{"message": text} for text in TEXTS]}
    assert texts(written(tmp_path / "a.json", json.dumps(document)), *columns) == TEXTS
