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
from phonosweep.learners.rules.inventory import bits
from phonosweep.learners.rules.tape import Strings

_MAX_SET_FEATURES = 4  # a larger change is cheaper to name by its result
_MAX_AGREEING_FEATURES = 12
_MAX_EDITS = 48  # only the commonest edits suggest changes
_MAX_RARITY = 12  # an edit so much rarer than another is not joined to it
_FEW_EDITS = 6  # among more than these, an edit seen once is too likely noise to share a rule
_MAX_JOINED = 12  # and only the commonest of those are joined in pairs

# A context that has the value which the rule writes (assimilation), or its opposite, is likelier than others.
_SAME_VALUE_BITS = 2.0
_OPPOSITE_VALUE_BITS = 5.0
_OPPOSITE = {"+": "-", "-": "+", "0": "0"}


class Kind(Enum):
    WRITE = auto()
    """Write a string, which may be empty."""
    SET = auto()
    """Set features."""
    MAP = auto()
    """Write a string of its own for each target, where no features relate them."""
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
    pairs: tuple[tuple[int, int], ...] = ()
    values: Bundle = ()
    features: tuple[int, ...] = ()
    fills: tuple[int, ...] = ()
    """Features that the target must lack: the data shows them filled in, and never overwritten."""

    @property
    def has_source(self) -> bool:
        return self.kind not in (Kind.WRITE, Kind.SET, Kind.MAP)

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
    targets: int
    tiers: tuple[int, ...]
    """The segments that have a value for the features which change, and those that contrast in them."""
    cost: float
    unfit_sources: np.ndarray
    """Infinite for each listed class that only the agreeing features can name, and 0 for the others."""
    hints: dict[int, float]
    """Classes that cost less in this change's context."""


class _Edit(NamedTuple):
    old: int
    values: dict[int, str]
    times: int


class Changes:
    """Makes each change once, so that changes compare by identity."""

    def __init__(self, classes: Classes, strings: Strings) -> None:
        self._classes, self._inventory, self._strings = classes, classes.inventory, strings
        self._made: dict[Plan, Change] = {}
        self._segment_bits = math.log2(self._inventory.count + 1)
        self._feature_bits = math.log2(len({feature for feature, _ in classes.atoms}) + 1)

    def suggested(self, stage: Stage) -> list[Change]:
        plans = dict.fromkeys([*self._plans(stage, inserts=False), *self._plans(stage, inserts=True)])
        self._made |= {plan: self._change(plan) for plan in plans if plan not in self._made}
        return [self._made[plan] for plan in plans]

    def _change(self, plan: Plan) -> Change:
        targets = bits(dict(plan.pairs)) if plan.pairs else self._classes.lacking(plan.fills)
        table, unfit = self._table(plan, targets), self._unfit_sources(plan)
        return Change(plan, table, targets, self._tiers(plan), self._cost(plan), unfit, self._hints(plan))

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
        for old, new in edits:
            difference = self._inventory.difference(old, new)
            if (
                len(difference) != 1 or self._inventory.changed(difference)[old] != new
            ):  # else setting it is cheaper
                yield Plan(Kind.WRITE, inserts, new)
            if not inserts and new == self._inventory.nothing:
                yield Plan(Kind.WRITE_IF_SAME, string=new)
        if len({new for _, new in edits if new < self._inventory.count}) > 1:
            yield Plan(Kind.COPY, inserts)
        if not inserts:
            yield from self._maps([edit for edit in edits if counts[edit] > 1 or len(edits) <= _FEW_EDITS])
        differences = [(old, self._inventory.difference(old, new), counts[old, new]) for old, new in edits]
        yield from self._feature_plans([_Edit(*edit) for edit in differences if edit[1]])

    def _maps(self, edits: list[tuple[int, int]]) -> Iterator[Plan]:
        """Each target's commonest edit: of all vowels or consonants, and of those that gain one value."""
        inventory = self._inventory
        groups: dict[object, dict[int, int]] = defaultdict(dict)
        for old, new in edits:
            major = inventory.chart.syllabic(inventory.segments[old])
            for value in (None, *inventory.difference(old, new).items()) if new != inventory.nothing else ():
                groups[major, value].setdefault(old, new)
        for pairs in groups.values():
            differences = [tuple(self._inventory.difference(old, new).items()) for old, new in pairs.items()]
            if len(set(pairs.values())) > 1 and (len(set(differences)) > 1 or not differences[0]):
                yield Plan(Kind.MAP, pairs=tuple(sorted(pairs.items())))

    def _feature_plans(self, edits: list[_Edit]) -> Iterator[Plan]:
        """The edits come commonest first."""
        bundles = list(dict.fromkeys(tuple(edit.values.items()) for edit in edits))
        sets = [tuple(dict(bundle)) for bundle in bundles]
        for one, other in combinations(edits[:_MAX_JOINED], 2):
            if one.values.keys() & other.values.keys() and one.times <= _MAX_RARITY * other.times:
                sets.append(tuple(sorted(one.values | other.values)))
                if (joined := one.values | other.values) == other.values | one.values:
                    bundles.append(tuple(sorted(joined.items())))
        varied: dict[int, set[int]] = defaultdict(set)
        most: dict[int, int] = {}
        for old, values, times in edits:
            if most.setdefault(old, times) <= _MAX_RARITY * times:
                varied[old] |= values.keys()
                sets.append(tuple(sorted(varied[old])))

        small = [bundle for bundle in bundles if len(bundle) <= _MAX_SET_FEATURES]
        for bundle in dict.fromkeys([*small, *((value,) for whole in small for value in whole)]):
            yield Plan(Kind.SET, values=bundle, fills=self._filled(edits, tuple(dict(bundle))))
        for features in dict.fromkeys(
            features for features in sets if len(features) <= _MAX_AGREEING_FEATURES
        ):
            # Agreement must earn its variables: the data shows two results, or a target that has no value.
            results = {tuple(edit.values.items()) for edit in edits if edit.values.keys() <= set(features)}
            if (fills := self._filled(edits, features)) or len(results) > 1:
                yield Plan(Kind.AGREE, features=features, fills=fills)
                if len(features) == 1:
                    yield Plan(Kind.DISAGREE, features=features, fills=fills)

    def _filled(self, edits: list[_Edit], features: tuple[int, ...]) -> tuple[int, ...]:
        """The features that are given to targets which lack them and, noise apart, to no others."""
        balance: dict[int, int] = defaultdict(int)
        for old, values, count in edits:
            for feature in values if values.keys() <= set(features) else ():
                balance[feature] += count * (1 if self._inventory.values[old][feature] == "0" else -4)
        return tuple(feature for feature in features if balance[feature] > 0)

    def _table(self, plan: Plan, allowed: int) -> np.ndarray:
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
            case Kind.MAP:
                table[list(dict(plan.pairs)), 0] = list(dict(plan.pairs).values())
            case Kind.COPY:
                table[targets, :count] = np.arange(count)
            case Kind.WRITE_IF_SAME:
                table[range(count), range(count)] = plan.string
            case _:
                for source, values in enumerate(inventory.values):
                    if written := plan.written(values):
                        table[: inventory.width, source] = inventory.changed(written)
        spared = np.flatnonzero(~inventory.row(allowed))
        table[spared] = spared[:, None]
        return table

    def _counterparts(self, features: tuple[int, ...]) -> list[list[int]]:
        """The segments that have a value for the features, in groups that differ in those alone."""
        groups, silent = defaultdict(list), self._classes.lacking(features)
        for number, values in enumerate(self._inventory.values):
            if not silent >> number & 1:
                groups[tuple(v for feature, v in enumerate(values) if feature not in features)].append(number)
        return list(groups.values())

    def _tiers(self, plan: Plan) -> tuple[int, ...]:
        groups = self._counterparts(plan.features or tuple(dict(plan.values)))
        tiers = (bits(n for group in groups if len(group) >= least for n in group) for least in (1, 2))
        return tuple(dict.fromkeys(tier for tier in tiers if 0 < tier < self._inventory.any))

    def _unfit_sources(self, plan: Plan) -> np.ndarray:
        classes = self._classes
        split = np.zeros(len(classes.sets), bool)
        for numbers in self._counterparts(plan.features):
            if len(numbers) > 1:
                split |= np.ptp(classes.matrix[numbers], axis=0) > 0
        return np.where(split, np.float32(np.inf), np.float32(0))

    def _cost(self, plan: Plan) -> float:
        """Bits to pick the kind of change, and then its segments or features."""
        segments = self._strings.lengths[plan.string] * self._segment_bits
        count = len(plan.values or plan.features)
        features = count * self._feature_bits - math.log2(math.factorial(count))  # in any order
        match plan.kind:
            case Kind.WRITE:
                return 2.5 + segments if segments else 4.0
            case Kind.SET:
                return 2.0 + features
            case Kind.AGREE:  # a missing value is usually taken from the context
                return features + (0.0 if plan.fills else 2.5)
            case Kind.DISAGREE:
                return 5.0 + features
            case Kind.MAP:  # its pairs are paid for with the focus
                return 4.0
            case _:
                return 5.0

    def _hints(self, plan: Plan) -> dict[int, float]:
        atoms, hints = self._classes.atoms, dict[int, float]()
        for feature, value in plan.values:
            same, opposite = atoms.get((feature, value), 0), atoms.get((feature, _OPPOSITE[value]), 0)
            cost = _SAME_VALUE_BITS + math.log2(len(plan.values))
            hints |= {same & atom: cost + self._classes.cost(atom) for atom in atoms.values()}
            hints |= {opposite: _OPPOSITE_VALUE_BITS, same: cost}
        return {
            members: cost for members, cost in hints.items() if members and cost < self._classes.cost(members)
        }
