"""Transducers as state diagrams, like Elsner & Black's figure 5.

diagram         the Graphviz source, which needs no program
why_no_picture  None if `dot` is installed and the machine is small enough
picture         the source laid out by `dot`
changing_arcs   the arcs that do not copy, for a machine that has no picture
"""

import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import graphviz

from phonosweep.transducers.canonical import minimise
from phonosweep.transducers.machine import Transducer
from phonosweep.transducers.table import OTHER
from phonosweep.words import Word

MAX_PICTURED_EDGES = 60
"""Past this a picture cannot be read, and `dot` soon takes minutes."""
LEGEND = (
    "States that behave alike are drawn as one. "
    "An arc reads input:output, or lists the symbols that it copies. ∅ is nothing, ? is any other symbol, "
    "and σ is any symbol of the set. #:output in a state is written if the word ends there."
)
_FONT = "DejaVu Sans"
_LABEL_WIDTH = 28


def _text(word: Word) -> str:
    return " ".join("?" if symbol == OTHER else symbol for symbol in word) or "∅"


def _label(lines: list[str]) -> str:
    # Graphviz would read backslashes and &...; as escapes, and <...> as markup.
    return graphviz.nohtml(r"\n".join(graphviz.escape(line.replace("&", "&amp;")) for line in lines))


def _edges(machine: Transducer) -> dict[tuple[int, int], dict[str, Word]]:
    edges: dict[tuple[int, int], dict[str, Word]] = defaultdict(dict)
    for state, arcs in enumerate(machine.arcs):
        for symbol, (output, target) in arcs.items():
            edges[state, target][symbol] = output
    return edges


def _edge_lines(outputs: dict[str, Word]) -> Iterator[str]:
    """Symbols that are copied after the same delayed output share a line."""
    copied_after: dict[Word, list[str]] = defaultdict(list)
    for symbol, output in outputs.items():
        if output[-1:] == (symbol,):
            copied_after[output[:-1]].append(symbol)
        else:
            yield f"{_text((symbol,))}:{_text(output)}"
    for delayed, symbols in copied_after.items():
        listed = ", ".join(sorted((_text((symbol,)) for symbol in symbols), key="?".__eq__))
        if not delayed:
            yield from textwrap.wrap(listed, _LABEL_WIDTH)
        elif len(symbols) > 2:
            yield from textwrap.wrap(f"σ:{_text(delayed)} σ for σ in {{{listed}}}", _LABEL_WIDTH)
        else:
            yield from (f"{_text((symbol,))}:{_text((*delayed, symbol))}" for symbol in symbols)


def _state_name(machine: Transducer, state: int) -> str:
    return machine.state_names[state] if machine.state_names else str(state)


def _merged(machine: Transducer) -> Transducer:
    """The machine with equivalent states as one, which bears their first few names."""
    merged = minimise(machine)
    becomes, reached = {0: 0}, [0]
    for state in reached:  # grows as new states are met
        for symbol, (_, target) in machine.arcs[state].items():
            if target not in becomes:
                becomes[target] = merged.arcs[becomes[state]][symbol].target
                reached.append(target)
    names: list[list[str]] = [[] for _ in merged.arcs]
    for state in sorted(becomes):
        names[becomes[state]].append(_state_name(machine, state))
    return replace(
        merged, state_names=["\n".join(each if len(each) < 4 else [*each[:2], "…"]) for each in names]
    )


def diagram(machine: Transducer) -> graphviz.Digraph:
    machine = _merged(machine)
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR", "nodesep": "0.7", "pad": "0.1"},
        node_attr={"fontname": _FONT, "fontsize": "11", "shape": "circle", "margin": "0.02"},
        edge_attr={"fontname": _FONT, "fontsize": "11", "arrowsize": "0.7"},
    )
    graph.node("start", "", shape="none", width="0", height="0")
    graph.edge("start", "0", _label([f":{_text(machine.initial_output)}"] if machine.initial_output else []))
    for state in range(len(machine.arcs)):
        final = machine.finals.get(state)
        lines = [*machine.state_names[state].splitlines(), *([f"#:{_text(final)}"] if final else [])]
        graph.node(str(state), _label(lines), peripheries="1" if final is None else "2")
    for (state, target), outputs in _edges(machine).items():
        graph.edge(str(state), str(target), _label([f" {line} " for line in _edge_lines(outputs)]))
    return graph


def why_no_picture(machine: Transducer) -> str | None:
    if len(_edges(minimise(machine))) > MAX_PICTURED_EDGES:
        return f"with {len(machine.arcs):,} states it is too large to draw"
    return None if shutil.which("dot") else "drawing it needs Graphviz's `dot` program"


def picture(machine: Transducer, file_format: str) -> bytes:
    """An SVG, PDF or PNG file. Ask `why_no_picture` first."""
    graph = diagram(machine)
    if file_format == "png":
        graph.attr(dpi="200")
    return graph.pipe(format=file_format, quiet=True)


def changing_arcs(machine: Transducer) -> Iterator[tuple[str, str, str, str]]:
    """State, input, output and next state. The start and end of the word are #."""
    if machine.initial_output:
        yield "", "#", _text(machine.initial_output), _state_name(machine, 0)
    for state, arcs in enumerate(machine.arcs):
        name = _state_name(machine, state)
        for symbol, (output, target) in arcs.items():
            if output != (symbol,):
                yield name, _text((symbol,)), _text(output), _state_name(machine, target)
        if final := machine.finals.get(state):
            yield name, "#", _text(final), ""
