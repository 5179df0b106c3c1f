import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, EXAMPLES, found, needs_data

from opinex import OpinexError
from opinex.labels.public_formats import indexed_line
from opinex.types import Example
from recipes.english import findings, public_texts, teacher, trials, typed
from recipes.english.corpus import STYLES, Corpus
from recipes.english.held_out import HeldOut, normalised
from recipes.english.sentences import single_sentences

REVIEW = indexed_line("Nice lid . It isn 't well -made , sadly .####[([1], [0], 'POS'), ([-1], [4, 7], 'NEG')]####Home")
needs_public_texts = needs_data(*public_texts.FILES, "aste-v2", "aste-d1", "asote", "dmaste", "memd", "shoes", "m-absa")


def spans_are_in_place(example):
    spans = [span for triplet in example.triplets for span in (triplet.aspect, triplet.opinion) if span]
    return all(span.text == example.text[span.start : span.end] == span.text.strip() != "" for span in spans)


def test_spans_are_kept_through_splitting_and_joining():
    sentences = [typed.as_typed(sentence) for sentence in single_sentences(REVIEW)]
    assert [each.text for each in sentences] == ["Nice lid.", "It isn't well-made, sadly."]
    assert [found(each.triplets) for each in sentences] == [
        {("lid", "Nice", "positive")},
        {(None, "isn't well-made", "negative")},
    ]
    assert list(single_sentences(EXAMPLES[0])) == [EXAMPLES[0]]


@given(st.integers())
def test_careless_typing_loses_no_triplet(seed):
    def triplets(sentences):
        return Counter(normalised(str(each)) for sentence in sentences for each in found(sentence.triplets))

    neat = [typed.as_typed(sentence) for sentence in (*EXAMPLES, *single_sentences(REVIEW))] * 20
    careless = list(typed.carelessly_typed(neat, Random(seed)))
    assert all(map(spans_are_in_place, careless))
    assert sum(len(sentence.triplets) for sentence in careless) == sum(len(sentence.triplets) for sentence in neat)
    assert triplets(careless).keys() == triplets(neat).keys()
    assert {sentence.text for sentence in careless} - {sentence.text for sentence in neat}


def test_the_teachers_labels_are_soft_and_made_only_once(trained, tmp_path, monkeypatch):
    sentences = [replace(example, triplets=()) for example in EXAMPLES]
    labelled = teacher.Teacher(trained("span-pair"), tmp_path).label(sentences)
    sure = [[triplet for triplet in each.triplets if 0.5 < triplet.confidence <= 1] for each in labelled]
    assert list(map(found, sure)) == [found(example.triplets) for example in EXAMPLES]
    assert any(triplet.confidence < 1 for each in sure for triplet in each)
    monkeypatch.delattr(teacher, "predict_in_torch")
    assert teacher.Teacher(trained("span-pair"), tmp_path).label(sentences) == labelled


def test_labels_move_with_the_spaces_of_a_tokeniser():
    text = "The lid ( $ 5 ) didn ' t fit ."
    tidy = public_texts.without_tokeniser_spaces(Example(text, (findings.typed_triplet("lid|didn ' t fit|-", text),)))
    assert (tidy.text, found(tidy.triplets)) == ("The lid ($5) didn't fit.", {("lid", "didn't fit", "negative")})
    assert spans_are_in_place(tidy)


def test_a_scored_sentence_stops_the_build_however_it_is_typed():
    with pytest.raises(OpinexError, match="stands in a dev or test split"):
        HeldOut([EXAMPLES[-1].text]).check([Example("we came on MONDAY 🙂")])


def test_the_labels_of_real_sentences_hold_none_of_their_text():
    lines = [line for path in findings.FOLDER.glob("labelled*/*.tsv") for line in public_texts.lines_of(path)]
    reference = re.compile(r"[0-9a-f]{10}\t\d+-\d+\t(train-[12]|dev|test|again)(\t(\d+-\d+)?\|\d+-\d+\|[-+0!])*")
    assert len(lines) > 20_000
    assert all(map(reference.fullmatch, lines))


def test_every_invented_label_lies_in_its_sentence():
    sentences = findings.written_sentences()
    assert len(sentences) > 8000
    assert all(map(spans_are_in_place, sentences))


@needs_public_texts
def test_the_test_split_is_whole_reviews_with_enough_requests():
    sentences = list(findings.real_sentences(DATA))
    assert all(spans_are_in_place(each.as_typed) for each in sentences)
    test = [each for each in sentences if each.split == "test"]
    assert len(test) >= 1000
    assert sum(trials.gives(each.raw.triplets, "request") for each in test) >= 150
    assert not {each.passage for each in test} & {each.passage for each in sentences if each.split != "test"}


@needs_public_texts
def test_no_scored_sentence_and_no_airline_is_learned():
    corpus = Corpus(DATA)
    texts = [each.text for style in STYLES for each in corpus.one_pass(style, 0)]
    assert len(texts) > 50_000
    assert not [text for text in texts if re.search(r"\b(airline|flight)s?\b", text, re.IGNORECASE)]
    # Read and cut here in a plain way of its own, so that a fault of the recipe's readers would show.
    patterns = ("aste-v2/*/[dt]e*.txt", "dmaste/*/[dt]e*.txt", "m-absa/*/en/test.txt", "shoes/*.txt")
    files = [file for pattern in patterns for file in DATA.glob(pattern)]
    scored = [line.partition("####")[0] for file in files for line in public_texts.lines_of(file)]
    assert len(files) == 25
    sentences = {each for text in scored for each in (text, *re.split(r" \. (?=[A-Z])", text)) if len(each.split()) > 7}
    assert not set(map(normalised, texts)) & set(map(normalised, sentences))
