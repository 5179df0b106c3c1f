"""The self-contained HTML page."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from opinex.report.analysis import Analysis
from opinex.report.comparison import period_named
from opinex.report.examples import choose_examples, script_json
from opinex.report.links import filter_key, period_key, reviews_link
from opinex.report.periods import drawn_periods, halves, named_periods
from opinex.report.shown_text import quote_pieces, without_markup
from opinex.templating import environment
from opinex.topics.codebook import OTHER

MAX_TOPICS = 300
# The model card's figures, which the page quotes, are of the first. The second reads the other languages beside it.
MEASURED_MODEL, _ITS_COMPANION = "en-reviews-3", "multi-reviews-1"
_HEAD_BYTES = 1000
_MAX_GROUPS, _GROUP_TOPICS, _MENU_GROUPS = 30, 7, 1000
_MAX_REQUESTS = 5
_MAX_RATED_COMPLAINTS = 12


class Page:
    """Holds all that the page shows, so that it can be rendered after the analysis has gone."""

    def __init__(self, analysis: Analysis, summary: dict[str, Any]) -> None:
        topics = summary["topics"][:MAX_TOPICS]
        subtopics = {topic["name"]: [each["name"] for each in topic["subtopics"]] for topic in topics}
        groups = summary["by"]["groups"] if "by" in summary else []
        periods = named_periods(summary["date"]) if "date" in summary else []
        ratings, compare = summary.get("rating"), summary["compare"]
        self._examples = choose_examples(analysis, subtopics)
        self._values = {
            "summary": summary,
            "analysed": analysis.tallies.reviews,
            "model_was_measured": analysis.models.keys() - {_ITS_COMPANION} == {MEASURED_MODEL},
            "wishes": [each for each in summary["requests"] if each["topic"] in subtopics][:_MAX_REQUESTS],
            "compared": [each for each in compare["topics"] if each["name"] in subtopics] if compare else [],
            "sides": _sides(compare, analysis) if compare else None,
            "topics": topics,
            "other": OTHER,
            "groups": groups[:_MAX_GROUPS],
            "group_topics": topics[:_GROUP_TOPICS],
            "drawn": drawn_periods(periods),
            "halves": halves(summary["date"]) if periods else None,
            "rated": _commonest_complaints(ratings, topics) if ratings else [],
            "only_rated": "yes" if ratings and ratings["rated_reviews"] < analysis.tallies.reviews else None,
        }
        self._menus = {
            "topics": [{**_choice(name), "subtopics": list(map(_choice, own))} for name, own in subtopics.items()],
            "groups": [
                _choice(name) for name in sorted((each["name"] for each in groups[:_MENU_GROUPS]), key=str.casefold)
            ],
            "periods": [{"key": each["key"], "label": each["label"]} for each in periods],
            "columns": list(map(_short, dict.fromkeys(analysis.facets.columns.values()))),
            "complete": self._examples.complete,
        }

    def render(self, topic_file_checksum: int | None = None) -> str:
        templates = _templates()
        script = templates.get_template("report.js").render()
        return templates.get_template("report.html").render(
            **self._values,
            examples=self._examples,
            example_json=Markup(f"[{','.join(self._examples.encoded)}]"),
            menus=script_json(self._menus),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            topic_file_checksum=topic_file_checksum,
        )


def recorded_checksum(page: Path) -> int | None:
    """The checksum of the topic file that was written with a saved page."""
    with page.open("rb") as file:
        recorded = re.search(rb'name="opinex-topic-file" content="(\d+)"', file.read(_HEAD_BYTES))
    return int(recorded[1]) if recorded else None


def _templates() -> Environment:
    templates = environment("opinex.report")
    templates.globals.update(reviews_link=reviews_link, quote_pieces=quote_pieces)
    templates.filters.update(
        count=lambda number: f"{number:,}",
        percent=lambda share: f"{share:.0%}" if share >= 0.01 or not share else "under 1%",
        signed=lambda net: f"{round(100 * net):+d}".replace("-", "−") if round(100 * net) else "0",
        points=lambda points, digits: f"{points:z.{digits}f}".replace("-", "−"),
        readable=lambda text: without_markup(text).text,
        short=_short,
    )
    return templates


def _short(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:79]}…"


def _choice(name: str) -> dict[str, str]:
    return {"key": filter_key(name), "label": _short(without_markup(name).text)}


def _sides(compare: dict[str, Any], analysis: Analysis) -> dict[str, dict[str, str]]:
    """The filter that gives the reviews of each side of the comparison."""
    names = {side: compare[side]["name"] for side in ("a", "b")}
    if all(name in analysis.tallies.groups for name in names.values()):
        return {side: {"group": name} for side, name in names.items()}
    periods = {side: period_named(name, analysis.facets.date_order) for side, name in names.items()}
    return {side: {"period": period_key(*period)} for side, period in periods.items() if period}


def _commonest_complaints(ratings: dict[str, Any], topics: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rare complaints would top a list by mean rating through luck alone."""
    shown = {topic["name"] for topic in topics}
    common = sorted(
        (each for each in ratings["complaints"] if each["name"] in shown), key=lambda each: -each["reviews"]
    )
    return sorted(common[:_MAX_RATED_COMPLAINTS], key=lambda each: each["mean"])
