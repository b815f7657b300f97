"""What each rule of the workflow runs: `python -m phonosweep.sweep.worker RUN RULE JOB`."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from phonosweep.errors import InputError
from phonosweep.files import write_atomically
from phonosweep.sweep import artefacts
from phonosweep.sweep.jobs import Job, frozen_job, frozen_sweep
from phonosweep.sweep.keys import Sweep
from phonosweep.sweep.launch import launch


class Worker:
    def __init__(self, run: Path, job: Job, gpus: int) -> None:
        self.run, self.job, self.gpus = run, job, gpus
        self.sweep = frozen_sweep(run)

    def work(self) -> None:
        sweep, subject = self.sweep, self.job.subject
        match self.job.rule.removesuffix("_cell"):
            case "download_data":
                from phonosweep.data.downloads import DOWNLOADS, fetch

                fetch(DOWNLOADS[subject], sweep.root / "downloads")
            case "download_weights":
                artefacts.download_weights(sweep.chains[subject])
            case "prepare_task":
                artefacts.prepare_task(sweep, subject)
            case "check":
                _check(sweep, self.job.name)
            case "make_machines":
                artefacts.make_machines(sweep.chains[subject])
            case "pretrain":
                artefacts.once(sweep.chains[subject].pretrained, lambda _: self._in_processes())
            case "learn" | "fine_tune":
                self._compute_cells()
            case "search":
                artefacts.search(sweep, subject)
            case "collect":
                self._collect()

    def share(self) -> None:
        """The part of the job that each of its processes does."""
        if self.job.rule == "pretrain":
            artefacts.pretrain(self.sweep.chains[self.job.subject], self._device)
            return
        from phonosweep.sweep.learning import fine_tune_cells, learn_cells

        afresh = self.job.rule.endswith("_cell")
        if self.job.rule.startswith("fine_tune"):
            fine_tune_cells(self.sweep, self.job.cells, afresh, self._device)
        else:
            learn_cells(self.sweep, self.job.cells, afresh)

    @property
    def _device(self) -> Literal["auto", "cpu", "cuda"]:
        return "cuda" if self.gpus and self.sweep.study.device == "auto" else self.sweep.study.device

    def _in_processes(self) -> None:
        if self.gpus < 2:
            return self.share()
        arguments = [str(self.run), self.job.rule, self.job.name, "--gpus", str(self.gpus), "--share"]
        if status := launch(__spec__.name, arguments, self.gpus, on_cpu=self._device == "cpu"):
            raise InputError(f"accelerate launch ended with status {status}; the cause is above")
        return None

    def _compute_cells(self) -> None:
        from phonosweep.sweep.learning import unfinished

        cells, store = self.job.cells, self.sweep.store
        with ExitStack() as locks:
            for task, learner, size in sorted({cell[:3] for cell in cells}):
                locks.enter_context(artefacts.alone_on(self.sweep.root / f"locks/{task}/{learner}/{size}"))
            self._in_processes()
        # A process that ended in failure would make the launcher stop the others, so the verdict is here.
        failed = unfinished(self.sweep, cells)
        if self.job.rule.endswith("_cell"):
            failed = [cell for cell in cells if store.find(cell, self.sweep.key(cell)) != store.path(cell)]
        if failed:
            raise InputError(f"{len(failed)} of {len(cells)} cells failed; see `phonosweep status`")

    def _collect(self) -> None:
        if self.job.name == "curves":
            for cell in self.sweep.all_cells():
                self.sweep.store.restore(cell, self.sweep.key(cell))
        write_atomically(self.run / f"collect/{self.job.name}.done", self.sweep.state(self.job.name))


def _check(sweep: Sweep, part: str) -> None:
    if part == "study":
        for learner in sweep.study.learners.values():
            if learner.file:
                learner.make()
    else:
        from phonosweep.evaluation.search.case import check_case

        for name, settings in sweep.study.searches.items():
            if not sweep.search(name).record():
                check_case(settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the run's folder")
    parser.add_argument("rule")
    parser.add_argument("job")
    parser.add_argument("--gpus", type=int, default=0, help="how many the job holds; each gets a process")
    parser.add_argument("--share", action="store_true", help="be one of those processes")
    arguments = parser.parse_args()
    try:
        if (job := frozen_job(arguments.run, arguments.rule, arguments.job)) is None:
            raise InputError(
                "this run has no such job; was snakemake started with --no-hooks?", arguments.run
            )
        worker = Worker(arguments.run, job, arguments.gpus)
        worker.share() if arguments.share else worker.work()
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
