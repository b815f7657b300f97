"""One change at one stage: what each site gains or loses by it, and so what a rule is worth."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phonosweep.learners.rules.changes import Change
from phonosweep.learners.rules.evidence import Stage
from phonosweep.learners.rules.prior import Prior
from phonosweep.learners.rules.rule import Context, Match, Rule, match
from phonosweep.learners.rules.tape import Rewritten


class Candidate(NamedTuple):
    rule: Rule
    gain: float
    """The bits that the rule saves, after its own cost."""
    cost: float
    helped: float
    harmed: float
    match: Match
    benefits: np.ndarray


class Problem:
    """`price` is the cost of an exception, and `known` holds the contexts of the grammar's other rules."""

    def __init__(
        self, stage: Stage, change: Change, prior: Prior, price: float, known: Collection[Context]
    ) -> None:
        self.stage, self.change, self.prior, self.price, self.known = stage, change, prior, price, known
        self.inserts = change.plan.inserts
        examples, self.kinds, counts = stage.kinds(self.inserts)
        self._results = change.table[stage.tape.holding(examples, self.inserts)]
        sources = self._results.shape[1]
        self.benefits = stage.benefits(examples.repeat(sources), self._results.ravel(), self.inserts).reshape(
            -1, sources
        )
        """For each kind of site and each source."""
        self.best = self.benefits.max(axis=1)
        self.needed = float(counts @ np.maximum(self.best, 0))
        """The exceptions that a perfect rule would save."""
        self._judged: dict[Rule, Candidate] = {}

    @cached_property
    def sites(self) -> np.ndarray:
        """Those where the change can make a difference."""
        sites = self.stage.tape.sites(self.inserts)
        return sites[self.benefits.any(axis=1)[self.kinds[sites]]]

    @cached_property
    def needy(self) -> np.ndarray:
        return self.sites[self.best[self.kinds[self.sites]] > 0]

    @cached_property
    def _ideal(self) -> Rewritten:
        """What a perfect rule would write. An iterating rule reads this in place of its own output."""
        kinds = self.kinds[self.needy]
        return self.stage.tape.rewritten(
            self.needy, self._results[kinds, self.benefits.argmax(axis=1)[kinds]], self.inserts
        )

    def match(self, rule: Rule) -> Match:
        return match(
            rule, self.stage.tape, self.sites, None if rule.context.iterates is None else self._ideal
        )

    def judge(self, rule: Rule) -> Candidate:
        if rule not in self._judged:
            found = self.match(rule)
            benefits = self.benefits[self.kinds[found.sites], found.sources(rule.context)]
            helped, net = float(np.maximum(benefits, 0).sum()), float(benefits.sum())
            cost = self.prior.rule(rule, self.known)
            self._judged[rule] = Candidate(
                rule, self.price * net - cost, cost, helped, helped - net, found, benefits
            )
        return self._judged[rule]
