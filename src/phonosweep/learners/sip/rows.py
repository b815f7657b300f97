"""Machines as the prefix that a model reads in pretraining: one vector for each row of the table.

row_ids       a machine's rows as numbers
row_weights   the embedding's random start
embed_rows    rows as vectors
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from phonosweep.learners.sip.architecture import Architecture, Weights
from phonosweep.learners.sip.model import look_up
from phonosweep.transducers.sampling import SYMBOLS
from phonosweep.transducers.table import END, LOWER, NOTHING, OTHER, START, UPPER, Table

MARKS = (NOTHING, END, OTHER, UPPER, LOWER, START)
STATES = 8
FIRST_SYMBOL = 3
"""A row is (state, next state, whether that is final) and then symbols."""
PAPER_SYMBOLS = {symbol: index for index, symbol in enumerate((*MARKS, *SYMBOLS))}


def row_ids(table: Table, symbols: Mapping[str, int], compact: bool) -> list[tuple[int, ...]]:
    """The paper's rows or, for a compact model, only those that differ from copying."""
    if not compact:
        return [(row.state, row.target, row.final, *map(symbols.__getitem__, row[1:4])) for row in table.rows]
    names = _state_names(table)
    return [
        (row.state, row.target, row.final)
        + tuple(symbols[symbol] for symbol in (*row[1:4], names[row.state], names[row.target]))
        for row in table.marked_rows() or table.rows[:1]
    ]


def _state_names(table: Table) -> list[str]:
    """The one symbol that leads to each state from the others, as in the paper's Figure 5, or else a mark."""
    entering: list[set[str]] = [set() for _ in range(STATES)]
    for row in table.rows:
        if row.state != row.target:
            entering[row.target].add(row.symbol)
    return [OTHER if len(symbols) > 1 else min(symbols, default=START) for symbols in entering]


def row_weights(architecture: Architecture, generator: torch.Generator) -> Weights:
    if architecture.compact:  # symbols are looked up in the model's own embedding; only the marks are not
        state, final, symbol, fields, own = 16, 4, architecture.d_model, 5, len(MARKS)
    else:
        state, final, symbol, fields, own = 64, 16, 256, 3, len(PAPER_SYMBOLS)
    width = 2 * state + final + fields * symbol
    shapes = {"states": (STATES, state), "finality": (2, final), "symbols": (own, symbol)}
    weights = {f"rows.{name}": torch.randn(1, *shape, generator=generator) for name, shape in shapes.items()}
    linear = torch.rand(1, width, architecture.d_model, generator=generator) * 2 - 1
    return weights | {
        "rows.linear": linear * width**-0.5,
        "rows.bias": torch.zeros(1, 1, architecture.d_model),
    }


def embed_rows(architecture: Architecture, weights: Weights, rows: Tensor) -> Tensor:
    """From (rows, fields) to (1, rows, width)."""
    symbols = weights["rows.symbols"]
    if architecture.compact:
        symbols = torch.cat([weights["shared"], symbols], dim=1)
    tables = (weights["rows.states"], weights["rows.finality"], symbols)
    columns = rows.tensor_split([FIRST_SYMBOL - 1, FIRST_SYMBOL], dim=1)
    parts = [
        look_up(table, ids.reshape(1, -1)).view(1, len(rows), -1)
        for table, ids in zip(tables, columns, strict=True)
    ]
    return torch.baddbmm(weights["rows.bias"], torch.cat(parts, dim=2), weights["rows.linear"])
