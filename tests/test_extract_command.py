import csv
import gzip
import json
import os
import subprocess
import sys
import time

import pytest
from pyarrow import parquet
from python_calamine import CalamineWorkbook
from support import opinex, start, written

from opinex.types import MAX_TEXT_CHARACTERS

EXPORT = (
    'stars,Review,sentiment\n5,The soup was great but the bread was stale.,x\n3,,\n-1,"=1+1 The tea was cold.",@me\n'
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals and limits")


@pytest.fixture
def export(tmp_path):
    return written(tmp_path / "export.csv", EXPORT)


def test_a_record_follows_the_contract():
    outcome = opinex("extract", "-", "--column", "text", stdin=b"stars,Text\n5,Nice ambience.\n")
    (record,) = outcome.records
    assert 0.5 < record["triplets"][0].pop("confidence") <= 1
    assert record == {
        "row": 1,
        "text": "Nice ambience.",
        "fields": {"stars": "5"},
        "model": "en-reviews-3",
        "language": None,
        "triplets": [
            {
                "aspect": {"text": "ambience", "start": 5, "end": 13},
                "opinion": {"text": "Nice", "start": 0, "end": 4},
                "sentiment": "positive",
            }
        ],
    }


def test_text_standard_input_and_files_agree(export):
    from_file = opinex("extract", export)
    assert "Reading the column 'Review'" in from_file.err
    assert opinex("extract", stdin=EXPORT.encode()).records == from_file.records
    first = from_file.records[0]
    assert opinex("extract", "--text", first["text"]).records[0]["triplets"] == first["triplets"] != []


def test_the_version_names_the_model():
    assert opinex("--version").out == "opinex 0.4.0, model en-reviews-3\n"


def test_unreadable_rows_get_a_record_and_fail_the_run(tmp_path):
    lines = [
        '{"text": "Good tea."}',
        "{broken",
        json.dumps({"text": "a" * (MAX_TEXT_CHARACTERS + 1)}),
        '{"text": ["a"]}',
        '{"text": "Bad \\ud800 tea."}',
    ]
    outcome = opinex("extract", written(tmp_path / "a.jsonl", "\n".join(lines)), "-o", tmp_path / "out.jsonl")
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert ["error" in record for record in records] == [False, True, True, True, False]
    assert records[4]["text"] == "Bad \ud800 tea."
    assert "3 rows could not be read; all others were. The first is line 2: not valid JSON" in outcome.error


def test_a_row_with_an_unquoted_separator_is_not_cut_short():
    outcome = opinex("extract", "-", stdin=b"id,review\n1,Good tea, bad cake\n2,Fine wine\n")
    assert "line 2: 3 cells under a header of 2" in outcome.error
    assert outcome.printed_records[0]["fields"] == {"id": "1", "review": "Good tea", "column_3": " bad cake"}


def table_in(path):
    if path.suffix == ".xlsx":
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    if path.suffix == ".parquet":
        table = parquet.read_table(path)
        return [
            table.column_names,
            *([cell if cell is not None else "" for cell in row.values()] for row in table.to_pylist()),
        ]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize(("suffix", "guard"), [(".csv", "'"), (".tsv", "'"), (".xlsx", ""), (".parquet", "")])
def test_tables_have_a_row_per_triplet_and_keep_every_input(suffix, guard, export, tmp_path):
    output = tmp_path / f"out{suffix}"
    assert opinex("extract", export, "-o", output).code == 0
    header, *rows = table_in(output)
    assert header[:8] == ["row", "stars", "Review", "input_sentiment", "aspect", "opinion", "sentiment", "confidence"]
    assert [[int(row[0]), *row[1:7]] for row in rows] == [
        [1, "5", "The soup was great but the bread was stale.", "x", "soup", "great", "positive"],
        [1, "5", "The soup was great but the bread was stale.", "x", "bread", "stale", "negative"],
        [2, "3", "", "", "", "", ""],
        [3, "-1", f"{guard}=1+1 The tea was cold.", f"{guard}@me", "tea", "cold", "negative"],
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["export.csv", output.name]


def test_a_workbook_holds_array_formulas_as_text_and_long_cells_whole(tmp_path):
    long = "😍" * 40_000
    lines = "\n".join(json.dumps(each) for each in ({"text": "{=1+1}"}, {"text": long, "later": {"a": 1}}))
    opinex("extract", written(tmp_path / "a.jsonl", lines), "-o", tmp_path / "out.xlsx")
    header, first, second = table_in(tmp_path / "out.xlsx")
    parts = [cell for name, cell in zip(header, second, strict=True) if name.startswith("text")]
    assert (first[1], "".join(parts), second[header.index("later")]) == ("{=1+1}", long, '{"a": 1}')
    assert max(len(part.encode("utf-16-le")) for part in parts) <= 2 * 32_767


def test_gzipped_output(export, tmp_path):
    opinex("extract", export, "-o", tmp_path / "out.jsonl.gz")
    assert gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode() == opinex("extract", export).out


def test_bad_places_get_one_error(export, tmp_path):
    link = tmp_path / "link.csv"
    link.hardlink_to(export)
    assert "missing.csv: no such file" in opinex("extract", tmp_path / "missing.csv").error
    (tmp_path / "empty").mkdir()
    assert "holds no export" in opinex("extract", tmp_path / "empty").error
    assert "does not exist" in opinex("extract", export, "-o", tmp_path / "no/out.csv").error
    assert "use `opinex report`" in opinex("extract", export, "-o", tmp_path / "out.html").error
    assert "would overwrite" in opinex("extract", export, "-o", link).error
    assert export.read_text() == EXPORT


def test_a_failed_run_leaves_earlier_output_whole(tmp_path):
    output = written(tmp_path / "out.jsonl", "earlier")
    source = written(tmp_path / "a.txt", b"\n".join([b"."] * 30 + [b"caf\xe9"]))
    assert "line 31" in opinex("extract", source, "-o", output, "--encoding", "utf-8").error
    assert output.read_text() == "earlier"


@pytest.fixture
def long_export(tmp_path):
    return written(tmp_path / "long.csv", "n,text\n" + "".join(f"{n},Tea {n} was cold.\n" for n in range(150)))


def test_a_killed_run_resumes_to_the_same_file(long_export, tmp_path):
    output, spool = tmp_path / "out.csv", tmp_path / "out.csv.partial"
    with start("extract", long_export, "-o", output, "--threads", 1) as process:
        while process.poll() is None and not (spool.exists() and spool.read_bytes().count(b"\n") > 5):
            time.sleep(0.002)
        process.kill()
    assert not output.exists()
    spool.write_bytes(spool.read_bytes()[:-7])
    changed = written(tmp_path / "changed.csv", long_export.read_text().replace("Tea 2 ", "Soup "))
    assert "Row 3 has changed" in opinex("extract", changed, "-o", output, "--resume").error
    assert "other options" in opinex("extract", long_export, "-o", output, "--resume", "--style", "word").error
    assert "Resuming" in opinex("extract", long_export, "-o", output, "--resume").err
    opinex("extract", long_export, "-o", tmp_path / "whole.csv")
    assert output.read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert not spool.exists()


@posix_only
def test_a_disk_that_takes_no_more_ends_cleanly(long_export, tmp_path):
    import resource

    output = written(tmp_path / "out.jsonl", "earlier")
    process = start(
        *("extract", long_export, "-o", output),
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    message = process.communicate()[1]
    assert (process.returncode, output.read_text()) == (1, "earlier")
    assert message.splitlines()[-1].endswith("add --resume to keep the finished rows.")
    assert "Traceback" not in message


def test_results_stream_from_a_pipe_and_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with start("extract", "-", "--threads", 1, bufsize=0, **pipes) as process:
        process.stdin.write(b"Good tea.\n")
        assert json.loads(process.stdout.readline())["triplets"]
        process.stdout.close()
        process.stdin.write(b"Bad tea.\n")
        process.stdin.close()
        assert process.stderr.read() == b""


@posix_only
def test_a_terminal_gets_a_table_in_which_text_stays_text():
    import pty

    ours, theirs = pty.openpty()
    assert (
        start("extract", "--text", "The tea \x1b[0m\x07\x07 pot is lovely.", "--text", "[red]", stdout=theirs).wait()
        == 0
    )
    os.close(theirs)
    shown = os.read(ours, 10_000).decode()
    os.close(ours)
    header, first, second = shown.splitlines()
    assert header.split() == ["row", "aspect", "opinion", "sentiment", "confidence"]
    assert "tea \ufffd[0m\ufffd\ufffd pot" in first
    assert "(no opinion found)" in second


def test_a_missing_extra_names_its_install_command(labels, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from opinex.cli import main; main()"
    run = subprocess.run(
        [sys.executable, "-c", script, "train", labels, "-o", tmp_path / "m"], capture_output=True, text=True
    )
    assert run.returncode == 1
    assert run.stderr.startswith(
        "error: opinex train needs the `train` extra. Add it in a checkout with: pip install '.[train]'"
    )
