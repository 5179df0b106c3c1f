"""Reviews in XML. All the samples are invented."""

import pytest
from support import written

from opinex import OpinexError
from opinex.files.reviews import reviews_of
from opinex.files.tables import Reading, open_table, xml_files

TEXTS = ["The café is cosy and warm.", "Very poor tea and cake.", "Nice view, but it is loud."]


def read(path, *columns):
    with open_table(path, Reading(columns)) as table:
        return list(reviews_of(table, columns).rows)


def each(record, texts=TEXTS):
    return "\n".join(record.replace("TEXT", text) for text in texts)


ENTRY = (
    "<entry><author><name>Jan van der Berg</name></author><title>My visit</title><im:rating>4</im:rating>"
    '<content type="text">TEXT</content><content type="html">&lt;p&gt;TEXT Was it helpful?&lt;/p&gt;</content></entry>'
)
FILES = {
    "atom": ('<feed xmlns="urn:a" xmlns:im="urn:b"><title>Reviews</title><link/><link/>%s</feed>', ENTRY),
    "rss": (
        "<rss><channel><description>All that our guests have said about us since the day on which we opened"
        "</description>%s</channel></rss>",
        "<item><title>Visit</title><description><![CDATA[TEXT]]></description></item>",
    ),
    "records": ("<data>%s</data>", "<row><stars>4</stars><comment>\n  TEXT\n</comment></row>"),
    "attributes": ("<rows>%s</rows>", '<row stars="4" text="TEXT"/>'),
    "own text": ("<reviews>%s</reviews>", '<review stars="4">TEXT</review>'),
    "named fields": ("<dump>%s</dump>", '<row><field name="id">1</field><field name="review">TEXT</field></row>'),
    "paragraphs": ("<all>%s</all>", "<one><id>1</id><body><div><p>TEXT</p></div></body></one>"),
    "envelope": (
        "<r><status>ok</status><message>It all went well</message><data>%s</data></r>",
        "<x><text>TEXT</text></x>",
    ),
}


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("name", FILES)
def test_feeds_and_lists_of_records(name, count, tmp_path):
    around, record = FILES[name]
    reviews = read(written(tmp_path / "no-suffix", around % each(record, TEXTS[:count])))
    assert [review.text for review in reviews] == TEXTS[:count]


def test_the_other_elements_are_fields(tmp_path):
    path = written(tmp_path / "a.xml", FILES["atom"][0] % each(ENTRY))
    fields = read(path)[0].fields
    assert (fields["im:rating"], fields["author"]) == ("4", {"name": "Jan van der Berg"})
    assert [review.text for review in read(path, "entry.title")] == ["My visit"] * 3


def test_places_with_one_review_or_several(tmp_path):
    content = (
        f'<places><place name="Quay"><review><text lang="en">{TEXTS[0]}</text></review></place>'
        f'<place name="Hill">{each("<review><text>TEXT</text></review>", TEXTS[1:])}</place></places>'
    )
    found = [(review.text, review.fields["parent.name"]) for review in read(written(tmp_path / "a.xml", content))]
    assert found == list(zip(TEXTS, ["Quay", "Hill", "Hill"], strict=True))


def test_markup_in_a_text_loses_no_word(tmp_path):
    content = "<all>" + "<r><text>A <b>very</b> good lid<br/>Poor zip &amp; strap</text></r>" * 2 + "</all>"
    assert read(written(tmp_path / "a.xml", content))[0].text == "A very good lid\nPoor zip & strap"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_the_declared_encoding_is_used(encoding, tmp_path):
    content = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<all>{each("<review>TEXT</review>")}</all>'
    assert [review.text for review in read(written(tmp_path / "a.txt", content.encode(encoding)))] == TEXTS


@pytest.mark.parametrize("line", ["<3 this bag", "<b>Great</b> bag", "<p><b>Great</b></p>", "<name> was kind"])
def test_a_text_that_begins_with_a_bracket_is_no_xml(line):
    assert not xml_files.looks_like_xml(line.encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "x"><!ENTITY c "&b;&b;">]><a>&c;</a>', "declares entities"),
        ('<!DOCTYPE a [<!ENTITY b SYSTEM "beside.txt">]><a>&b;</a>', "declares entities"),
        ("\n<a>\n<r>Tea & cake</r></a>", "line 3: this is not valid XML"),
        ("<a><r>Cut", "not valid XML"),
        ("<a>" * 101, "more than 100 levels"),
        ("<a>" + "<r/>" * 200 + "</a>", "over 200 elements"),
        ("<a>" + " " * 2000 + "</a>", "over 2,000 bytes"),
        ('<?xml version="1.0" encoding="klingon"?><a/>', "Save it as UTF-8"),
        ("<html><body/></html>", "is a web page"),
        ("<Workbook><Worksheet/></Workbook>", "Save it as XLSX"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_xml_gets_one_error(content, message, tmp_path, monkeypatch):
    monkeypatch.setattr(xml_files, "MAX_NODES", 200)
    monkeypatch.setattr(xml_files, "MAX_BYTES", 2000)
    with pytest.raises(OpinexError, match=message):
        read(written(tmp_path / "a.xml", content))
