"""The best rule for one change: a beam search from general to specific, then hill climbing."""

import math
from collections.abc import Iterator

import numpy as np

from phonosweep.learners.rules.contexts import Contexts, Score
from phonosweep.learners.rules.problem import Candidate, Problem
from phonosweep.learners.rules.rule import Place, Rule
from phonosweep.learners.rules.tape import LEFT, RIGHT

_MAX_CONDITIONS = 6
_WIDTH = 2  # for each of the two scores that guide the beam
_CONDITION_BITS = 3.0  # about the least that one more condition costs


def best_rule(problem: Problem, contexts: Contexts, floor: float) -> Candidate | None:
    """Rules that cannot gain more than `floor` bits are not pursued."""
    everything, price = problem.prior.inventory.any, problem.price
    sourced = problem.change.plan.has_source
    roots = contexts.sources(problem) if sourced else [Rule(problem.change, everything)]
    roots += [
        Rule(problem.change, everything, known) for known in problem.known if sourced == bool(known.source)
    ]
    rate = math.log2(problem.needed / len(problem.sites))

    def gain(helped: np.ndarray, harmed: np.ndarray, cost: np.ndarray) -> np.ndarray:
        return price * (helped - harmed) - cost

    def promise(helped: np.ndarray, harmed: np.ndarray, cost: np.ndarray) -> np.ndarray:
        """The gain to expect once more conditions have stopped the harm."""
        return price * helped - cost - np.minimum(price * harmed, 4 + 3 * np.log2(1 + harmed))

    def information(helped: np.ndarray, harmed: np.ndarray, cost: np.ndarray) -> np.ndarray:
        """FOIL's gain, which also finds one of several contexts that share a change."""
        return helped * (np.log2((helped + 1e-9) / (helped + harmed + 1e-9)) - rate) - cost / 2

    level = [problem.judge(rule) for rule in roots]
    best = max(level, key=_gain)
    expanded: set[Rule] = set()
    for _ in range(_MAX_CONDITIONS):
        bar = max(floor, best.gain) + _CONDITION_BITS
        hopeful = [
            c for c in level if c.harmed and price * c.helped - c.cost > bar and c.rule not in expanded
        ]
        beam = {c.rule: c for score in (promise, information) for c in _top(hopeful, score)}
        if not beam:
            break
        expanded |= beam.keys()
        scores = [(promise, _WIDTH), (information, _WIDTH), (gain, 1)]
        rules = [
            rule for candidate in beam.values() for rule in contexts.narrowed(problem, candidate, scores)
        ]
        level = [problem.judge(rule) for rule in dict.fromkeys(rules)]
        best = max([best, *level], key=_gain)
    if price * problem.needed - best.cost < floor - price:
        return best if best.gain > floor else None
    while (
        better := max(map(problem.judge, _neighbours(problem, contexts, best, gain)), key=_gain)
    ).gain > best.gain:
        best = better
    return best if best.gain > floor else None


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
    perfect = not candidate.harmed and candidate.helped >= problem.needed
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
