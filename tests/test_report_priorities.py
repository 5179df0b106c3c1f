"""What to fix first, and comparisons, on invented results."""

import pickle
from collections import defaultdict

import numpy as np
import pytest
from support import result_record, written

from opinex import OpinexError, make_report
from opinex.report.costs import costs_of
from opinex.report.tallies import Ratings

ASPECTS = ("lid", "cord", "price", "delivery", "handle", "box")


@pytest.fixture(scope="module")
def report_of(tmp_path_factory):
    rows = "".join(f"{aspect},{aspect}\n" for aspect in ASPECTS)
    pinned = written(tmp_path_factory.mktemp("topics") / "t.csv", f"topic,aspect\noverall,(implicit)\n{rows}")
    return lambda records, **options: make_report(records, **{"topics": pinned, "threads": 1, **options})


def complaining(*aspects, **fields):
    text = " ".join(f"The {aspect} is faulty." if aspect else "Terrible!" for aspect in aspects) or "It came on Monday."
    return result_record(text, *((each, "faulty" if each else "Terrible", "negative") for each in aspects), **fields)


def fitted(reviews, general=()):
    sums = defaultdict(Ratings)
    for complaints, rating in reviews:
        sums[tuple(sorted(complaints))].add(rating)
    return costs_of(sums, set(general))


def test_a_cost_is_the_least_squares_slope_with_a_robust_interval():
    from scipy.stats import t

    random = np.random.default_rng(0)
    late = random.random(400) < 0.3
    rude = random.random(400) < np.where(late, 0.7, 0.1)
    stars = 5 - 2 * late - 0.3 * rude + random.normal(0, np.where(late, 1.5, 0.2))
    names = np.array(["late", "rude"])
    costs = fitted((names[[a, b]].tolist(), y) for a, b, y in zip(late, rude, stars, strict=True))
    x = np.column_stack([np.ones(400), late, rude])
    solver = np.linalg.pinv(x)
    slopes = solver @ stars
    error = np.sqrt(solver[1] ** 2 @ ((stars - x @ slopes) / (1 - np.diag(x @ solver))) ** 2)
    margin = t.ppf(0.975, late.sum() - 1) * error
    assert costs["late"] == pytest.approx([-slopes[1], -slopes[1] - margin, -slopes[1] + margin], abs=1e-5)
    assert costs["rude"].low < 0.3 < costs["rude"].high < 1


def test_a_verdict_takes_no_blame_from_its_cause():
    reviews = [(["late", "overall"], 1)] * 10 + [(["late"], 3)] * 10 + [([], 5)] * 20
    costs = fitted(reviews, general=["overall"])
    assert {name: cost.points for name, cost in costs.items()} == {"late": 3}


def test_no_cost_is_given_where_the_ratings_cannot_tell():
    base = [([], 5), ([], 4)] * 20 + [(["late"], 2)] * 6
    assert fitted([*base, *[(["rare"], 1)] * 4, *[(["twin", "other twin"], 1)] * 9]).keys() == {"late"}
    assert fitted(base[-29:]) == fitted([(complaints, 4.1) for complaints, _ in base]) == fitted([]) == {}
    same_stars = fitted([(["late"], 1)] * 5 + [([], 5)] * 30 + [(["rude"], 1), (["rude"], 5)] * 5)["late"]
    assert same_stars.high - same_stars.low > 1


@pytest.fixture(scope="module")
def two_months():
    january = [*[complaining("cord", rating=4.5)] * 15, *[complaining(rating=5)] * 35]
    february = [*[complaining("lid", None, rating=1)] * 12, *[complaining("cord", rating=4.5)] * 15]
    february += [*[complaining(None, rating=5)] * 22, complaining("box", rating=4)]
    return [
        {**record, "fields": {**record["fields"], "date": day, "shop": shop}}
        for day, shop, records in (("2026-01-10", "York", january), ("2026-02-28", "Leeds", february))
        for record in records
    ]


def test_the_list_is_ranked_by_cost_and_holds_no_general_topic(report_of, two_months):
    summary = report_of(two_months).summary
    lid, cord, box = summary["fix_first"]
    assert (summary["ranked_by"], lid["topic"], lid["reviews"], lid["share"]) == ("rating", "lid", 12, 0.12)
    assert [lid["cost"]["points"], lid["cost"]["overall"], cord["cost"]["points"]] == pytest.approx([4, 0.48, 0.5])
    assert lid["trend"] == {"direction": "rising", "earlier": 0, "later": 0.24, "since": "2026-02-28"}
    assert (cord["trend"]["direction"], box["cost"], box["trend"]) == ("steady", None, None)
    assert [each["name"] for each in summary["topics"] if each["general"]] == ["overall"]
    assert summary["coverage"] is summary["compare"] is None


def test_without_ratings_the_five_commonest_complaints_are_listed(report_of):
    summary = report_of([complaining(*ASPECTS[:count]) for count in range(1, 7)]).summary
    assert summary["ranked_by"] == "share"
    assert [(each["topic"], each["cost"]) for each in summary["fix_first"]] == [(each, None) for each in ASPECTS[:5]]


def test_quotes_are_whole_readable_sentences_of_different_reviews(report_of):
    best = "Hi there.<br />The <b>lid</b> &amp; its hinge broke within a week. The lid broke again after the repair."
    records = [
        result_record("Lid broke.", ("Lid", "broke", "negative")),
        result_record("so the lid broke " + "and then we went on " * 40, ("lid", "broke", "negative")),
        result_record(best, ("lid", "broke", "negative")),
        result_record(best, ("lid", "broke", "negative")),
        result_record("Nice colour. Sadly the lid was loose from the very first day.", ("lid", "loose", "negative")),
        result_record("Please sell a spare lid.", ("lid", "Please sell", "request")),
    ]
    summary = report_of(records).summary
    first, second = summary["fix_first"][0]["quotes"]
    assert (first["row"], first["text"]) == (3, "The lid & its hinge broke within a week.")
    assert [first["text"][slice(*first[role])] for role in ("aspect", "opinion")] == ["lid", "broke"]
    assert second["text"] == "Sadly the lid was loose from the very first day."
    assert [(each["topic"], each["reviews"], each["quotes"][0]["row"]) for each in summary["requests"]] == [
        ("lid", 1, 6)
    ]
    (cut,) = report_of(records[1:2]).summary["fix_first"][0]["quotes"]
    assert cut["text"].endswith(" …")
    assert len(cut["text"]) < 200


def test_coverage_says_what_other_is_made_of(report_of, tmp_path):
    book = written(tmp_path / "b.csv", "topic,aspect,description\nLid,lid,\nPrice,,price\nOther,box,\n")
    summary = report_of([complaining("lid"), complaining("lid"), complaining("lid", "box")], topics=book).summary
    (part,) = summary["coverage"].pop("other")
    assert summary["coverage"] == {"findings": 4, "covered": 3, "share": 0.75, "left_out": 0}
    assert (part["findings"], part["phrases"]) == (1, ["box: faulty"])
    assert [each["topic"] for each in summary["fix_first"]] == ["Lid"]


@pytest.mark.parametrize(
    "names", [("2026-01", "Feb 2026"), ("..2026-02-27", "2026-02-28..2026-Q2"), ("york", "LEEDS")], ids=str
)
def test_two_periods_or_groups_are_compared(names, report_of, two_months):
    compared = report_of(two_months, by="shop", compare=names).summary["compare"]
    topics = {each["name"]: each for each in compared["topics"]}
    assert (compared["a"]["reviews"], compared["b"]["reviews"]) == (50, 50)
    assert {name for name, each in topics.items() if each["clear"]} == {"lid", "overall"}
    assert [topics["lid"][key] for key in ("a", "b", "share_b", "difference")] == [0, 12, 0.24, 0.24]


def test_the_interval_is_newcombes_and_the_test_allows_for_the_number_of_topics(report_of):
    def compared(*others):
        counts = (("a", ["lid"], 48), ("a", others, 32), ("b", ["lid"], 56), ("b", others, 14))
        records = [complaining(*aspects, shop=shop) for shop, aspects, count in counts for _ in range(count)]
        topics = report_of(records, by="shop", compare=["a", "b"]).summary["compare"]["topics"]
        return next(each for each in topics if each["name"] == "lid")

    alone = compared()
    assert [alone["low"], alone["high"]] == pytest.approx([0.0524, 0.3339], abs=1e-4)
    assert 0.05 / 6 < alone["p"] < 0.05
    assert alone["clear"]
    assert not compared(*ASPECTS[1:])["clear"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compare": "2026"}, "takes two different"),
        ({"compare": (2026, "2026-Q1")}, "overlap"),
        ({"compare": ("2026-03..2026-01", "2025")}, "ends before it begins"),
        ({"compare": ("York", "Leeds")}, "name their column with `by=`"),
        ({"compare": ("York", "Hull"), "by": "shop"}, "has no group 'Hull'"),
        ({"compare": ("2025", "2026")}, "No review is dated 2025"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(options, message, report_of, two_months):
    with pytest.raises(OpinexError, match=message):
        report_of(two_months, **options)


def test_a_period_needs_dates_that_are_fine_enough(report_of):
    with pytest.raises(OpinexError, match="whole quarters"):
        report_of([complaining("lid", date=f"Q{n} 2026") for n in (1, 2)], compare=["2026-01", "2026-04"])
    with pytest.raises(OpinexError, match="`date=`"):
        report_of([complaining("lid")], compare=["2026-01", "2026-04"])


def test_the_tables_outlive_the_job_and_pandas_takes_them(report_of, two_months):
    pandas = pytest.importorskip("pandas")
    report = pickle.loads(pickle.dumps(report_of(two_months)))
    findings, topics = pandas.DataFrame(report.finding_rows()), pandas.DataFrame(report.topic_rows())
    assert findings["row"].nunique() == 100
    assert findings.groupby("topic")["row"].nunique().to_dict() == topics.set_index("topic")["reviews"].to_dict()
    assert all(one == other for one, other in zip(report.finding_rows(), report.finding_rows(), strict=True))
