"""A plain reading of the rule notation, and random rules for it. It shares no code with the package.

A term is a tuple: ("segment", s), ("class", {feature: sign}), ("edge",), ("set", [terms, ...]),
("option", terms), ("star", term), ("not", term) or ("index", term).
"""

from itertools import product
from typing import NamedTuple

FEATURES = ("syl", "voice", "back")
VALUES = {
    "t": "---", "d": "-+-", "k": "--+", "g": "-++", "i": "++-", "u": "+++", "A": "++0", "h": "--0",
}  # fmt: skip
SYMBOLS = [*VALUES, "."]
EDGE = None


class NoResult(Exception):
    pass


class Rule(NamedTuple):
    target: list
    change: list
    left: list
    right: list
    direction: str
    where_possible: bool


def value(segment, feature):
    return VALUES.get(segment, "000")[FEATURES.index(feature)]


def meaning(sign, variables):
    if sign in "+-0":
        return sign
    return variables[sign] if len(sign) == 1 else {"+": "-", "-": "+", "0": "0"}[variables[sign[1]]]


def passes(term, segment, variables):
    if segment is EDGE or term[0] == "edge":
        return segment is EDGE and term[0] == "edge"
    if term[0] == "segment":
        return segment == term[1]
    if term[0] == "not":
        return not passes(term[1], segment, variables)
    if term[0] == "index":
        return segment == variables["@"] and passes(term[1], segment, variables)
    bound = [variables[sign[-1]] for sign in term[1].values() if sign not in "+-0"]
    return set(bound) != {"0"} and all(
        value(segment, feature) == meaning(sign, variables) for feature, sign in term[1].items()
    )


def ends(terms, symbols, starts, variables):
    """The positions at which a match of the terms that begins at one of `starts` can end."""
    for term in terms:
        if term[0] == "set":
            starts = {end for option in term[1] for end in ends(option, symbols, starts, variables)}
        elif term[0] == "option":
            starts = starts | ends(term[1], symbols, starts, variables)
        elif term[0] == "star":
            while more := ends([term[1]], symbols, starts, variables) - starts:
                starts = starts | more
        else:
            starts = {i + 1 for i in starts if i < len(symbols) and passes(term, symbols[i], variables)}
    return starts


def written(rule, target, variables):
    output = []
    for position, term in enumerate(rule.change):
        if term[0] != "class":
            output.append(term[1] if term[0] == "segment" else variables["@"])
            continue
        old = target[position if len(target) > 1 else 0]
        new = "".join(meaning(term[1][f], variables) if f in term[1] else value(old, f) for f in FEATURES)
        same = [old] if new == VALUES.get(old, "000") else [s for s in VALUES if VALUES[s] == new]
        if not same:
            raise NoResult
        output += same
    return tuple(output)


def site(rule, before, target, after):
    """What the rule writes for the target between these neighbours, or None if it does not match."""
    left, right, typed = [EDGE, *before], [*after, EDGE], text(rule)
    choices = {"α": "+-0", "β": "+-0", "@": SYMBOLS}
    names = [name for name in choices if name in typed]
    matches = [
        variables
        for values in product(*(choices[name] for name in names))
        for variables in [dict(zip(names, values, strict=True))]
        if len(target) in ends(rule.target, target, {0}, variables)
        and len(left) in ends(rule.left, left, set(range(len(left) + 1)), variables)
        and ends(rule.right, right, {0}, variables)
    ]
    try:
        if len(results := {written(rule, target, variables) for variables in matches}) > 1:
            raise NoResult
    except NoResult:
        if rule.where_possible:
            return tuple(target)
        raise
    return results.pop() if results else None


def interpret(rule, word):
    width, output = len(rule.target), ()
    if rule.direction == "right-to-left":
        end = len(word)
        while end >= 0:
            start = end - width
            result = site(rule, word[:start], word[start:end], output) if start >= 0 else None
            if result is not None:
                output, end = result + output, start
            if result is None or not width:
                output, end = word[max(end - 1, 0) : end] + output, end - 1
        return output
    start = 0
    while start <= len(word):
        end, before = start + width, output if rule.direction else word[:start]
        result = site(rule, before, word[start:end], word[end:]) if end <= len(word) else None
        if result is not None:
            output, start = output + result, end
        if result is None or not width:
            output, start = output + word[start : start + 1], start + 1
    return output


def spell(terms):
    def one(term):
        match term:
            case "segment", segment:
                return segment
            case "class", signs:
                return "[" + " ".join(sign + feature for feature, sign in signs.items()) + "]"
            case "set", options:
                return "{" + ", ".join(map(spell, options)) + "}"
            case "option", inner:
                return f"({spell(inner)})"
            case "star", inner:
                return one(inner) + "*"
            case "not", inner:
                return "!" + one(inner)
            case "index", inner:
                return one(inner) + "@1"
        return "#"

    return " ".join(map(one, terms))


def text(rule):
    marks = ", ".join(mark for mark in (rule.direction, "where possible" * rule.where_possible) if mark)
    core = f"{spell(rule.target) or 0} -> {spell(rule.change) or 0}"
    return f"{core} / {spell(rule.left)} _ {spell(rule.right)}" + f" ; {marks}" * bool(marks)


def random_test(rng):
    if rng.random() < 0.4:
        return ("segment", rng.choice(SYMBOLS))
    features = rng.sample(FEATURES, rng.choice([0, 1, 1, 1, 2]))
    test = ("class", {feature: rng.choice("++--0") for feature in features})
    return ("not", test) if features and rng.random() < 0.15 else test


def random_terms(rng, lengths=(0, 1, 1, 2), depth=2):
    def term():
        kind = rng.choice(["test"] * 6 + ["edge"] + ["set", "option", "star"] * bool(depth))
        if kind in ("test", "edge"):
            return random_test(rng) if kind == "test" else ("edge",)
        options = [random_terms(rng, (1, 1, 2), depth - 1) for _ in range(rng.randint(1, 3))]
        if kind == "star":
            return ("star", rng.choice([random_test(rng), ("set", options)]))
        return ("set", options) if kind == "set" else ("option", options[0])

    return [term() for _ in range(rng.choice(lengths))]


def random_rule(rng):
    target = [random_test(rng) for _ in range(rng.choice([0, 1, 1, 1, 1, 2]))]
    change = [("segment", rng.choice(SYMBOLS)) for _ in range(rng.choice([0, 1, 1, 2]))]
    left, right, kind = random_terms(rng), random_terms(rng), rng.random()
    side = rng.choice([left, right])
    if target and kind < 0.5:
        signs = {rng.choice(FEATURES[1:]): rng.choice("+-")}
        if kind < 0.3:
            names = dict(zip(rng.sample(FEATURES[1:], 2), rng.choice(["α", "αβ"]), strict=False))
            side.insert(rng.randint(0, len(side)), ("class", names))
            signs = {feature: rng.choice(["", "", "-"]) + name for feature, name in names.items()}
        change = [("class", signs), *[("class", {})] * (len(target) - 1)]
    elif kind > 0.85:
        side.insert(rng.randint(0, len(side)), ("index", random_test(rng)))
        change = [("index", ("class", {}))]
    direction = rng.choice(["", "", "left-to-right", "right-to-left"])
    return Rule(target, change, left, right, direction, rng.random() < 0.6)
