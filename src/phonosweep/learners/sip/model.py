"""T5 for many seeds at once: the one model behind every transformer learner.

It computes what Hugging Face's T5 does, from the same weights. Seeds share no arithmetic, so a NaN
in one stays there. Nothing in `losses` reads a value from the device, so a CUDA graph can hold it.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from phonosweep.learners.sip.architecture import Architecture, Weights, relative_bias
from phonosweep.learners.sip.layout import PAD, Batch, Layout, Tokens

MASKED = -1e9
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "silu": functional.silu,
    "gelu": partial(functional.gelu, approximate="tanh"),
}

KeysValues = Sequence[Tensor]


class Memory(NamedTuple):
    """The encoded words, as the decoder's blocks attend to them. All are grids."""

    blocks: Sequence[KeysValues]
    mask: Tensor


class T5:
    def __init__(self, architecture: Architecture, weights: Weights, training: bool = False) -> None:
        self.architecture, self.weights = architecture, weights
        self.dropout = architecture.dropout_rate if training else 0

    def losses(self, batch: Batch, prefix: Tensor | None) -> Tensor:
        """Each seed's cross-entropy, summed over its target tokens."""
        logits, layout = self.teacher_force(self.encode(batch.source, prefix), batch.target)
        targets = layout.pack_ids(batch.target.ids)
        losses = functional.cross_entropy(
            logits.flatten(0, 1).float(), targets.flatten(), ignore_index=PAD, reduction="none"
        )
        return losses.view_as(targets).sum(1)

    def encode(self, source: Tokens, prefix: Tensor | None) -> Memory:
        layout, ids = Layout(source, self.architecture.num_heads), source.ids
        table = self.weights["shared"]
        in_word = (ids != PAD) & (ids < table.shape[1])
        if prefix is not None:
            table = torch.cat([table, prefix.to(table.dtype)], dim=1)
        hidden = self._embed(table, layout.pack_ids(ids), layout.pack_ids(in_word.cumsum(2)), layout)
        mask = torch.where(ids == PAD, MASKED, 0.0)[:, :, None, None, :]
        bias = (self._relative_bias("encoder", layout.length)[:, None] + mask).flatten(0, 2)
        for block in range(self.architecture.num_layers):
            hidden = self._attend(f"encoder.block.{block}.layer.0", hidden, layout, bias)
            hidden = self._feed_forward(f"encoder.block.{block}.layer.1", hidden, layout)
        hidden = self._drop(self._norm("encoder.final_layer_norm", hidden), layout)
        blocks = [
            self._heads(hidden, layout, f"decoder.block.{block}.layer.1.EncDecAttention", "kv")
            for block in range(self.architecture.num_decoder_layers)
        ]
        return Memory(blocks, mask.expand(-1, -1, layout.heads, -1, -1).flatten(0, 2))

    def teacher_force(self, memory: Memory, target: Tokens) -> tuple[Tensor, Layout]:
        """Packed logits for each target token, given those before it."""
        layout = Layout(target, self.architecture.num_heads)
        previous = layout.pack_ids(functional.pad(target.ids[..., :-1], (1, 0), value=PAD))
        hidden = self._embed(
            self.weights["shared"], previous, layout.slot_of_token % layout.length + 1, layout
        )
        bias = self._relative_bias("decoder", layout.length)[:, None].expand(-1, layout.words, -1, -1, -1)
        return self._decode(hidden, layout, bias.flatten(0, 2), memory, None), layout

    def next_logits(self, memory: Memory, previous: Tensor, position: int, past: dict) -> Tensor:
        """One step of one seed's decoding, for (words,) tokens. `past` gathers the keys and values."""
        layout, ids = _Column(self.architecture), previous[None]
        hidden = self._embed(self.weights["shared"], ids, torch.full_like(ids, position + 1), layout)
        bias = self._relative_bias("decoder", position + 1)[0, :, -1:].repeat(len(previous), 1, 1)
        return self._decode(hidden, layout, bias, memory, past)[0]

    def _decode(
        self, hidden: Tensor, layout: Layout, bias: Tensor, memory: Memory, past: dict | None
    ) -> Tensor:
        for block, encoded in enumerate(memory.blocks):
            hidden = self._attend(f"decoder.block.{block}.layer.0", hidden, layout, bias, past=past)
            hidden = self._attend(f"decoder.block.{block}.layer.1", hidden, layout, memory.mask, encoded)
            hidden = self._feed_forward(f"decoder.block.{block}.layer.2", hidden, layout)
        scale = self.architecture.d_model**-0.5 if self.architecture.scale_decoder_outputs else 1
        hidden = self._drop(self._norm("decoder.final_layer_norm", hidden, scale), layout)
        tied = self.architecture.tie_word_embeddings
        return self._linear(hidden, self.weights["shared"].mT if tied else self.weights["lm_head"])[0]

    def _embed(self, table: Tensor, ids: Tensor, positions: Tensor, layout: Layout) -> Tensor:
        """Positions count from 1 within the word; the prefix is all at 0."""
        hidden = look_up(table, ids)
        if count := self.architecture.positions:
            hidden = hidden + look_up(self.weights["positions"], positions.clamp(max=count - 1))
        return self._drop(hidden, layout)

    def _attend(
        self,
        layer: str,
        hidden: Tensor,
        layout: Layout,
        bias: Tensor,
        encoded: KeysValues | None = None,
        past: dict | None = None,
    ) -> Tensor:
        name = f"{layer}.{'EncDecAttention' if encoded else 'SelfAttention'}"
        normed = self._norm(f"{layer}.layer_norm", hidden)
        queries, *own = self._heads(normed, layout, name, "q" if encoded else "qkv")
        keys, values = encoded or own
        if past is not None:
            if layer in past:
                keys, values = torch.cat([past[layer][0], keys], 1), torch.cat([past[layer][1], values], 1)
            past[layer] = keys, values
        # A GPU's autocast takes softmax in fp32 anyway, and a CPU's bf16 kernel is four times as slow.
        attention = torch.baddbmm(bias, queries, keys.mT).softmax(-1, dtype=torch.float32)
        attention = self._drop(attention, layout, grid=True)
        [output] = self._linear(layout.to_packed(attention.bmm(values)), self.weights[f"{name}.o"])
        return hidden + self._drop(output, layout)

    def _heads(self, hidden: Tensor, layout: Layout, name: str, parts: str) -> list[Tensor]:
        projected = self._linear(hidden, *(self.weights[f"{name}.{part}"] for part in parts))
        return [layout.to_grid(each) for each in projected]

    def _feed_forward(self, layer: str, hidden: Tensor, layout: Layout) -> Tensor:
        name, normed = f"{layer}.DenseReluDense", self._norm(f"{layer}.layer_norm", hidden)
        gated, _, activation = self.architecture.feed_forward_proj.rpartition("-")
        inputs = self._linear(
            normed, *(self.weights[f"{name}.{n}"] for n in (["wi_0", "wi_1"] if gated else ["wi"]))
        )
        inner = ACTIVATIONS[activation](inputs[0])
        inner = inner * inputs[1] if gated else inner
        [output] = self._linear(self._drop(inner, layout), self.weights[f"{name}.wo"])
        return hidden + self._drop(output, layout)

    def _linear(self, hidden: Tensor, *matrices: Tensor) -> Sequence[Tensor]:
        if (
            self.architecture.compact
            and hidden.is_cpu
            and hidden.dtype == torch.float32
            and hidden.requires_grad
        ):
            return _Linear.apply(hidden, *matrices)
        return [hidden.bmm(matrix) for matrix in matrices]

    def _norm(self, name: str, hidden: Tensor, scale: float = 1) -> Tensor:
        width, device = hidden.shape[-1], hidden.device.type
        if device == "cpu" and self.architecture.compact:
            # rms_norm has no fused CPU kernel and takes four times as long. This one lacks the epsilon,
            # which is lost in rounding for a compact model, whose activations are at least of order 1.
            rows = hidden.view(-1, width)
            normed = torch._weight_norm(rows, torch.full((len(rows), 1), width**0.5), 0).view_as(hidden)
        else:
            normed = functional.rms_norm(hidden, (width,), eps=self.architecture.layer_norm_epsilon)
        gain = self.weights[name].unsqueeze(1)
        normed = normed * (gain if scale == 1 else gain * scale)
        # Autocast would cast it once for each matrix that it meets.
        return normed.bfloat16() if torch.is_autocast_enabled(device) else normed

    def _relative_bias(self, stack: str, length: int) -> Tensor:
        """(seeds, heads, queries, keys), with the future masked in the decoder."""
        table = self.weights[relative_bias(stack)]
        farthest, causal = self.architecture.relative_attention_max_distance, stack == "decoder"
        buckets, mask = _buckets(length, causal, table.shape[1], farthest, table.device)
        return table.mT.index_select(2, buckets).unflatten(2, (length, length)) + mask

    def _drop(self, values: Tensor, layout: Layout, grid: bool = False) -> Tensor:
        if not self.dropout:
            return values
        tokens, dim = layout.tokens, 0 if grid else 1
        before, after = (
            (layout.heads * words for words in tokens.other_words) if grid else tokens.other_tokens
        )
        if not before + after:
            return functional.dropout(values, self.dropout)
        # Every process draws the whole batch's mask, so that their number does not change it.
        shape = list(values.shape)
        shape[dim] += before + after
        mask = functional.dropout(values.new_ones(shape), self.dropout)
        return values * mask.narrow(dim, before, values.shape[dim])


class _Linear(torch.autograd.Function):
    """Products whose gradients do not depend, even in rounding, on how many fillers end the tokens.

    BLAS cuts a long sum at places that follow from its length, and that is set by the longest seed of a
    stack. Fine-tuning can blow the last bit up into another prediction, so the cuts are fixed here.
    """

    TOKENS = 128

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, *matrices: Tensor) -> tuple[Tensor, ...]:
        ctx.save_for_backward(hidden, *matrices)
        return tuple(hidden.bmm(matrix) for matrix in matrices)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        hidden, *matrices = ctx.saved_tensors
        parts = hidden.mT.split(_Linear.TOKENS, 2)
        return (
            _sum_of_products(gradients, [matrix.mT for matrix in matrices]),
            *(_sum_of_products(parts, gradient.split(_Linear.TOKENS, 1)) for gradient in gradients),
        )


def _sum_of_products(lefts: Sequence[Tensor], rights: Sequence[Tensor]) -> Tensor:
    total = lefts[0].bmm(rights[0])
    for left, right in zip(lefts[1:], rights[1:], strict=True):
        total.baddbmm_(left, right)
    return total


class _Column(Layout):
    """One token of each word, for which the two arrangements coincide."""

    def __init__(self, architecture: Architecture) -> None:
        self.heads, self._width = architecture.num_heads, architecture.d_kv

    def to_grid(self, packed: Tensor) -> Tensor:
        return packed.view(-1, 1, self._width)

    def to_packed(self, grid: Tensor) -> Tensor:
        return grid.view(1, -1, self.heads * self._width)


def look_up(table: Tensor, ids: Tensor) -> Tensor:
    """Each seed's rows of its own table."""
    seeds, rows, width = table.shape
    offsets = torch.arange(0, seeds * rows, rows, device=ids.device)[:, None]
    return table.view(-1, width).index_select(0, (ids + offsets).flatten()).view(seeds, -1, width)


@cache
def _buckets(
    length: int, causal: bool, count: int, farthest: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    """T5's buckets of relative position, exact when near and logarithmic when far, and the causal mask."""
    ahead = torch.arange(length) - torch.arange(length)[:, None]
    count = count if causal else count // 2
    distance, exact = ahead.abs(), count // 2
    far = (distance.clamp(min=exact) / exact).log() / math.log(farthest / exact) * (count - exact)
    buckets = torch.where(distance < exact, distance, (exact + far.long()).clamp(max=count - 1))
    buckets = buckets if causal else buckets + count * (ahead > 0)
    return buckets.flatten().to(device), torch.where((ahead > 0) & causal, MASKED, 0.0).to(device)
