"""The subsequential transducer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from phonosweep.words import Word


class Arc(NamedTuple):
    output: Word
    target: int


@dataclass(frozen=True)
class Transducer:
    """A deterministic transducer that starts in state 0."""

    arcs: Sequence[Mapping[str, Arc]]
    """For each state, the arc that reads each symbol."""
    finals: Mapping[int, Word]
    """The states in which a word may end, and what each then writes."""
    initial_output: Word = ()
    state_names: Sequence[str] = ()
    """Labels for drawings. Without them, states go by number."""

    def apply(self, word: Word) -> Word | None:
        """The output, or None for a word that the machine does not accept."""
        state, output = 0, list(self.initial_output)
        for symbol in word:
            if (arc := self.arcs[state].get(symbol)) is None:
                return None
            written, state = arc
            output += written
        return (*output, *self.finals[state]) if state in self.finals else None
