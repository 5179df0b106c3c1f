"""Spreads work over threads, in order and in bounded memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_THREADS = 1024
_SIZE_AHEAD_PER_THREAD = 32


@dataclass(frozen=True)
class GroupWork(Generic[Task, Result]):
    """Work that is done on several tasks at once. A group is closed when their sizes add up to `full`."""

    run: Callable[[list[Task]], list[Result]]
    size: Callable[[Task], int]
    full: int


class Workers(Generic[Task, Result]):
    """Each thread takes a group of the tasks that are waiting, in order of arrival, and never waits for more."""

    def __init__(self, work: GroupWork[Task, Result], threads: int) -> None:
        self._work = work
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="opinex")
        self._waiting: deque[tuple[Task, Future[Result]]] = deque()
        self._idle_threads = threads
        self._lock = threading.Lock()

    def map(self, tasks: Iterable[Task], size_ahead: int) -> Iterator[Result]:
        """Like `map`: if `tasks` fails, the results before the failure still come first."""
        pending: deque[tuple[Future[Result], int]] = deque()
        pending_size = 0
        for task in (source := _UntilFailure(tasks)):
            pending.append((self._submit(task), self._work.size(task)))
            pending_size += pending[-1][1]
            while pending and (pending[0][0].done() or pending_size > size_ahead):
                future, size = pending.popleft()
                pending_size -= size
                yield future.result()
        yield from (future.result() for future, _ in pending)
        source.raise_failure()

    def close(self) -> None:
        with self._lock:
            self._waiting.clear()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit(self, task: Task) -> Future[Result]:
        future: Future[Result] = Future()
        with self._lock:
            self._waiting.append((task, future))
            if self._idle_threads:
                self._pool.submit(self._run_waiting)
                self._idle_threads -= 1
        return future

    def _run_waiting(self) -> None:
        while group := self._next_group():
            self._run(group)

    def _next_group(self) -> list[tuple[Task, Future[Result]]]:
        """A thread that gets an empty one counts as idle from then on."""
        group, size = [], 0
        with self._lock:
            while self._waiting and size < self._work.full:
                group.append(self._waiting.popleft())
                size += self._work.size(group[-1][0])
            if not group:
                self._idle_threads += 1
        return group

    def _run(self, group: list[tuple[Task, Future[Result]]]) -> None:
        try:
            results = self._work.run([task for task, _ in group])
        except BaseException as error:
            for _, future in group:
                future.set_exception(error)
        else:
            for (_, future), result in zip(group, results, strict=True):
                future.set_result(result)


class _UntilFailure(Generic[Task]):
    """Ends where its source fails, and keeps the error for later."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._tasks = tasks
        self._failure: Exception | None = None

    def __iter__(self) -> Iterator[Task]:
        try:
            yield from self._tasks
        except Exception as error:
            self._failure = error

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: GroupWork[Task, Result],
    tasks: Iterable[Task],
    threads: int,
    *,
    next_is_at_hand: Callable[[], bool] = lambda: True,
    reserve: int = 0,
) -> Iterator[Result]:
    """`Workers.map` on threads of its own, which queue tasks of the size `reserve` beyond what they need.

    One thread is the caller's. It reads until its group is full, or until the next task might keep it waiting.
    """
    if threads == 1:
        yield from _map_here(work, tasks, next_is_at_hand)
    else:
        with closing(Workers(work, threads)) as workers:
            yield from workers.map(tasks, threads * _SIZE_AHEAD_PER_THREAD + reserve)


def _map_here(
    work: GroupWork[Task, Result], tasks: Iterable[Task], next_is_at_hand: Callable[[], bool]
) -> Iterator[Result]:
    group, size = [], 0
    for task in (source := _UntilFailure(tasks)):
        group.append(task)
        size += work.size(task)
        if size >= work.full or not next_is_at_hand():
            yield from work.run(group)
            group, size = [], 0
    yield from work.run(group)
    source.raise_failure()
