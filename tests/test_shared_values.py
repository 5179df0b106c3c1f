"""The dates, ratings and labels of the invented files in ../shared/inputs."""

import logging

import pytest
from support import SHARED, found, needs_shared

from opinex import OpinexError, extract_file, make_report
from opinex.labels.reading import read_labelled

INPUTS = SHARED / "inputs"
pytestmark = needs_shared
SPRING = ["2024-03-11", "2024-04-15", "2024-05-20"]
SOUP, WAITER = ("soup", "tasty", "positive"), ("waiter", "rude", "negative")


@pytest.mark.parametrize(
    ("name", "periods", "mean"),
    [
        ("appstore_rss.json", SPRING, 3),
        ("google_business_word_ratings.json", SPRING, 3),
        ("google_forms_timestamp.csv", SPRING, 3),
        ("play_console_dates.csv", SPRING, 3),
        ("play_console_utf16.csv", SPRING, 3),
        ("trustpilot_published_date.json", SPRING, 3),
        ("takeout_maps_reviews.json", SPRING[::2], 2),
        ("apify_booking_owner_reply.json", SPRING, pytest.approx(22 / 3)),
        ("qualtrics_refused.csv", SPRING, None),
        ("surveymonkey_two_headers.csv", SPRING, None),
        ("french_months.csv", ["2024-03-11", "2024-04-29", "2024-06-03"], None),
        ("quarters.csv", ["2024-01-01", "2024-07-01", "2024-10-01"], None),
    ],
)
def test_dates_and_ratings_are_found_and_read(name, periods, mean):
    summary = make_report(INPUTS / name).summary
    assert [each["start"] for each in summary["date"]["periods"]] == periods
    assert summary.get("rating", {}).get("mean") == mean


def test_error_cells_are_no_ratings(caplog):
    with caplog.at_level(logging.WARNING, "opinex"):
        assert make_report(INPUTS / "error_cells.csv").summary["rating"]["mean"] == 5
    assert "2 of the cells are no rating" in caplog.text


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_a_leading_apostrophe_is_read_back(suffix, tmp_path):
    extract_file(INPUTS / "leading_apostrophe.csv", tmp_path / f"found{suffix}")
    assert make_report(tmp_path / f"found{suffix}").summary["with_findings"] == 1


@pytest.mark.parametrize(
    ("name", "triplets"),
    [
        ("acos_quads.tsv", [{SOUP}, {WAITER, ("room", "noisy", "negative")}, {(None, "dear", "negative")}]),
        ("asqp_quads.txt", [{SOUP}, {WAITER}, {(None, "dear", "negative")}]),
        ("doccano_relations.jsonl", [{SOUP}, {WAITER}]),
        ("labels_flat_rows.json", [{SOUP}, {WAITER}]),
    ],
)
def test_labels_are_read(name, triplets):
    assert [found(each.triplets) for each in read_labelled(INPUTS / "labels" / name)] == triplets


def test_semevals_xml_is_refused_with_the_reason():
    with pytest.raises(OpinexError, match="not the words of the opinion"):
        read_labelled(INPUTS / "labels" / "semeval2014.xml")
