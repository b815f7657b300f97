"""Transducers as pynini machines, for composing, inverting or saving in OpenFst's format."""

from pynini import Arc, Fst, SymbolTable, Weight  # type: ignore[attr-defined]

from phonosweep.transducers.machine import Transducer
from phonosweep.words import Word


def to_pynini(machine: Transducer) -> Fst:
    """An FST with one label for each segment. Its input and output symbols are one table."""
    fst, symbols = Fst(), SymbolTable()
    epsilon = symbols.add_symbol("<epsilon>")
    one = Weight.one(fst.weight_type())
    fst.add_states(len(machine.arcs) + 2)
    start, end = len(machine.arcs), len(machine.arcs) + 1

    def add_path(state: int, read: int, output: Word, target: int) -> None:
        *leading, last = [symbols.add_symbol(symbol) for symbol in output] or [epsilon]
        for written in leading:
            following = fst.add_state()
            fst.add_arc(state, Arc(read, written, one, following))
            state, read = following, epsilon
        fst.add_arc(state, Arc(read, last, one, target))

    if machine.initial_output:
        add_path(start, epsilon, machine.initial_output, 0)
    fst.set_start(start if machine.initial_output else 0).set_final(end)
    for state, arcs in enumerate(machine.arcs):
        for symbol, (output, target) in arcs.items():
            add_path(state, symbols.add_symbol(symbol), output, target)
    for state, output in machine.finals.items():
        if output:
            add_path(state, epsilon, output, end)
        else:
            fst.set_final(state)
    return fst.connect().arcsort().set_input_symbols(symbols).set_output_symbols(symbols)
