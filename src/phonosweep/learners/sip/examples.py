"""Stored machines and their pairs as batches for pretraining."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from phonosweep.data.machines import Example
from phonosweep.learners.sip.architecture import RESERVED, Architecture
from phonosweep.learners.sip.codecs import codec_for
from phonosweep.learners.sip.layout import END, PAD, Batch, batch_of, padded
from phonosweep.learners.sip.rows import FIRST_SYMBOL, MARKS, PAPER_SYMBOLS, row_ids
from phonosweep.transducers.sampling import SYMBOLS
from phonosweep.transducers.table import LOWER, OTHER, UPPER
from phonosweep.words import Pair


class Drawn(NamedTuple):
    batch: Batch
    rows: Tensor | None
    """The rows of each example's machine in turn: the prefix to which the batch's ids refer."""
    row_counts: np.ndarray


class Examples:
    """With `copying`, each output is its input and no machine is shown."""

    def __init__(self, machines: Sequence[Example], architecture: Architecture, copying: bool) -> None:
        self._architecture = architecture
        compact, rows, words = architecture.compact, [], []
        codec = None if compact else codec_for(architecture, [(symbol,) for symbol in SYMBOLS])
        marks = {mark: architecture.vocab_size + index for index, mark in enumerate(MARKS)}
        for table, pairs in map(_without_case, machines) if compact else machines:
            pairs = [Pair(word, word) for word, _ in pairs] if copying else pairs
            if codec:
                symbols = PAPER_SYMBOLS
                words += [codec.encode(word, ()) for pair in pairs for word in pair]
            else:
                symbols = marks | {symbol: RESERVED + index for index, symbol in enumerate(table.alphabet)}
                words += [[*map(symbols.__getitem__, word), END] for pair in pairs for word in pair]
            rows.append(np.array([] if copying else row_ids(table, symbols, compact), np.int16))
        self._rows = rows
        self._machine = np.repeat(np.arange(len(machines)), [len(pairs) for _, pairs in machines])
        self._inputs, self._outputs = padded(words[::2]), padded(words[1::2])
        self.changed = np.array(
            [word != output for word, output in zip(words[::2], words[1::2], strict=True)]
        )

    def __len__(self) -> int:
        return len(self._machine)

    def draw(self, chosen: np.ndarray, random: np.random.Generator) -> Drawn:
        vocabulary, tables = (
            self._architecture.vocab_size,
            [self._rows[each] for each in self._machine[chosen]],
        )
        counts = np.array([len(table) for table in tables])
        inputs, outputs, rows = self._inputs[chosen], self._outputs[chosen], np.concatenate(tables)
        example = np.arange(len(chosen))[:, None]
        if self._architecture.compact:
            # Each example gets its own random tokens, so no machine comes twice and no token means anything.
            tokens = np.tile(np.arange(vocabulary + len(MARKS)), (len(chosen), 1))
            tokens[:, RESERVED:vocabulary] = random.permuted(tokens[:, RESERVED:vocabulary], axis=1)
            inputs, outputs = tokens[example, inputs], tokens[example, outputs]
            if len(rows):
                rows[:, FIRST_SYMBOL:] = tokens[example.repeat(counts, 0), rows[:, FIRST_SYMBOL:]]
        sources = np.full((len(chosen), counts.max() + inputs.shape[1]), PAD)
        sources[np.arange(sources.shape[1]) < counts[:, None]] = vocabulary + np.arange(len(rows))
        sources[example, counts[:, None] + np.arange(inputs.shape[1])] = inputs
        batch = batch_of(sources[None], outputs[None])
        return Drawn(batch, torch.from_numpy(rows).long() if len(rows) else None, counts)


def _without_case(example: Example) -> Example:
    """Tokens that mean nothing have no case, so the arcs that would change it copy."""
    table, pairs = example
    if not any(row.first in (UPPER, LOWER) for row in table.rows):
        return example
    rows = tuple(row._replace(first=OTHER) if row.first in (UPPER, LOWER) else row for row in table.rows)
    table = replace(table, rows=rows)
    return Example(table, [Pair(word, table.transducer.apply(word) or ()) for word, _ in pairs])
