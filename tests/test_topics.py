"""Topics by meaning, with the bundled meaning model. All findings here are invented."""

import csv
import logging
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import written

from opinex.errors import OpinexError
from opinex.topics import sample as sample_module
from opinex.topics.codebook import OTHER, OVERALL, Category, Codebook, Placement
from opinex.topics.findings import Finding, findings_of
from opinex.topics.grouping import Grouping
from opinex.topics.meaning import Meaning
from opinex.topics.sample import Sample
from opinex.topics.sorter import Sorter
from opinex.topics.spelling import key_of
from opinex.topics.topic_file import read_topic_file, topic_file_content
from opinex.types import Span, Triplet

CODEBOOK = Codebook(
    categories=[
        Category("Staff", None, "crew, friendly, rude, helpful"),
        Category("Delays", None, "late, on time, cancelled"),
        Category("Price", None, "fares, value for money"),
        Category("Food", None, "meals and drinks"),
    ]
)
THEMES = {
    "staff": "crew|rude; staff|friendly; stewardess|helpful; staff|unhelpful; crew|attentive; employees|polite",
    "food": "meal|tasty; food|inedible; breakfast|delicious; dinner|bland; food|excellent; lunch|stale",
    "price": "|way overpriced; price|fair; ticket|too expensive; fare|cheap; |good value for money; prices|high",
    "delays": "flight|delayed; departure|late; flight|on time; delay|three hours; |arrived late; train|punctual",
}


def finding(aspect, opinion):
    return Finding(aspect, opinion, f"The {aspect} was {opinion}." if aspect else f"{opinion}.")


FINDINGS = {finding(*each.split("|")): theme for theme, own in THEMES.items() for each in own.split("; ")}


@pytest.fixture(scope="module")
def meaning():
    return Meaning(threads=1)


def topics(codebook, meaning, *findings):
    return [each.topic for each in Sorter(codebook, meaning).place(findings)]


def grouping_of(findings, meaning, codebook=None):
    sample = Sample()
    sample.add(findings)
    return Grouping(sample.findings, codebook or Codebook(), meaning)


def test_a_codebook_is_filled_by_aspect_and_opinion(meaning):
    assert [topic.lower() for topic in topics(CODEBOOK, meaning, *FINDINGS)] == list(FINDINGS.values())


def test_names_alone_are_a_codebook(meaning):
    bare = Codebook(categories=[Category(each.topic) for each in CODEBOOK.categories])
    assert topics(bare, meaning, finding("flight", "delayed"), finding("", "way overpriced")) == ["Delays", "Price"]


def test_an_english_codebook_sorts_other_languages(meaning):
    findings = [
        Finding("personal", "unfreundlich", "Das Personal war unfreundlich."),
        Finding("スタッフ", "親切", "スタッフが親切でした。"),
        Finding("comida", "deliciosa", "La comida estaba deliciosa."),
        Finding("", "Слишком дорого", "Слишком дорого."),
    ]
    assert topics(CODEBOOK, meaning, *findings) == ["Staff", "Staff", "Food", "Price"]


def test_what_fits_no_category_is_other_and_only_what_names_nothing_is_overall(meaning):
    findings = finding("bluetooth", "keeps disconnecting"), finding("", "Great"), finding("crew", "great")
    assert topics(CODEBOOK, meaning, *findings) == [OTHER, OVERALL, "Staff"]


def test_a_codebooks_own_general_category_takes_the_place_of_overall(meaning):
    general = Category("In general", None, "the trip as a whole, would recommend")
    assert topics(Codebook({}, [*CODEBOOK.categories, general]), meaning, finding("", "Loved it")) == ["In general"]


def test_an_aspect_row_wins_over_meaning(meaning):
    codebook = Codebook({"meals": Placement("Catering"), "": Placement("Unnamed")}, CODEBOOK.categories)
    findings = finding("meal", "tasty"), finding("", "way overpriced"), finding("food", "tasty")
    assert topics(codebook, meaning, *findings) == ["Catering", "Unnamed", "Food"]


def test_discovered_topics_keep_themes_apart_and_hold_both_praise_and_complaints(meaning):
    placed = dict(zip(FINDINGS, grouping_of(FINDINGS, meaning).place(list(FINDINGS)), strict=True))
    assert len({(topic, FINDINGS[each]) for each, (topic, _) in placed.items()}) == len({t for t, _ in placed.values()})
    for praise, complaint in (
        (("staff", "friendly"), ("crew", "rude")),
        (("price", "fair"), ("", "way overpriced")),
        (("meal", "tasty"), ("food", "inedible")),
    ):
        assert placed[finding(*praise)].topic == placed[finding(*complaint)].topic


def test_the_order_of_the_rows_and_the_threads_change_nothing(meaning):
    shuffled = Random(0).sample(list(FINDINGS), len(FINDINGS))
    assert grouping_of(shuffled, Meaning(threads=2)).codebook == grouping_of(FINDINGS, meaning).codebook


def test_a_vector_does_not_depend_on_its_neighbours(meaning):
    alone = Meaning(threads=1).of_texts(["cold coffee"])[0]
    assert np.array_equal(Meaning(threads=1).of_texts(["a much longer text than that", "cold coffee"])[1], alone)


def test_the_written_topic_file_gives_the_same_topics_again(meaning, tmp_path):
    findings = [*FINDINGS, finding("", "Great"), finding("=cmd, x; y", "odd")]
    first = grouping_of(findings, meaning)
    placed = first.place(findings)
    content = topic_file_content(first.codebook, Counter(placed), Counter(key_of(each.aspect) for each in findings))
    again = grouping_of(findings, meaning, read_topic_file(written(tmp_path / "topics.csv", content)))
    assert again.place(findings) == placed
    rows = list(csv.DictReader(content.removeprefix("\ufeff").splitlines()))
    assert sum(int(row["mentions"]) for row in rows if not row["aspect"]) == len(findings)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_a_file_of_aspects_alone_leaves_the_rest_to_be_discovered(meaning):
    grouping = grouping_of(FINDINGS, meaning, Codebook({"crew": Placement("People")}))
    crew, longer, price = grouping.place(
        [finding("crew", "rude"), finding("cabin crew", "kind"), finding("fare", "cheap")]
    )
    assert crew.topic == longer.topic == "People"
    assert price.topic not in ("People", OTHER)


def test_other_is_divided_into_what_it_is_made_of(meaning):
    findings = [*FINDINGS, finding("bluetooth", "keeps disconnecting"), finding("zip", "broke")]
    placed = grouping_of(findings, meaning, CODEBOOK).place(findings[-2:])
    assert [each.topic for each in placed] == [OTHER, OTHER]
    assert placed[0].subtopic != placed[1].subtopic


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.text(max_size=40), st.text(min_size=1, max_size=12)), max_size=6))
def test_any_findings_get_a_named_topic(meaning, pairs):
    findings = [finding(aspect.strip(), opinion) for aspect, opinion in pairs]
    placed = grouping_of(findings, meaning).place(findings)
    assert len(placed) == len(findings)
    assert all(each.topic.strip() for each in placed)


def test_a_sample_is_bounded_and_the_same_in_any_order(monkeypatch):
    monkeypatch.setattr(sample_module, "SAMPLE_SIZE", 5)
    one, other = Sample(), Sample()
    one.add([*FINDINGS, *FINDINGS])
    other.add(reversed(FINDINGS))
    assert one.findings == other.findings
    assert len(set(one.findings)) == 5


def test_a_finding_gets_its_own_sentence():
    text = "很好。The Crew were rude. We left."
    triplet = Triplet(Span("The Crew", 3, 11), Span("rude", 17, 21), "negative")
    assert findings_of(text, [triplet]) == [Finding("crew", "rude", "The Crew were rude.")]


@pytest.mark.parametrize(
    "content",
    [
        'topic,description\nPrice,"cheap, expensive"\nStaff,\n',
        "Category;Definition\r\nPrice;cheap, expensive\r\n;\r\nStaff;\r\n",
        '```csv\ntopic,description\nPrice,"cheap, expensive"\nStaff,\n```\n',
        "Our codebook\n\nTOPICS\tKeywords\nPrice\tcheap, expensive\nStaff\t\n",
    ],
)
def test_a_codebook_is_read_as_people_type_it(content, tmp_path, caplog):
    codebook = read_topic_file(written(tmp_path / "codebook.csv", content))
    assert codebook == Codebook({}, [Category("Price", None, "cheap, expensive"), Category("Staff")])
    assert not [each for each in caplog.records if each.levelno >= logging.WARNING]


def test_an_unknown_column_gets_a_warning_and_our_own_does_not(tmp_path, caplog):
    read_topic_file(written(tmp_path / "codebook.csv", "topic,mentions,owner\nPrice,3,Kim\n"))
    (warning,) = (each.getMessage() for each in caplog.records if each.levelno == logging.WARNING)
    assert "owner" in warning
    assert "mentions" not in warning


def test_a_file_that_is_no_codebook_is_refused(tmp_path):
    with pytest.raises(OpinexError, match="needs a column 'topic'"):
        read_topic_file(written(tmp_path / "codebook.csv", "review,stars\nGreat,5\n"))


def test_a_note_beside_an_aspect_makes_no_category(tmp_path):
    codebook = read_topic_file(written(tmp_path / "t.csv", "topic,aspect,description\nPower,battery,ask Kim\n"))
    assert codebook == Codebook({"battery": Placement("Power")})


def test_each_aspect_row_is_obeyed_however_alike_they_are(meaning):
    aspects = {"कमरा": "Room", "कैमरा": "Camera", "seat": "One", "seats": "Many"}
    codebook = Codebook({aspect: Placement(topic) for aspect, topic in aspects.items()})
    assert topics(codebook, meaning, *(finding(aspect, "ok") for aspect in aspects)) == list(aspects.values())
    assert key_of("कमरा") != key_of("कैमरा")


def test_a_users_own_other_is_ours(meaning, tmp_path):
    codebook = read_topic_file(written(tmp_path / "t.csv", "topic,subtopic\nFood,\nOTHER,Odds and ends\n"))
    findings = [finding("meal", "tasty"), finding("bluetooth", "keeps disconnecting")]
    assert [each.topic for each in grouping_of(findings, meaning, codebook).place(findings)] == ["Food", OTHER]


def test_verdicts_on_the_thing_under_review_name_nothing_to_fix(meaning):
    said = "great; terrible; excellent; dirty; spotless; filthy; overpriced; cheap; expensive; noisy; quiet; loud"
    findings = [
        finding("cinema", f"{how}{what}")
        for what in said.split("; ")
        for how in ("", "so ", "very ", "really ", "a bit ")
    ]
    grouping = grouping_of([*findings, *FINDINGS], meaning)
    verdict, dirt = grouping.place([finding("cinema", "terrible"), finding("cinema", "filthy")])
    assert verdict.topic in grouping.general
    assert dirt.topic not in grouping.general


def test_languages_share_a_topic_with_an_english_name(meaning):
    findings = [
        Finding("personal", "unfreundlich", "Das Personal war leider sehr unfreundlich."),
        Finding("personal", "hilfsbereit", "Das Personal ist immer hilfsbereit gewesen."),
        Finding("スタッフ", "親切", "スタッフがとても親切でした。"),
        Finding("スタッフ", "無愛想", "受付のスタッフが無愛想でした。"),
        Finding("staff", "rude", "The staff were very rude to us."),
    ]
    assert {each.topic for each in grouping_of(findings, meaning).place(findings)} == {"staff"}
