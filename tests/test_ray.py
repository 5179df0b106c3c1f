"""A real Ray cluster of three nodes, and that every way in gives the same triplets."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pytest
import spacy
from ray_nodes import ENVIRONMENT, Cluster, Node, is_alive, processes_in
from support import ROOT, examples_in, jsonl, opinex, run, start, wait_until, written

from opinex import OpinexError, extract_file, load
from opinex.integrations.pandas import extract_frame
from opinex.integrations.ray import AddTriplets, extract_files

TINY_MODEL = ROOT / "tests/release_1/stored/folders/span-pair"
TEXTS = [
    "Great sound, but the battery dies fast.",
    "",
    "😍😍 The café’s crème brûlée wasn’t good.\r\nWay overpriced!",
    "We came on Monday.\0",
    "The soup was great, " * 40 + "and the waiter was rude.",
]


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    """This process is connected to them, and those that it starts find them through RAY_ADDRESS."""
    # A short path, since the nodes' sockets lie in it.
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(prefix="ray") as folder:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        import ray

        cluster = Cluster(Path(folder), tmp_path_factory.mktemp("driver"))
        try:
            cluster.fill()
            patch.setenv("RAY_ADDRESS", cluster.address)
            ray.init(cluster.address, log_to_driver=False)
            yield cluster
        finally:
            ray.shutdown()
            cluster.kill()
        wait_until(lambda: not processes_in(Path(folder)))


@pytest.fixture
def cluster(nodes):
    nodes.fill()
    return nodes


@pytest.fixture
def here(cluster, monkeypatch):
    """The driver's working folder, which the nodes do not have."""
    monkeypatch.chdir(tempfile.mkdtemp(dir=cluster.drivers_folder))
    return Path()


def as_on_ray(local, name):
    """The bytes of a local run's file, with the key that a run on Ray adds."""
    return b"".join(b'{"file": "%s", %s' % (name.encode(), line[1:]) for line in local.read_bytes().splitlines(True))


def test_the_nodes_share_no_folder_with_each_other_or_the_driver(cluster, here):
    import ray

    @ray.remote(num_cpus=0)
    def look(path):
        return Path.cwd(), path.exists()

    file = written(here / "export.csv", "").resolve()
    alive = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    seen = ray.get([look.options(label_selector={"ray.io/node-id": node["NodeID"]}).remote(file) for node in alive])
    assert sorted(seen) == [(node.folder.resolve(), not cluster.is_hidden) for node in cluster.worker_nodes]
    assert ray.cluster_resources()["CPU"] == 2


@pytest.mark.parametrize("token", [None, "another"])
def test_without_the_clusters_token_one_error_says_how_to_get_it(here, monkeypatch, token):
    monkeypatch.setenv("HOME", str(here.resolve()))
    monkeypatch.delenv("RAY_AUTH_TOKEN")
    if token:
        monkeypatch.setenv("RAY_AUTH_TOKEN", token)
    outcome = run("extract", written(here / "a.csv", "review\nGreat soup.\n"), "--ray", "-o", "out")
    assert "Set RAY_AUTH_TOKEN to what `ray get-auth-token` prints" in outcome.error


def test_every_way_in_gives_the_same_triplets(extractor, server, cluster, tmp_path):
    frame = pd.DataFrame({"id": range(len(TEXTS)), "review": TEXTS})
    frame.to_parquet(export := tmp_path / "export.parquet")
    expected = [[each.to_dict() for each in result] for result in extractor.extract_many(TEXTS)]
    assert [bool(each) for each in expected] == [True, False, True, False, True]

    outcome = opinex("extract", "--ray", export, "-o", tmp_path / "out")
    assert outcome.code == 0, outcome.err
    records = {
        "command": opinex("extract", export).records,
        "server": server.extract(*TEXTS).json()["results"],
        "--ray": jsonl(tmp_path / "out/export.parquet.jsonl"),
    }
    # An Arrow column has all of a triplet's fields in every row.
    in_arrow = AddTriplets("review", extractor)(frame)["triplets"].to_pylist()
    assert in_arrow == [[{"request": False, **each} for each in triplets] for triplets in expected]
    for way, rows in records.items():
        assert [row["triplets"] for row in rows] == expected, way

    nlp = spacy.blank("en")
    nlp.add_pipe("opinex")
    assert [doc._.opinex for doc in nlp.pipe(TEXTS)] == expected
    tidy = extract_frame(frame, "review").dropna(subset="opinion").fillna({"aspect_start": -1})
    assert list(tidy[["aspect_start", "opinion", "opinion_start", "sentiment", "confidence"]].itertuples()) == [
        (row, t.aspect.start if t.aspect else -1, t.opinion.text, t.opinion.start, t.sentiment, t.confidence)
        for row, result in enumerate(extractor.stream(TEXTS))
        for t in result
    ]


def test_the_docs_examples_run(cluster, beside_examples, tmp_path, capsys):
    (_, command), (_, code) = examples_in("ray.md")
    assert opinex(*shlex.split(command)[1:]).code == 0
    joined = written(tmp_path / "all.jsonl", b"".join(path.read_bytes() for path in (tmp_path / "results").iterdir()))
    assert opinex("report", joined, "-o", "r.html", "--summary", "s.json").code == 0
    assert json.loads((tmp_path / "s.json").read_text())["reviews"] == 138
    exec(code, {})
    assert "'text': 'dies fast'" in capsys.readouterr().out


def test_the_fast_model_languages_and_topics_give_the_local_bytes_and_counts(here):
    texts = [
        "The waiter was rude and the soup was cold.",
        "Das Zimmer war sehr schmutzig und das Personal war unfreundlich.",
        "Tämä hotelli oli todella huono ja henkilökunta oli erittäin epäystävällistä koko ajan.",
        "อาหารอร่อยมากและพนักงานบริการดีมาก แต่ห้องพักสกปรก",
        'Rude waiter, "fields": {} \u2028\x7f\ud83d',
        ["no text"],
    ]
    # The long field spreads the rows over several blocks.
    rows = [{"review": text, "note": "é\u2028\x7f" * 3000, "more": {"fields": {}}} for text in texts * 2]
    source = written(here / "export.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    topics = written(here / "topics.csv", "topic,description\nStaff,waiters and service\nFood,dishes\nRoom,bedrooms\n")
    options, told = {"column": "review", "fast": True, "topics": topics}, []

    on_ray = extract_files(source, "out", progress=lambda rows, _: told.append(rows), **options)
    local = extract_file(source, "local.jsonl", threads=1, **options)
    assert (here / "out/export.jsonl.jsonl").read_bytes() == as_on_ray(here / "local.jsonl", "export.jsonl")
    assert vars(on_ray) == vars(local) | {"first_failure": f"export.jsonl, {local.first_failure}"}
    assert (on_ray.failed, bool(on_ray.unread), told) == (2, True, list(range(1, 13)))
    english, german, *_ = jsonl(here / "out/export.jsonl.jsonl")
    assert ("fast" in english["model"], german["language"], "multi" in german["model"]) == (True, "de", True)
    assert "Staff" in {each["topic"] for each in english["triplets"]}
    assert "Room" in {each["topic"] for each in german["triplets"]}


def test_a_file_that_breaks_off_keeps_the_rows_before_and_a_mended_one_is_resumed(here):
    (here / "in").mkdir()
    written(here / "in/a.csv", "review\n")
    good = b"review\n" + b"".join(b"Visit %d was %s.\n" % (n, b" " * 100) for n in range(400))
    written(here / "in/b.csv", good + b"Caf\xe9\n")
    written(here / "in/c.csv", "review\nGreat soup.\n")
    options = {"model": TINY_MODEL, "encoding": "utf-8", "language": "de"}
    with pytest.raises(OpinexError, match="line 402: this is not"):
        extract_files("in", "out", **options)
    assert sorted(path.name for path in Path("out").iterdir()) == ["_unfinished", "a.csv.jsonl", "b.csv.jsonl.partial"]
    assert len(jsonl(here / "out/b.csv.jsonl.partial")) == 1 + 400

    written(here / "in/b.csv", good.replace(b"Visit 7 ", b"Stay 7 ") + b"Cafe\n")
    with pytest.raises(OpinexError, match="Row 8 has changed"):
        extract_files("in", "out", resume=True, **options)
    written(here / "in/b.csv", good + b"Cafe\n")
    assert extract_files("in", "out", resume=True, workers=1, **options).rows == 402
    for name in ("a.csv", "b.csv", "c.csv"):
        extract_file(here / "in" / name, "local.jsonl", threads=1, **options)
        assert (here / f"out/{name}.jsonl").read_bytes() == as_on_ray(here / "local.jsonl", name)


def exports_in(folder):
    """Three formats in two folders, with one row that cannot be read."""
    (folder / "year=2026").mkdir(parents=True)
    frame = pd.DataFrame({"id": range(3000), "review": [f"The soup was great on visit {n} ." for n in range(3000)]})
    frame[:20].to_csv(folder / "a.csv", index=False, sep=";")
    written(folder / "b.jsonl", '{"review": "Average pasta \\ud83d"}\n{"review": \n{"review": null}\n')
    frame[20:].to_parquet(folder / "year=2026/c.parquet")
    written(folder / "_SUCCESS", "")
    (folder / "gone.csv").symlink_to("nowhere")
    written(folder / "notes.md", "Not an export.")
    return folder


def test_killing_the_command_and_then_a_whole_node_loses_and_repeats_no_row(cluster, here):
    exports, model, out = exports_in(here / "in"), shutil.copytree(TINY_MODEL, here / "mine"), here / "out"
    arguments = ("extract", exports, "--model", model, "--ray", "-o", out)
    spool, workers = out / "year=2026/c.parquet.jsonl.partial", set()

    def rows_done(command):
        assert command.poll() is None, command.stderr.read()
        return spool.read_bytes().count(b"\n") - 1 if spool.exists() else 0

    def note_workers(command):
        rows_done(command)
        workers.update(busy := [each for node in cluster.worker_nodes for each in node.busy_workers()])
        return busy

    with start(*arguments, stderr=subprocess.PIPE, text=True) as command:
        # Also where no namespace hides it, the workers cannot have the model from its folder.
        wait_until(lambda: rows_done(command) or (out / "_unfinished").exists())
        model.rename(here / "away")
        wait_until(lambda: rows_done(command) > 0 and note_workers(command))
        command.kill()
    (here / "away").rename(model)
    kept = spool.read_bytes().count(b"\n") - 1
    assert (out / "_unfinished").exists()
    wait_until(lambda: not any(map(is_alive, workers)))
    finished_at = (out / "b.jsonl.jsonl").stat().st_mtime_ns
    # A finished file that has changed since is read again.
    written(exports / "a.csv", (exports / "a.csv").read_text().replace("great", "rude"))

    with start(*arguments, "--resume", stderr=subprocess.PIPE, text=True) as command:
        wait_until(lambda: rows_done(command) > kept)
        dead = wait_until(lambda: note_workers(command) and next(filter(Node.kill_if_busy, cluster.worker_nodes), None))
        said = command.communicate()[1]
    assert "1 row could not be read; all others were. The first is b.jsonl, line 2" in said
    assert "Running on 2 Ray workers" in said
    assert "Read 3,003 rows" in said
    assert "'gone.csv', 'notes.md'" in said
    assert (out / "b.jsonl.jsonl").stat().st_mtime_ns == finished_at
    assert sorted(path.name for path in out.rglob("*.*")) == ["a.csv.jsonl", "b.jsonl.jsonl", "c.parquet.jsonl"]
    assert not (out / "_unfinished").exists()
    for name in ("a.csv", "b.jsonl", "year=2026/c.parquet"):
        extract_file(exports / name, "local.jsonl", model=model, threads=1)
        assert (out / f"{name}.jsonl").read_bytes() == as_on_ray(here / "local.jsonl", name)
    wait_until(lambda: not any(map(is_alive, workers)) and not processes_in(dead.folder))
    assert [each.pid for each in processes_in(cluster.drivers_folder)] == [os.getpid()]


@pytest.mark.parametrize("convert", [lambda frame: frame, lambda frame: frame.to_dict("list")])
def test_the_callable_marks_a_row_that_it_cannot_read(convert, extractor):
    batch = convert(pd.DataFrame({"Review": ["Great soup.", None, "x" * 2_000_001]}))
    added = AddTriplets("review", extractor)(batch)
    assert [len(each) for each in added["triplets"].to_pylist()] == [1, 0, 0]
    assert [bool(each) for each in added["error"].to_pylist()] == [False, False, True]


def test_the_callable_takes_the_fast_model(extractor):
    fast, texts = load(fast=True, threads=1), ["The waiter was rude."]
    assert AddTriplets("review", fast=True)({"review": texts}) == AddTriplets("review", fast)({"review": texts})
    with pytest.raises(OpinexError, match="has its own model"):
        AddTriplets("review", extractor, fast=True)


def test_what_cannot_work_is_refused_before_ray_starts(tmp_path):
    exports, out = exports_in(tmp_path / "in"), tmp_path / "out"
    for arguments, words in [
        ((exports, "--ray"), "-o with a folder"),
        ((exports, "--ray", "-o", exports / "out"), "results would be taken for reviews"),
        ((exports, "--ray", "-o", exports / "a.csv"), "is a file"),
        ((exports, "--ray", "-o", out, "--column", "id"), "b.jsonl has no column 'id'"),
        ((exports, "--ray", "ray://127.0.0.1:1", "-o", out), "Run this on one"),
        ((tmp_path / "absent", "-o", out, "--ray"), "no such file or folder"),
    ]:
        assert words in opinex("extract", *arguments).error
    assert not out.exists()
