import itertools
import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, SHARED, found, needs_shared
from support import opinex as command

import opinex
from opinex.bundle import BUNDLED
from opinex.types import MAX_TEXT_CHARACTERS

REVIEW_PARTS = [
    "The soup",
    "is great",
    "awful screen",
    "İ",
    "ß",
    "😍",
    "e\u0301",
    "\r\n",
    "\u00a0",
    "<br />",
    "[SEP]",
    ". ",
    " ",
]
any_text = st.lists(
    st.sampled_from(REVIEW_PARTS) | st.text(st.characters(exclude_categories=()), max_size=5), max_size=12
).map("".join)


def test_the_public_names():
    classes = {"Evaluation", "Extractor", "OpinexError", "Record", "Report", "Result", "Span", "Tally", "Triplet"}
    jobs = {"evaluate", "extract_file", "extract_records", "load", "make_report", "suggest_labels"}
    assert set(opinex.__all__) == {*classes, *jobs, "__version__"} <= set(dir(opinex))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Nice ambience, but highly overrated place.",
            {("ambience", "Nice", "positive"), ("place", "highly overrated", "negative")},
        ),
        ("The zip isn’t sturdy.", {("zip", "isn’t sturdy", "negative")}),
        ("Far too expensive.", {(None, "Far too expensive", "negative")}),
        ("It arrived on Tuesday.", set()),
        ("", set()),
    ],
)
def test_reference_outputs(text, expected, extractor):
    assert found(extractor.extract(text)) == expected


@given(any_text, any_text)
def test_spans_point_into_any_text(extractor, before, after):
    text = f"{before}\n\nThe staff were friendly.\n\n{after}"
    triplets = extractor.extract(text)
    assert ("staff", "friendly", "positive") in found(triplets)
    for span in (span for triplet in triplets for span in (triplet.aspect, triplet.opinion) if span):
        assert span.text == text[span.start : span.end] == span.text.strip() != ""


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_results_are_the_same_alone_in_any_order_and_with_any_threads(threads, extractor):
    texts = ["Great food.", "", "The fan is loud. " * 12, "Slow but polite staff, and a tiny room.", "Great food."]
    alone = [extractor.extract(text) for text in texts]
    other = opinex.load(threads=threads)
    assert other.extract_many(texts) == alone == other.extract_many(reversed(texts))[::-1]
    assert len(alone[2]) == 12


def test_a_sentence_of_any_length_is_read_to_its_end(extractor):
    text = "the tea was excellent and " + "then we walked to the next street and " * 60 + "the bed was filthy"
    assert found(extractor.extract(text)) == {("tea", "excellent", "positive"), ("bed", "filthy", "negative")}


@pytest.mark.parametrize("text", ["Good tea.", "", "The fan is loud. " * 9])
def test_one_thread_answers_a_text_before_it_asks_for_the_next(text, extractor):
    def texts():
        yield text
        pytest.fail("It read on before it answered.")

    assert next(opinex.load(threads=1).stream(texts())) == extractor.extract(text)


@pytest.mark.parametrize("text", ["Good tea.", ""])
@pytest.mark.parametrize("threads", [1, 2])
def test_stream_reads_only_a_little_ahead(threads, text):
    counter = itertools.count()
    results = opinex.load(threads=threads).stream(text for _ in counter)
    assert [result.text for result in itertools.islice(results, 3)] == [text] * 3
    assert next(counter) < 100


@pytest.mark.parametrize("threads", [1, 2])
def test_results_before_a_bad_text_still_arrive(threads):
    results = opinex.load(threads=threads).stream(["Good tea.", "Bad tea.", None])
    assert len([next(results), next(results)]) == 2
    with pytest.raises(TypeError, match="must be a string"):
        next(results)


def test_wrong_arguments_name_the_fix(extractor):
    with pytest.raises(TypeError, match=r"Use extract\(text\)"):
        extractor.extract_many("one text")
    with pytest.raises(opinex.OpinexError, match="the limit is 2,000,000"):
        extractor.extract("a" * (MAX_TEXT_CHARACTERS + 1))
    with pytest.raises(opinex.OpinexError, match="Choose one of finding, phrase, word, term"):
        opinex.load(style="short")


def test_style_and_confidence_change_the_result():
    text = "The staff were very friendly."
    assert found(opinex.load(style="word").extract(text)) == {("staff", "friendly", "positive")}
    assert opinex.load(min_confidence=1).extract(text) == []


def edit_manifest(folder, **changes):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no such model folder"),
        (lambda folder: (folder / "manifest.json").unlink(), "is not a model folder"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged: manifest.json cannot be read"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "damaged: tokenizer.json is missing"),
        (lambda folder: (folder / "spans.onnx").write_bytes(b"half"), "damaged: spans.onnx has been cut short"),
        (lambda folder: edit_manifest(folder, checksums={"../other": 1}), "damaged: manifest.json cannot be read"),
        (lambda folder: edit_manifest(folder, options={"head_size": "x"}), "damaged: the options"),
        (
            lambda folder: edit_manifest(folder, format_version=4, options=[]),
            "has model format 4, and this opinex reads up to 3",
        ),
        (lambda folder: edit_manifest(folder, arch="later"), "Upgrade opinex"),
    ],
)
def test_a_bad_model_folder_gets_one_error(damage, message, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    damage(folder)
    outcome = command("extract", "--text", "Good tea.", "--model", folder)
    assert message in outcome.error
    assert outcome.out == ""


@pytest.mark.parametrize(
    "file", [ROOT / "benchmarks/typed_text.jsonl", pytest.param(SHARED / "cases.jsonl", marks=needs_shared)]
)
def test_nine_in_ten_texts_as_people_type_them_are_right(file):
    table = subprocess.check_output([sys.executable, ROOT / "benchmarks/typed_text.py", file])
    right, cases = map(int, table.splitlines()[-1].split(b"|")[2:4])
    assert right >= 0.9 * cases > 0


def test_a_list_is_not_cut_at_the_usual_number_of_candidates(extractor):
    dishes = "pizza pasta salad soup steak fish rice bread cake coffee wine beer".split()
    found = extractor.extract(f"The {', '.join(dishes[:-1])} and {dishes[-1]} were delicious.")
    assert len({triplet.aspect.text for triplet in found} & set(dishes)) >= 10
