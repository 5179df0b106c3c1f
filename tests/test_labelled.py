import json
import re

import pytest
from support import DATA, V2_LINES, found, needs_data, opinex, written

from opinex.errors import OpinexError
from opinex.labels.reading import read_labelled

WORDS = ["Fine", "pad", "thai", "but", "rude", "staff"]
TEXT = " ".join(WORDS)
EXPECTED = {("pad thai", "Fine", "positive"), ("staff", "rude", "negative")}
LABELS = [((1, 3), (0, 1), "positive"), ((5, 6), (4, 5), "negative")]


def tags(span):
    return " ".join(
        f"{w}\\{'B' if i == span[0] else 'I' if span[0] < i < span[1] else 'O'}" for i, w in enumerate(WORDS)
    )


def term(span, *keys):
    return dict(zip(keys, span, strict=True))


def asote_line(aspect, opinion, polarity):
    terms = {"aspect_term": term(aspect, "start", "end"), "opinion_term": term(opinion, "start", "end")}
    return json.dumps({"words": WORDS, "opinions": [{**terms, "polarity": polarity}]})


D1 = {
    "sentence": TEXT,
    "triples": [{"target_tags": tags(a), "opinion_tags": tags(o), "sentiment": s} for a, o, s in LABELS],
}
MEMD = {
    "raw_words": TEXT,
    "quadruples": [
        {"aspect": term(a, "from", "to"), "opinion": term(o, "from", "to"), "sentiment": s[:3].upper()}
        for a, o, s in [*LABELS, ((5, 6), (-1, -1), "neutral")]
    ],
}
FLAT = [
    {"Text": TEXT, "aspect_term": "pad thai", "opinion": "Fine", "polarity": "POS"},
    {"Text": TEXT, "aspect_term": "staff", "opinion": "rude", "polarity": "negative", "note": "sure"},
]
DOCCANO = {
    "text": TEXT,
    "entities": [
        {"id": number, "label": label, "start_offset": TEXT.index(words), "end_offset": TEXT.index(words) + len(words)}
        for number, (words, label) in enumerate(
            [("pad thai", "Aspect"), ("Fine", "Opinion"), ("staff", "TARGET"), ("rude", "Negative")]
        )
    ],
    "relations": [{"from_id": 0, "to_id": 1, "type": "positive"}, {"from_id": 3, "to_id": 2, "type": "describes"}],
}
FILES = {
    "v2": f"{TEXT}####[([1, 2], [0], 'POS'), ([5], [4], 'NEG')]",
    "dmaste": f"{TEXT}####[([1, 2], [0], 'POS'), ([5], [4], 'NEG')]####Food",
    "d1": json.dumps([D1]),
    "asote": "\n".join(asote_line(*label) for label in LABELS),
    "memd": json.dumps([MEMD], indent=2),
    "acos": f"{TEXT}\t1,3 FOOD#TASTE 2 0,1\t1,3 FOOD#STYLE 2 0,1\t5,6 STAFF#GENERAL 0 4,5\t5,6 STAFF#GENERAL 1 -1,-1",
    "asqp": f"{TEXT}####[['pad thai', 'food', 'positive', 'fine'], ['staff', \"staff's\", 'negative', 'rude'], "
    "['staff', 'service', 'neutral', 'NULL']]",
    "flat": json.dumps(FLAT, indent=1),
    "flat lines": "\n".join(map(json.dumps, FLAT)),
    "doccano": json.dumps(DOCCANO),
}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n") + "\r\n\r\n"])
@pytest.mark.parametrize("name", FILES)
def test_each_format_is_recognised_and_converts_without_loss(name, saved, tmp_path):
    path = written(tmp_path / "labels", saved(FILES[name]))
    (example,) = read_labelled(path)
    assert (example.text, found(example.triplets)) == (TEXT, EXPECTED)
    assert opinex("data", "convert", path, "-o", tmp_path / "own.jsonl").code == 0
    assert read_labelled(tmp_path / "own.jsonl") == [example]
    assert "confidence" not in (tmp_path / "own.jsonl").read_text()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        "The crème brûlée at the café was superb####[([1, 2], [7], 'POS')]",
        "Text;Aspect;Opinion;Sentiment\r\nThe crème brûlée at the café was superb;crème brûlée;superb;pos\r\n",
    ],
)
def test_labels_are_read_as_windows_saves_them(content, encoding, tmp_path):
    (example,) = read_labelled(written(tmp_path / "a.txt", content.encode(encoding)))
    assert found(example.triplets) == {("crème brûlée", "superb", "positive")}


@pytest.mark.parametrize(
    "content",
    [
        "We sat .\nToo dear .\t-1,-1 PRICE 0 0,2",
        "We sat .####[]\nToo dear .####[['NULL', 'price', 'negative', 'Too dear']]",
        '[{"text": "We sat ."}, {"text": "Too dear .", "aspect": null, "opinion": "Too dear", "sentiment": "neg"}]',
    ],
)
def test_a_first_text_without_labels_and_an_implicit_aspect(content, tmp_path):
    examples = read_labelled(written(tmp_path / "a.txt", content))
    assert [found(each.triplets) for each in examples] == [set(), {(None, "Too dear", "negative")}]


def test_dmaste_has_ranges_and_implicit_aspects(tmp_path):
    (example,) = read_labelled(written(tmp_path / "a", "Order #### is far too dear####[([-1], [3, 5], 'NEG')]####Home"))
    assert found(example.triplets) == {(None, "far too dear", "negative")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{V2_LINES[0]}\n\nno labels here", "line 3: expected words####"),
        (f"{V2_LINES[0]}\nToo short####[([5], [1], 'POS')]", "line 2: words 5 to 5 are no span"),
        ("Bad tag####[([1], [0], 'GOOD')]", "line 1: 'GOOD' is no sentiment"),
        ("Code here####[__import__('os')]", "line 1: the labels are not of the form"),
        (f"{FILES['asote']}\n{{broken", "line 3: this is not valid JSON"),
        (json.dumps([D1, {"sentence": TEXT}]), "line 1, record 2: Object missing required field `triples`"),
        ("[\n" + json.dumps(MEMD) + ',\n{"raw_words": 5}\n]', "line 3, record 2"),
        (FILES["d1"][:-1], "ends before its closing"),
        (
            '{"text": "Good", "triplets": [{"opinion": {"text": "Bad", "start": 0, "end": 4}, "sentiment": "POS"}]}',
            "line 1: the text at 0-4 is 'Good'",
        ),
        ('{"text": "", "triplets": [], "error": "too long"}', "line 1: this row was not read"),
        ("just words", "none of the labelled formats"),
        (f"{FILES['acos']}\nFine\t0,1 FOOD 7 0,1", "line 2: '0,1 FOOD 7 0,1' is not of the form"),
        ("Fine soup####[['stew', 'food', 'positive', 'Fine']]", "line 1: 'stew' is not in the text"),
        ("Fine soup####[['soup', 'food', 'positive']]", "labels without an opinion"),
        (f"{FILES['flat lines']}\n{{broken", "line 3: this is not valid JSON"),
        ('{"text": "Fine soup", "label": [[5, 9, "Aspect"]]}', "JSONL(relation)"),
        (
            '<?xml version="1.0"?>\n<Reviews><Review><sentences><Opinion target="aspect"/>',
            "not the words of the opinion",
        ),
        ("\n\n", "is empty"),
    ],
)
def test_a_malformed_line_is_named(content, message, tmp_path):
    error = opinex("data", "stats", written(tmp_path / "bad.txt", content)).error
    assert "bad.txt" in error
    assert message in error


def test_stats_count_what_the_papers_count(labels):
    (counts,) = opinex("data", "stats", labels, "--json").json.values()
    assert list(counts.values()) == [5, 7, 3, 2, 2, 6, 1, 2, 4, 0, 1, 0]


@needs_data("aste-v2", "aste-d1")
def test_stats_give_both_papers_tables():
    tables = opinex("reproduce", "com-mrc-datasets", "sbn-datasets", "--data", DATA).out
    cells = re.findall(r"(\d+) \((\d+)\)", tables)
    assert len(cells) == 96 + 72
    # COM-MRC's count for D1 res14 dev leaves out two repeated triplets.
    assert [cell for cell in cells if cell[0] != cell[1]] == [("324", "322")]


def test_offsets_may_be_whole_decimals_and_a_comment_in_json_lines_is_named(tmp_path):
    line = '{"text": "Bad.", "triplets": [{"opinion": {"text": "Bad", "start": 0.0, "end": 3.0}, "sentiment": "neg"}]}'
    assert read_labelled(written(tmp_path / "a.jsonl", line))[0].triplets[0].opinion.end == 3
    with pytest.raises(OpinexError, match="line 1: this is in none of the labelled formats"):
        read_labelled(written(tmp_path / "a.jsonl", f"# aspect, opinion\n{line}"))
