"""Canonical forms of transducers.

trim       drop the states that no accepted word passes through
onward     write every output as early as the input allows
minimise   merge states that write the same things, and number the rest canonically
"""

from phonosweep.transducers.machine import Arc, Transducer
from phonosweep.words import Word


def trim(machine: Transducer) -> Transducer:
    """Cut the arcs into states that lead to no final state. `minimise` then drops what is unreachable."""
    live = set(machine.finals)
    while found := [
        state
        for state, arcs in enumerate(machine.arcs)
        if state not in live and any(arc.target in live for arc in arcs.values())
    ]:
        live.update(found)
    kept = [{symbol: arc for symbol, arc in arcs.items() if arc.target in live} for arcs in machine.arcs]
    return Transducer(kept, machine.finals, machine.initial_output)


def onward(machine: Transducer) -> Transducer:
    """The same function with no output delayed. Every state must be final."""
    # What all continuations from a state begin with: its final output, shrunk to a fixed point.
    certain = [machine.finals[state] for state in range(len(machine.arcs))]
    shrunk = True
    while shrunk:
        shrunk = False
        for state, arcs in enumerate(machine.arcs):
            for output, target in arcs.values():
                if not certain[state]:
                    break
                common = _common_prefix(certain[state], output + certain[target])
                if common != certain[state]:
                    certain[state], shrunk = common, True
    if not any(certain):
        return machine
    return Transducer(
        [
            {symbol: Arc((output + certain[to])[len(early) :], to) for symbol, (output, to) in arcs.items()}
            for arcs, early in zip(machine.arcs, certain, strict=True)
        ],
        {state: output[len(certain[state]) :] for state, output in machine.finals.items()},
        machine.initial_output + certain[0],
    )


def _common_prefix(first: Word, second: Word) -> Word:
    while second[: len(first)] != first:
        first = first[:-1]
    return first


def minimise(machine: Transducer) -> Transducer:
    """Moore's algorithm on (input, output) labels, which gives the smallest machine if this one is onward.

    States are numbered breadth first over sorted symbols, so isomorphic machines come out equal.
    """
    ordered = [sorted(arcs.items()) for arcs in machine.arcs]
    block = _numbered(
        [
            (machine.finals.get(state), *[(symbol, arc[0]) for symbol, arc in arcs])
            for state, arcs in enumerate(ordered)
        ]
    )
    while max(block) + 1 < len(block):
        refined = _numbered(
            [(block[state], *[block[arc[1]] for _, arc in arcs]) for state, arcs in enumerate(ordered)]
        )
        if refined == block:
            break
        block = refined

    number, representatives, merged = {block[0]: 0}, [0], []
    for state in representatives:  # grows as new blocks are met
        renumbered = {}
        for symbol, (output, target) in ordered[state]:
            if block[target] not in number:
                number[block[target]] = len(representatives)
                representatives.append(target)
            renumbered[symbol] = Arc(output, number[block[target]])
        merged.append(renumbered)
    finals = {new: machine.finals[old] for new, old in enumerate(representatives) if old in machine.finals}
    return Transducer(merged, finals, machine.initial_output)


def _numbered(signatures: list[tuple]) -> list[int]:
    numbers: dict[tuple, int] = {}
    return [numbers.setdefault(signature, len(numbers)) for signature in signatures]
