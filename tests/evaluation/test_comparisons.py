import numpy as np
import pandas as pd
import pytest
from evaluation.simulated_scores import RISING, curves
from pydantic import ValidationError

from phonosweep.evaluation.comparisons import claim_verdicts, compare, examples_needed
from phonosweep.evaluation.settings import Comparison, TaskDesign

SIZES = (2, 10, 20, 40)
TASKS = {name: TaskDesign(SIZES, "words", split) for name, split in (("t", "1"), ("u", "1"), ("v", "2"))}
A_OVER_B = Comparison(better="a", than="b", tasks="t")


def cells_of(**runs):
    """From task_learner=scores by seed and size."""
    rows = [
        (*name.split("_"), size, seed, score, False)
        for name, by_seed in runs.items()
        for seed, curve in enumerate(by_seed)
        for size, score in zip(SIZES, curve, strict=True)
    ]
    return pd.DataFrame(rows, columns=["task", "learner", "size", "seed", "informedness", "missing"])


def noisy(level, seeds=16, spread=0.02, seed=0):
    return level + np.random.default_rng(seed).normal(0, spread, (seeds, len(SIZES)))


def only(cells, comparison=A_OVER_B):
    [row] = compare(cells, [comparison], TASKS).itertuples()
    return row


def test_the_area_is_a_trapezoid_over_the_range_of_sizes():
    cells = cells_of(t_a=[[0, 0.5, 1, 1]] * 16, t_b=np.zeros((16, 4)))
    assert only(cells).difference == pytest.approx((8 * 0.25 + 10 * 0.75 + 20) / 38)
    assert only(cells, A_OVER_B.model_copy(update={"max_size": 15})).difference == 0.25
    assert only(cells, A_OVER_B.model_copy(update={"max_size": 2})).difference == 0


@pytest.mark.parametrize(("level", "verdict"), [(0.4, "holds"), (0.6, "reversed"), (0.5, "undecided")])
def test_verdicts(level, verdict):
    assert only(cells_of(t_a=noisy(0.5), t_b=noisy(level, seed=1))).verdict == verdict


def test_shared_splits_are_paired_and_others_are_not():
    ease = np.linspace(0, 0.8, 16)[:, None]
    cells = cells_of(t_a=ease + noisy(0.05), u_a=ease + noisy(0, seed=1), v_a=ease + noisy(0, seed=1))
    compared = compare(cells, [Comparison(better="t", than=["u", "v"], learners="a")], TASKS)
    assert compared[["paired", "verdict"]].to_numpy().tolist() == [[True, "holds"], [False, "undecided"]]
    assert claim_verdicts(compared).iloc[0].tolist()[1:] == ["undecided", 1, 0, 1]


def test_identical_seeds_decide_only_a_large_difference():
    perfect = np.ones((16, 4))
    assert only(cells_of(t_a=perfect, t_b=perfect * 0)).verdict == "holds"
    assert only(cells_of(t_a=perfect, t_b=perfect)).verdict == "undecided"
    assert only(cells_of(t_a=perfect[:5], t_b=perfect[:5] - 0.125)).verdict == "undecided"


def test_too_few_seeds_give_no_verdict():
    row = only(cells_of(t_a=noisy(0.9, 4), t_b=noisy(0, 4, seed=1)))
    assert (row.verdict, row.n, np.isnan(row.ci_low)) == ("undecided", 4, True)
    assert "5 seeds" in row.note


def test_a_missing_cell_gives_no_verdict_unless_it_is_out_of_range():
    cells = cells_of(t_a=noisy(0.9), t_b=noisy(0, seed=1))
    cells.loc[3, ["informedness", "missing"]] = np.nan, True
    for gapped in (cells, cells.drop(index=3)):
        assert (only(gapped).verdict, only(gapped).note) == ("undecided", "a on t lacks 1 of 64 runs")
        assert only(gapped, A_OVER_B.model_copy(update={"max_size": 20})).verdict == "holds"
    assert only(cells[cells["learner"] == "b"]).note == "a on t was not run"


def test_a_seed_with_an_undefined_score_is_left_out():
    first = noisy(0.9)
    first[0, 1] = np.nan
    row = only(cells_of(t_a=first, t_b=noisy(0, seed=1)))
    assert (row.n, row.difference) == (15, pytest.approx(0.9, abs=0.02))


def test_the_correction_keeps_false_verdicts_rare():
    rng, learners = np.random.default_rng(0), [f"l{number}" for number in range(9)]
    comparison = Comparison(better=learners[0], than=learners[1:], tasks="t")
    wrong = uncorrected = 0
    for _ in range(40):
        cells = cells_of(**{f"t_{name}": curves(rng, RISING, np.zeros(10)) for name in learners})
        compared = compare(cells, [comparison], TASKS)
        wrong += (compared["verdict"] != "undecided").any()
        uncorrected += (compared["ci_low"] * compared["ci_high"] > 0).any()
    assert wrong <= 4 < uncorrected


def test_examples_needed():
    late = np.tile([0, 0.5, 0.7 + 0.2, 1], (16, 1))
    late[:4, 1], late[:4, 2] = 1, 0  # 4 of 16 runs do not settle a median; 3 would
    cells = cells_of(t_a=late, t_b=noisy(0.5), u_a=late[-5:], u_b=late * np.nan, v_a=late[1:])
    needed = examples_needed(cells, TASKS, 0.9)[["size", "ci_low", "ci_high"]].fillna("")
    assert needed.to_numpy().tolist() == [
        [20, 10, 40],
        ["not reached"] * 3,
        [20, "", ""],
        ["", "", ""],
        [20, 20, 20],
    ]


@pytest.mark.parametrize(
    "fields",
    [{}, {"tasks": "t", "learners": "a"}, {"tasks": []}, {"tasks": "t", "than": ["b", "a"]}],
)
def test_a_comparison_has_two_sides(fields):
    with pytest.raises(ValidationError):
        Comparison(**{"better": "a", "than": "b", **fields})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"better": "a", "than": "c", "tasks": "t"}, "learner 'c'"),
        ({"better": "t", "than": "x", "learners": "a"}, "task 'x'"),
        ({"better": "t", "than": "corpus", "learners": "a"}, "count different things"),
        ({"better": "a", "than": "b", "tasks": "t", "max_size": 1}, "no size"),
    ],
)
def test_a_comparison_is_checked_against_the_study(fields, message):
    with pytest.raises(ValueError, match=message):
        Comparison(**fields).check(TASKS | {"corpus": TaskDesign(SIZES, "types", "3")}, ["a", "b"])
