"""The weights that a compact model starts from, which are the same for all four learners.

From T5's random start a small model spends minutes finding out how to look anything up. So the residual
stream is cut into six bands, and a few heads start as plain copies from one band to another. No head
starts with a preference for any distance or direction: where a symbol finds its context is left to
pretraining.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from phonosweep.learners.sip.architecture import Architecture, Weights

SYMBOL, POSITION, LEFT_CONTEXT, RIGHT_CONTEXT, ROW_LEFT, ROW_RIGHT = range(6)
ROW_BANDS = (ROW_LEFT, ROW_RIGHT, SYMBOL, POSITION)
"""Where a row puts the two symbols that it reads and the two that it writes."""
BAND_SCALE = 3**0.5
"""An embedding fills two bands of the six, and has a mean square of 1 in all."""
MATCH = 0.35
"""On queries and keys alike: attention starts soft enough to have a gradient."""


def band_width(architecture: Architecture) -> int:
    return min(architecture.d_model // 6, architecture.d_kv // 2)


def random_weights(architecture: Architecture, generator: torch.Generator) -> Weights:
    """T5's own initialisation."""
    weights = {}
    for name, shape in architecture.shapes().items():
        fan_in = 1 if name == "shared" else shape[0] * (architecture.d_kv if name.endswith(".q") else 1)
        normal = torch.randn(1, *shape, generator=generator).mul_(fan_in**-0.5)
        weights[name] = normal.fill_(1) if name.endswith("layer_norm") else normal
    return weights


def compact_weights(architecture: Architecture, generator: torch.Generator) -> Weights:
    weights, width = random_weights(architecture, generator), band_width(architecture)
    for name, values in weights.items():
        values *= {"o": 0.2, "wo": 0.2, "shared": 0.05, "positions": 0, "relative_attention_bias": 0}.get(
            name.rpartition(".")[2], 1
        )

    def band(index: int, start: int = 0) -> slice:
        return slice(start + index * width, start + (index + 1) * width)

    def read(matrix: str, head: int, bands: list[int], gain: float = MATCH) -> None:
        for half, source in enumerate(bands):
            columns = band(half, head % architecture.num_heads * architecture.d_kv)
            weights[matrix][0, :, columns] *= 0.1
            weights[matrix][0, band(source), columns] = torch.eye(width) * gain

    def copy(attention: str, head: int, source: int, target: int, gain: float = 1) -> None:
        read(f"{attention}.v", head, [source], gain)
        rows = band(0, head % architecture.num_heads * architecture.d_kv)
        weights[f"{attention}.o"][0, rows, band(target)] = torch.eye(width) * BAND_SCALE * gain

    weights["shared"][0, :, band(SYMBOL)] = _far_apart(architecture.vocab_size, width, generator) * BAND_SCALE
    weights["positions"][0, 1:, band(POSITION)] = _sinusoids(architecture.positions, width)[1:] * BAND_SCALE

    layers = architecture.num_layers
    first, context, last = (
        f"encoder.block.{max(0, n)}.layer.0.SelfAttention" for n in (0, layers - 2, layers - 1)
    )
    if layers > 2:  # a symbol finds the rows that mention it
        read(f"{first}.q", 0, [SYMBOL])
        read(f"{first}.k", 0, [ROW_RIGHT])
    copy(context, 0, SYMBOL, LEFT_CONTEXT)  # it takes two symbols from somewhere
    copy(context, 1, SYMBOL, RIGHT_CONTEXT)
    for head, pair in enumerate(([LEFT_CONTEXT, SYMBOL], [SYMBOL, RIGHT_CONTEXT])):
        read(f"{last}.q", head, pair)  # with each, it finds a row and takes what that writes
        read(f"{last}.k", head, [ROW_LEFT, ROW_RIGHT])
        copy(last, head, ROW_BANDS[3 - head], ROW_BANDS[head])
    cross = f"decoder.block.{architecture.num_decoder_layers - 1}.layer.1.EncDecAttention"
    read(f"{cross}.q", 0, [POSITION], 0.4)  # the decoder copies the symbol at its own position
    read(f"{cross}.k", 0, [POSITION], 0.4)
    copy(cross, 0, SYMBOL, SYMBOL, 1.3)
    return weights


def _far_apart(count: int, width: int, generator: torch.Generator) -> Tensor:
    """Vectors with a mean square of 1, each pushed away from its nearest neighbours."""
    vectors = normalize(torch.randn(count, width, generator=generator))
    for _ in range(300):
        nearest = (10 * (vectors @ vectors.T - 2 * torch.eye(count))).softmax(1)
        vectors = normalize(vectors - 0.1 * nearest @ vectors)
    return vectors * width**0.5


def _sinusoids(count: int, width: int) -> Tensor:
    angles = torch.arange(count)[:, None] * 2.4 * torch.logspace(0, -1.5, (width + 1) // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)[:, :width] * 2**0.5
