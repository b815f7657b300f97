import numpy as np
import pandas as pd
import pytest
from evaluation.simulated_scores import SCENARIOS, coverage
from scipy import stats

from phonosweep.evaluation.bootstrap import mean_margins, median_interval, summarize


@pytest.mark.parametrize("count", [2, 3, 10, 16, 41, 200])
def test_the_median_interval_is_the_percentile_bootstrap(count):
    values = np.random.default_rng(count).random(count)
    medians = stats.bootstrap(
        (values,), np.median, method="percentile", rng=np.random.default_rng(5)
    ).bootstrap_distribution
    n, median, low, high = median_interval(values)
    assert (n, median) == (count, np.median(values))
    assert np.quantile(medians, 0.017) <= low <= np.quantile(medians, 0.033)
    assert np.quantile(medians, 0.967) <= high <= np.quantile(medians, 0.983)


def test_the_ceiling_has_an_interval():
    assert median_interval(np.ones(16)) == (16, 1, 1, 1)


def test_undefined_scores_are_left_out_and_one_run_has_no_interval():
    np.testing.assert_equal(median_interval(np.array([np.nan, 0.8, np.nan])), (1, 0.8, np.nan, np.nan))
    np.testing.assert_equal(median_interval(np.array([np.nan])), (0, np.nan, np.nan, np.nan))


def test_a_summary_depends_neither_on_row_order_nor_on_other_groups():
    rng = np.random.default_rng(0)
    scores = pd.DataFrame(
        [(task, "x", 2, rng.random()) for task in "abc" for _ in range(16)],
        columns=["task", "learner", "size", "informedness"],
    )
    alone = summarize(scores[scores["task"] == "c"].sample(frac=1, random_state=1))
    assert alone.iloc[0].tolist() == summarize(scores).iloc[2].tolist()


@pytest.mark.parametrize("name", SCENARIOS)
def test_intervals_cover_a_known_difference(name):
    [covered] = coverage(SCENARIOS[name], trials=300)
    assert covered >= 0.95 - 2.5 * (0.95 * 0.05 / 300) ** 0.5
    assert covered <= 0.985 or "perfect" in name


def test_margins_are_close_to_students_on_normal_scores():
    first, second = np.random.default_rng(3).normal(0, 0.1, (2, 40))
    welch = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert mean_margins([first, second], [0.05])[0] == pytest.approx((welch.high - welch.low) / 2, rel=0.05)
    assert mean_margins([second[::-1], first], [0.05]) == mean_margins([first, second], [0.05])
