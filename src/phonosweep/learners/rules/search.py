"""The best rule for one change: a beam search from general to specific, then hill climbing."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from phonosweep.learners.rules.contexts import Contexts, Score, promise
from phonosweep.learners.rules.problem import Candidate, Problem
from phonosweep.learners.rules.rule import Place, Rule
from phonosweep.learners.rules.tape import LEFT, RIGHT

_MAX_CONDITIONS = 6
_LUCK_BITS = 12.0
_WORTH_CLIMBING = 0.7  # of the gain to beat
_TIE = 1e-6
_WIDTH = 2  # for each of the two scores that guide the beam
_CONDITION_BITS = 3.0  # about the least that one more condition costs


def best_rule(problem: Problem, contexts: Contexts, floor: float) -> Candidate | None:
    """Rules that cannot gain more than `floor` bits are not pursued."""
    everything, price = problem.prior.inventory.any, problem.price
    sourced = problem.change.plan.has_source
    roots = contexts.sources(problem) if sourced else [Rule(problem.change, everything)]
    roots += [
        Rule(problem.change, everything, known)
        for known in dict.fromkeys(other.context for other in problem.others)
        if sourced == bool(known.source)
    ]
    rate = math.log2(problem.needed / len(problem.sites))

    def gain(helped: np.ndarray, harmed: np.ndarray, cost: np.ndarray) -> np.ndarray:
        return price * (helped - harmed) - cost

    def information(helped: np.ndarray, harmed: np.ndarray, cost: np.ndarray) -> np.ndarray:
        """FOIL's gain, which also finds one of several contexts that share a change."""
        return helped * (np.log2((helped + 1e-9) / (helped + harmed + 1e-9)) - rate) - cost / 2

    level = [max(map(problem.judge, _spreading(rule)), key=_gain) for rule in roots]
    promising: Score = partial(promise, price)
    best = max(level, key=_gain)
    expanded: set[Rule] = set()
    for depth in range(_MAX_CONDITIONS):
        bar = max(floor, best.gain)
        hopeful = [c for c in level if c.harmed and c.rule not in expanded and _hope(c, price, depth) > bar]
        beam = {c.rule: c for score in (promising, information) for c in _top(hopeful, score)}
        if not beam:
            break
        expanded |= beam.keys()
        scores = [(promising, _WIDTH), (information, _WIDTH), (gain, 1)]
        rules = [
            rule for candidate in beam.values() for rule in contexts.narrowed(problem, candidate, scores)
        ]
        level = [problem.judge(rule) for rule in dict.fromkeys(rules)]
        level += [problem.judge(rule) for candidate in level for rule in _iterating(problem, candidate)]
        best = max([best, *level], key=_gain)
    if best.gain < _WORTH_CLIMBING * floor - _LUCK_BITS:
        return None
    while (
        better := max(map(problem.judge, _neighbours(problem, contexts, best, gain)), key=_gain)
    ).gain > best.gain:
        best = better
    return best if best.gain > floor else None


def _hope(candidate: Candidate, price: float, depth: int) -> float:
    """About the most that narrowing a rule could gain.

    Where the conditions so far leave the sites that need the change as scattered as noise, more conditions
    would cost about as much as listing those sites.
    """
    sites, needy = np.count_nonzero(candidate.benefits), np.count_nonzero(candidate.benefits > 0)
    listing = (math.lgamma(sites + 1) - math.lgamma(needy + 1) - math.lgamma(sites - needy + 1)) / math.log(2)
    return (
        price * candidate.helped - candidate.cost - max(_CONDITION_BITS, listing - _LUCK_BITS if depth else 0)
    )


def _spreading(rule: Rule) -> Iterator[Rule]:
    """The rule and, if it has a source, the rule iterating away from that."""
    yield rule
    if source := rule.context.source:
        yield rule._replace(context=rule.context._replace(iterates=source[0]))


def _iterating(problem: Problem, candidate: Candidate) -> Iterator[Rule]:
    """The rule iterating, where it may feed itself at sites it misses or bleed itself at those it harms."""
    rule, context = candidate.rule, candidate.rule.context
    if context.iterates is None:
        feeds = problem.chains and candidate.helped < problem.needed - _TIE
        harmed = candidate.match.sites[candidate.benefits < 0]
        bleeds = 0 < len(harmed) < candidate.helped and problem.beside_needy[harmed].mean() > 0.8
        for side, steps in enumerate(context.sides):
            if steps and (bleeds or (feeds and any(step.members & problem.written for step in steps))):
                yield rule._replace(context=context._replace(iterates=side))


def _gain(candidate: Candidate) -> float:
    return candidate.gain


def _top(candidates: list[Candidate], score: Score) -> list[Candidate]:
    """Of rules that apply at the same sites, only the first."""
    values = score(*np.array([(c.helped, c.harmed, c.cost) for c in candidates]).reshape(-1, 3).T)
    distinct: dict[tuple[bytes, bytes], Candidate] = {}
    for index in np.argsort(-values, kind="stable"):
        candidate = candidates[index]
        distinct.setdefault((candidate.match.sites.tobytes(), candidate.benefits.tobytes()), candidate)
    return list(distinct.values())[:_WIDTH]


def _neighbours(problem: Problem, contexts: Contexts, candidate: Candidate, gain: Score) -> Iterator[Rule]:
    rule, context = candidate.rule, candidate.rule.context
    perfect = not candidate.harmed and candidate.helped > problem.needed - _TIE
    for iterates in (None, LEFT, RIGHT):
        if iterates is None or context.sides[iterates]:
            yield rule._replace(context=context._replace(iterates=iterates))
    if candidate.harmed:
        yield from contexts.narrowed(problem, candidate, [(gain, 2)])
    for place in rule.places():
        yield from contexts.reclassed(problem, rule, place)
        if (wider := _without(rule, place, problem.prior.inventory.any)) != rule:
            yield wider
            if (judged := problem.judge(wider)).harmed and judged.cost < math.inf:
                yield from contexts.narrowed(problem, judged, [(gain, 2)])
    for side, steps in enumerate(context.sides):
        if steps and not (perfect and steps[-1].tier is None):
            for other in contexts.retiered(problem, rule, side):
                yield other
                if context.iterates is None and not perfect:
                    yield other._replace(context=other.context._replace(iterates=side))


def _without(rule: Rule, place: Place | None, everything: int) -> Rule:
    """The rule with any segment at a place, less the steps that then say nothing."""
    rule = rule.with_members(place, everything)
    if place is None:
        return rule
    side, index = place
    steps = rule.context.sides[side]
    if index == len(steps) - 1:
        while steps and steps[-1].members == everything and rule.context.source != (side, len(steps) - 1):
            steps = steps[:-1]
    rule = rule.with_side(side, steps)
    return (
        rule
        if steps or rule.context.iterates != side
        else rule._replace(context=rule.context._replace(iterates=None))
    )
