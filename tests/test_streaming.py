"""With one thread, `stream` groups the texts that are at hand and never waits for one with an answer in hand."""

import io
import os
import queue
import sqlite3
from concurrent.futures import Future
from contextlib import closing

import pytest
from support import written

import opinex
from opinex.runtime.at_hand import at_hand
from opinex.runtime.recent_answers import RecentAnswers

TEXTS = ["Good tea."] * 40


@pytest.fixture(scope="module")
def lone():
    return opinex.load(threads=1)


@pytest.fixture
def group_sizes(lone, monkeypatch):
    sizes, answers = [], RecentAnswers.answers

    def noting(self, windows, predict):
        sizes.append(len(windows))
        return answers(self, windows, predict)

    def of(source, **options):
        assert len(list(lone.stream(source, **options))) == len(TEXTS)
        return sizes

    monkeypatch.setattr(RecentAnswers, "answers", noting)
    return of


@pytest.mark.parametrize(
    "source",
    [
        lambda: TEXTS,
        lambda: iter(TEXTS),
        lambda: (text for text in TEXTS),
        lambda: (row["review"] for row in [{"review": text} for text in TEXTS]),
        lambda: (text.lower() for text in (line.strip() for line in io.StringIO("\n".join(TEXTS)))),
    ],
)
def test_texts_in_memory_are_grouped(source, group_sizes):
    assert group_sizes(source()) == [16, 16, 8]


def test_the_lines_of_a_file_are_grouped(group_sizes, tmp_path):
    with written(tmp_path / "texts.txt", "\n".join(TEXTS)).open() as file:
        assert group_sizes(line.strip() for line in file) == [16, 16, 8]


def test_a_cursor_is_grouped_on_its_own_thread(group_sizes):
    with closing(sqlite3.connect(":memory:", check_same_thread=True)) as database:
        cursor = database.execute("values " + ",".join(["(?)"] * len(TEXTS)), TEXTS)
        assert group_sizes(row[0] for row in cursor) == [16, 16, 8]


def test_any_generator_is_grouped_on_request(group_sizes):
    def texts():
        yield from TEXTS

    assert group_sizes(texts(), read_ahead=True) == [16, 16, 8]


def taking(waiting):
    for _ in TEXTS:
        yield waiting.get_nowait()


@pytest.mark.parametrize(
    "source",
    [
        taking,
        lambda waiting: (waiting.get_nowait() for _ in TEXTS),
        lambda waiting: (each.get_nowait() for each in [waiting] * len(TEXTS)),
        lambda waiting: (take() for take in [waiting.get_nowait] * len(TEXTS)),
        lambda waiting: (text for text in taking(waiting)),
        lambda waiting: (text for each in [taking(waiting)] for text in each),
    ],
)
def test_a_source_that_is_fed_from_the_answers_is_never_asked_early(source, lone):
    waiting = queue.SimpleQueue()
    waiting.put(TEXTS[0])
    for result in lone.stream(source(waiting)):
        waiting.put(result.text)
    assert waiting.qsize() == 1


def test_a_list_that_grows_with_each_answer_is_read_to_its_end(lone):
    texts = TEXTS[:3]
    for result in lone.stream(text for text in texts):
        if len(texts) < 30:
            texts.append(result.text)
    assert len(texts) == 30


def test_a_filter_does_not_run_a_growing_list_out(lone):
    texts = [TEXTS[0], ""]
    for result in lone.stream(text for text in texts if text):
        if len(texts) < 6:
            texts += [result.text, ""]
    assert len(texts) == 6


def test_a_pipe_and_a_future_may_wait():
    reading, writing = os.pipe()
    with os.fdopen(reading) as pipe, os.fdopen(writing, "w"):
        sources = [pipe, (line.strip() for line in pipe), (each.result() for each in [Future()])]
        assert [at_hand(source)() for source in sources] == [False] * 3
