"""A real local Ray, and that every way in gives the same triplets."""

import json
import shlex
import shutil
import subprocess

import pandas as pd
import psutil
import pytest
import spacy
from support import examples_in, jsonl, opinex, run, start, wait_until, written

from opinex.integrations.pandas import extract_frame
from opinex.integrations.ray import AddTriplets

TEXTS = [
    "Great sound, but the battery dies fast.",
    "",
    "😍😍 The café’s crème brûlée wasn’t good.\r\nWay overpriced!",
    "We came on Monday.\0",
    "The soup was great, " * 40 + "and the waiter was rude.",
]


def test_every_way_in_gives_the_same_triplets(extractor, server, cluster, tmp_path):
    import ray

    frame = pd.DataFrame({"id": range(len(TEXTS)), "review": TEXTS})
    frame.to_parquet(export := tmp_path / "export.parquet")
    expected = [[each.to_dict() for each in result] for result in extractor.extract_many(TEXTS)]
    assert [bool(each) for each in expected] == [True, False, True, False, True]

    outcome = run("extract", "--ray", export, "-o", tmp_path / "out")
    assert outcome.code == 0, outcome.err
    on_ray = ray.data.from_pandas(frame).map_batches(
        AddTriplets, fn_constructor_args=["review"], batch_size=1, compute=ray.data.ActorPoolStrategy(size=1)
    )
    records = {
        "command": opinex("extract", export).records,
        "server": server.extract(*TEXTS).json()["results"],
        "--ray": jsonl(tmp_path / "out/export.parquet.jsonl"),
    }
    # An Arrow column has all of a triplet's fields in every row.
    in_arrow = [row["triplets"] for row in sorted(on_ray.take_all(), key=lambda row: row["id"])]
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
    assert run(*shlex.split(command)[1:]).code == 0
    joined = written(tmp_path / "all.jsonl", b"".join(path.read_bytes() for path in (tmp_path / "results").iterdir()))
    assert opinex("report", joined, "-o", "r.html", "--summary", "s.json").code == 0
    assert json.loads((tmp_path / "s.json").read_text())["reviews"] == 138
    exec(code, {})
    assert "'text': 'dies fast'" in capsys.readouterr().out


@pytest.fixture
def exports(tmp_path):
    """Three formats in two folders, with one row that cannot be read."""
    folder = tmp_path / "in"
    (folder / "year=2026").mkdir(parents=True)
    frame = pd.DataFrame({"id": range(6000), "review": [f"The soup was great . Visit {n} ." for n in range(6000)]})
    frame[:20].to_csv(folder / "a.csv", index=False, sep=";")
    written(folder / "b.jsonl", '{"review": "Average pasta \\ud83d"}\n{"review": \n{"review": null}\n')
    frame[20:].to_parquet(folder / "year=2026/c.parquet")
    written(folder / "_SUCCESS", "")
    (folder / "gone.csv").symlink_to("nowhere")
    written(folder / "notes.md", "Not an export.")
    return folder


def test_killing_a_worker_and_then_the_command_loses_and_repeats_no_row(cluster, trained, exports, tmp_path):
    model, out = shutil.copytree(trained("span-pair"), tmp_path / "mine"), tmp_path / "out"
    arguments = ("extract", exports, "--model", model, "--ray", "-o", out, "--threads", 1)
    spool = out / "year=2026/c.parquet.jsonl.partial"

    def all_workers():
        processes = psutil.Process().children(recursive=True)
        titles = {each: " ".join(each.as_dict(["cmdline"])["cmdline"] or ()) for each in processes if each.is_running()}
        return {each for each, title in titles.items() if "MapBatches(_Worker)" in title}

    def workers():
        return all_workers() - earlier

    def rows_done():
        return spool.read_bytes().count(b"\n") if spool.exists() else 0

    # Ray can hang as it ends a worker's process, so those of earlier tests may still be there.
    earlier = all_workers()
    with start(*arguments, stderr=subprocess.DEVNULL) as command:
        # The workers cannot have the model from its folder: that goes before they start.
        (first,) = wait_until(workers)
        model.rename(tmp_path / "away")
        wait_until(lambda: rows_done() > 1)
        first.kill()
        wait_until(lambda: workers() - {first})
        before = rows_done()
        wait_until(lambda: rows_done() > before + 300)
        command.kill()
    (tmp_path / "away").rename(model)
    assert (out / "_unfinished").exists()
    assert rows_done() < 5980
    finished_at = (out / "b.jsonl.jsonl").stat().st_mtime_ns
    # A finished file that has changed since is read again.
    written(exports / "a.csv", (exports / "a.csv").read_text().replace("great", "rude"))

    resumed = run(*arguments, "--resume")
    assert "1 row could not be read; all others were. The first is b.jsonl, line 2" in resumed.error
    assert "Read 6,003 rows" in resumed.err
    assert "'gone.csv', 'notes.md'" in resumed.err
    assert (out / "b.jsonl.jsonl").stat().st_mtime_ns == finished_at
    assert not (out / "_unfinished").exists()
    for name in ("a.csv", "b.jsonl", "year=2026/c.parquet"):
        alone = opinex("extract", exports / name, "--model", model).printed_records
        assert jsonl(out / f"{name}.jsonl") == [{"file": name, **record} for record in alone]


@pytest.mark.parametrize("convert", [lambda frame: frame, lambda frame: frame.to_dict("list")])
def test_the_callable_marks_a_row_that_it_cannot_read(convert, extractor):
    batch = convert(pd.DataFrame({"Review": ["Great soup.", None, "x" * 2_000_001]}))
    added = AddTriplets("review", extractor)(batch)
    assert [len(each) for each in added["triplets"].to_pylist()] == [1, 0, 0]
    assert [bool(each) for each in added["error"].to_pylist()] == [False, False, True]


def test_what_cannot_work_is_refused_before_ray_starts(exports, tmp_path):
    out = tmp_path / "out"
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
