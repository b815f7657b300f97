"""The canonical 2-ISL transducer of a set of patterns (Chandlee, Eyraud & Heinz 2014, section 5.1)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from phonosweep.transducers.canonical import minimise, onward
from phonosweep.transducers.machine import Arc, Transducer
from phonosweep.transducers.table import END, OTHER, START, Pattern
from phonosweep.words import Word


def conflict(patterns: Sequence[Pattern]) -> bool:
    """Whether two patterns read the same pair, or a symbol's output hangs on both of its neighbours."""
    if len({pattern[:2] for pattern in patterns}) < len(patterns):
        return True
    waiting = _waiting(patterns)
    return any(right in waiting and output != (right,) for _, right, _, output in patterns)


def _waiting(patterns: Sequence[Pattern]) -> set[str]:
    """The symbols that cannot be written until the next one has been read."""
    return {left for left, _, output, _ in patterns if output != (left,)}


def isl_transducer(patterns: Sequence[Pattern], symbols: Iterable[str]) -> Transducer:
    """The onward, minimal machine that applies all the patterns at once. They must not conflict."""
    waiting = _waiting(patterns)
    by_pair = {pattern[:2]: pattern for pattern in patterns}
    remembered = dict.fromkeys([START, *(pattern.left for pattern in patterns)])
    state_after = {symbol: state for state, symbol in enumerate(remembered)}
    neutral = len(remembered)
    plain = {
        symbol: Arc(() if symbol in waiting else (symbol,), state_after.get(symbol, neutral))
        for symbol in symbols
    }

    arcs = []
    finals: dict[int, Word] = {neutral: ()}
    for state, previous in enumerate(remembered):
        held = (previous,) if previous in waiting else ()
        leaving = (
            {symbol: Arc(held + arc[0], arc[1]) for symbol, arc in plain.items()} if held else dict(plain)
        )
        finals[state] = held
        for (left, right), pattern in by_pair.items():
            if left != previous:
                continue
            released = pattern.left_output if held else ()
            if right == END:
                finals[state] = released
            else:
                written = released if right in waiting else released + pattern.right_output
                leaving[right] = Arc(written, plain[right].target)
        arcs.append(leaving)
    return minimise(onward(Transducer([*arcs, plain], finals)))


def replacement_patterns(replacements: Mapping[str, str]) -> list[Pattern]:
    """Patterns from replacements of two characters by two, such as {"da": "Da"}."""
    return [Pattern(old[0], old[1], (new[0],), (new[1],)) for old, new in replacements.items()]


def replacement_transducer(replacements: Mapping[str, str]) -> Transducer:
    """Their machine, with OTHER for every symbol that they do not read (Elsner & Black, figure 5)."""
    machine = isl_transducer(replacement_patterns(replacements), [*sorted(set("".join(replacements))), OTHER])
    names = [
        ", ".join(symbol for symbol, arc in machine.arcs[0].items() if arc.target == state)
        for state in range(1, len(machine.arcs))
    ]
    return replace(machine, state_names=["λ", *names])
