"""What is loaded from a kept copy, or beside other work, is the same as what is loaded plainly."""

import os
import subprocess
import sys

import pytest
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier
from py3langid.modelio import load_model

from opinex import OpinexError
from opinex.runtime.background import in_background
from opinex.text import identifier
from opinex.text.identifier import load_identifier

TEXTS = ["Das Zimmer war sehr schmutzig.", "服务员态度很差。", "Meh", ""]


@pytest.fixture(scope="module")
def tables():
    return load_model(MODEL_DIR / MODEL_FILE)


@pytest.fixture(scope="module")
def expected(tables):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("py3langid.langid._load_model_file", lambda _: tables)
        return ranks(LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(identifier, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def unpackings(tables, monkeypatch):
    paths = []
    monkeypatch.setattr(identifier, "load_model", lambda path: paths.append(path) or tables)
    return paths


def ranks(loaded):
    return [loaded.rank(text) for text in TEXTS]


def test_the_identifier_is_unpacked_once_and_again_if_its_copy_is_damaged(cache, unpackings, expected):
    assert ranks(load_identifier()) == ranks(load_identifier()) == expected
    assert len(unpackings) == 1
    os.truncate(next(cache.glob("*/moves.npy")), 1000)
    assert ranks(load_identifier()) == ranks(load_identifier()) == expected
    assert len(unpackings) == 2
    with next(cache.glob("*/weights.npy")).open("r+b") as file:
        file.seek(1000)
        file.write(bytes(100_000))
    assert ranks(load_identifier()) == expected
    assert len(unpackings) == 3
    assert all(path.is_file() for path in cache.glob("*/*"))


def test_the_identifier_needs_no_home_folder(monkeypatch, unpackings, expected):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(identifier, "user_cache_path", homeless)
    assert ranks(load_identifier()) == expected


def test_the_identifier_needs_no_cache_folder(cache, unpackings, expected):
    cache.write_text("A file is in the way.")
    assert ranks(load_identifier()) == expected


def test_a_temporary_folder_without_room_is_named(cache, monkeypatch):
    def full(**_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with pytest.raises(OpinexError, match=r"No space left.*TMPDIR"):
        load_identifier()


def test_the_failure_of_a_load_reaches_whoever_needs_it():
    loaded = in_background(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        loaded()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_process_forked_right_after_loading_has_the_model():
    program = """
import os, signal, opinex
extractor = opinex.load(threads=2)
if not os.fork():
    signal.alarm(120)
    print(extractor.extract("The waiter was rude.")[0].opinion.text, flush=True)
    os._exit(0)
os.wait()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "rude\n"
