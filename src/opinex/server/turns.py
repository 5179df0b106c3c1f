"""Shares the cores between the requests in progress, off the event loop."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from typing import Any

from opinex.extractor import Extractor
from opinex.result import Result
from opinex.runtime.workers import map_on
from opinex.types import Example

_LOOK_FOR_CLIENT_SECONDS = 0.25


class Abandoned(Exception):
    """The client left before its answer was ready."""


class Turns:
    """Each request has a thread that cuts its texts into tasks of a few sentences, and queues only a few at a time.

    The workers take tasks in order of arrival, so a short request waits for those few, not for a whole long one.
    """

    def __init__(self, extractor: Extractor, threads: int, max_requests: int) -> None:
        self._extractor, self._threads = extractor, threads
        self._workers = ThreadPoolExecutor(threads, thread_name_prefix="opinex-worker")
        self._requests = ThreadPoolExecutor(max_requests, thread_name_prefix="opinex-request")

    async def run(
        self,
        job: Callable[[Callable[[list[str]], list[Result]]], bytes],
        client_has_left: Callable[[], Awaitable[bool]],
    ) -> bytes:
        """Runs `job` on the request's thread, and hands it a function from texts to their results."""
        left = threading.Event()

        def spread(work: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
            return map_on(self._workers, work, takewhile(lambda _: not left.is_set(), tasks), ahead=self._threads)

        def extract(texts: list[str]) -> list[Result]:
            results = list(self._extractor._stream_examples(map(Example, texts), spread))
            if left.is_set():
                raise Abandoned
            return results

        answer = asyncio.wrap_future(self._requests.submit(job, extract))
        try:
            while not (await asyncio.wait([answer], timeout=_LOOK_FOR_CLIENT_SECONDS))[0]:
                if await client_has_left():
                    left.set()
        finally:
            left.set()
        return answer.result()
