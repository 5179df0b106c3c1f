"""Sends the texts of files through a Ray cluster, and hands their triplets back in order.

The files are read on this machine, so the workers need no shared disk.
"""

import logging
import os
import pickle
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow

from opinex.errors import OpinexError
from opinex.files.reviews import Review, reviews_of
from opinex.files.tables import Reading, open_table
from opinex.result import Result
from opinex.runtime.engine import Engine
from opinex.types import Example

log = logging.getLogger(__name__)

# A block is the work that one worker takes at a time, and that is done again if it dies.
_BLOCK_BYTES = (64_000, 1_000_000)
_BLOCKS_PER_WORKER = 16
_TEXTS_PER_BATCH = 8


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Without an address: RAY_ADDRESS, a cluster that this machine is in, or else a new one here.

    A connection that the program already has is used, and stays open.
    """
    if address and address.startswith(("ray://", "http://", "https://")):
        raise OpinexError(
            f"{address}: Ray Data needs a machine of the cluster. Run this on one, or through "
            "`ray job submit`, with `address='auto'`."
        )
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Ray's core prints notices about Ray Data's own workings as errors. Real failures come as exceptions.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    ours = not ray.is_initialized()
    try:
        if ours:
            ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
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


class _Answer(NamedTuple):
    """Pickled on its way there and back, since Arrow's strings refuse lone surrogates."""

    file: Path
    row: int
    text: str
    result: Result | None = None
    failure: str | None = None


class Answers:
    """The triplets for the reviews of some files, which must be asked for in order.

    Work starts at the first that is asked for, and starts again where a resumed run jumps over finished rows.
    """

    def __init__(self, files: Sequence[Path], reading: Reading, engine: Engine, workers: int | None) -> None:
        self._files, self._reading, self._engine, self._workers = files, reading, engine, workers
        self._answers: Generator[_Answer, None, None] | None = None

    def for_review(self, file: Path, review: Review) -> Result:
        answer = next(self._answers, None) if self._answers else None
        if answer is None or (answer.file, answer.row) != (file, review.row):
            if self._answers:
                self._answers.close()
            self._answers = self._start(self._files[self._files.index(file) :], skip=review.row - 1)
            answer = next(self._answers, None)
        if answer and answer.failure:
            raise OpinexError(f"Ray could not read {file} on this machine: {answer.failure}")
        if not answer or answer.result is None or answer.text != review.text:
            raise OpinexError(
                f"{file}, row {review.row}: the file changed during the run. Run it again with `resume=True`."
            )
        return answer.result

    def _start(self, files: Sequence[Path], skip: int) -> Generator[_Answer, None, None]:
        import ray.data

        workers = self._workers or int(ray.cluster_resources().get("CPU", 0))
        if not workers:
            raise OpinexError(
                "The cluster has no cores yet. Add machines, or say how many to wait for with `workers=`."
            )
        log.info("Running on %d Ray worker%s.", workers, "s" * (workers > 1))
        share = sum(file.stat().st_size for file in files) // (workers * _BLOCKS_PER_WORKER)
        context = ray.data.DataContext.get_current()
        context.target_max_block_size = min(max(share, _BLOCK_BYTES[0]), _BLOCK_BYTES[1])
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        dataset = (
            ray.data.from_items([0])
            .map_batches(
                _texts,
                fn_args=(Path.cwd(), files, self._reading, skip),
                num_cpus=0,
                label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
            )
            .map_batches(
                _Worker,
                # As a reference, so that a model's weights cross to each machine once.
                fn_constructor_args=([ray.put(self._engine)],),
                batch_size=None,
                batch_format="pyarrow",
                num_cpus=1,
                # It starts as soon as there is one, and grows as cores come free.
                compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers),
            )
        )
        yield from (pickle.loads(row["item"]) for row in dataset.iter_rows())


def _texts(_: object, base: Path, files: Sequence[Path], reading: Reading, skip: int) -> Iterator[pyarrow.Table]:
    def unanswered() -> Iterator[_Answer]:
        for file in files:
            row = 0
            try:
                with open_table(base / file, reading) as table:
                    for row, review in enumerate(reviews_of(table, reading.columns).rows, 1):
                        if file != files[0] or row > skip:
                            yield _Answer(file, row, review.text)
            except OpinexError as error:
                # In its place in the order, so that the rows before it are kept.
                yield _Answer(file, max(row, skip if file == files[0] else 0) + 1, "", failure=str(error))
                return

    items = map(pickle.dumps, unanswered())
    while batch := list(islice(items, _TEXTS_PER_BATCH)):
        yield pyarrow.table({"item": batch})


class _Worker:
    def __init__(self, references: list[Any]) -> None:
        import ray

        self._engine: Engine = ray.get(references[0])

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        asked: list[_Answer] = list(map(pickle.loads, batch["item"].to_pylist()))
        results = zip(asked, self._engine.results(Example(each.text) for each in asked), strict=True)
        return pyarrow.table({"item": [pickle.dumps(each._replace(result=found)) for each, found in results]})
