"""How far a sweep has come, and what the rest will cost."""

import itertools
import shlex
from collections import Counter
from pathlib import Path

from phonosweep.learners.sip.costs import START_SECONDS, pretraining_cost
from phonosweep.sweep.keys import Sweep
from phonosweep.sweep.plan import Plan
from phonosweep.sweep.store import Cell

_STATES = ("done", "failed", "to do")


def status_text(sweep: Sweep, configfile: Path | None) -> str:
    plan, study = Plan(sweep), sweep.study
    causes = {cell: cause for cell in plan.todo if (cause := sweep.store.failure(cell, sweep.key(cell)))}
    todo = set(plan.todo)
    counts = Counter(
        (cell.learner, "failed" if cell in causes else "to do" if cell in todo else "done")
        for cell in sweep.all_cells()
    )
    rows = {name: [counts[name, state] for state in _STATES] for name in study.learners}
    for total, names in (("transformer cells", list(sweep.chains)), ("all cells", list(study.learners))):
        if names:
            rows[total] = [sum(counts[name, state] for name in names) for state in _STATES]
    pretrainings = {chain.pretrained for chain in sweep.chains.values() if chain.pretrained}
    for name, artefacts in (
        ("pretrainings", pretrainings),
        ("searches", set(map(sweep.search, study.searches))),
    ):
        if artefacts:
            done = sum(artefact.record() is not None for artefact in artefacts)
            rows[name] = [done, 0, len(artefacts) - done]

    width = max(map(len, rows))
    lines = [
        f"Study {study.name}, in {sweep.root}/",
        "",
        " " * width + "".join(f"{h:>9}" for h in (*_STATES, "total")),
    ]
    lines += [
        f"{name:<{width}}" + "".join(f"{n:>9,}" for n in (*row, sum(row))) for name, row in rows.items()
    ]
    lines += ["", _cost(plan, todo) if plan.jobs else "Nothing is left to compute."]
    for cell, cause in causes.items():
        # The target comes first, since --configfile would take it for another study.
        command = ["snakemake", "-c1", "-f", str(sweep.store.path(cell))]
        command += ["--configfile", str(configfile)] if configfile else []
        lines += ["", f"{cell} failed: {cause.splitlines()[0]}", f"    {shlex.join(command)}"]
    if causes:
        lines += ["", "On a cluster, put --profile slurm in place of -c1. A plain run retries them all."]
    return "\n".join(lines)


def _cost(plan: Plan, todo: set[Cell]) -> str:
    sweep, rates = plan.sweep, _measured_rates(plan, todo)
    gpu = sweep.study.device != "cpu"
    seconds: dict[bool, float] = {False: 0, True: 0}  # by whether it is training
    megabytes = 0.0
    for _, group in itertools.groupby(plan.todo, lambda cell: cell[:3]):
        cells = list(group)
        cost, learner = plan.cost(cells[0]), cells[0].learner
        seconds[learner in sweep.chains] += len(cells) * cost.seconds * rates.get(learner, 1)
        megabytes += len(cells) * cost.disk_mb
    for job in plan.jobs.values():
        if job.rule == "pretrain" and (spec := sweep.chains[job.subject].specs.pretraining):
            seconds[True] += job.seconds
            megabytes += pretraining_cost(spec, gpu).disk_mb
        elif job.rule == "fine_tune":
            seconds[True] += START_SECONDS
        elif job.rule in ("make_machines", "search"):
            seconds[False] += job.seconds
    hours = f"{seconds[True] / 3600:,.2f} GPU-hours, " if gpu and seconds[True] else ""
    hours += f"{(seconds[False] + (0 if gpu else seconds[True])) / 3600:,.2f} CPU-hours"
    basis = (
        f"from measured times for {', '.join(rates)}" if rates else "estimated; nothing has been timed yet"
    )
    return f"Left: {len(plan.jobs):,} jobs, {hours} and {megabytes:,.0f} MB of disk ({basis})."


def _measured_rates(plan: Plan, todo: set[Cell]) -> dict[str, float]:
    """For each learner, measured over estimated time, from one finished seed of each task and size."""
    sweep = plan.sweep
    timed: dict[str, list[tuple[float, float]]] = {}
    for cell in {cell[:3]: cell for cell in sweep.all_cells() if cell not in todo}.values():
        if record := sweep.store.read(cell, sweep.key(cell)):
            timed.setdefault(cell.learner, []).append((record["seconds"], plan.cost(cell).seconds))
    return {name: sum(a for a, _ in times) / sum(b for _, b in times) for name, times in timed.items()}
