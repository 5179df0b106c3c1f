"""The routes."""

import hmac
import logging
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect

from opinex.result import Result
from opinex.runtime.engine import Engine
from opinex.server import messages
from opinex.server.metrics import Metrics
from opinex.server.request_pool import Abandoned, RequestPool
from opinex.server.topic_pool import TopicPool
from opinex.templating import environment
from opinex.version import __version__

log = logging.getLogger(__name__)

_CLIENT_LEFT = 499
_REFUSALS = {
    400: "The body is not JSON",
    401: "The API key is missing or wrong",
    408: "The body came too slowly",
    413: "The body, a text or the number of texts is over its limit",
    422: "A field is missing, unknown or of the wrong type",
    503: "The queue is full; see Retry-After",
}


class Extraction:
    """Admits, answers and counts the requests to /v1/extract."""

    def __init__(self, engine: Engine, max_requests: int, api_key: str | None, topics: TopicPool | None) -> None:
        self.metrics = Metrics()
        self._engine, self._max_requests, self._api_key = engine, max_requests, api_key
        self._pool = RequestPool(engine, max_requests, topics)
        self._in_progress = 0
        self.metrics.in_progress.set_function(lambda: self._in_progress)

    async def extract(self, request: Request) -> Response:
        """One result per text, in order. Offsets count the text's code points.

        If the server was started with a topic file, each triplet has a `topic`, and a `subtopic` where it names one.
        """
        status, start = 500, time.perf_counter()
        try:
            response = Response(await self._admitted(request), media_type="application/json")
            status = response.status_code
            self.metrics.seconds.observe(time.perf_counter() - start)
            return response
        except HTTPException as refusal:
            status = refusal.status_code
            raise
        except (Abandoned, ClientDisconnect):
            status = _CLIENT_LEFT
            return Response(status_code=status)
        except Exception as error:
            # An error's own message could quote a review.
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error("A request failed with %s at %s:%s.", type(error).__name__, place.filename, place.lineno)
            raise HTTPException(status, "Extraction failed. The server's log names the place.") from None
        finally:
            self.metrics.requests.labels(status).inc()

    async def _admitted(self, request: Request) -> bytes:
        """A request takes its place before its body is read, which bounds the memory of bodies too."""
        if self._api_key and not _has_key(request, self._api_key):
            raise HTTPException(401, "Send the API key as `Authorization: Bearer KEY`.", {"WWW-Authenticate": "Bearer"})
        if self._in_progress >= self._max_requests:
            raise HTTPException(503, "The queue is full. Try again in a moment.", {"Retry-After": "1"})
        self._in_progress += 1
        try:
            body = await messages.read_body(request)
            return await self._pool.run(partial(self._answer, body), request.is_disconnected)
        finally:
            self._in_progress -= 1

    def _answer(self, body: bytearray, extract: Callable[[list[str]], list[Result]]) -> bytes:
        results = extract(messages.texts_of(body))
        self.metrics.texts.inc(len(results))
        self.metrics.triplets.inc(sum(map(len, results)))
        return messages.answer_of(self._engine.name, results, self._engine.languages)


def _has_key(request: Request, key: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), key.encode())


def create_app(engine: Engine, max_requests: int, api_key: str | None, topics: TopicPool | None) -> FastAPI:
    app = FastAPIOffline(title="opinex", version=__version__, redoc_url=None)
    extraction = Extraction(engine, max_requests, api_key, topics)
    page = environment("opinex.server").get_template("page.html").render(model=engine.name, needs_key=bool(api_key))

    # The route reads its body itself, to stop at the limit, so FastAPI has to be told its shape.
    described: dict[str, Any] = {
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": messages.REQUEST_SCHEMA}},
        }
    }
    app.post(
        "/v1/extract",
        response_model=messages.ExtractAnswer,
        responses={status: {"model": messages.Refusal, "description": why} for status, why in _REFUSALS.items()},
        openapi_extra=described | ({"security": [{"key": []}]} if api_key else {}),
    )(extraction.extract)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok", "model": engine.name}

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(generate_latest(extraction.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def try_it() -> HTMLResponse:
        return HTMLResponse(page)

    if api_key:
        app.openapi()["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return app
