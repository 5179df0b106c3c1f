"""Trains and scores the runs of an experiment that have no record yet."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from opinex.bundle import RUN_RECORD, Bundle
from opinex.evaluation.run_records import word_indexed, write_run_record
from opinex.experiments.authors_protocol import best_on_test, epoch_scores
from opinex.experiments.catalogue import Plan, PlannedRun
from opinex.labels.datasets import read_split
from opinex.runtime.predictor import Predictor
from opinex.scoring.scorer import score
from opinex.training.job import Job
from opinex.training.trainer import run_job

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runner:
    """`machine` holds the device and the threads. Several runners can share the folders."""

    data: Path
    records: Path
    models: Path
    machine: Mapping[str, Any]

    def run_plan(self, plan: Plan, seeds: list[int] | None) -> None:
        self.models.mkdir(parents=True, exist_ok=True)
        for run in plan.runs(seeds):
            record = self.records / f"{run}.json"
            try:
                with FileLock(self.models / f".{run}.lock", blocking=False):
                    if not record.exists():
                        log.info("Running %s.", run)
                        write_run_record(self._run(plan, run), record)
            except Timeout:
                log.info("Skipping %s, which another process is running.", run)

    def _run(self, plan: Plan, run: PlannedRun) -> dict[str, Any]:
        train, dev, test = (read_split(self.data, run.dataset, split) for split in ("train", "dev", "test"))
        folder = self.models / str(run)
        if not (folder / RUN_RECORD).exists():
            command = (
                f"opinex reproduce {plan.name} --schedule {plan.schedule} --encoder {plan.encoder} "
                f"--dataset {run.dataset} --seed {run.seed}"
            )
            observer = partial(epoch_scores, test) if run.series.arch == "sbn" else None
            job = Job(
                train, dev, {**run.settings, **self.machine}, [f"{run.dataset} train"], command, observer=observer
            )
            run_job(job, folder, resume=True)
        predictor = Predictor(Bundle.open(folder), self.machine.get("threads"))
        main, *others = (
            predictor.confident(test, predictions)
            for predictions in zip(*predictor.stream_variants(test, [{}, *run.decodings.values()]), strict=True)
        )
        scores = score(test, main)
        trained = json.loads((folder / RUN_RECORD).read_bytes())
        return {
            "dataset": run.dataset,
            "variant": run.series.variant,
            "schedule": run.series.schedule,
            "test_f1": scores.measures["triplet"].f1,
            **trained,
            **best_on_test(trained["history"]),
            "test_scores": scores.to_dict(),
            "decodings": {
                name: score(test, other).to_dict() for name, other in zip(run.decodings, others, strict=True)
            },
            "predictions": [word_indexed(example, found) for example, found in zip(test, main, strict=True)],
        }
