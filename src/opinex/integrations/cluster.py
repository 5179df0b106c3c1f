"""Joins a Ray cluster, and spreads work over its cores, in order and in bounded memory."""

import logging
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Generic, TypeVar
from unittest.mock import patch
from uuid import uuid4

import numpy as np

from opinex.errors import OpinexError

Task = TypeVar("Task")
Answer = TypeVar("Answer")
Kept = TypeVar("Kept")

log = logging.getLogger(__name__)

# Enough to outlast the loss of several machines, while a task that kills its worker still ends the run.
_RETRIES = 10
_TASKS_AHEAD_PER_WORKER = 4
_received: dict[str, Callable[[Any], Any]] = {}


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Without an address: RAY_ADDRESS, a cluster that this machine is in, or else a new one here.

    A connection that the program already has is used, and stays open.
    """
    if address and address.startswith(("ray://", "http://", "https://")):
        raise OpinexError(
            f"{address}: a run on Ray needs a machine of the cluster. Run this on one, or through "
            "`ray job submit`, with `address='auto'`."
        )
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Ray's core prints notices about its own workings as errors. Real failures come as exceptions.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray

    ours = not ray.is_initialized()
    try:
        if ours:
            with no_dashboard_process():
                ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
    except ray.exceptions.AuthenticationError:
        raise OpinexError(
            f"{address or 'Ray'}: Ray's token is missing here, or is not the cluster's. Set RAY_AUTH_TOKEN to what "
            "`ray get-auth-token` prints on the head node. If the cluster uses no token, set RAY_AUTH_MODE=disabled."
        ) from None
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise OpinexError(f"{address or 'Ray'}: no cluster answers ({error}). Check it with `ray status`.") from None
    try:
        yield
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise OpinexError(f"Ray failed: {cause} Mend that, then add `resume=True` to keep the finished rows.") from None
    finally:
        if ours:
            ray.shutdown()


def no_dashboard_process() -> AbstractContextManager[object]:
    """With the dashboard and usage statistics off, Ray still starts it, and it asks the clouds' metadata addresses."""
    return patch("ray._private.node.Node.start_api_server", create=True)


class Pool(Generic[Task, Answer]):
    """Runs one function on the cluster. Ray gives each task to a free core, and to another if that one is lost.

    After a failure the running tasks are left to finish, since `ray.cancel` of one just sent can abort this process.
    """

    def __init__(self, work: Callable[[Task], Answer], workers: int | None) -> None:
        import ray

        self.workers = workers or int(ray.cluster_resources().get("CPU", 0))
        if not self.workers:
            raise OpinexError(
                "The cluster has no cores yet. Add machines, or say how many to wait for with `workers=`."
            )
        log.info("Running on %d Ray worker%s.", self.workers, "s" * (self.workers > 1))
        # A model's weights cross to each machine once, and as an array they are not copied for each task.
        self._work = uuid4().hex, ray.put(np.frombuffer(ray.cloudpickle.dumps(work), np.uint8))
        self._remote = ray.remote(num_cpus=1, max_retries=_RETRIES)(opinex_task)
        self._running: list[Any] = []

    def map(self, tasks: Iterable[tuple[Kept, Task]]) -> Iterator[tuple[Kept, Answer]]:
        """What comes with a task stays on this machine, and is handed back with its answer."""
        import ray

        sent: deque[tuple[Kept, Any]] = deque()

        def oldest() -> tuple[Kept, Answer]:
            kept, reference = sent.popleft()
            return kept, ray.get(reference)

        for kept, task in tasks:
            if len(self._running) == self.workers:
                _, self._running = ray.wait(self._running)
            self._running.append(self._remote.remote(*self._work, task))
            sent.append((kept, self._running[-1]))
            while sent and (sent[0][1] not in self._running or len(sent) > self.workers * _TASKS_AHEAD_PER_WORKER):
                yield oldest()
        while sent:
            yield oldest()


def opinex_task(key: str, pickled_work: Any, task: Any) -> Any:
    """Ray shows this name in its lists of processes and tasks. A worker loads the work once."""
    if key not in _received:
        _received.clear()
        _received[key] = pickle.loads(pickled_work)
    return _received[key](task)
