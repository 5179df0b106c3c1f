import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import DATA, V2_LINES, needs_data, opinex

from opinex.labels import datasets

CONTENT = V2_LINES[0].encode()
SOURCE = datasets.Source(
    "toy/part/train.txt", "someone/sets", "abc123", "a/train.txt", hashlib.sha256(CONTENT).hexdigest()
)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file on a local server, and a function that downloads its set."""
    monkeypatch.setattr(datasets, "all_sources", lambda: [SOURCE])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    file = tmp_path / "server/someone/sets/abc123/a/train.txt"
    file.parent.mkdir(parents=True)
    file.write_bytes(CONTENT)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "server")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        mirror = f"http://127.0.0.1:{server.server_port}"
        yield file, lambda name="toy": opinex("data", "download", name, "-o", tmp_path / "data", "--mirror", mirror)
        server.shutdown()


def test_a_set_is_fetched_at_its_commit_and_only_once(served, tmp_path):
    file, download = served
    assert download().code == 0
    assert (tmp_path / "data" / SOURCE.file).read_bytes() == CONTENT
    file.unlink()
    assert download("TOY/part").code == 0


def test_a_file_with_another_hash_is_discarded(served, tmp_path):
    file, download = served
    file.write_bytes(b"changed")
    assert "pinned SHA-256" in download().error
    assert not [path for path in (tmp_path / "data").rglob("*") if path.is_file()]


def test_a_missing_file_and_an_unknown_set_are_named(served):
    file, download = served
    file.unlink()
    assert "abc123/a/train.txt could not be fetched" in download().error
    assert "Choose all, toy" in download("other").error


@needs_data(*(source.file for source in datasets.all_sources()))
def test_the_pinned_hashes_are_those_of_the_public_files():
    for source in datasets.all_sources():
        assert hashlib.sha256((DATA / source.file).read_bytes()).hexdigest() == source.sha256
