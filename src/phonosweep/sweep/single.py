"""Fitting one learner outside any study."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from phonosweep.learners.base import Learner
from phonosweep.learners.lookup import LearnerChoice, fit
from phonosweep.phonology.chart import Chart
from phonosweep.settings import validated
from phonosweep.words import Pair


def learn(
    pairs: Sequence[Pair], learner: str = "rules", chart: Chart | None = None, seed: int = 0, **settings: Any
) -> Learner:
    """`learner` is a built-in one's name, or the path of a Python file."""
    return fitted(choose(learner, settings), pairs, chart, seed)


def choose(learner: str, settings: dict[str, Any]) -> LearnerChoice:
    return validated(
        LearnerChoice, settings | {"file" if learner.endswith(".py") else "kind": learner}, Path()
    )


def fitted(choice: LearnerChoice, pairs: Sequence[Pair], chart: Chart | None, seed: int) -> Learner:
    made = choice.make(_cached_model(choice) if choice.is_transformer else None)
    fit(made, pairs, chart, seed)
    return made


def _cached_model(choice: LearnerChoice) -> Path:
    """The workflow's own steps, run once for each user in place of once for each study."""
    from platformdirs import user_cache_path

    from phonosweep.sweep import artefacts
    from phonosweep.sweep.keys import ModelChain

    chain = ModelChain.under(user_cache_path("phonosweep"), choice)
    if not chain.model.record():
        print(f"Making {choice.kind} once, in {chain.model.folder}", file=sys.stderr)
        artefacts.download_weights(chain)
        artefacts.make_machines(chain)
        artefacts.once(chain.pretrained, lambda _: artefacts.pretrain(chain, "auto"))
    return chain.model.folder
