"""What a rule may do at a site, and which such changes the data suggests."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

import numpy as np

from phonosweep.learners.rules.classes import Bundle, Classes
from phonosweep.learners.rules.evidence import Stage
from phonosweep.learners.rules.tape import Strings

_MAX_SET_FEATURES = 4  # a larger change is cheaper to name by its result
_MAX_AGREEING_FEATURES = 12
_MAX_EDITS = 48  # only the commonest edits suggest changes
_MAX_JOINED = 8  # and only the commonest of those are joined in pairs

# A context that has the value which the rule writes (assimilation), or its opposite, is likelier than others.
_SAME_VALUE_BITS = 2.0
_OPPOSITE_VALUE_BITS = 5.0
_OPPOSITE = {"+": "-", "-": "+", "0": "0"}


class Kind(Enum):
    WRITE = auto()
    """Write a string, which may be empty."""
    SET = auto()
    """Set features."""
    AGREE = auto()
    """Take features from the source, a segment of the context."""
    DISAGREE = auto()
    COPY = auto()
    """Write the source."""
    WRITE_IF_SAME = auto()
    """Write a string where the target and the source are the same segment."""


class Plan(NamedTuple):
    kind: Kind
    inserts: bool = False
    string: int = 0
    values: Bundle = ()
    features: tuple[int, ...] = ()

    @property
    def has_source(self) -> bool:
        return self.kind not in (Kind.WRITE, Kind.SET)

    def written(self, source: tuple[str, ...]) -> dict[int, str] | None:
        """The values that a source gives, or None if it has none of the features."""
        if all(source[feature] == "0" for feature in self.features):
            return None
        flip = self.kind is Kind.DISAGREE
        return {feature: _OPPOSITE[source[feature]] if flip else source[feature] for feature in self.features}


@dataclass(frozen=True, eq=False)
class Change:
    plan: Plan
    table: np.ndarray
    """The result for each symbol, or nothing, and each source. Without a source there is one column."""
    cost: float
    hints: dict[int, float]
    """Classes that cost less in this change's context."""


class Changes:
    """Makes each change once, so that changes compare by identity."""

    def __init__(self, classes: Classes, strings: Strings) -> None:
        self._classes, self._inventory, self._strings = classes, classes.inventory, strings
        self._made: dict[Plan, Change] = {}
        self._segment_bits = math.log2(self._inventory.count + 1)
        self._feature_bits = math.log2(len({feature for feature, _ in classes.atoms}) + 1)

    def suggested(self, stage: Stage) -> list[Change]:
        plans = dict.fromkeys([*self._plans(stage, inserts=False), *self._plans(stage, inserts=True)])
        for plan in plans:
            if plan not in self._made:
                self._made[plan] = Change(plan, self._table(plan), self._cost(plan), self._hints(plan))
        return [self._made[plan] for plan in plans]

    def _plans(self, stage: Stage, inserts: bool) -> Iterator[Plan]:
        sites = stage.needs(inserts)
        counts = Counter(
            zip(
                stage.tape.holding(sites, inserts).tolist(),
                stage.wanted(sites, inserts).tolist(),
                strict=True,
            )
        )
        edits = [edit for edit, _ in counts.most_common(_MAX_EDITS)]
        for _, new in edits:
            yield Plan(Kind.WRITE, inserts, new)
            if not inserts and new == self._inventory.nothing:
                yield Plan(Kind.WRITE_IF_SAME, string=new)
        if len({new for _, new in edits if new < self._inventory.count}) > 1:
            yield Plan(Kind.COPY, inserts)
        yield from self._feature_plans(
            [(old, found) for old, new in edits if (found := self._inventory.difference(old, new))]
        )

    def _feature_plans(self, differences: list[tuple[int, dict[int, str]]]) -> Iterator[Plan]:
        bundles = list(dict.fromkeys(tuple(values.items()) for _, values in differences))
        sets = [tuple(dict(bundle)) for bundle in bundles]
        for one, other in combinations(bundles[:_MAX_JOINED], 2):
            if dict(one).keys() & dict(other).keys():
                sets.append(tuple(sorted(dict(one) | dict(other))))
                if len(joined := tuple(sorted({*one, *other}))) == len(sets[-1]):
                    bundles.append(joined)
        for bundle in bundles:
            if len(bundle) <= _MAX_SET_FEATURES:
                yield Plan(Kind.SET, values=bundle)
                yield from (Plan(Kind.SET, values=(value,)) for value in bundle)

        varied: dict[int, set[int]] = defaultdict(set)
        for old, values in differences:
            varied[old] |= values.keys()
        sets += [tuple(sorted(features)) for features in varied.values()]
        # Agreement must earn its variable: the data shows both values, or a target that has none.
        seen = {value for _, values in differences for value in values.items()}
        open_features = {feature for feature, value in seen if value == "+" and (feature, "-") in seen} | {
            feature
            for old, values in differences
            for feature in values
            if self._inventory.values[old][feature] == "0"
        }
        for features in sets:
            if len(features) <= _MAX_AGREEING_FEATURES and open_features.intersection(features):
                yield Plan(Kind.AGREE, features=features)
                if len(features) == 1:
                    yield Plan(Kind.DISAGREE, features=features)

    def _table(self, plan: Plan) -> np.ndarray:
        inventory = self._inventory
        count = inventory.count
        table = np.arange(inventory.nothing + 1)[:, None].repeat(
            inventory.width if plan.has_source else 1, axis=1
        )
        targets = inventory.nothing if plan.inserts else slice(count)
        match plan.kind:
            case Kind.WRITE:
                table[targets] = plan.string
            case Kind.SET:
                table[: inventory.width, 0] = inventory.changed(dict(plan.values))
            case Kind.COPY:
                table[targets, :count] = np.arange(count)
            case Kind.WRITE_IF_SAME:
                table[range(count), range(count)] = plan.string
            case _:
                for source, values in enumerate(inventory.values):
                    if written := plan.written(values):
                        table[: inventory.width, source] = inventory.changed(written)
        return table

    def _cost(self, plan: Plan) -> float:
        """Bits to pick the kind of change, and then its segments or features."""
        segments = self._strings.lengths[plan.string] * self._segment_bits
        match plan.kind:
            case Kind.WRITE:
                return 2.5 + segments if segments else 4.0
            case Kind.SET:
                return 2.0 + len(plan.values) * self._feature_bits
            case Kind.AGREE | Kind.DISAGREE:
                kind = 2.5 if plan.kind is Kind.AGREE else 5.0
                return (
                    kind
                    + len(plan.features) * self._feature_bits
                    - math.log2(math.factorial(len(plan.features)))
                )
            case _:
                return 6.0

    def _hints(self, plan: Plan) -> dict[int, float]:
        atoms, hints = self._classes.atoms, dict[int, float]()
        for feature, value in plan.values:
            same, opposite = atoms.get((feature, value), 0), atoms.get((feature, _OPPOSITE[value]), 0)
            bits = _SAME_VALUE_BITS + math.log2(len(plan.values))
            hints |= {same & atom: bits + self._classes.cost(atom) for atom in atoms.values()}
            hints |= {opposite: _OPPOSITE_VALUE_BITS, same: bits}
        return {
            members: bits for members, bits in hints.items() if members and bits < self._classes.cost(members)
        }
