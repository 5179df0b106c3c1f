"""Sends the texts of files through a Ray cluster, and hands their triplets back in order.

The files are read on this machine, so the workers need no shared disk.
"""

import logging
import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow

from opinex.errors import OpinexError
from opinex.extractor import Extractor
from opinex.io.reviews import Review, reviews_of
from opinex.io.tables import Reading, open_table
from opinex.types import Triplet

log = logging.getLogger(__name__)

# A block is the work that one worker takes at a time, and that is done again if it dies.
_BLOCK_BYTES = (16_000, 1_000_000)
_BLOCKS_PER_WORKER = 16
_TEXTS_PER_BATCH = 8


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Without an address: RAY_ADDRESS, a cluster that this machine is in, or else a new one here."""
    if address and address.startswith(("ray://", "http://", "https://")):
        raise OpinexError(
            f"--ray {address}: Ray Data needs a machine of the cluster. Run this on one, or through "
            "`ray job submit`, with --ray auto."
        )
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Ray's core prints notices about Ray Data's own workings as errors. Real failures come as exceptions.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    try:
        ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise OpinexError(f"--ray {address or ''}: no cluster answers ({error}). Check it with `ray status`.") from None
    try:
        yield
    except ray.exceptions.RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise OpinexError(f"Ray failed: {cause} Mend that, then add --resume to keep the finished rows.") from None
    finally:
        ray.shutdown()


class Answers:
    """The triplets for the reviews of some files, which must be asked for in order. Work starts at the first asked."""

    def __init__(self, files: Sequence[Path], reading: Reading, extractor: Extractor, workers: int | None) -> None:
        self._files, self._reading, self._extractor, self._workers = files, reading, extractor, workers
        self._answers: Iterator[dict[str, bytes]] | None = None

    def for_review(self, file: Path, review: Review) -> list[Triplet]:
        if self._answers is None:
            self._answers = self._start(self._files[self._files.index(file) :], skip=review.row - 1)
        answer = next(self._answers, None)
        text, triplets = pickle.loads(answer["answer"]) if answer else (None, [])
        if text != review.text:
            raise OpinexError(f"{file}, row {review.row}: the file changed during the run. Run it again.")
        return list(triplets)

    def _start(self, files: Sequence[Path], skip: int) -> Iterator[dict[str, bytes]]:
        import ray.data

        workers = self._workers or int(ray.cluster_resources().get("CPU", 0))
        if not workers:
            raise OpinexError("The cluster has no cores yet. Add machines, or say how many to wait for with --threads.")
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
                fn_args=([file.absolute() for file in files], self._reading, skip),
                num_cpus=0,
                label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
            )
            .map_batches(
                _Worker,
                # As a reference, so that a model's weights cross to each machine once.
                fn_constructor_args=([ray.put(self._extractor)],),
                batch_size=None,
                batch_format="pyarrow",
                num_cpus=1,
                # It starts as soon as there is one, and grows as cores come free.
                compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers),
            )
        )
        yield from dataset.iter_rows()


def _texts(_: object, files: Sequence[Path], reading: Reading, skip: int) -> Iterator[pyarrow.Table]:
    """As bytes that keep lone surrogates, which Arrow's strings refuse."""

    def of_file(file: Path) -> Iterator[bytes]:
        with open_table(file, reading) as table:
            yield from (each.text.encode(errors="surrogatepass") for each in reviews_of(table, reading.columns).rows)

    def until_failure() -> Iterator[bytes]:
        try:
            yield from chain.from_iterable(map(of_file, files))
        except OpinexError:
            # The command reads the same file, and reports this when it gets there.
            return

    texts = islice(until_failure(), skip, None)
    while batch := list(islice(texts, _TEXTS_PER_BATCH)):
        yield pyarrow.table({"text": batch})


class _Worker:
    def __init__(self, references: list[Any]) -> None:
        import ray

        self._extractor: Extractor = ray.get(references[0])

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        results = self._extractor.stream(text.decode(errors="surrogatepass") for text in batch["text"].to_pylist())
        return pyarrow.table({"answer": [pickle.dumps((result.text, list(result))) for result in results]})
