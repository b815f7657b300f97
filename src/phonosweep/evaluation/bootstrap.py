"""Seeded bootstrap intervals. None depends on the order of its values or on any other group.

median_interval   the median with its 95% percentile interval, as in Elsner & Black's tables
summarize         those for each task, learner and size
mean_margins      how far a mean, or a difference of two, may be from the truth
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

SEED = 0
RESAMPLES = 9_999
MAX_RESAMPLES = 200_000
_BATCH = 1_000
ALPHA = 0.05
SUMMARY_COLUMNS = ["task", "learner", "size", "n", "median", "ci_low", "ci_high"]


def median_interval(values: np.ndarray) -> tuple[int, float, float, float]:
    """The count of defined values, their median, and its interval, which takes two values or more."""
    defined = np.sort(values[~np.isnan(values)])
    count = len(defined)
    if count < 2:
        return count, defined[0] if count else np.nan, np.nan, np.nan
    lower, upper = _middle_ranks(count)
    low, high = np.quantile((defined[lower] + defined[upper]) / 2, [ALPHA / 2, 1 - ALPHA / 2])
    return count, float(np.median(defined)), low, high


@cache
def _middle_ranks(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Which of the sorted values lie in the middle of each resample.

    Order statistics of uniform draws follow beta distributions, so no resample need be built.
    """
    rng, rank = np.random.default_rng(SEED), (count + 1) // 2
    lower = rng.beta(rank, count + 1 - rank, RESAMPLES)
    upper = lower if count % 2 else lower + (1 - lower) * rng.beta(1, count - rank, RESAMPLES)
    return (lower * count).astype(int).clip(max=count - 1), (upper * count).astype(int).clip(max=count - 1)


def summarize(scores: pd.DataFrame) -> pd.DataFrame:
    """Median informedness for each task, learner and size, in the order in which they first come."""
    groups = (
        scores["informedness"].astype(float).groupby([scores[key] for key in SUMMARY_COLUMNS[:3]], sort=False)
    )
    rows = [(*key, *median_interval(values.to_numpy())) for key, values in groups]
    return pd.DataFrame(rows, columns=SUMMARY_COLUMNS)


def mean_margins(samples: Sequence[np.ndarray], alphas: Sequence[float]) -> list[float]:
    """Half-widths of intervals for the mean of one sample, or the difference of two independent means.

    This is the symmetric studentized bootstrap, which keeps its level on a dozen skewed values where
    the percentile bootstrap does not. It is never narrower than Student's interval.
    """
    from scipy.special import stdtrit  # slow to import, and `summarize` does without

    centred = sorted((np.sort(sample) - np.sort(sample).mean() for sample in samples), key=np.ndarray.tolist)
    counts, levels = np.array([len(sample) for sample in centred]), 1 - np.array(alphas)
    # If nearly all seeds tie, as at the ceiling, their spread says little. This share of runs could have
    # gone unseen, and each might be off by 1.
    dissenting = sum(len(each) - np.unique_counts(each.round(9)).counts.max() for each in centred)
    unseen = (1 - ((1 - levels) / 2) ** (1 / counts.min())) * (dissenting <= 2)
    if not dissenting:
        return unseen.tolist()
    variances = np.array([sample.var(ddof=1) for sample in centred]) / counts
    error = np.sqrt(variances.sum())
    freedom = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    resamples = int(np.clip(20 / min(alphas), RESAMPLES, MAX_RESAMPLES))
    bootstrapped = np.quantile(_pivots(centred, error, resamples), levels)
    return np.max([error * bootstrapped, error * stdtrit(freedom, (1 + levels) / 2), unseen], axis=0).tolist()


def _pivots(centred: Sequence[np.ndarray], error: float, resamples: int) -> np.ndarray:
    """How many of its own standard errors each resample lies from the estimate."""
    rng, pivots = np.random.default_rng(SEED), []
    for _ in range(0, resamples, _BATCH):
        drawn = [sample[rng.integers(len(sample), size=(len(sample), _BATCH))] for sample in centred]
        shifts = np.subtract.reduce([each.mean(axis=0) for each in drawn])
        errors = np.sqrt(sum(each.var(axis=0, ddof=1) / len(each) for each in drawn))
        # A resample may have no spread at all, which would make the interval endless.
        pivots.append(np.abs(shifts) / np.maximum(errors, error / 4))
    return np.concatenate(pivots)
