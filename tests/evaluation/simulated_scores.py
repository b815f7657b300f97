"""Learning curves whose true areas are known, scored on test sets as small as the paper's."""

from typing import NamedTuple

import numpy as np

from phonosweep.evaluation.bootstrap import mean_margins


class Scenario(NamedTuple):
    seeds: int
    first: tuple[float, ...]
    """At each size, the log odds of getting a changed word right."""
    second: tuple[float, ...]
    paired: bool = True
    collapse: float = 0.0
    """How often a seed of the second learner learns nothing at any size."""


RISING, SLOWER = (-1, 0.5, 2, 3), (-1.5, -0.5, 1, 2.5)
SCENARIOS = {
    "16 seeds": Scenario(16, RISING, SLOWER),
    "16 seeds, unpaired": Scenario(16, RISING, SLOWER, paired=False),
    "10 seeds": Scenario(10, RISING, SLOWER),
    "5 seeds": Scenario(5, RISING, SLOWER),
    "5 seeds, unpaired": Scenario(5, RISING, SLOWER, paired=False),
    "no difference": Scenario(16, RISING, RISING),
    "both near the ceiling": Scenario(16, (3, 5, 7, 9), (2.5, 4, 6, 8)),
    "one size, one learner perfect": Scenario(16, (30,), (4,)),
    "one size, one learner perfect, 5 seeds": Scenario(5, (30,), (3,)),
}


def curves(rng, log_odds, ease):
    """Seeds by sizes. `ease` is what each seed's split adds to the log odds."""
    chance = 1 / (1 + np.exp(-(np.array(log_odds) + ease[:, None])))
    return rng.binomial(8, chance) / 8 - rng.binomial(32, (1 - chance) / 20) / 32


def areas(rng, scenario, seeds):
    ease = rng.normal(0, 0.7, (2, seeds))
    first = curves(rng, scenario.first, ease[0]).mean(axis=1)
    second = curves(rng, scenario.second, ease[0 if scenario.paired else 1]).mean(axis=1)
    return first, second * (rng.random(seeds) >= scenario.collapse)


def coverage(scenario, trials, alphas=(0.05,)):
    """The share of intervals that hold the true difference, at each level."""
    rng = np.random.default_rng(1)
    truth = np.subtract(*areas(rng, scenario, 100_000)).mean()
    covered = []
    for _ in range(trials):
        first, second = areas(rng, scenario, scenario.seeds)
        margins = mean_margins([first - second] if scenario.paired else [first, second], alphas)
        covered.append(abs(first.mean() - second.mean() - truth) <= np.array(margins))
    return np.mean(covered, axis=0)
