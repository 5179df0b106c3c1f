"""Shares the cores between the requests in progress, off the event loop."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from opinex.result import Result
from opinex.runtime.engine import Engine
from opinex.runtime.predictor import FinishedTask, Task
from opinex.server.topic_pool import TopicPool
from opinex.types import Example

_LOOK_FOR_CLIENT_SECONDS = 0.25
_SENTENCES_QUEUED_PER_THREAD = 16


class Abandoned(Exception):
    """The client left before its answer was ready."""


class RequestPool:
    """Each request has a thread that cuts its texts into tasks of a few sentences, and queues only a few at a time.

    The workers take tasks in order of arrival, so a short request waits for those few, not for a whole long one.
    """

    def __init__(self, engine: Engine, max_requests: int, topics: TopicPool | None) -> None:
        self._engine, self._workers, self._topics = engine, engine.shared_workers(), topics
        self._requests = ThreadPoolExecutor(max_requests, thread_name_prefix="opinex-request")

    async def run(
        self,
        job: Callable[[Callable[[list[str]], list[Result]]], bytes],
        client_has_left: Callable[[], Awaitable[bool]],
    ) -> bytes:
        """Runs `job` on the request's thread, and hands it a function from texts to their results."""
        left = threading.Event()

        def while_wanted(tasks: Iterable[Task]) -> Iterator[FinishedTask]:
            wanted = takewhile(lambda _: not left.is_set(), tasks)
            return self._workers.map(wanted, self._engine.threads * _SENTENCES_QUEUED_PER_THREAD)

        def extract(texts: list[str]) -> list[Result]:
            results = list(self._engine.results(map(Example, texts), runner=while_wanted))
            if self._topics:
                self._topics.add_topics(results, lambda: not left.is_set())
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
