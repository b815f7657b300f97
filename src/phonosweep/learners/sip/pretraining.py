"""Simulation-induced pretraining: given a machine's rows and an input, write the machine's output.

A step's batch, dropout and learning rate follow from its number alone. So a run that was killed goes on
exactly from its last saved state, and the number of processes changes only the rounding.
"""

import json
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from tqdm import tqdm

from phonosweep.data.machines import Part, read_machines
from phonosweep.errors import InputError
from phonosweep.files import read_text, write_atomically
from phonosweep.learners.sip.architecture import compact_architecture, is_block_matrix
from phonosweep.learners.sip.checkpoints import Checkpoint, load_checkpoint, save_checkpoint, save_tensors
from phonosweep.learners.sip.decoding import confirmed
from phonosweep.learners.sip.examples import Drawn, Examples
from phonosweep.learners.sip.initialisation import compact_weights
from phonosweep.learners.sip.layout import Batch
from phonosweep.learners.sip.machine_sets import MACHINES
from phonosweep.learners.sip.model import T5
from phonosweep.learners.sip.processes import (
    Device,
    Process,
    autocast,
    precision_on,
    seed_dropout,
    this_process,
)
from phonosweep.learners.sip.rows import embed_rows, row_weights
from phonosweep.learners.sip.settings import WEIGHTS, PretrainingSpec, fingerprint
from phonosweep.learners.sip.training import Trainer

STATE, LOSSES, SUMMARY = "state.safetensors", "losses.tsv", "summary.json"
STATE_FORMAT = 1
SAVES = 40
"""How often in a run its state is saved."""
KEPT_MACHINES = 400
BIAS_RATE_FACTOR = 10
"""A compact model's relative biases must grow to several units, which would take most of a run."""


def pretrain(
    spec: PretrainingSpec, machines_folder: Path, weights_folder: Path | None, folder: Path, device: Device
) -> dict[str, Any] | None:
    """Call it in every process of the launch. The first returns a summary, and the rest None."""
    process = this_process(device)
    if process.count > spec.recipe.batch_size:
        raise InputError(f"{process.count} processes cannot share batches of {spec.recipe.batch_size}")
    if (folder / SUMMARY).is_file() and (folder / WEIGHTS).is_file():
        finished = json.loads(read_text(folder / SUMMARY))
        if finished["sha256"] == fingerprint(folder):
            return None if process.index else finished
    group = PartialState(cpu=process.device.type == "cpu") if process.count > 1 else None
    if group and group.num_processes != process.count:
        raise RuntimeError(f"accelerate joined {group.num_processes} of {process.count} processes")
    run = Run(spec, machines_folder / MACHINES, weights_folder, process)
    run.train(folder)
    if group:
        group.wait_for_everyone()  # or the first could delete a finished state that another has yet to read
        group.destroy_process_group()
    if process.index:
        return None
    parts: dict[str, Part] = {"unseen_machines": "test", "development": "dev", "seen_machines": "seen"}
    accuracy = {name: run.accuracy(part) for name, part in parts.items()}
    save_checkpoint(run.checkpoint(), folder)
    summary = {
        "sha256": fingerprint(folder),
        "world_size": process.count,
        "precision": run.precision,
        "steps": spec.recipe.steps,
        "seconds": round(run.seconds.item(), 1),
        "accuracy": accuracy,
    }
    write_atomically(folder / SUMMARY, json.dumps(summary, indent=1) + "\n")
    (folder / STATE).unlink(missing_ok=True)
    return summary


class Run:
    def __init__(
        self, spec: PretrainingSpec, machines: Path, backbone: Path | None, process: Process
    ) -> None:
        self.recipe, self.process, self._machines, self._copying = (
            spec.recipe,
            process,
            machines,
            spec.kind == "t5",
        )
        generator = torch.Generator().manual_seed(self.recipe.seed)
        if spec.size:
            self.architecture = compact_architecture(spec.size)
            weights = compact_weights(self.architecture, generator)
        else:
            assert backbone is not None
            self.architecture, weights, _ = load_checkpoint(backbone)
        if not self._copying:
            weights |= row_weights(self.architecture, generator)
        self.weights = {name: values.to(process.device) for name, values in weights.items()}
        self.examples = self._examples("train")
        self.losses, self.seconds = torch.zeros(0), torch.zeros((), dtype=torch.float64)
        # Each step has new shapes, and choosing bf16 kernels for them costs a compact model all it gains.
        self.precision = precision_on(process.device, spec.precision, not self.architecture.compact)
        self._autocast = autocast(self.precision, process.device)

        rates = dict.fromkeys(weights, self.recipe.learning_rate)
        if self.architecture.compact:
            rates |= {name: BIAS_RATE_FACTOR * rate for name, rate in rates.items() if name.endswith("_bias")}
        muon_rate = self.recipe.muon_learning_rate
        muon = (
            dict.fromkeys([n for n in weights if is_block_matrix(n) or n == "rows.linear"], muon_rate)
            if muon_rate
            else {}
        )
        self.trainer = Trainer(self.weights, rates | muon, self.recipe.max_gradient_norm, muon)

    def train(self, folder: Path) -> None:
        self._restore(folder / STATE)
        steps, first = self.recipe.steps, self.process.index == 0
        progress = tqdm(None, "pretraining", steps, initial=len(self.losses), disable=not first)
        interval = max(1, steps // SAVES)
        with progress, _noting_termination() as terminated:
            while (done := len(self.losses)) < steps:
                start, losses, stopping = time.perf_counter(), [], False
                for step in range(done, min(steps, done + interval)):
                    losses.append(self.step(step))
                    progress.update()
                    if stopping := self._agree(bool(terminated), step):
                        break
                self.losses = torch.cat([self.losses, torch.cat(losses).cpu()])
                self.seconds += time.perf_counter() - start
                if not self.losses.isfinite().all():
                    raise FloatingPointError(f"the pretraining loss stopped being finite after step {done}")
                progress.set_postfix(loss=f"{self.losses[done:].mean():.4f}", refresh=False)
                if first:
                    self._save(folder)
                if stopping:
                    self._agree(True)  # the launcher ends the rest when one exits, so wait for the save
                    raise SystemExit(128 + signal.SIGTERM)

    def step(self, step: int) -> Tensor:
        recipe, (index, count, device) = self.recipe, self.process
        places = np.arange(step * recipe.batch_size, (step + 1) * recipe.batch_size)
        size, random = len(self.examples), np.random.default_rng([recipe.seed, 1, step])
        chosen = np.array([_order(size, recipe.seed, place // size)[place % size] for place in places])
        drawn = self.examples.draw(chosen, random)
        seed_dropout(device, int(random.integers(2**63)))
        batch = Batch(*(tokens.share(index, count) for tokens in drawn.batch)).to(device)
        with self._autocast:
            losses = T5(self.architecture, self.weights, training=True).losses(batch, self._prefix(drawn))
        factor = min(1, (step + 1) / (recipe.warmup_steps + 1))
        if recipe.decay:
            factor *= min(1, (recipe.steps - step) / (recipe.decay * recipe.steps))
        tokens = int(drawn.batch.target.ids.count_nonzero())
        return self.trainer.step(losses / tokens, factor, _sum_over_processes if count > 1 else None)

    @torch.no_grad()
    def accuracy(self, part: Part) -> dict[str, float | int | None]:
        """The share of whole outputs that greedy decoding gets right."""
        examples, random, right = self._examples(part), np.random.default_rng([self.recipe.seed, 2]), []
        model, device = T5(self.architecture, self.weights), self.process.device
        for chosen in np.array_split(np.arange(len(examples)), len(examples) // 100 + 1):
            drawn = examples.draw(chosen, random)
            source, target = drawn.batch.to(device)
            with self._autocast:
                memory = model.encode(source, self._prefix(drawn))
                right += confirmed(model, memory, target).tolist()
        report: dict[str, float | int | None] = {}
        for name, counted in (("changed", examples.changed), ("unchanged", ~examples.changed)):
            report[name] = round(float(np.array(right)[counted].mean()), 4) if counted.any() else None
            report[f"{name}_inputs"] = int(counted.sum())
        return report

    @torch.no_grad()
    def checkpoint(self) -> Checkpoint:
        weights = {name: self.weights[name] for name in self.architecture.shapes()}
        random = np.random.default_rng([self.recipe.seed, 3])
        drawn = self.examples.draw(random.permutation(len(self.examples))[:KEPT_MACHINES], random)
        if (rows := self._prefix(drawn)) is None:
            return Checkpoint(self.architecture, weights, None)
        # A machine with fewer rows than the prefix starts again from its first.
        counts = drawn.row_counts[:, None]
        places = counts.cumsum(0) - counts + np.arange(self.architecture.prefix_length) % counts
        return Checkpoint(self.architecture, weights, rows[0].cpu()[torch.from_numpy(places)])

    def _examples(self, part: Part) -> Examples:
        return Examples(read_machines(self._machines, part), self.architecture, self._copying)

    def _prefix(self, drawn: Drawn) -> Tensor | None:
        if drawn.rows is None:
            return None
        return embed_rows(
            self.architecture, self.weights, drawn.rows.to(self.process.device, non_blocking=True)
        )

    def _agree(self, stop: bool, step: int = 0) -> bool:
        """Whether any process was told to stop. Asking makes the host wait, so it is seldom done."""
        if self.process.count == 1 or step % 10:
            return stop and self.process.count == 1
        votes = torch.tensor(float(stop), device=self.process.device)
        torch.distributed.all_reduce(votes)
        return bool(votes)

    def _tensors(self) -> dict[str, Tensor]:
        return self.weights | self.trainer.state | {"seconds": self.seconds}

    def _save(self, folder: Path) -> None:
        extra = {"losses": self.losses, "format": torch.tensor(STATE_FORMAT)}
        lines = [f"{step}\t{loss:.6f}\n" for step, loss in enumerate(self.losses.tolist(), 1)]
        write_atomically(folder / LOSSES, "".join(["step\tloss\n", *lines]))
        save_tensors(self._tensors() | extra, folder / STATE)

    @torch.no_grad()
    def _restore(self, path: Path) -> None:
        if not path.exists():
            return
        try:
            saved = load_file(path)
            if saved["format"] != STATE_FORMAT:
                raise ValueError(f"its format is not {STATE_FORMAT}")
            for name, values in self._tensors().items():
                values.copy_(saved[name].view_as(values))
            self.losses = saved["losses"].clone()
        except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
            raise InputError(f"cannot resume ({error}); delete the file to start again", path) from error


@lru_cache(maxsize=2)
def _order(size: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, 0, epoch]).permutation(size)


def _sum_over_processes(tensors: list[Tensor]) -> None:
    flat = torch.cat([each.flatten() for each in tensors])
    torch.distributed.all_reduce(flat)
    for each, summed in zip(tensors, flat.split([each.numel() for each in tensors]), strict=True):
        each.copy_(summed.view_as(each))


@contextmanager
def _noting_termination() -> Iterator[list[int]]:
    received: list[int] = []
    previous = signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        signal.signal(signal.SIGTERM, previous)
