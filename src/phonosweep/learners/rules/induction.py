"""The best ordered grammar: add the rule that saves most, anywhere in the order, then relearn each rule."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phonosweep.learners.rules.changes import Changes
from phonosweep.learners.rules.contexts import Contexts
from phonosweep.learners.rules.evidence import Evidence, Stage
from phonosweep.learners.rules.prior import Prior, exception_bits
from phonosweep.learners.rules.problem import Problem
from phonosweep.learners.rules.rule import Rule, apply
from phonosweep.learners.rules.search import best_rule
from phonosweep.learners.rules.tape import Tape

_ASSUMED_NOISE = 0.05  # exceptions a word, until the rules show how many there are
_MAX_JUDGED = 800  # no further change is tried for one new rule once so many rules have been judged
_MAX_PASSES = 2
_PRICE_TOLERANCE = 2.5
_TIE = 1e-6

Rules = tuple[Rule, ...]


class Analysis(NamedTuple):
    rules: Rules
    tapes: list[Tape]
    """Before each rule, and after the last."""
    errors: np.ndarray
    wrong: np.ndarray
    """The errors, summed for each input symbol."""
    cost: float
    """Of the rules alone."""

    def bits(self, prices: np.ndarray) -> float:
        return self.cost + float(prices @ self.wrong)


class Induction:
    def __init__(self, evidence: Evidence, prior: Prior, contexts: Contexts, max_rules: int) -> None:
        self._evidence, self._prior, self._contexts, self._max_rules = evidence, prior, contexts, max_rules
        self._changes = Changes(prior.classes, evidence.strings)
        self.prices = np.zeros(1)
        self._grown: dict[Rules, Rules] = {}
        self._fruitless: set[tuple] = set()

    def run(self) -> Analysis:
        """The price of an exception depends on how many there are, so the two are settled in turn."""
        evidence = self._evidence
        analysis = self._analysed((), [evidence.tape])
        sites, changing = evidence.by_symbol(np.ones(len(evidence.had))), analysis.wrong
        wrong = changing * min(1, _ASSUMED_NOISE * evidence.words / changing.sum())
        for _ in range(_MAX_PASSES):
            prices = exception_bits(sites, changing, wrong)
            if not wrong.any() or np.abs(prices - self.prices).max() < _PRICE_TOLERANCE:
                break
            self.prices, self._grown, self._fruitless = prices, {}, set()
            analysis = self._relearned(self._grow(self._pruned(analysis)))
            wrong = analysis.wrong
        return analysis

    def _analysed(self, rules: Rules, tapes: list[Tape]) -> Analysis:
        for rule in rules[len(tapes) - 1 :]:
            tapes.append(apply(rule, tapes[-1]))
        errors = self._evidence.errors(tapes[-1])
        return Analysis(rules, tapes, errors, self._evidence.by_symbol(errors), self._prior.grammar(rules))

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

    def _grow(self, analysis: Analysis) -> Analysis:
        while analysis.wrong.any() and len(analysis.rules) < self._max_rules:
            rules = analysis.rules
            if rules not in self._grown:
                self._grown[rules] = self._pruned(self._with_best_rule(analysis)).rules
            if self._grown[rules] == rules:
                break
            analysis = self._with(analysis, self._grown[rules])
        return analysis

    def _relearned(self, analysis: Analysis) -> Analysis:
        """A rule that was learned before those it interacts with is often simpler once they are known."""
        tried: set[Rules] = set()
        while rest := next((rules for rules in self._remainders(analysis.rules) if rules not in tried), None):
            tried.add(rest)
            other = self._grow(self._with(analysis, rest))
            if self._better(other, analysis):
                analysis = other
        return analysis

    def _remainders(self, rules: Rules) -> Iterator[Rules]:
        if len(rules) > 1:
            yield from (rules[:index] + rules[index + 1 :] for index in range(len(rules)))

    def _with_best_rule(self, analysis: Analysis) -> Analysis:
        best, rules, found, judged = analysis, analysis.rules, None, 0
        for bound, position, problem, key in self._problems(analysis):
            floor = analysis.bits(self.prices) - best.bits(self.prices)
            if bound <= floor or judged > _MAX_JUDGED:
                break
            if candidate := best_rule(problem, self._contexts, floor):
                other = self._with(analysis, (*rules[:position], candidate.rule, *rules[position:]))
                if self._better(other, best):
                    best, found = other, candidate.rule
            elif not floor:
                self._fruitless.add(key)
            judged += len(problem.judged)
        for position in reversed(range(len(rules) + 1) if found and best.wrong.any() else ()):
            other = self._with(analysis, (*rules[:position], found, *rules[position:]))
            if self._better(other, best):
                best = other
        return best

    def _problems(self, analysis: Analysis) -> list[tuple[float, int, Problem, tuple]]:
        """Each change at each point in the order, with the most that it could gain, best first."""

        problems, seen, price = [], set(), float(self.prices.max())
        for position, tape in reversed(list(enumerate(analysis.tapes))):
            stage = Stage(self._evidence, tape, analysis.errors, self.prices / price)
            for change in self._changes.suggested(stage):
                problem = Problem(stage, change, self._prior, price, analysis.rules)
                if (bound := price * problem.needed - self._prior.least(change, analysis.rules)) > 0:
                    # Between the first point and the last, a search is repeated only if its words look different.
                    key = change, stage.words_at(problem.needy), position == 0
                    if key not in seen and key not in self._fruitless:
                        seen.add(key)
                        problems.append((bound, position, problem, key))
        return sorted(problems, key=lambda problem: -problem[0])
