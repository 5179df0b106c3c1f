"""The cells and the names of the columns that a report is broken down by. All samples are invented."""

import logging
from datetime import date, datetime, timedelta

import pytest
from support import result_record, written

from opinex import OpinexError, make_report
from opinex.report import dates
from opinex.report.dates import read_dates
from opinex.report.ratings import read_rating

JULY_31 = """\
2018-07-31|2018-07-31T23:10:00Z|2018-07-31 23:10:00.123456-07:00|2018/07/31 9:05:00 AM GMT+1|2018-07-31 23:10:00 UTC
31-Jul-18|31JUL2018|31/07/2018|7/31/18 9:05 PM|31.07.2018|31. 7. 2018|31.7.2018 klo 10.15.00|31/07/2018 à 10h30
Reviewed on July 31, 2018|31st of July 2018|Jul. 31st, 2018 at 3 PM|2018 Jul 31|Tue Jul 31 09:05:00 +0000 2018
Tue, 31 Jul 2018 09:05:00 GMT|Tue Jul 31 09:05:00 CEST 2018|Tue Jul 31 2018 09:05:00 GMT+0200 (Central European Time)
20180731|20180731T090500Z|20180731090500|43312|43312,5|1533000000|1533000000000
31 juillet 2018|31 juil. 2018|Rezension vom 31. Juli 2018|mar, 31 de julio de 2018|31 luglio 2018|31 lipca 2018
31 июля 2018 г.|2018. július 31.|31 Temmuz 2018|2018年7月31日|2018년 7월 31일|31 जुलाई 2018"""


def summary_of(**columns):
    rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    return make_report([result_record("Bad soup.", ("soup", "Bad", "negative"), **row) for row in rows]).summary


@pytest.mark.parametrize("cell", JULY_31.replace("\n", "|").split("|"))
def test_date_spellings(cell):
    assert read_dates([cell], "d", None) == {cell: date(2018, 7, 31)}


@pytest.mark.parametrize(
    "cell",
    ["Q3 2018", "2018-Q3", "2018Q3", "Q3/18", "3Q18", "3rd quarter 2018", "July 2018", "Jul-18", "2018-07", "07/2018"],
)
def test_a_quarter_or_a_month_is_its_first_day(cell):
    assert read_dates([cell], "d", None) == {cell: date(2018, 7, 1)}


@pytest.mark.parametrize(
    "cell",
    """|5|2018|2 days ago|1970-01-01|3 Smarch 2024|Week 3 2024|H2 2024|2024-W10|Q3 FY24|FY2024 Q3|Q5 2024|Summer 2024\
|July 31|31 July 10:15|31 February 2024|3 May 2024 to 5 June 2024|version 3, 2024|#VALUE!""".split("|"),
)
def test_what_names_no_single_date_is_not_guessed(cell):
    assert read_dates([cell], "d", None) == {}


def test_the_column_decides_between_day_and_month_or_the_user_does():
    assert read_dates(["03/04/2024", "04/13/2024", "2024-05-06"], "d", None)["03/04/2024"].month == 3
    assert [day.month for day in read_dates(["03/04/2024", "2024-05-06"], "d", "dmy").values()] == [4, 5]
    with pytest.raises(OpinexError, match="`date_order="):
        read_dates(["03/04/2024"], "d", None)
    with pytest.raises(OpinexError, match="has both"):
        read_dates(["13/04/2024", "04/13/2024"], "d", None)


def test_the_column_decides_between_languages():
    assert read_dates(["3 listopada 2024", "3 stycznia 2024"], "d", None)["3 listopada 2024"].month == 11
    assert read_dates(["3 listopada 2024", "3 siječnja 2024"], "d", None)["3 listopada 2024"].month == 10
    assert read_dates(["3 listopada 2024"], "d", None) == {}


def test_timestamps_are_parsed_once_a_day():
    stamps = [datetime(2031, 1, 1) + timedelta(seconds=433 * step) for step in range(1000)]
    before = dates._parts_without_time.cache_info().misses
    found = read_dates([each.isoformat() for each in stamps], "d", None)
    assert list(found.values()) == [each.date() for each in stamps]
    assert dates._parts_without_time.cache_info().misses - before == len(set(found.values()))


@pytest.mark.parametrize(("cells", "unit"), [(["Q1 2024", "Q2 2024"], "quarter"), (["mai 2024", "juin 2024"], "month")])
def test_trends_are_no_finer_than_the_dates(cells, unit):
    assert summary_of(date=cells)["date"]["unit"] == unit


@pytest.mark.parametrize(
    ("rating", "cells"),
    [
        (
            4,
            [
                "4",
                "4.0 out of 5",
                "4/5",
                "Rated 4 stars",
                "Good (4)",
                "FOUR",
                "Four Stars",
                "FOUR_STARS",
                "★★★★☆",
                "****",
            ],
        ),
        (4.5, ["4,5", "four and a half stars", "★★★★½", "4½"]),
        (1, ["True", "Recommended", "one out of five"]),
        (0, ["0", "False", "Not Recommended"]),
        (None, ["#DIV/0!", "#¡DIV/0!", "#ДЕЛ/0!", "#N/A", "Err:502", "Fehler:522", "Error 2007"]),
        (None, ["", "n/a", "n/a*", "no one came", "2024-04-05T00:00:00", "05/04/2024", "05-Apr"]),
    ],
)
def test_rating_spellings(rating, cells):
    assert {cell: read_rating(cell) for cell in cells} == dict.fromkeys(cells, rating)


@pytest.mark.parametrize(
    ("others", "name"),
    [
        (["Review Last Update Date and Time", "Developer Reply Date and Time"], "Review Submit Date and Time"),
        (["timestamp_updated", "author.last_played"], "timestamp_created"),
        (["dates.experiencedDate", "reply.createdAt"], "dates.publishedDate"),
        (["EndDate", "StartDate"], "RecordedDate"),
        (["Date of birth"], "Timestamp"),
        (["repliedAt"], "at"),
        (["created"], "Date"),
        ([], "updated.label"),
    ],
)
def test_the_date_of_the_review_is_found(others, name):
    assert summary_of(**{each: ["2024-03-14"] for each in [*others, name]})["date"]["column"] == name


@pytest.mark.parametrize(
    ("others", "name", "cell"),
    [
        (["hotel.rating", "score"], "Star Rating", 4),
        (["Cleanliness rating"], "im:rating.label", "4"),
        (["votes_up", "weighted_vote_score"], "voted_up", True),
        (["Room rate"], "How would you rate the visit?", 4),
        (["thumbsUpCount"], "score", 4),
    ],
)
def test_the_rating_of_the_review_is_found(others, name, cell):
    assert summary_of(**{each: [3] for each in others}, **{name: [cell]})["rating"]["column"] == name


def test_columns_that_may_mean_something_else_are_only_mentioned(caplog):
    with caplog.at_level(logging.INFO, "opinex"):
        summary = summary_of(Arrival=["3 May 2024"], order=[1533000000], time=["10:15"], score=[412])
    assert not {"date", "rating"} & summary.keys()
    assert "give `date=` one of: 'Arrival'." in caplog.text
    assert "give `rating=` one of: 'score'." in caplog.text


@pytest.mark.parametrize("in_folder", [False, True])
def test_a_surveys_columns_are_named_by_their_questions(in_folder, tmp_path):
    content = "Q1,Q2,Q3,Q4\nWhich shop?,When did you come?,How many stars?,Why?\nQuay,2024-03-14,4,The tea was good.\n"
    path, _ = (written(tmp_path / name, content) for name in ("a.csv", "b.csv"))
    source = tmp_path if in_folder else path
    summary = make_report(source, column="Why?", by="which shop?", date="When did", rating="How many stars?").summary
    assert [summary[facet]["column"] for facet in ("by", "date", "rating")] == ["Q1", "Q2", "Q3"]
    with pytest.raises(OpinexError, match=r"no column 'Why\?'.*'Q1' \('Which shop\?'\)"):
        make_report(source, column="Q4", by="Why?")
