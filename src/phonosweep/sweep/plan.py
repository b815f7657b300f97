"""The jobs that would bring a study's store up to date. Planning writes nothing."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from phonosweep.errors import InputError
from phonosweep.learners.sip.costs import START_SECONDS, Cost, pretraining_cost
from phonosweep.sweep.costs import size_cost
from phonosweep.sweep.jobs import Job
from phonosweep.sweep.keys import Artefact, Sweep
from phonosweep.sweep.store import Cell

JOB_SECONDS = 900
"""Sizes are packed into a job up to this much work: start-up stays small beside it, and queues short."""

Need = tuple[str, str]


class Plan:
    """`jobs` holds only what is still to do, so finished work never depends on file times."""

    def __init__(self, sweep: Sweep, named: Sequence[Cell] = ()) -> None:
        """Cells that are `named` are computed afresh, and nothing else is but what they need."""
        self.sweep, self.study = sweep, sweep.study
        self.jobs: dict[Need, Job] = {}
        self._gpu = self.study.device != "cpu"
        for cell in named:
            self._require_in_study(cell)
        tasks = dict.fromkeys(cell.task for cell in named) or self.study.tasks
        self._outlines = {task: sweep.outline(task) for task in tasks}
        self._searches = [] if named else self._plan_searches()

        found = sweep.store.find
        self.todo = named or [cell for cell in sweep.all_cells() if not found(cell, sweep.key(cell))]
        self._gate = self._plan_gate()
        self._learning = [self._add(job) for job in (self._cell_jobs() if named else self._packed_jobs())]

    def needed_by(self, results: str) -> list[Need]:
        """The jobs that `curves` or `searches` waits for."""
        return self._learning if results == "curves" else self._searches

    def cost(self, cell: Cell, gpu: bool) -> Cost:
        return size_cost(self.sweep, self._outlines[cell.task], *cell[:3], gpu)

    def _add(self, job: Job) -> Need:
        self.jobs.setdefault((job.rule, job.name), job)
        return job.rule, job.name

    def _unless_done(self, artefact: Artefact | None, job: Job) -> list[Need]:
        """Learners that share an artefact share its job."""
        if artefact is None or artefact.record():
            return []
        return [self._add(job._replace(name=artefact.folder.name))]

    def _require_in_study(self, cell: Cell) -> None:
        if cell[:2] not in self.study.curves() or cell not in self.sweep.cells(cell.task, cell.learner):
            raise InputError(f"the study has no cell {cell}", self.sweep.file)

    def _plan_searches(self) -> list[Need]:
        searches = []
        for name, settings in self.study.searches.items():
            if not self.sweep.search(name).record():
                needs = [self._add(Job("check", "searches"))]
                cost = settings.estimated_seconds, settings.estimated_megabytes
                searches.append(self._add(Job("search", name, name, (), needs, *cost)))
        return searches

    def _plan_gate(self) -> list[Need]:
        """All training waits for this one job, so that a fault in any file costs no GPU time."""
        needs = [("check", "searches")] if self._searches else []
        for task in dict.fromkeys(cell.task for cell in self.todo):
            if not self._outlines[task]:
                sources = self.study.tasks[task].downloads
                downloads = [
                    self._add(Job("download_data", each.replace(":", "-"), each)) for each in sources
                ]
                needs.append(self._add(Job("prepare_task", task, task, needs=downloads)))
        own_learner = any(self.study.learners[cell.learner].file for cell in self.todo)
        return [self._add(Job("check", "study", needs=needs))] if self.todo and (needs or own_learner) else []

    def _plan_model(self, learner: str) -> list[Need]:
        chain = self.sweep.chains[learner]
        if chain.model.record():
            return []
        _, machines, pretraining = chain.specs
        needs = self._unless_done(chain.weights, Job("download_weights", "", learner))
        if machines is None or pretraining is None:
            return needs
        job = Job("make_machines", "", learner, (), self._gate, machines.train * 3e-3)
        needs += self._unless_done(chain.machines, job)
        seconds, megabytes, _ = pretraining_cost(pretraining, self._gpu)
        job = Job(
            "pretrain", "", learner, (), needs + self._gate, seconds, megabytes, pretraining.size is None
        )
        return self._unless_done(chain.pretrained, job)

    def _cell_jobs(self) -> Iterator[Job]:
        for cell in self.todo:
            job = self._learning_job(str(cell), [cell], self.cost(cell, self._gpu))
            yield job._replace(rule=f"{job.rule}_cell")

    def _packed_jobs(self) -> Iterator[Job]:
        for (task, learner), curve in itertools.groupby(self.todo, lambda cell: cell[:2]):
            for cells, cost in self._packs(curve):
                low, high = cells[0].size, cells[-1].size
                sizes = low if low == high else f"{low}-{high}"
                name = f"{task}/{learner}/n={sizes}" if len(cells) > 1 else str(cells[0])
                yield self._learning_job(name, cells, cost)

    def _packs(self, curve: Iterable[Cell]) -> Iterator[tuple[list[Cell], Cost]]:
        """The seeds of a size stay together, since small models are trained many at a time."""
        pack: list[Cell] = []
        total = Cost(0, 0, 0)
        for _, group in itertools.groupby(curve, lambda cell: cell.size):
            cells = list(group)
            each = self.cost(cells[0], self._gpu)
            if pack and total.seconds + each.seconds * len(cells) > JOB_SECONDS:
                yield pack, total
                pack, total = [], Cost(0, 0, 0)
            pack += cells
            total = Cost(total.seconds + each.seconds * len(cells), max(total.memory_mb, each.memory_mb), 0)
        yield pack, total

    def _learning_job(self, name: str, cells: list[Cell], cost: Cost) -> Job:
        learner = cells[0].learner
        job = Job("learn", name, learner, cells, self._gate, cost.seconds, cost.memory_mb)
        if not (choice := self.study.learners[learner]).is_transformer:
            return job
        return job._replace(
            rule="fine_tune",
            needs=self._plan_model(learner) + self._gate,
            seconds=cost.seconds + START_SECONDS,
            large=choice.settings.size is None,
        )
