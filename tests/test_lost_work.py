"""No command destroys an input, a file that someone typed, or the rows of a run that was cut off."""

import errno
import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
import typer.core
from support import jsonl, opinex, written

from opinex import OpinexError, extract_file
from opinex.cli import wildcards
from opinex.files.output import check_output, replacing, write_text
from opinex.results.many_files import exports_in, open_finished_files

TEXTS = [f"Tea {number} was cold." for number in range(4)]
TYPED = "text,aspect,opinion,sentiment\nThe lift was slow.,lift,slow,negative\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def backups():
    return {path.name: path.read_bytes().decode() for path in Path().glob("*.bak")}


def names():
    return sorted(path.name for path in Path().iterdir())


def test_the_file_on_standard_input_is_not_replaced(monkeypatch):
    source = written(Path("s.csv"), TYPED)
    with source.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        with pytest.raises(OpinexError, match="would overwrite the file on standard input"):
            check_output(source, Path("-"))
        check_output(written(Path("other.csv"), TYPED), Path("-"))


def test_a_file_that_came_through_a_pipe_is_kept():
    written(Path("s.csv"), TYPED)
    assert opinex("extract", "-", "-o", "s.csv", stdin=TYPED.encode()).code == 0
    assert backups() == {"s.csv.bak": TYPED}


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx", "sheet.json", "sheet.jsonl"])
@pytest.mark.parametrize("command", [("data", "convert", "-o"), ("evaluate", "--predictions=labels.txt", "--errors")])
def test_a_typed_file_is_kept_and_a_rerun_loses_no_backup(command, name, labels):
    written(Path(name), TYPED)
    assert f"kept as {name}.bak" in opinex(*command, name, labels).err
    again = opinex(*command, name, labels)
    assert (again.code, ".bak" in again.err, backups()) == (0, False, {f"{name}.bak": TYPED})
    written(Path(name), "typed later")
    assert f"kept as {name}.2.bak" in opinex(*command, name, labels).err
    assert backups() == {f"{name}.bak": TYPED, f"{name}.2.bak": "typed later"}


def test_results_that_nobody_touched_pile_up_no_backups_but_labels_are_kept():
    for night in "123":
        write_text(Path("results.csv"), [night], backup="if_edited")
        write_text(Path("labels.csv"), [night], backup="if_different")
    assert backups() == {"labels.csv.bak": "1", "labels.csv.2.bak": "2"}


def test_a_workbook_that_differs_only_in_its_time_of_writing_is_not_kept():
    def write(time, cells):
        with replacing(Path("a.xlsx"), backup="if_different") as path, zipfile.ZipFile(path, "w") as workbook:
            workbook.writestr("docProps/core.xml", time)
            workbook.writestr("xl/worksheets/sheet1.xml", cells)
        return names()

    assert write("Monday", "tea") == write("Tuesday", "tea") == ["a.xlsx"]
    assert write("Tuesday", "soup") == ["a.xlsx", "a.xlsx.bak"]


@pytest.fixture
def partial(extractor):
    """What Ctrl-C after the third row leaves."""

    def interrupt(rows, share):
        if rows == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        extract_file(TEXTS, "out.jsonl", model=extractor, progress=interrupt)
    return Path("out.jsonl.partial")


def test_ctrl_c_mentions_resume(monkeypatch):
    def interrupt(self, rows, share):
        raise KeyboardInterrupt

    monkeypatch.setattr("opinex.cli.terminal._ProgressLines.__call__", interrupt)
    outcome = opinex("extract", "--text", TEXTS[0], "-o", "out.jsonl")
    assert (outcome.code, names()) == (130, ["out.jsonl.partial"])
    assert "run this again with --resume" in outcome.err


def test_a_rerun_without_resume_keeps_the_finished_rows_and_says_so(partial):
    finished = partial.read_bytes().decode()
    outcome = opinex("extract", "--text", "Another text.", "-o", "out.jsonl")
    assert (outcome.code, backups()) == (0, {"out.jsonl.partial.bak": finished})
    assert "rename that file to out.jsonl.partial and add --resume" in outcome.err


def test_rows_that_were_done_again_leave_no_backup(partial, extractor):
    extract_file(TEXTS, "out.jsonl", model=extractor)
    assert names() == ["out.jsonl"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda lines: [*lines, b"\0" * 500],
        lambda lines: [*lines[:2], b"\0" * 40 + lines[2][40:], *lines[3:]],
        lambda lines: [*lines[:2], b"\xff[]\n", *lines[3:]],
        lambda lines: [*lines[:2], b"[]\n", *lines[3:]],
        lambda lines: [b"\0" * 9 + lines[0][9:], *lines[1:]],
    ],
)
def test_a_damaged_partial_file_resumes_to_the_same_result(damage, partial, extractor):
    written(partial, b"".join(damage(partial.read_bytes().splitlines(keepends=True))))
    extract_file(TEXTS, "out.jsonl", model=extractor, resume=True)
    extract_file(TEXTS, "whole.jsonl", model=extractor)
    assert jsonl(Path("out.jsonl")) == jsonl(Path("whole.jsonl"))


def test_the_list_of_finished_files_survives_a_power_cut_and_a_forgotten_resume():
    first, second = written(Path("a.csv"), "a"), written(Path("b.csv"), "b")

    def cut_off_after(file, *, resume):
        with open_finished_files(Path("out"), {}, resume=resume) as finished:
            finished.add(file)
            return Path("out/_unfinished").read_bytes()

    written(Path("out/_unfinished"), cut_off_after(first, resume=False) + b"\0" * 50)
    both = written(Path("out/_unfinished"), cut_off_after(second, resume=True)).read_bytes()
    assert [Path(json.loads(line)[0]).name for line in both.splitlines()[1:]] == ["a.csv", "b.csv"]
    with open_finished_files(Path("out"), {}, resume=False) as finished:
        assert (finished.has(first), Path("out/_unfinished.bak").read_bytes()) == (False, both)
    assert not list(Path("out").iterdir())


def test_a_dash_is_standard_output(labels):
    assert opinex("extract", "-", "-o", "-", stdin=b"Good tea.\n").records[0]["text"] == "Good tea."
    assert opinex("data", "convert", labels, "-o", "-").records == opinex("data", "convert", labels).records != []
    assert opinex("suggest", "-", "-o", "-", stdin=b"The tea was very good.\n").records[0]["triplets"]
    assert opinex("report", "-", "-o", "-", stdin=b"Good tea.\n").out.lower().startswith("<!doctype html>")
    assert "--resume goes on with an output file" in opinex("extract", labels, "-o", "-", "--resume").error
    assert "Give --errors a file" in opinex("evaluate", labels, "--errors", "-").error
    assert "writes a folder" in opinex("data", "download", "no-such-set", "-o", "-").error
    assert names() == ["labels.txt"]


@pytest.mark.parametrize(("command", "output"), [("extract", "out.xlsx"), ("report", "out.html")])
def test_a_full_temporary_folder_is_named(command, output, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempfile, "mkstemp", full)
    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    error = opinex(command, written(Path("a.txt"), TEXTS[0]), "-o", output).error
    assert f"The temporary folder {tempfile.gettempdir()} takes no more" in error
    assert output not in error


def test_a_lock_file_that_cannot_be_deleted_while_it_is_held_fails_no_run(extractor, monkeypatch):
    def unlink_as_on_windows(path, missing_ok=False, unlink=Path.unlink):
        if path.suffix == ".lock":
            raise PermissionError(errno.EACCES, "It is being used by another process", str(path))
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", unlink_as_on_windows)
    assert [extract_file(TEXTS[:1], "out.jsonl", model=extractor).rows for _ in range(2)] == [1, 1]


def test_an_output_that_another_program_holds_stays_whole(labels, monkeypatch):
    def refuse(path, target):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    assert (
        "If another program has it open" in opinex("data", "convert", labels, "-o", written(Path("a.csv"), TYPED)).error
    )
    assert (names(), Path("a.csv").read_text()) == (["a.csv", "labels.txt"], TYPED)


def test_on_windows_wildcards_are_expanded_in_file_names_only(labels, monkeypatch):
    asked, main = [], typer.core.TyperGroup.main
    monkeypatch.setattr(
        typer.core.TyperGroup, "main", lambda *a, **options: asked.append(options) or main(*a, **options)
    )
    monkeypatch.setattr(wildcards, "_SHELL_EXPANDS", False)
    assert list(opinex("data", "stats", "*.txt", "--json").json) == ["labels.txt"]
    assert asked[0]["windows_expand_args"] is False


def test_what_a_desktop_leaves_in_a_folder_is_passed_over(labels):
    for name in (".DS_Store", "._labels.txt", "~$labels.xlsx", "Thumbs.db", "desktop.ini"):
        written(Path(name), b"\0\x05\x16\x07\xff")
    assert list(opinex("data", "stats", ".", "--json").json) == ["labels.txt"]
    written(Path("a.csv"), TYPED)
    labels.unlink()
    assert list(exports_in(Path(), Path("../results")).values()) == ["a.csv"]


def test_what_a_desktop_leaves_in_a_model_folder_does_not_block_training():
    workspace = pytest.importorskip("opinex.training.loop.workspace").Workspace(Path("model"))
    Path("model").mkdir()
    written(Path("model/.DS_Store"), "")
    with workspace.claimed():
        workspace.model.mkdir()
        written(workspace.model / "new", "")
        written(workspace.folder / ".DS_Store", "")
        written(Path("model/Thumbs.db"), "")
        workspace.publish()
    assert (names(), Path("model/new").exists()) == (["model"], True)
