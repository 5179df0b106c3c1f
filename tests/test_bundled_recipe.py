import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, EXAMPLES, found, needs_shared

from opinex import OpinexError
from opinex.io.public_formats import indexed_line
from opinex.training.bundled import composed, corpus, student, teacher, typed
from opinex.types import Example

REVIEW = indexed_line("Nice lid . It isn 't well -made , sadly .####[([1], [0], 'POS'), ([-1], [4, 7], 'NEG')]####Home")
VERDICTS = {"bright": "positive", "sturdy": "positive", "rude": "negative", "flimsy": "negative"}
OPINIONS = [composed.Opinion(*each) for each in VERDICTS.items()]
WORDS = composed.Words(["lid", "battery life", *"abcdefghijkl"], ["lid"], OPINIONS, OPINIONS)


def spans_are_in_place(example):
    spans = [span for triplet in example.triplets for span in (triplet.aspect, triplet.opinion) if span]
    return all(span.text == example.text[span.start : span.end] == span.text.strip() != "" for span in spans)


def test_spans_are_kept_through_splitting_and_joining():
    sentences = [typed.as_typed(sentence) for sentence in corpus.single_sentences(REVIEW)]
    assert [each.text for each in sentences] == ["Nice lid.", "It isn't well-made, sadly."]
    assert [found(each.triplets) for each in sentences] == [
        {("lid", "Nice", "positive")},
        {(None, "isn't well-made", "negative")},
    ]
    assert list(corpus.single_sentences(EXAMPLES[0])) == [EXAMPLES[0]]


@given(st.integers())
def test_careless_typing_loses_no_triplet(seed):
    def triplets(sentences):
        return Counter(corpus.normalised(str(each)) for sentence in sentences for each in found(sentence.triplets))

    neat = [typed.as_typed(sentence) for sentence in (*EXAMPLES, *corpus.single_sentences(REVIEW))] * 20
    careless = list(typed.carelessly_typed(neat, Random(seed)))
    assert all(map(spans_are_in_place, careless))
    assert sum(len(sentence.triplets) for sentence in careless) == sum(len(sentence.triplets) for sentence in neat)
    assert triplets(careless).keys() == triplets(neat).keys()
    assert {sentence.text for sentence in careless} - {sentence.text for sentence in neat}


def test_a_composed_opinion_holds_its_negator_and_is_turned_by_it():
    sentences = composed.composed(WORDS, 500, Random(0))
    assert all(map(spans_are_in_place, sentences))
    for sentence in sentences:
        assert not re.search(r"\b(not|never|\w+n'?t)\b", sentence.text) or len(sentence.triplets) == 1
        for triplet in sentence.triplets:
            denied = bool(re.match(r"not|never|no longer|\w+n'?t ", triplet.opinion.text))
            assert (triplet.sentiment == VERDICTS.get(triplet.opinion.text.split()[-1], "negative")) != denied


def test_the_teachers_labels_are_soft_and_made_only_once(trained, tmp_path, monkeypatch):
    sentences = [replace(example, triplets=()) for example in EXAMPLES]
    labelled = teacher.Teacher(trained("span-pair"), tmp_path).label(sentences)
    sure = [[triplet for triplet in each.triplets if 0.5 < triplet.confidence <= 1] for each in labelled]
    assert list(map(found, sure)) == [found(example.triplets) for example in EXAMPLES]
    assert any(triplet.confidence < 1 for each in sure for triplet in each)
    monkeypatch.delattr(teacher, "predict_in_torch")
    assert teacher.Teacher(trained("span-pair"), tmp_path).label(sentences) == labelled


def test_a_scored_sentence_stops_the_build_however_it_is_typed():
    with pytest.raises(OpinexError, match="stands in a dev or test split"):
        corpus.check_none_scored([Example("we came on MONDAY 🙂")], {corpus.normalised(EXAMPLES[-1].text)})


@needs_shared
def test_no_scored_sentence_is_learned_or_shown_to_the_teacher():
    scored = corpus.scored_sentences(DATA)
    labelled, unlabelled = corpus.labelled_sentences(DATA, scored), corpus.unlabelled_sentences(DATA, scored)
    seen = {corpus.normalised(each.text) for each in (*labelled, *student.for_the_teacher(labelled, unlabelled))}
    assert len(seen) > 80_000
    # Read and cut here in a plain way of its own, so that a fault of the recipe's readers would show.
    files = [*DATA.glob("aste-v2/*/[dt]e*.txt"), *DATA.glob("dmaste/*/[dt]e*.txt")]
    texts = [line.partition("####")[0] for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    assert len(files) == 20
    sentences = {each for text in texts for each in (text, *re.split(r" \. (?=[A-Z])", text)) if len(each.split()) > 7}
    assert not seen & set(map(corpus.normalised, sentences))
    assert not {"dmaste/book", "dmaste/grocery", "memd/Hotel"} & set(corpus.TRAINING_SETS)
