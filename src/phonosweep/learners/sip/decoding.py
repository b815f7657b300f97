"""Greedy decoding that first checks a guess.

The greedy output equals a guess exactly when, with the guess fed to the decoder, every next token is
the guess's own. That takes one pass; only the words whose guess fails are decoded token by token.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, groupby

import torch
from torch import Tensor

from phonosweep.learners.sip.layout import END, PAD, Batch, Tokens, grid_length, padded, tokens_of
from phonosweep.learners.sip.model import T5, KeysValues, Memory

CPU_SLOTS, GPU_SLOTS = 8192, 32_768
"""Of the grid in one pass: what stays in the processor's cache, and what fills a GPU."""
SCORING_LANES = 8
"""Only softmax's gradient needs the whole vectors of a wider CPU."""


def confirmed(model: T5, memory: Memory, guesses: Tokens) -> Tensor:
    """For each word of a single seed, whether greedy decoding would give its guess."""
    logits, layout = model.teacher_force(memory, guesses)
    chosen = layout.unpack_ids(logits.argmax(-1))
    return ((chosen == guesses.ids) | (guesses.ids == PAD)).all(-1)[0]


@torch.no_grad()
def decode(
    model: T5,
    prefix: Tensor | None,
    sources: Sequence[list[int]],
    guesses: Sequence[list[int]],
    limits: Sequence[int],
) -> list[list[int]]:
    """A single seed's outputs, each with its end token unless it reached its limit. Guesses save time."""
    outputs = list(guesses)
    order = sorted(range(len(sources)), key=lambda word: len(sources[word]))
    for length, alike in groupby(order, lambda word: grid_length(len(sources[word]), SCORING_LANES)):
        for missed, memory in _misses(model, prefix, sources, guesses, list(alike), length):
            decoded = _step_by_step(model, memory, [limits[word] for word in missed])
            for word, output in zip(missed, decoded, strict=True):
                outputs[word] = output
    return [output[:limit] for output, limit in zip(outputs, limits, strict=True)]


def _misses(
    model: T5,
    prefix: Tensor | None,
    sources: Sequence[list[int]],
    guesses: Sequence[list[int]],
    words: list[int],
    length: int,
) -> Iterator[tuple[list[int], Memory]]:
    """Of words with one grid length, those whose guess fails, and their encoding.

    A step of decoding costs nearly as much for a few words as for many, so misses wait for one another.
    """
    device = model.weights["shared"].device
    count = max(1, (GPU_SLOTS if device.type == "cuda" else CPU_SLOTS) // length)
    missed, memories = list[int](), list[Memory]()
    for start in range(0, len(words), count):
        part = words[start : start + count]
        sides = (padded([side[word] for word in part])[None] for side in (sources, guesses))
        source, target = Batch(*(_in_few_shapes(tokens_of(ids, SCORING_LANES)) for ids in sides)).to(device)
        memory = model.encode(source, prefix)
        wrong = ~confirmed(model, memory, target)
        missed += compress(part, wrong.tolist())
        memories.append(_of_words(memory, wrong))
        if len(missed) >= count:
            yield missed, _joined(memories)
            missed, memories = [], []
    if missed:
        yield missed, _joined(memories)


def _in_few_shapes(tokens: Tokens) -> Tokens:
    """A CPU compiles bf16 kernels for each new shape. The fillers add at most an eighth."""
    step = 1 << max(0, tokens.room.bit_length() - 4)
    return tokens._replace(room=-(-tokens.room // step) * step)


def _joined(memories: Sequence[Memory]) -> Memory:
    blocks = zip(*(memory.blocks for memory in memories), strict=True)
    return Memory(
        [[torch.cat(grids) for grids in zip(*block, strict=True)] for block in blocks],
        torch.cat([memory.mask for memory in memories]),
    )


def _step_by_step(model: T5, memory: Memory, limits: list[int]) -> list[list[int]]:
    outputs: list[list[int]] = [[] for _ in limits]
    active, past = list(range(len(limits))), dict[str, KeysValues]()
    previous = torch.full((len(limits),), PAD, device=memory.mask.device)

    def unfinished(word: int) -> bool:
        return outputs[word][-1:] != [END] and len(outputs[word]) < limits[word]

    for position in range(max(limits)):
        previous = model.next_logits(memory, previous, position, past).argmax(-1)
        for word, token in zip(active, previous.tolist(), strict=True):
            if unfinished(word):
                outputs[word].append(token)
        going = list(map(unfinished, active))
        if not any(going):
            break
        if 2 * sum(going) <= len(going):  # dropping the finished words makes new shapes, so it is seldom done
            kept = torch.tensor(going, device=previous.device)
            memory, previous = _of_words(memory, kept), previous[kept]
            past = dict(zip(past, _of_words(Memory([*past.values()], kept), kept).blocks, strict=True))
            active = list(compress(active, going))
    return outputs


def _of_words(memory: Memory, kept: Tensor) -> Memory:
    words = kept.nonzero()[:, 0]

    def select(grid: Tensor) -> Tensor:
        return grid.unflatten(0, (len(kept), -1)).index_select(0, words).flatten(0, 1)

    return Memory([(select(keys), select(values)) for keys, values in memory.blocks], select(memory.mask))
