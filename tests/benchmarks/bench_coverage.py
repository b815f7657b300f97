"""How often the intervals of comparisons, and of the examples needed, hold a known truth."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from phonosweep.evaluation.comparisons import NOT_REACHED, examples_needed
from phonosweep.evaluation.settings import TaskDesign

sys.path.insert(0, str(Path(__file__).parent.parent))
from evaluation.simulated_scores import RISING, SCENARIOS, SLOWER, Scenario, coverage, curves

TRIALS = 1000


def needed_coverage(seeds, trials=300, target=0.8):
    rng, sizes = np.random.default_rng(2), tuple(range(2, 42, 2))
    log_odds = np.linspace(-1, 4, len(sizes))
    truth = sizes[np.argmax(np.median(curves(rng, log_odds, rng.normal(0, 0.7, 100_000)), axis=0) >= target)]
    index = pd.MultiIndex.from_product(
        [range(trials), range(seeds), sizes], names=["learner", "seed", "size"]
    )
    scores = curves(rng, log_odds, rng.normal(0, 0.7, trials * seeds)).ravel()
    cells = index.to_frame(index=False).assign(task="t", informedness=scores, missing=False)
    needed = examples_needed(cells, {"t": TaskDesign(sizes, "", "")}, target)
    low, high = (
        needed[end].map(lambda size: 99 if size == NOT_REACHED else size) for end in ("ci_low", "ci_high")
    )
    return ((low <= truth) & (truth <= high)).mean()


if __name__ == "__main__":
    print(f"{'difference in area':42}   95%   99.5%")
    rare = {"one seed in ten learns nothing": Scenario(16, RISING, SLOWER, collapse=0.1)}
    for name, scenario in (SCENARIOS | rare).items():
        print(f"{name:42}", *(f"{share:6.1%}" for share in coverage(scenario, TRIALS, (0.05, 0.005))))
    for seeds in (6, 10, 16):
        print(f"{f'examples needed, {seeds} seeds':42} {needed_coverage(seeds):6.1%}")
