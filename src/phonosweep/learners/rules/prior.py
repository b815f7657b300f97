"""The cost in bits of rules, of grammars and of exceptions."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from phonosweep.learners.rules.changes import Kind
from phonosweep.learners.rules.classes import Classes
from phonosweep.learners.rules.rule import Context, Rule, Step

STEP_BITS = 1.0
ANYWHERE_BITS = 4.0
TIER_BITS = 1.0  # and then the tier's class
REPEAT_BITS = 3.0  # for a class that the rule has named already, as in V _ V
_ANY_FOCUS_BITS = 1.5
_SHARED_CONTEXT_BITS = 4.0
_ITERATION_BITS = 2.0
_AGREEMENT_AT_ONCE_BITS = 0.5  # agreement spreads unless the data shows that it does not

_CLEAN_DATA_BITS = 12.0
_FEW_EXCEPTIONS = 4


def exception_bits(exceptions: float, sites: int, segments: int) -> float:
    """What one more exception costs: its place, its output and, in data that has hardly any, the surprise."""
    surprise = _CLEAN_DATA_BITS / (1 + (exceptions / _FEW_EXCEPTIONS) ** 2)
    return math.log2(1 + sites / (1 + exceptions)) + math.log2(segments + 1) + surprise


class Prior:
    def __init__(self, classes: Classes) -> None:
        self.classes, self.inventory = classes, classes.inventory

    def grammar(self, rules: Sequence[Rule]) -> float:
        return sum(
            self.rule(rule, [other.context for other in rules[:index]]) for index, rule in enumerate(rules)
        )

    def rule(self, rule: Rule, known: Collection[Context]) -> float:
        """A context that another rule has too is cheap, which lets one process take several rules."""
        context = self._context(rule)
        if rule.context in known:
            context = min(context, _SHARED_CONTEXT_BITS)
        return rule.change.cost + self._focus(rule) + context

    def _focus(self, rule: Rule) -> float:
        if rule.change.plan.inserts:
            return 0.0
        return _ANY_FOCUS_BITS if rule.focus == self.inventory.any else self.classes.cost(rule.focus)

    def _context(self, rule: Rule) -> float:
        context, named = rule.context, {rule.focus}
        if context.source is None:
            bits = 0.0 if context.iterates is None else _ITERATION_BITS
        elif self.source_bundles(rule) is None:
            return math.inf
        elif rule.change.plan.kind is Kind.AGREE and context.iterates in (None, context.source[0]):
            bits = _AGREEMENT_AT_ONCE_BITS if context.iterates is None else 0.0
        else:
            bits = 0.0 if context.iterates is None else _ITERATION_BITS
        for side, steps in enumerate(context.sides):
            for index, step in enumerate(steps):
                bits += STEP_BITS + self.tier(step)
                if step.members != self.inventory.any or context.source != (side, index):
                    own = rule.change.hints.get(step.members) or self.classes.cost(step.members)
                    bits += min(own, REPEAT_BITS) if step.members in named else own
                named.add(step.members)
        return bits

    def tier(self, step: Step) -> float:
        """A tier is named by its members, by what it skips, or by what blocks."""
        if step.tier is None:
            return 0.0
        if step.tier == step.members:
            return ANYWHERE_BITS
        ways = [step.tier, self.inventory.any & ~step.tier]
        if not step.members & ~step.tier:
            ways.append(step.tier & ~step.members)
        return TIER_BITS + min(self.classes.cost(members) for members in ways if members)

    def context_classes(self, rule: Rule) -> np.ndarray:
        """What each of the listed classes would cost in the rule's context."""
        costs, index = self.classes.costs.copy(), self.classes.index
        repeats = [(rule.members(place), REPEAT_BITS) for place in rule.places()]
        for members, bits in (*rule.change.hints.items(), *repeats):
            if members in index and bits < costs[index[members]]:
                costs[index[members]] = bits
        return costs

    def source_bundles(self, rule: Rule) -> list | None:
        """The source of agreement in bundles that can take its variables, or None where it cannot be written so."""
        assert rule.context.source
        side, index = rule.context.source
        step, features = rule.context.sides[side][index], rule.change.plan.features
        members = step.members & self.inventory.any & (self.inventory.any if step.tier is None else step.tier)
        if not features:
            return [] if members else None
        silent = self.inventory.any
        for feature in features:
            silent &= self.classes.unspecified[feature]
        return self.classes.bundles(members & ~silent, silent, features) or None
