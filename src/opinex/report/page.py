"""The self-contained HTML page."""

import base64
import hashlib
import re
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from opinex.report.analysis import Analysis
from opinex.report.examples import choose_examples
from opinex.templating import environment
from opinex.topics.codebook import OVERALL

MAX_TOPICS = 300
_HEAD_BYTES = 1000
_MAX_GROUPS, _GROUP_TOPICS = 30, 7
_MAX_RATED_COMPLAINTS = 12
_MIN_PERIOD_REVIEWS = 10
_PERIOD_FORMATS = {"day": "%d %b %Y", "week": "%d %b %Y", "month": "%b %Y", "quarter": "Q{quarter} %Y", "year": "%Y"}


class Page:
    """Holds all that the page shows, so that it can be rendered after the analysis has gone."""

    def __init__(self, analysis: Analysis, summary: dict[str, Any]) -> None:
        topics = [{**topic, "index": index} for index, topic in enumerate(summary["topics"][:MAX_TOPICS])]
        self._examples = choose_examples(analysis, [topic["name"] for topic in topics])
        self._values = {
            "summary": summary,
            "analysed": analysis.tallies.reviews,
            "topics": topics,
            "named": [topic for topic in topics if topic["name"] != OVERALL],
            "index_of": {topic["name"]: topic["index"] for topic in topics},
            "groups": summary["by"]["groups"][:_MAX_GROUPS] if "by" in summary else [],
            "group_topics": topics[:_GROUP_TOPICS],
            "periods": _drawn_periods(summary["date"]) if "date" in summary else [],
            "rated": _commonest_complaints(summary["rating"], topics) if "rating" in summary else [],
        }

    def render(self, topic_file_checksum: int | None = None) -> str:
        templates = _templates()
        script = templates.get_template("report.js").render()
        return templates.get_template("report.html").render(
            **self._values,
            examples=self._examples,
            example_json=Markup(f"[{','.join(self._examples.encoded)}]"),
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
    templates.filters.update(
        count=lambda number: f"{number:,}",
        percent=lambda share: f"{share:.0%}" if share >= 0.01 or not share else "under 1%",
        signed=lambda net: f"{round(100 * net):+d}".replace("-", "−") if round(100 * net) else "0",
        short=lambda text: text if len(text) <= 80 else f"{text[:79]}…",
    )
    return templates


def _drawn_periods(trends: dict[str, Any]) -> list[dict[str, Any]]:
    """The periods with enough reviews for a share to mean something, placed from 0 to 1 in time."""
    periods = [
        {**period, "index": index, "day": date.fromisoformat(period["start"])}
        for index, period in enumerate(trends["periods"])
    ]
    well_filled = [period for period in periods if period["reviews"] >= _MIN_PERIOD_REVIEWS]
    drawn = well_filled if len(well_filled) > 1 else periods
    span = (drawn[-1]["day"] - drawn[0]["day"]).days or 1
    for period in drawn:
        day = period["day"]
        period["x"] = (day - drawn[0]["day"]).days / span
        period["label"] = day.strftime(_PERIOD_FORMATS[trends["unit"]].format(quarter=(day.month + 2) // 3))
    return drawn


def _commonest_complaints(ratings: dict[str, Any], topics: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rare complaints would top a list by mean rating through luck alone."""
    shown = {topic["name"] for topic in topics}
    common = sorted(
        (each for each in ratings["complaints"] if each["name"] in shown), key=lambda each: -each["reviews"]
    )
    return sorted(common[:_MAX_RATED_COMPLAINTS], key=lambda each: each["mean"])
