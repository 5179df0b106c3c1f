"""A sentence that repeats is answered from memory. All texts here are invented."""

import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import pytest

from opinex.bundle import BUNDLED, Bundle
from opinex.runtime.predictor import Predictor
from opinex.runtime.recent_answers import RecentAnswers
from opinex.runtime.sessions import Sessions
from opinex.text.windows import Window
from opinex.types import Example, WordTriplet

SURVEY = ["Good.", "n/a", "Good.", "The desk was rude.  Good.", "", "GOOD.", "n/a", "  The  desk was rude."]


@pytest.fixture(scope="module")
def loaded():
    return Predictor(Bundle.open(BUNDLED), threads=1)


@pytest.fixture
def predictor(loaded, monkeypatch):
    monkeypatch.setattr(loaded, "_recent", RecentAnswers())
    return loaded


@pytest.fixture
def encoded(monkeypatch):
    """The batches that the encoder was run on."""
    seen, each = [], Sessions.each

    def noting(self, stage, batches):
        seen.extend(batches if stage == "spans" else [])
        return each(self, stage, batches)

    monkeypatch.setattr(Sessions, "each", noting)
    return seen


def window_of(*pieces, **more):
    return Window([(0, 1)] * len(pieces), pieces, range(len(pieces)), **more)


def echo(asked, triplets=1):
    """A network whose answer names the window's first piece."""

    def predict(windows):
        asked.extend(window.pieces[0][0] for window in windows)
        return [
            [WordTriplet((0, n), (n, window.pieces[0][0]), "positive", n / 7) for n in range(triplets)]
            for window in windows
        ]

    return predict


def test_the_network_reads_each_sentence_once_and_the_results_are_the_same(predictor, encoded):
    examples = [*map(Example, SURVEY)]
    first, again = list(predictor.stream(examples)), list(predictor.stream(examples))
    assert len(encoded) == 3
    predictor._recent = RecentAnswers(most_bytes=0)
    assert first == again == [next(predictor.stream([example])) for example in examples]
    assert len(encoded) == 3 + 8
    assert [triplet.opinion.start for triplet in first[3] if triplet.confidence > 0.5] == [13, 20]


def test_each_style_has_its_own_answer(predictor):
    examples = [Example("The staff were very friendly.", style=style) for style in ("phrase", "word")]
    best = [max(found, key=lambda triplet: triplet.confidence) for found in predictor.stream(examples)]
    assert [triplet.opinion.text for triplet in best] == ["very friendly", "friendly"]


def test_other_decoding_options_neither_use_nor_fill_the_memory(predictor, encoded):
    examples, other = [Example("The staff were really very friendly.")], [{"remove_conflicts": False}]
    before = list(predictor.stream_variants(examples, other))
    list(predictor.stream(examples))
    assert list(predictor.stream_variants(examples, other)) == before
    assert len(encoded) == 3


def test_a_model_that_reads_sentences_together_remembers_nothing(predictor, encoded, monkeypatch):
    monkeypatch.setattr(predictor, "manifest", msgspec.structs.replace(predictor.manifest, quantised=False))
    list(predictor.stream([Example("Good.")] * 2))
    assert len(encoded) == 2


def test_the_same_pieces_in_other_words_are_another_window():
    asked, window = [], window_of((1, 2), (3,))
    windows = [window, window_of((1,), (2, 3)), replace(window, pretokenised=True), replace(window, owned=range(1))]
    RecentAnswers().answers(windows, echo(asked))
    assert len(asked) == 3


def test_a_sentence_that_keeps_coming_outlasts_the_others():
    asked, recent = [], RecentAnswers(most_bytes=5000)
    for piece in [*range(1, 50), 1]:
        recent.answers([window_of((0,)), window_of((piece,))], echo(asked))
    assert (asked.count(0), asked.count(1)) == (1, 2)


@pytest.mark.parametrize(("words", "pieces", "triplets"), [(1, 1, 0), (20, 1, 3), (8, 16, 1), (128, 1, 40)])
def test_memory_stays_within_the_bound(words, pieces, triplets):
    recent = RecentAnswers(most_bytes=200_000)
    tracemalloc.start()
    try:
        for start in range(1000, 1000 + 1500 // words):
            window = window_of(*(tuple(range(start, start + pieces)) for _ in range(words)))
            recent.answers([window], echo([], triplets))
        held, _ = tracemalloc.get_traced_memory()
        del recent
        freed = held - tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 50_000 < freed <= 200_000


def test_threads_that_push_out_each_others_answers_still_get_their_own():
    recent, interval = RecentAnswers(most_bytes=3000), sys.getswitchinterval()

    def answered(start):
        pieces = [(start + step * step) % 11 for step in range(8)]
        answers = recent.answers([window_of((piece,)) for piece in pieces], echo([]))
        return [answer[0].opinion[1] for answer in answers] == pieces

    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(answered, range(400)))
    finally:
        sys.setswitchinterval(interval)
