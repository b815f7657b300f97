"""Informedness and its parts (Elsner & Black, equation 1)."""

from collections.abc import Sequence
from typing import NamedTuple

from phonosweep.words import Pair, Word


class Scores(NamedTuple):
    """Shares of whole words that are right. A score with no words to judge by is None, never 0."""

    informedness: float | None
    tpr: float | None
    """Among the words that change."""
    tnr: float | None
    """Among the words that do not."""
    accuracy: float | None


def score(test: Sequence[Pair], predictions: Sequence[Word]) -> Scores:
    changed: list[bool] = []
    unchanged: list[bool] = []
    for (word, target), predicted in zip(test, predictions, strict=True):
        (unchanged if word == target else changed).append(predicted == target)
    tpr, tnr = _share(changed), _share(unchanged)
    informedness = None if tpr is None or tnr is None else tpr + tnr - 1
    return Scores(informedness, tpr, tnr, _share(changed + unchanged))


def _share(outcomes: list[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
