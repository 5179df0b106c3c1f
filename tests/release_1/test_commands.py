"""Release 1's commands, flags and routes, and the keys and columns of their answers."""

import csv
import json
import re
from pathlib import Path

import pytest
from support import opinex, serving
from typer.main import get_command

from opinex.cli import app

STORED = Path(__file__).parent / "stored"
MODEL = STORED / "folders" / "span-pair"
TEXT = "Battery life is really short."
TRIPLET = {
    "aspect": {"text": "Battery life", "start": 0, "end": 12},
    "opinion": {"text": "really short", "start": 16, "end": 28},
    "sentiment": "negative",
    "confidence": 0.98,
}


def expected(name):
    return json.loads((STORED / "expected" / name).read_bytes())


def commands(command, path="opinex"):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{path} {name}")


def described(command):
    """Options by each of their spellings, and arguments by their place."""
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    named = {f"argument {place}": each for place, each in enumerate(arguments, 1)}
    named |= {name: each for each in command.params if each.param_type_name == "option" for name in each.opts}
    return {
        name: {
            "values": 0 if getattr(each, "is_flag", False) else each.nargs,
            "repeats": each.multiple,
            "required": each.required,
            "default": each.default.as_posix() if isinstance(each.default, Path) else each.default,
        }
        for name, each in named.items()
    }


def assert_has_keys(now, then, place="answer"):
    """At every depth, with values of the same kind. Of a list, the first item stands for all."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{place} has lost {key}"
            assert_has_keys(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        assert isinstance(now, list), place
        if then:
            assert_has_keys(now[0], then[0], f"{place}[0]")
    else:
        assert isinstance(now, int | float if isinstance(then, float) else type(then)), place


@pytest.mark.parametrize("path", expected("commands.json"))
def test_a_command_still_takes_its_arguments_and_flags(path):
    today, earlier = described(dict(commands(get_command(app)))[path]), expected("commands.json")[path]
    assert earlier.keys() <= today.keys()
    for name, then in earlier.items():
        now = today[name]
        assert now["values"] == then["values"] or (then["values"], now["values"]) == (1, -1), name
        assert now["repeats"] >= then["repeats"], name
        assert then["default"] is None or now["default"] == then["default"], name
    assert all(earlier.get(name, {}).get("required") for name, now in today.items() if now["required"])


@pytest.mark.parametrize(
    ("command", "flag", "choices"),
    [
        *((command, "--format", "csv json text") for command in ("extract", "report", "suggest")),
        ("report", "--date-order", "dmy mdy"),
        ("reproduce", "--schedule", "short paper"),
    ],
)
def test_a_flag_still_offers_its_choices(command, flag, choices):
    offered = re.search(rf"^ +{flag} \W([\w|-]+)", opinex(command, "--help").out, re.M)[1]
    assert set(choices.split()) <= set(offered.split("|"))


@pytest.mark.parametrize("style", ["phrase", "word", "term"])
def test_the_bundled_model_still_takes_its_name_and_styles(style):
    (record,) = opinex("extract", "--text", TEXT, "--model", "default", "--style", style, "--threads", 1).records
    assert record["text"] == TEXT


def test_a_record_keeps_its_keys():
    (record,) = opinex("extract", "-", "--model", MODEL, stdin=f"stars,review\n2,{TEXT}\n".encode()).records
    assert_has_keys(record, {"row": 1, "text": TEXT, "fields": {"stars": "2"}, "model": "", "triplets": [TRIPLET]})


def test_new_columns_of_the_result_table_come_after_the_old(tmp_path):
    def header(path):
        return next(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))

    reviews, table = tmp_path / "reviews.csv", tmp_path / "results.csv"
    reviews.write_text(f"date,product,rating,review\n2026-01-09,Kettle,2,{TEXT}\n")
    assert opinex("extract", reviews, "--model", MODEL, "-o", table).code == 0
    then = header(STORED / "results.csv")
    assert header(table)[: len(then)] == then


def test_evaluate_and_stats_keep_their_keys():
    results = STORED / "results.jsonl"
    scores = opinex("evaluate", STORED / "results.csv", "--predictions", results, "--against", results, "--json").json
    assert_has_keys(scores, expected("evaluate.json"))
    counts = opinex("data", "stats", STORED / "labels.jsonl", "--json").json[str(STORED / "labels.jsonl")]
    assert counts.items() >= expected("stats.json")["labels.jsonl"].items()


def test_the_summary_keeps_its_keys(tmp_path):
    # A complaint gets a mean rating only once it is common.
    records = [json.loads(line) for line in (STORED / "results.jsonl").read_bytes().splitlines()] * 30
    results, summary = tmp_path / "results.jsonl", tmp_path / "summary.json"
    results.write_text("".join(json.dumps({**each, "row": row}) + "\n" for row, each in enumerate(records, 1)))
    flags = ["--by", "product", "--topics", STORED / "report.topics.csv", "--summary", summary]
    assert opinex("report", results, "-o", tmp_path / "report.html", *flags).code == 0
    then = expected("summary.json")
    then["rating"]["complaints"] = [{"name": "lid", "reviews": 30, "mean": 2.0, "mean_of_others": 3.6}]
    assert_has_keys(json.loads(summary.read_bytes()), then)


def test_the_routes_keep_their_answers():
    with serving("--model", MODEL, "--threads", 1, OPINEX_API_KEY="invented") as server:
        get, post, key = server.client.get, server.client.post, {"Authorization": "Bearer invented"}
        answer = server.extract(TEXT, "", headers=key).json()
        assert_has_keys(answer, {"model": "", "results": [{"text": TEXT, "triplets": [TRIPLET]}]})
        assert [each["text"] for each in answer["results"]] == [TEXT, ""]
        assert get("/healthz").json().items() >= {"status": "ok", "model": "span-pair"}.items()
        assert "post" in get("/openapi.json").json()["paths"]["/v1/extract"]
        for page in ("/", "/docs"):
            assert get(page).raise_for_status().headers["content-type"].startswith("text/html")
        refusals = {
            400: post("/v1/extract", content=b"{", headers=key),
            401: server.extract(TEXT),
            422: server.extract(5, headers=key),
        }
        for status, refusal in refusals.items():
            assert (refusal.status_code, type(refusal.json()["detail"])) == (status, str)
        assert server.metric('opinex_requests_total{status="200"}') == 1
        assert server.metric("opinex_request_seconds_count") == 1
        assert (server.metric("opinex_texts_total"), server.metric("opinex_triplets_total")) == (2, 1)
        assert "\nopinex_requests_in_progress " in get("/metrics").text
