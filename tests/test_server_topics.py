"""The real server beside the local command: the fast model, languages and topics. All texts here are invented."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT, opinex, serving, written

from opinex import Span, Triplet
from opinex.bundle import FAST, MULTILINGUAL
from opinex.result import Result
from opinex.server.topic_pool import TopicPool
from opinex.topics.sorter import Sorter

TOPICS = """topic,subtopic,description,aspect
Staff,,"waiters, reception, service",
Rooms,Cleanliness,"dirt, stains, dust",
Rooms,Noise,"loud, thin walls",
Kitchen,,,soup
"""
TEXTS = [
    "The waiter was rude. Great soup! Please add a pool.",
    "Das Zimmer war sehr schmutzig.",
    "Huone oli erittäin likainen ja henkilökunta oli töykeää.",
    "",
    "服务员态度很差。",
    "We came on Monday.",
    " ".join(f"Room {number} was dirty." for number in range(20)),
]


def local_results(*flags):
    records = opinex("extract", *flags, *(part for text in TEXTS for part in ("--text", text))).records
    return [{key: value for key, value in record.items() if key not in ("row", "fields")} for record in records]


@pytest.fixture(scope="module")
def topic_file(tmp_path_factory):
    return written(tmp_path_factory.mktemp("topics") / "topics.csv", TOPICS)


def test_clients_at_once_get_the_models_languages_and_topics_of_the_command(topic_file):
    local = local_results("--fast", "--topics", topic_file, "--threads", 1)
    assert [each["model"] for each in local[:3]] == [FAST.name, MULTILINGUAL.name, "none"]
    placed = {(triplet["topic"], triplet.get("subtopic")) for each in local for triplet in each["triplets"]}
    assert {("Staff", None), ("Kitchen", None), ("Rooms", "Cleanliness")} <= placed

    with serving("--fast", "--topics", topic_file, "--threads", 2) as server, ThreadPoolExecutor(len(TEXTS)) as pool:
        assert [answer.json()["results"][0] for answer in pool.map(server.extract, TEXTS)] == local
        assert server.extract(*TEXTS).json() == {"model": FAST.name, "results": local}
        assert server.client.get("/healthz").json()["model"] == FAST.name
        schemas = server.client.get("/openapi.json").json()["components"]["schemas"]
    assert {"topic", "subtopic"} <= schemas["Triplet"]["properties"].keys()
    assert {key for each in local for key in each} <= schemas["TextResult"]["properties"].keys()


def test_a_named_model_marks_other_languages_as_the_command_does():
    flags = ("--model", ROOT / "tests/release_1/stored/folders/span-pair", "--threads", 1)
    local = local_results(*flags)
    assert [each["language"] for each in local if each.get("unsuited")] == ["de", "fi", "zh"]
    with serving(*flags) as server:
        assert server.extract(*TEXTS).json()["results"] == local


def test_a_missing_topic_file_is_refused_at_the_start(tmp_path):
    flags = ("--topics", tmp_path / "missing.csv", "--threads", 1)
    assert opinex("serve", "--port", 0, *flags).error == opinex("extract", "--text", "Fine.", *flags).error


def test_sorting_stops_within_a_text_once_its_client_has_left(topic_file, monkeypatch):
    def place(sorter, findings):
        sorted_findings.extend(findings)
        return real(sorter, findings)

    sorted_findings, real = [], Sorter.place
    monkeypatch.setattr(Sorter, "place", place)
    result = Result([Triplet(Span("soup", 6, 10), Span("Great", 0, 5), "positive")] * 1000, "Great soup.")
    TopicPool(topic_file, threads=1).add_topics([result], is_wanted=lambda: not sorted_findings)
    assert 0 < len(sorted_findings) < 100
