"""XML is refused, and texts that only begin like it are read. All the samples are invented."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest
from support import written

from opinex import OpinexError
from opinex.files.reviews import reviews_of
from opinex.files.tables import Reading, open_table

REFUSAL = "is XML, which is not read. Convert it to CSV or JSON"
RECORDS = "<reviews>\n  <review>The café is cosy.</review>\n</reviews>\n"
FILES = {
    "bare": RECORDS,
    "declared": f'<?xml version="1.0"?>\n{RECORDS}',
    "commented": f"\n<!-- All of May -->\n{RECORDS}",
    "feed": '<feed xmlns="urn:a"\n  xmlns:b="urn:b"><entry/></feed>',
    "attributes": '<row stars="4" text="Soft bed."/>\n<row stars="1" text="Slow lift."/>',
    "no root": "<review>Soft bed.</review>\n<review>Slow lift.</review>",
}


def texts(path, **reading):
    with open_table(path, Reading(**reading)) as table:
        return [review.text for review in reviews_of(table, ()).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_xml_is_known_by_its_content(name, encoding, tmp_path):
    content = FILES[name].encode(encoding)
    for path in (written(tmp_path / "a.csv", content), written(tmp_path / "a.gz", gzip.compress(content))):
        with pytest.raises(OpinexError, match=REFUSAL):
            texts(path)


@pytest.mark.parametrize("name", FILES)
def test_xml_on_a_pipe(name, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(FILES[name].encode()))))
    with pytest.raises(OpinexError, match=REFUSAL):
        texts(Path("-"))


@pytest.mark.parametrize(("name", "beside"), [("b.xml", "a.csv"), ("b.xml", "README.txt"), ("b.txt", "a.txt")])
def test_xml_in_a_folder_or_a_zip(name, beside, tmp_path):
    (folder := tmp_path / "all").mkdir()
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(written(folder / name, RECORDS), name)
        archive.write(written(folder / beside, "review\nSoft bed.\n"), beside)
    for path in (folder, tmp_path / "all.zip"):
        with pytest.raises(OpinexError, match=f"{name} {REFUSAL}"):
            texts(path)


@pytest.mark.parametrize(
    "first",
    [
        "<3 this bag",
        "<br>Great bag",
        "<br/>",
        "<b>Great</b>",
        "<p><b>Great</b></p>",
        "<name> was kind",
        "<NA>",
        "<NA>\n<NA>",
    ],
)
def test_a_text_that_begins_with_a_bracket_is_read(first, tmp_path):
    lines = [*first.splitlines(), "<b>Poor</b> zip"]
    assert texts(written(tmp_path / "a.txt", "\n".join(lines))) == lines


def test_xml_is_read_as_lines_when_that_is_asked_for(tmp_path):
    assert texts(written(tmp_path / "a.xml", RECORDS), format="text") == RECORDS.splitlines()


@pytest.mark.parametrize(
    ("content", "message"),
    [("<!doctype html>\n<title>Shop</title>", "is a web page"), ("<Workbook><Worksheet/></Workbook>", "as XLSX")],
)
def test_other_markup_gets_its_own_advice(content, message, tmp_path):
    with pytest.raises(OpinexError, match=message):
        texts(written(tmp_path / "a.xls", content))
