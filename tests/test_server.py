"""A real `opinex serve` process on loopback."""

import http.client
import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import opinex, serving, wait_until

from opinex.server.messages import MAX_BODY_BYTES, MAX_TEXTS

IN_PROGRESS = "opinex_requests_in_progress"
# Minutes of work, of which a test uses only the start.
ENDLESS = json.dumps({"texts": ["".join(f"Soup {n} was great. " for n in range(45_000))]})


def begun(server, body=None, **headers):
    """A request whose answer is not waited for."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
    connection.request("POST", "/v1/extract", body, {name.replace("_", "-"): each for name, each in headers.items()})
    return closing(connection)


def test_clients_at_once_each_get_their_own_answer(server, extractor):
    texts = [f"{'Great soup. ' * (number % 11)}Lamp {number} is too dim." for number in range(32)]
    with ThreadPoolExecutor(16) as pool:
        answers = [response.json()["results"] for response in pool.map(server.extract, texts)]
    assert answers == [
        [{"text": each.text, "model": each.model, "triplets": [t.to_dict() for t in each], "language": each.language}]
        for each in extractor.stream(texts)
    ]
    assert server.extract().json()["results"] == []


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b'{"texts": ["secret"', 400, "not valid JSON"),
        (b"", 400, "not valid JSON"),
        (b'{"texts": ["secret caf\xe9"]}', 400, "not UTF-8 at byte 22"),
        (b"[" * 100_000, 422, "Expected `object`, got `array`"),
        (b"{}", 422, "missing required field `texts`"),
        (b'{"text": "secret"}', 422, "unknown field `text`"),
        (b'{"texts": [], "\\ud83d": 1}', 400, "not valid JSON"),
        (b'{"texts": "secret"}', 422, "got `str` - at `$.texts`"),
        (b'{"texts": ["secret", null]}', 422, "got `null` - at `$.texts[1]`"),
        (b'{"texts": ["fine", "secret \\ud83d"]}', 422, "`$.texts[1]` holds a lone surrogate"),
        (b'{"texts": ["\\ude0d secret"]}', 422, "`$.texts[0]` holds a lone surrogate"),
        (json.dumps({"texts": ["secret"] * (MAX_TEXTS + 1)}), 413, "`$.texts` has over 1,000 texts"),
        (json.dumps({"texts": ["secret " * 300_000]}), 413, "`$.texts[0]` has over 2,000,000 characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_field_and_quotes_no_text(server, body, status, words):
    response = server.client.post("/v1/extract", content=body)
    assert response.status_code == status
    assert words in response.json()["detail"]
    assert "secret" not in response.text


def test_a_large_body_is_refused_before_its_end(server):
    with begun(server, Content_Length=str(MAX_BODY_BYTES + 1)) as declared:
        assert declared.getresponse().status == 413
    with begun(server, Transfer_Encoding="chunked") as chunked:
        chunked.send(b"%x\r\n%s\r\n" % (MAX_BODY_BYTES + 1, b" " * (MAX_BODY_BYTES + 1)))
        assert chunked.getresponse().status == 413


def test_short_requests_pass_long_ones_and_work_stops_when_its_client_leaves(server):
    with begun(server, ENDLESS), begun(server, ENDLESS), begun(server, ENDLESS):
        wait_until(lambda: server.metric(IN_PROGRESS) == 3)
        assert server.client.get("/healthz").json()["status"] == "ok"
        assert all(server.extract("Great soup.").json()["results"][0]["triplets"] for _ in range(3))
        assert server.metric(IN_PROGRESS) == 3
    wait_until(lambda: server.metric('opinex_requests_total{status="499"}') == 3)
    assert server.metric(IN_PROGRESS) == 0


def test_metrics_count_and_openapi_describes(server):
    names = ('opinex_requests_total{status="200"}', "opinex_texts_total", "opinex_triplets_total")
    before = [server.metric(name) for name in names]
    server.extract("Great soup, rude waiter.", "", "Weak bass.")
    assert [server.metric(name) - earlier for name, earlier in zip(names, before, strict=True)] == [1, 3, 3]
    route = server.client.get("/openapi.json").json()["paths"]["/v1/extract"]["post"]
    assert route["requestBody"]["content"]["application/json"]["schema"]["required"] == ["texts"]
    assert {"200", "413", "503"} <= route["responses"].keys()
    assert server.client.get("/docs").status_code == 200


def test_a_full_queue_refuses_and_sigterm_finishes_what_is_in_flight():
    body = json.dumps({"texts": ["The secret soup was great. " * 30]}).encode()
    with serving("--max-requests", 1) as server, begun(server, body[:-1], Content_Length=str(len(body))) as held:
        wait_until(lambda: server.metric(IN_PROGRESS) == 1)
        refused = server.extract("A secret.", params={"text": "secret"})
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert server.client.get("/healthz").status_code == 200

        def has_stopped_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", server.port)) != 0

        server.process.send_signal(signal.SIGTERM)
        wait_until(has_stopped_listening)
        held.send(body[-1:])
        assert len(json.load(held.getresponse())["results"][0]["triplets"]) == 30
        assert server.process.wait(60) == 0
        assert "secret" not in server.process.stderr.read()


def test_sigterm_does_not_wait_for_a_client_that_leaves_its_answer_unread():
    # More than the sockets' buffers hold, and no work for the model.
    body = json.dumps({"texts": [" " * 1_000_000] * 12})
    with serving("--threads", 1) as server, begun(server, body):
        wait_until(lambda: server.metric('opinex_requests_total{status="200"}') == 1)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(120) == 0
        assert "left its answer unread" in server.process.stderr.read()


def test_a_key_is_needed_once_it_is_set():
    with serving(OPINEX_API_KEY="invented-key") as server:
        keys = (b"", b"Bearer other", "Bearer é".encode(), b"bearer invented-key")
        assert [server.extract("Fine.", headers={"Authorization": k}).status_code for k in keys] == [401, 401, 401, 200]
        assert server.client.get("/healthz").status_code == 200
        assert server.client.get("/openapi.json").json()["components"]["securitySchemes"]["key"]["scheme"] == "bearer"


def test_an_empty_key_and_a_taken_port_get_an_error(server, monkeypatch):
    assert "Change --port" in opinex("serve", "--port", server.port).error
    monkeypatch.setenv("OPINEX_API_KEY", "")
    assert "OPINEX_API_KEY is empty" in opinex("serve", "--port", 0).error
