"""The interface that every learner has, built in or a user's own."""

from collections.abc import Sequence
from typing import Protocol

from phonosweep.phonology.chart import Chart
from phonosweep.words import Pair, Word


class Learner(Protocol):
    """Made afresh for each fit, with its settings as keyword arguments.

    It may also have `describe() -> str`, which shows a linguist what it learned, and
    `machines() -> dict[str, Transducer]`, whose transducers can be drawn and exported.
    """

    def fit(self, pairs: Sequence[Pair], chart: Chart | None, seed: int) -> None:
        """Learn from the pairs. The chart is the task's own, or None where it has none."""

    def predict(self, inputs: Sequence[Word]) -> Sequence[Word]:
        """One output for each input, even for one with segments that `fit` never saw."""
