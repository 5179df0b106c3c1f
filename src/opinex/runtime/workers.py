"""Spreads work over threads, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Something like `map`, which decides where the work runs."""

MAX_THREADS = 1024
_TASKS_AHEAD_PER_THREAD = 8


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(work: Callable[[Task], Result], tasks: Iterable[Task], threads: int) -> Iterator[Result]:
    """`map` on threads of its own."""
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads, thread_name_prefix="opinex")
    try:
        yield from map_on(pool, work, tasks, ahead=threads * _TASKS_AHEAD_PER_THREAD)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def map_on(pool: Executor, work: Callable[[Task], Result], tasks: Iterable[Task], ahead: int) -> Iterator[Result]:
    """Like `map`: if `tasks` fails, the results before the failure still come first."""
    pending: deque[Future[Result]] = deque()
    remaining = iter(tasks)
    failure = None
    while True:
        try:
            pending.append(pool.submit(work, next(remaining)))
        except StopIteration:
            break
        except Exception as error:
            failure = error
            break
        while pending and (pending[0].done() or len(pending) > ahead):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
    if failure:
        raise failure
