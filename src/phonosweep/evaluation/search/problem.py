"""What a search looks in, and what it must reach.

Pool        the pool of pairs, as segments or as one set of features sees it
Problem     a pool, a direction and a k, with the gold machine that SOSFIA returns on the whole pool
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from phonosweep.learners.subregular.factoring import VALUE_NAMES, FeatureSample, FeatureSet, translate_all
from phonosweep.learners.subregular.induction import (
    Faithful,
    Prefix,
    Row,
    common_outputs,
    count_errors,
    oriented,
    sosfia,
)
from phonosweep.learners.subregular.settings import Direction
from phonosweep.transducers.machine import Transducer
from phonosweep.transducers.skeleton import END, IslMachine

Indices = NDArray[np.intp]
Tapes = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Pool:
    name: str
    rows: Sequence[Row]
    """Distinct, and longest first."""
    faithful: Sequence[Faithful]
    row_of_word: Indices
    """The row onto which each word of the segmental pool projects."""
    input_names: Mapping[str, str]
    output_names: Mapping[str, str]

    def rows_of(self, words: Indices) -> list[int]:
        """The rows onto which some words project, in order."""
        return np.flatnonzero(np.bincount(self.row_of_word[words])).tolist()

    @cached_property
    def changed(self) -> NDArray[np.bool_]:
        inputs = [row[0] for row in self.rows]
        copies = (translate_all(inputs, str.maketrans(dict(tape))) for tape in self.faithful)
        return np.array(
            [row != copy for row, copy in zip(self.rows, zip(inputs, *copies, strict=True), strict=True)]
        )

    @cached_property
    def groups(self) -> tuple[Indices, Indices, Indices]:
        """The rows of one symbol; the other unchanged rows; the other changed rows."""
        single = np.array([len(row[0]) == 1 for row in self.rows])
        return (
            np.flatnonzero(single),
            np.flatnonzero(~single & ~self.changed),
            np.flatnonzero(~single & self.changed),
        )


def segment_pool(rows: Sequence[Row], names: Mapping[str, str]) -> Pool:
    faithful = {row[0]: row[0] for row in rows if len(row[0]) == 1}
    return Pool("segments", rows, [faithful], np.arange(len(rows)), names, names)


def feature_pool(sample: FeatureSample, features: FeatureSet) -> Pool:
    """Identical projected pairs merge. The set must be a function, so that inputs alone tell pairs apart."""
    view = sample.view(features)
    first_word: dict[str, int] = {}
    firsts = list(map(first_word.setdefault, translate_all(sample.inputs, view.symbols), count()))
    distinct = FeatureSample(
        [sample.rows[word] for word in first_word.values()], sample.features, sample.values
    )
    symbols = sorted(word for word in first_word if len(word) == 1)
    return Pool(
        name=sample.name(features),
        rows=distinct.project(view, len(features)),
        faithful=[{symbol: tape[symbol] for symbol in symbols} for tape in view.faithful],
        row_of_word=np.searchsorted(list(first_word.values()), firsts),
        input_names=view.names,
        output_names=VALUE_NAMES,
    )


@dataclass(frozen=True, eq=False)
class Problem:
    pool: Pool
    direction: Direction
    k: int

    @cached_property
    def rows(self) -> Sequence[Row]:
        return oriented(self.pool.rows, self.direction)

    @cached_property
    def gold(self) -> list[IslMachine]:
        return sosfia(Prefix(self.rows), self.k, self.pool.faithful)

    def fits(self) -> bool:
        """Whether the gold machine gets the whole pool right."""
        return not any(
            count_errors(machine, ((row[0], row[tape]) for row in reversed(self.rows)), faithful, limit=1)
            for tape, (machine, faithful) in enumerate(
                zip(self.gold, self.pool.faithful, strict=True), start=1
            )
        )

    def is_taught_by(self, words: Indices) -> bool:
        """Learn afresh from some words of the segmental pool."""
        rows = [self.rows[row] for row in self.pool.rows_of(words)]
        return sosfia(Prefix(rows), self.k, self.pool.faithful) == self.gold

    def transducer(self) -> Transducer:
        """The gold machine's first tape, which is the target's."""
        return self.gold[0].spell_out(self.pool.faithful[0], self.pool.input_names, self.pool.output_names)

    @cached_property
    def heads(self) -> list[str]:
        """The first k symbols of each row's input, counting END."""
        shared: dict[str, str] = {}  # one object for each head, so that each is hashed once
        return [shared.setdefault(head := (row[0] + END)[: self.k], head) for row in self.rows]

    @cached_property
    def final_common(self) -> dict[str, Tapes]:
        """The common output of each head in the whole pool."""
        by_head = defaultdict(list)
        for head, row in zip(self.heads, self.rows, strict=True):
            by_head[head].append(row)
        return {head: tuple(common_outputs(rows)) for head, rows in by_head.items()}

    @cached_property
    def gold_outputs(self) -> dict[str, Tapes]:
        """What every transition writes, by window. The empty window is the start transition."""
        states = {
            state for head in self.final_common for end in range(self.k) if END not in (state := head[:end])
        }
        return {"": tuple(machine.initial for machine in self.gold)} | {
            state + symbol: tuple(
                machine.unfaithful.get(state + symbol, default)
                for machine, default in zip(self.gold, defaults, strict=True)
            )
            for state in sorted(states)
            for symbol, defaults in self.defaults.items()
        }

    @cached_property
    def defaults(self) -> dict[str, Tapes]:
        """What END and each symbol, in code-point order, write when the sample says nothing."""
        faithful = self.pool.faithful
        return {
            symbol: tuple(tape.get(symbol, "") for tape in faithful) for symbol in [END, *sorted(faithful[0])]
        }
