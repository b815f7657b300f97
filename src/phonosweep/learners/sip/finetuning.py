"""Fine-tuning cells from one model that is loaded once.

Cells with equally many training words are stacked and trained in one pass. Each keeps its own weights,
clipping norm, Adam moments and random stream. Nothing here involves another process.
"""

import os
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from phonosweep.errors import InputError
from phonosweep.learners.sip.architecture import Weights
from phonosweep.learners.sip.checkpoints import EMBEDDED_MACHINES, load_checkpoint
from phonosweep.learners.sip.codecs import INVALID, UNKNOWN, Codec, codec_for
from phonosweep.learners.sip.decoding import decode
from phonosweep.learners.sip.layout import END, PAD, Batch, Tokens, padded, tokens_of
from phonosweep.learners.sip.model import T5
from phonosweep.learners.sip.processes import autocast, precision_on, seed_dropout
from phonosweep.learners.sip.settings import FineTuning, Kind, Precision
from phonosweep.learners.sip.training import Replayer, Trainer
from phonosweep.words import Pair, Split, Word

PREFIX_MACHINES = 32
CPU_WORDS, GPU_WORDS = 256, 2048
"""Words in one step of a stack of compact models."""


class Outcome(NamedTuple):
    index: int  # type: ignore[assignment]
    """The split's place among those given."""
    predictions: list[Word] | None
    error: Exception | None
    seconds: float


class Tuned(NamedTuple):
    weights: Weights
    """Of a single seed, with its `prefix` if it has one."""
    codec: Codec
    longest_output: int
    losses: Tensor


class FineTuner:
    def __init__(
        self, folder: Path, kind: Kind, recipe: FineTuning, precision: Precision, device: torch.device
    ) -> None:
        self.architecture, weights, machines = load_checkpoint(folder)
        if kind != "t5" and machines is None:
            raise InputError(
                f"{kind} needs a SIP checkpoint, and this one has no {EMBEDDED_MACHINES}", folder
            )
        self.recipe, self.device = recipe, device
        self.weights = {name: values.to(device) for name, values in weights.items()}
        self._machines = None if kind == "t5" else machines
        length = 0 if kind == "t5" else recipe.prefix_length or self.architecture.prefix_length
        self._prefix_ids = [self.architecture.vocab_size + index for index in range(length)]
        # On a GPU a compact model's time goes on launching kernels, and each cast is one more.
        self.precision = precision_on(
            device, precision, device.type == "cpu" or not self.architecture.compact
        )
        self._autocast = autocast(self.precision, device)
        graphs = device.type == "cuda" and os.environ.get("PHONOSWEEP_CUDA_GRAPHS") != "0"
        self._stream = torch.cuda.Stream(device) if graphs else None

    def run(self, splits: Sequence[Split]) -> Iterator[Outcome]:
        """An outcome for each split, as soon as it is ready and so not in order."""
        by_size = defaultdict(list)
        for index, split in enumerate(splits):
            by_size[len(split.train)].append(index)
        for size, indices in by_size.items():
            stacks = -(-len(indices) // self._stack_height(size))
            for stack in np.array_split(indices, stacks):
                yield from self._run_stack({int(index): splits[index] for index in stack})

    def _stack_height(self, size: int) -> int:
        if not self.architecture.compact or self.architecture.dropout_rate:
            return 1  # it fills the hardware alone, and its dropout needs torch's one random stream
        words = GPU_WORDS if self.device.type == "cuda" else CPU_WORDS
        return max(1, words // max(1, min(size, self.recipe.batch_size)))

    def _run_stack(self, splits: dict[int, Split]) -> Iterator[Outcome]:
        start, tuned, failure = time.perf_counter(), [], None
        try:
            tuned = self.fit(list(splits.values()))
        except Exception as error:
            failure = _without_tensors(error)
        share = (time.perf_counter() - start) / len(splits)
        if failure and len(splits) == 1:
            yield Outcome(min(splits), None, failure, share)
        elif failure:  # one cell's bad data, or too little memory for all of them: each tries alone
            for index, split in splits.items():
                yield from self._run_stack({index: split})
        for (index, split), each in zip(splits.items(), tuned, strict=False):
            start, predictions, failure = time.perf_counter(), None, None
            try:
                predictions = self.predict(each, split.test)
            except Exception as error:
                failure = _without_tensors(error)
            yield Outcome(index, predictions, failure, share + time.perf_counter() - start)

    def fit(self, splits: Sequence[Split]) -> list[Tuned]:
        """Train one stack. The splits have equally many training words."""
        if not splits[0].train:
            raise InputError("there are no pairs to train on")
        codecs = [self.codec(split.train) for split in splits]
        weights = {name: values.repeat_interleave(len(splits), 0) for name, values in self.weights.items()}
        rates = dict.fromkeys(weights, self.recipe.learning_rate) | {
            "prefix": self.recipe.prefix_learning_rate
        }
        if self._prefix_ids:
            weights["prefix"] = torch.stack([self.initial_prefix(split.seed) for split in splits])
        model = T5(self.architecture, weights, training=True)
        trainer = Trainer(weights, rates, self.recipe.max_gradient_norm)

        def step(batch: Batch) -> Tensor:
            with self._autocast:
                losses = model.losses(batch, weights.get("prefix"))
            return trainer.step(losses / (batch.target.ids != PAD).sum((1, 2)))

        batches = self._batches(splits, codecs)
        run = Replayer(step, self._stream) if self._stream else lambda batch: step(batch.to(self.device))
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            seed_dropout(self.device, splits[0].seed)
            losses = torch.stack([run(batch) for batch in (_alike(batches) if self._stream else batches)], 1)
        return [
            Tuned(
                {name: values.detach()[seed : seed + 1] for name, values in weights.items()},
                codec,
                max(len(codec.encode(output, word)) for word, output in split.train),
                losses[seed],
            )
            for seed, (split, codec) in enumerate(zip(splits, codecs, strict=True))
        ]

    def codec(self, pairs: Sequence[Pair]) -> Codec:
        return codec_for(self.architecture, (word for pair in pairs for word in pair))

    def initial_prefix(self, seed: int) -> Tensor:
        assert self._machines is not None
        chosen = np.random.default_rng([seed, 0]).permutation(len(self._machines))[:PREFIX_MACHINES]
        mean = self._machines[torch.from_numpy(chosen)].mean(0)
        return mean[torch.arange(len(self._prefix_ids)) % len(mean)].to(self.device)

    def schedule(self, size: int, seed: int) -> list[np.ndarray]:
        """The training words of each step."""
        random, batch_size = np.random.default_rng([seed, 1]), self.recipe.batch_size
        epochs = [random.permutation(size) for _ in range(self.recipe.epochs)]
        return [order[start : start + batch_size] for order in epochs for start in range(0, size, batch_size)]

    def _batches(self, splits: Sequence[Split], codecs: Sequence[Codec]) -> Iterator[Batch]:
        size = len(splits[0].train)
        pairs = [(codec, *pair) for split, codec in zip(splits, codecs, strict=True) for pair in split.train]
        sources = padded([self._prefix_ids + codec.encode(word, word) for codec, word, _ in pairs])
        targets = padded([codec.encode(output, word) for codec, word, output in pairs])
        for chosen in zip(*(self.schedule(size, split.seed) for split in splits), strict=True):
            words = np.stack(chosen) + size * np.arange(len(splits))[:, None]
            yield Batch(tokens_of(sources[words]), tokens_of(targets[words]))

    def predict(self, tuned: Tuned, guesses: Sequence[Pair]) -> list[Word]:
        """The greedy output for each pair's input. A right guess at it saves time."""
        sums = torch.stack([tuned.losses.sum(), *(values.sum() for values in tuned.weights.values())])
        if not sums.isfinite().all():
            raise FloatingPointError("the loss or the weights stopped being finite in fine-tuning")
        codec = tuned.codec
        inputs = [codec.encode(word, word) for word, _ in guesses]
        expected = [codec.encode(output, word) for word, output in guesses]
        sources = [self._prefix_ids + tokens for tokens in inputs]
        limits = [2 * len(tokens) + tuned.longest_output for tokens in inputs]
        with self._autocast:
            model = T5(self.architecture, tuned.weights)
            outputs = decode(model, tuned.weights.get("prefix"), sources, expected, limits)
        predictions = []
        for (word, guess), copied, wanted, output in zip(guesses, inputs, expected, outputs, strict=True):
            if output == copied:
                predictions.append(word)
            elif output == wanted and UNKNOWN not in output:
                predictions.append(guess)  # bytes do not say where segments part
            elif output[-1] == END:
                predictions.append(codec.decode(output[:-1], word))
            else:
                predictions.append((*codec.decode(output, word), INVALID))
        return predictions


def _alike(batches: Iterator[Batch]) -> list[Batch]:
    """Padded so that batches of equally many words have the same shapes, and so share a CUDA graph."""
    sides = []
    for side in zip(*batches, strict=True):
        length, room = max(tokens.ids.shape[2] for tokens in side), defaultdict[int, int](int)
        for ids, needed, *_ in side:
            room[ids.shape[1]] = max(room[ids.shape[1]], needed)
        grown = [torch.nn.functional.pad(ids, (0, length - ids.shape[2])) for ids, *_ in side]
        sides.append([Tokens(ids, room[ids.shape[1]]) for ids in grown])
    return list(map(Batch, *sides))


def _without_tensors(error: Exception) -> Exception:
    """A traceback's frames would keep the failed cell's memory from the next one."""
    error.add_note("".join(traceback.format_tb(error.__traceback__)))
    return error.with_traceback(None)
