"""Lets a slow load that does not hold the GIL run beside the rest of the start-up."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Loaded = TypeVar("Loaded")

_THREAD_NAME = "opinex-load"


def in_background(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """Starts `load`, and returns a function that waits for its result or raises its error."""
    future: Future[Loaded] = Future()

    def run() -> None:
        try:
            future.set_result(load())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name=_THREAD_NAME, daemon=False).start()
    return future.result


def _finish_loading() -> None:
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME and thread is not threading.current_thread():
            thread.join()


# A forked child has none of its parent's other threads, and would wait for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_loading)
