"""Batches, and the two arrangements of their tokens.

Nearly all arithmetic is done on packed tokens, (seeds, tokens, width), with no padding between words.
Only attention sees a grid, (seeds × words × heads, length, head width).

Tokens, batch_of   padded ids, with what the host knows about them
Layout             moves values between the two arrangements, without reading the device
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

PAD, END = 0, 1
LANES = 16 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 8
"""Floats in one of this CPU's vectors."""


class Tokens(NamedTuple):
    ids: Tensor
    """(seeds, words, length). Every word is followed by padding."""
    room: int
    """The packed length: more than any seed's count of tokens, so that each ends in a filler."""
    other_tokens: tuple[int, int] = (0, 0)
    """How many of the batch's tokens other processes hold, before and after these."""
    other_words: tuple[int, int] = (0, 0)

    def share(self, index: int, count: int) -> "Tokens":
        """One process's part of a single seed's batch."""
        parts = self.ids.tensor_split(count, dim=1)
        tokens, words = [int(part.count_nonzero()) for part in parts], [part.shape[1] for part in parts]
        return Tokens(
            parts[index],
            tokens[index] + 1,
            (sum(tokens[:index]), sum(tokens[index + 1 :])),
            (sum(words[:index]), sum(words[index + 1 :])),
        )


class Batch(NamedTuple):
    source: Tokens
    """Ids past the vocabulary stand for vectors of the prefix."""
    target: Tokens

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(side._replace(ids=side.ids.to(device, non_blocking=True)) for side in self))


def padded(words: Sequence[Sequence[int]]) -> np.ndarray:
    lengths = np.array([len(word) for word in words])
    ids = np.zeros((len(words), lengths.max()), np.int32)
    ids[np.arange(lengths.max()) < lengths[:, None]] = [token for word in words for token in word]
    return ids


def grid_length(longest: int, lanes: int) -> int:
    # On part of a vector, and below 16, softmax's kernels are slower and round otherwise, which would
    # make a seed's last bits depend on how much padding its neighbours bring.
    return max(16, longest // lanes * lanes + lanes)


def tokens_of(ids: np.ndarray, lanes: int = LANES) -> Tokens:
    """From (seeds, words, any length)."""
    lengths = np.count_nonzero(ids, axis=-1)
    longest = int(lengths.max())
    grid = np.zeros((*ids.shape[:2], grid_length(longest, lanes)), np.int64)
    grid[..., :longest] = ids[..., :longest]
    return Tokens(torch.from_numpy(grid), int(lengths.sum(-1).max()) // 16 * 16 + 16)


def batch_of(source: np.ndarray, target: np.ndarray) -> Batch:
    return Batch(tokens_of(source), tokens_of(target))


class Layout:
    def __init__(self, tokens: Tokens, heads: int) -> None:
        self.tokens, self.heads = tokens, heads
        self.seeds, self.words, self.length = tokens.ids.shape
        room, slots, device = tokens.room, self.words * self.length, tokens.ids.device
        real = tokens.ids.flatten(1) != PAD
        # Padding reads a filler and fillers read padding, so that neither ever has a gradient.
        token_of_slot = torch.where(real, real.cumsum(1) - 1, room - 1)
        self.slot_of_token = torch.full((self.seeds, room), slots - 1, device=device).scatter_(
            1, token_of_slot, torch.where(real, torch.arange(slots, device=device), slots - 1)
        )
        seed, head = torch.arange(self.seeds, device=device)[:, None], torch.arange(heads, device=device)
        self._token_of_slot = token_of_slot
        first_head = ((token_of_slot + seed * room) * heads).view(self.seeds, self.words, 1, self.length)
        self._to_grid = (first_head + head[:, None]).flatten()
        word = self.slot_of_token // self.length
        first_head = self.slot_of_token + (word * (heads - 1) * self.length + seed * (slots * heads))
        self._to_packed = (first_head[..., None] + head * self.length).flatten()

    def pack_ids(self, ids: Tensor) -> Tensor:
        return ids.flatten(1).gather(1, self.slot_of_token)

    def unpack_ids(self, ids: Tensor) -> Tensor:
        return ids.gather(1, self._token_of_slot).view_as(self.tokens.ids)

    def to_grid(self, packed: Tensor) -> Tensor:
        width = packed.shape[-1] // self.heads
        return _Rearrange.apply(packed, self._to_grid, self._to_packed, width, (-1, self.length, width))

    def to_packed(self, grid: Tensor) -> Tensor:
        width = grid.shape[-1]
        shape = (self.seeds, -1, self.heads * width)
        return _Rearrange.apply(grid, self._to_packed, self._to_grid, width, shape)


class _Rearrange(torch.autograd.Function):
    """Selects rows. The gradient is a selection too, where autograd would clear and accumulate."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, rows: Tensor, inverse: Tensor, width: int, shape: tuple) -> Tensor:
        ctx.inverse, ctx.width, ctx.shape = inverse, width, values.shape
        return values.reshape(-1, width).index_select(0, rows).view(shape)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple:
        selected = gradient.reshape(-1, ctx.width).index_select(0, ctx.inverse)
        return selected.view(ctx.shape), None, None, None, None
