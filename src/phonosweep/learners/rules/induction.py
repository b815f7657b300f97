"""The best ordered grammar: add the rule that saves most, anywhere in the order, then relearn each rule."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phonosweep.learners.rules.changes import Change, Changes
from phonosweep.learners.rules.contexts import Contexts
from phonosweep.learners.rules.evidence import Evidence, Stage
from phonosweep.learners.rules.prior import exception_bits, forgiven
from phonosweep.learners.rules.problem import Problem
from phonosweep.learners.rules.rule import Rule, apply
from phonosweep.learners.rules.search import best_rule
from phonosweep.learners.rules.tape import Tape

_ASSUMED_NOISE = 0.05  # exceptions a word, until the rules show how many there are
_MAX_PASSES = 2
_PRICE_TOLERANCE = 2.5
_MAX_JUDGED = 800  # no further change is tried for one new rule once so many rules have been judged
_RELEARNING_BUDGET = 1_500  # judged rules, for each rule of the grammar
_CAUTION = 8.0
_TIE = 1e-6

Rules = tuple[Rule, ...]


class Analysis(NamedTuple):
    rules: Rules
    tapes: list[Tape]
    """Before each rule, and after the last."""
    errors: np.ndarray
    wrong: np.ndarray
    """The errors, summed for each input symbol, as the next two are."""
    helped: np.ndarray
    harmed: np.ndarray
    cost: float
    """Of the rules alone."""

    def bits(self, prices: np.ndarray) -> float:
        price = prices.max()
        wrong, helped, harmed = (
            prices @ amounts / price for amounts in (self.wrong, self.helped, self.harmed)
        )
        return float(self.cost + price * (wrong - forgiven(helped, harmed, price)))


class _Scope(NamedTuple):
    """Which changes new rules may make."""

    only: Change | None = None
    """Its rules are sought with caution, so that each has one context."""
    maps: bool = True


_ANY = _Scope()


class _Opening(NamedTuple):
    """A change at a point in the order."""

    bound: float
    """The most that a rule could gain there."""
    position: int
    problem: Problem
    key: tuple


class Induction:
    def __init__(self, evidence: Evidence, changes: Changes, contexts: Contexts, max_rules: int) -> None:
        self._evidence, self._changes, self._contexts, self._prior = (
            evidence,
            changes,
            contexts,
            contexts.prior,
        )
        self._max_rules, self._judged = max_rules, 0
        self.prices = np.zeros(1)
        """Of an exception, at each input symbol."""
        self._grown: dict[tuple[Rules, _Scope], Rules] = {}
        self._fruitless: set[tuple] = set()

    def run(self, start: Rules) -> Analysis:
        """The price of an exception depends on how many there are, so the two are settled in turn."""
        evidence = self._evidence
        analysis = self._analysed((), [evidence.tape])
        sites, changing = evidence.by_symbol(np.ones(len(evidence.had))), evidence.changing
        wrong = changing * min(1, _ASSUMED_NOISE * evidence.words / max(changing.sum(), 1))
        if start:
            analysis = self._with(analysis, start)
            wrong = np.minimum(wrong, analysis.wrong)
        for _ in range(_MAX_PASSES):
            prices = exception_bits(sites, changing, wrong)
            if np.abs(prices - self.prices).max() < _PRICE_TOLERANCE:
                break
            self.prices, self._grown, self._fruitless = prices, {}, set()
            before, analysis = analysis, self._grow(self._pruned(analysis))
            if analysis.rules != before.rules or analysis.wrong.any():
                analysis = self._relearned(analysis, start)
            if not (wrong := analysis.wrong).any():
                break
        return analysis

    def _analysed(self, rules: Rules, tapes: list[Tape]) -> Analysis:
        for rule in rules[len(tapes) - 1 :]:
            tapes.append(apply(rule, tapes[-1]))
        evidence = self._evidence
        errors = evidence.errors(tapes[-1])
        wrong, harmed = evidence.by_symbol(errors), evidence.by_symbol(errors * evidence.faithful)
        helped = np.maximum(evidence.changing - wrong + harmed, 0)
        return Analysis(rules, tapes, errors, wrong, helped, harmed, self._prior.grammar(rules))

    def _with(self, old: Analysis, rules: Rules) -> Analysis:
        """Reuses the tapes of the rules that start both grammars."""
        shared = 0
        while shared < min(len(rules), len(old.rules)) and rules[shared] == old.rules[shared]:
            shared += 1
        return self._analysed(rules, old.tapes[: shared + 1])

    def _better(self, new: Analysis, old: Analysis) -> bool:
        return new.bits(self.prices) < old.bits(self.prices) - _TIE

    def _pruned(self, analysis: Analysis) -> Analysis:
        for index in reversed(range(len(analysis.rules))):
            shorter = self._with(analysis, analysis.rules[:index] + analysis.rules[index + 1 :])
            if self._better(shorter, analysis):
                analysis = shorter
        return analysis

    def _grow(self, analysis: Analysis, scope: _Scope = _ANY) -> Analysis:
        while analysis.wrong.any() and len(analysis.rules) < self._max_rules:
            rules = analysis.rules
            if (rules, scope) in self._grown:
                analysis = self._with(analysis, self._grown[rules, scope])
            elif (longer := self._with_best_rule(analysis, scope)) is not analysis:
                analysis = self._pruned(longer)
            self._grown[rules, scope] = analysis.rules
            if analysis.rules == rules:
                break
        return analysis

    def _relearned(self, analysis: Analysis, start: Rules) -> Analysis:
        """A rule that was learned before those it interacts with is often simpler once they are known."""
        tried: set[tuple[Rules, _Scope]] = set()
        while attempt := next((item for item in self._attempts(analysis, start) if item not in tried), None):
            if self._judged > _RELEARNING_BUDGET * (1 + len(analysis.rules)):
                break
            tried.add(attempt)
            rest, scope = attempt
            other = self._with(analysis, rest)
            other = self._grow(self._grow(other, scope))
            if self._better(other, analysis):
                analysis = other
        return analysis

    def _attempts(self, analysis: Analysis, start: Rules) -> Iterator[tuple[Rules, _Scope]]:
        """The grammar without one rule, or without all those of a change, which may lump contexts.

        The rules at the `start` were relearned on a sample, and stand unless they make errors.
        """
        rules = analysis.rules
        if any(rule.change.plan.pairs for rule in rules):  # a list of pairs can swallow several processes
            yield tuple(rule for rule in rules if not rule.change.plan.pairs), _Scope(maps=False)
        contents = [self._evidence.contents(tape) for tape in analysis.tapes]
        blame = [analysis.errors[before != after].sum() for before, after in pairwise(contents)]
        for change in dict.fromkeys(rule.change for rule in rules):
            own = [index for index, rule in enumerate(rules) if rule.change is change]
            if sum(blame[index] for index in own) > 1 or (len(own) > 1 and rules != start):
                yield tuple(rule for rule in rules if rule.change is not change), _Scope(only=change)
        for index in range(len(rules)):
            if blame[index] or (len(rules) > 1 and rules != start):
                yield rules[:index] + rules[index + 1 :], _ANY

    def _with_best_rule(self, analysis: Analysis, scope: _Scope) -> Analysis:
        best, rules, found, limit = analysis, analysis.rules, None, self._judged + _MAX_JUDGED
        for bound, position, problem, key in self._openings(analysis, scope):
            floor = analysis.bits(self.prices) - best.bits(self.prices)
            if bound <= floor or self._judged > limit:
                break
            if candidate := best_rule(problem, self._contexts, floor):
                other = self._with(analysis, (*rules[:position], candidate.rule, *rules[position:]))
                if self._better(other, best):
                    best, found = other, candidate.rule
            elif not floor:
                self._fruitless.add(key)
            self._judged += len(problem.judged)
            problem.judged.clear()
        if found and best.wrong.any():
            for position in reversed(range(len(rules) + 1)):
                other = self._with(analysis, (*rules[:position], found, *rules[position:]))
                if self._better(other, best):
                    best = other
        return best

    def _openings(self, analysis: Analysis, scope: _Scope) -> list[_Opening]:
        """The most promising first and, among equals, the latest."""
        openings: dict[tuple, _Opening] = {}
        price, caution = float(self.prices.max()), _CAUTION if scope.only else 1.0
        for position, tape in reversed(list(enumerate(analysis.tapes))):
            stage = Stage(self._evidence, tape, analysis.errors, self.prices / price, caution)
            for change in [scope.only] if scope.only else self._changes.suggested(stage):
                if change.plan.pairs and not scope.maps:
                    continue
                problem = Problem(stage, change, self._prior, price, analysis.rules)
                if (bound := price * problem.needed - self._prior.least(change, analysis.rules)) > 0:
                    # After the first point, a search is repeated only if its needy words differ.
                    key = change, stage.words_at(problem.needy), position == 0, caution
                    if key not in self._fruitless:
                        openings.setdefault(key, _Opening(bound, position, problem, key))
        return sorted(openings.values(), key=lambda opening: -opening.bound)
