"""Verdicts on learning curves.

compare           the difference in area for each comparison, with its interval and verdict
claim_verdicts    one verdict for each claim
examples_needed   the size at which each curve reaches a given informedness

They read one row for each planned cell: task, learner, size, seed, informedness and `missing`.
The seed is the unit of resampling, since the training sets of one seed may be nested.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import bdtr

from phonosweep.evaluation.bootstrap import ALPHA, mean_margins
from phonosweep.evaluation.settings import Comparison, Curve, TaskDesign

MIN_SEEDS = 5
"""With fewer there is no interval and no verdict."""
HOLDS, REVERSED, UNDECIDED = "holds", "reversed", "undecided"
NOT_REACHED = "not reached"
COMPARISON_COLUMNS = [
    *("claim", "task", "learner", "other_task", "other_learner", "min_size", "max_size", "paired", "n"),
    *("difference", "ci_low", "ci_high", "corrected_low", "corrected_high", "verdict", "note"),
]
NEEDED_COLUMNS = ["task", "learner", "target", "n", "size", "ci_low", "ci_high", "note"]


class IncompleteCurveError(Exception):
    """Says why a curve cannot be judged."""


def _by_curve(cells: pd.DataFrame) -> dict[Curve, pd.DataFrame]:
    return {Curve(*key): rows for key, rows in cells.groupby(["task", "learner"], sort=False)}


def _runs(cells: pd.DataFrame | None, curve: Curve, sizes: Sequence[int]) -> pd.DataFrame:
    """Informedness by seed and size, without the seeds for which it is undefined somewhere."""
    name = f"{curve.learner} on {curve.task}"
    if cells is None:
        raise IncompleteCurveError(f"{name} was not run")
    wanted = cells["seed"].nunique() * len(sizes)
    finished = cells[cells["size"].isin(sizes) & ~cells["missing"]]
    if len(finished) < wanted:  # the runs that fail or come last are seldom a fair sample
        raise IncompleteCurveError(f"{name} lacks {wanted - len(finished)} of {wanted} runs")
    return finished.pivot(index="seed", columns="size", values="informedness").dropna()


def _areas(runs: pd.DataFrame) -> pd.Series:
    """Each seed's area under the curve, divided by the range of sizes: its mean height."""
    sizes = runs.columns.to_numpy(float)
    if len(sizes) == 1:
        return runs.iloc[:, 0]
    return pd.Series(np.trapezoid(runs.to_numpy(), sizes) / (sizes[-1] - sizes[0]), runs.index)


def compare(
    cells: pd.DataFrame, comparisons: Sequence[Comparison], tasks: Mapping[str, TaskDesign]
) -> pd.DataFrame:
    """A verdict follows the corrected interval, so that the chance of any wrong one is at most 5%."""
    curves = _by_curve(cells)
    tests = [(comparison, *pair) for comparison in comparisons for pair in comparison.curves()]
    rows = []
    for comparison, better, worse in tests:
        sizes = comparison.shared_sizes(tasks[better.task], tasks[worse.task])
        paired = tasks[better.task].split_id == tasks[worse.task].split_id
        described = (comparison.title, *better, *worse, sizes[0], sizes[-1], paired)
        try:
            first, second = (_areas(_runs(curves.get(curve), curve, sizes)) for curve in (better, worse))
            outcome = _judge(first, second, paired, len(tests))
        except IncompleteCurveError as reason:
            outcome = {"verdict": UNDECIDED, "note": str(reason)}
        rows.append(dict(zip(COMPARISON_COLUMNS, described, strict=False)) | outcome)
    return pd.DataFrame(rows, columns=COMPARISON_COLUMNS).astype({"n": "Int64"})


def _judge(first: pd.Series, second: pd.Series, paired: bool, tests: int) -> dict[str, object]:
    samples = [(first - second).dropna()] if paired else [first, second]
    seeds = min(map(len, samples))
    difference = samples[0].mean() if paired else first.mean() - second.mean()
    if seeds < MIN_SEEDS:
        note = f"a verdict needs {MIN_SEEDS} seeds with defined scores, not {seeds}"
        return {"n": seeds, "difference": difference, "verdict": UNDECIDED, "note": note}
    margin, corrected = mean_margins([sample.to_numpy() for sample in samples], [ALPHA, ALPHA / tests])
    return {
        "n": seeds,
        "difference": difference,
        "ci_low": difference - margin,
        "ci_high": difference + margin,
        "corrected_low": difference - corrected,
        "corrected_high": difference + corrected,
        "verdict": HOLDS if difference > corrected else REVERSED if difference < -corrected else UNDECIDED,
        "note": "",
    }


def claim_verdicts(compared: pd.DataFrame) -> pd.DataFrame:
    """A claim holds if all its comparisons do, and is reversed if any is."""
    rows = []
    for claim, verdicts in compared.groupby("claim", sort=False)["verdict"]:
        holding, reverse, undecided = (int((verdicts == each).sum()) for each in (HOLDS, REVERSED, UNDECIDED))
        verdict = REVERSED if reverse else UNDECIDED if undecided else HOLDS
        rows.append((claim, verdict, holding, reverse, undecided))
    return pd.DataFrame(rows, columns=["claim", "verdict", HOLDS, REVERSED, UNDECIDED])


def examples_needed(cells: pd.DataFrame, tasks: Mapping[str, TaskDesign], target: float) -> pd.DataFrame:
    """The first size that was run at which the median reaches the target, with a 95% interval."""
    rows = []
    for curve, own in _by_curve(cells).items():
        try:
            outcome = _crossing(_runs(own, curve, tasks[curve.task].sizes), target)
        except IncompleteCurveError as reason:
            outcome = {"note": str(reason)}
        rows.append({**curve._asdict(), "target": target, **outcome})
    return pd.DataFrame(rows, columns=NEEDED_COLUMNS, dtype=object)


def _crossing(runs: pd.DataFrame, target: float) -> dict[str, object]:
    if not (seeds := len(runs)):
        return {"n": 0, "note": "informedness is undefined"}

    def first_reached(curve: np.ndarray) -> int | str:
        reached = runs.columns[curve >= target - 1e-9]  # 0.9 may come out of a sum as 0.8999999999999999
        return int(reached[0]) if len(reached) else NOT_REACHED

    ranked = np.sort(runs.to_numpy(), axis=0)
    found = {"n": seeds, "size": first_reached(np.median(ranked, axis=0))}
    # The sign test: the true median lies within all but this many runs from either end.
    outside = int((bdtr(np.arange(seeds), seeds, 0.5) <= ALPHA / 2).sum()) - 1
    if outside < 0:
        return found | {"note": f"an interval needs 6 seeds with defined scores, not {seeds}"}
    low, high = first_reached(ranked[-1 - outside]), first_reached(ranked[outside])
    return found | {"ci_low": low, "ci_high": high, "note": ""}
