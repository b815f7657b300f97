"""Greedy decoding that first checks a guess.

The greedy output equals a guess exactly when, with the guess fed to the decoder, every next token is
the guess's own. That takes one pass; only the words whose guess fails are decoded token by token.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from phonosweep.learners.sip.layout import END, PAD, Tokens, batch_of, padded
from phonosweep.learners.sip.model import T5, KeysValues, Memory

CPU_TOKENS, GPU_TOKENS = 4096, 32_768
"""In one pass: what stays in the processor's cache, and what fills a GPU."""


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
    device, outputs = model.weights["shared"].device, list(guesses)
    order = np.argsort([len(source) for source in sources], kind="stable")
    part = np.cumsum([len(sources[word]) for word in order]) // (
        GPU_TOKENS if device.type == "cuda" else CPU_TOKENS
    )
    for words in np.split(order, np.flatnonzero(np.diff(part)) + 1) if len(order) else ():
        batch = batch_of(*(padded([side[word] for word in words])[None] for side in (sources, guesses))).to(
            device
        )
        memory = model.encode(batch.source, prefix)
        missed = ~confirmed(model, memory, batch.target).cpu().numpy()
        if missed.any():
            room = [limits[word] for word in words[missed]]
            decoded = _step_by_step(model, _of_words(memory, torch.from_numpy(missed).to(device)), room)
            for word, output in zip(words[missed], decoded, strict=True):
                outputs[word] = output
    return [output[:limit] for output, limit in zip(outputs, limits, strict=True)]


def _step_by_step(model: T5, memory: Memory, limits: list[int]) -> list[list[int]]:
    outputs: list[list[int]] = [[] for _ in limits]
    active, past = list(range(len(limits))), dict[str, KeysValues]()
    previous = torch.full((len(limits),), PAD, device=memory.mask.device)
    while active:
        previous = model.next_logits(memory, previous, len(outputs[active[0]]), past).argmax(-1)
        for word, token in zip(active, previous.tolist(), strict=True):
            outputs[word].append(token)
        going = [outputs[word][-1] != END and len(outputs[word]) < limits[word] for word in active]
        if not all(going):
            active = [word for word, goes in zip(active, going, strict=True) if goes]
            kept = torch.tensor(going, device=previous.device)
            memory, previous = _of_words(memory, kept), previous[kept]
            past = dict(zip(past, _of_words(Memory([*past.values()], kept), kept).blocks, strict=True))
    return outputs


def _of_words(memory: Memory, kept: Tensor) -> Memory:
    words = kept.nonzero()[:, 0]

    def select(grid: Tensor) -> Tensor:
        return grid.unflatten(0, (len(kept), -1)).index_select(0, words).flatten(0, 1)

    return Memory([(select(keys), select(values)) for keys, values in memory.blocks], select(memory.mask))
