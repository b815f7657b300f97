"""The training step that pretraining and fine-tuning share.

Trainer   gradients, clipping for each seed, and Adam or Muon
Replayer  the same step from CUDA graphs
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

import torch
from torch import Tensor
from torch.optim.adam import adam

from phonosweep.learners.sip.architecture import Weights
from phonosweep.learners.sip.layout import Batch

MUON_MOMENTUM = 0.9
NEWTON_SCHULZ_STEPS = 4


class Trainer:
    def __init__(
        self, weights: Weights, rates: Mapping[str, float], max_norm: float, muon: Collection[str] = ()
    ) -> None:
        self.weights = {name: values.requires_grad_() for name, values in weights.items()}
        self.max_norm = max_norm
        self.state: dict[str, Tensor] = {}
        """All that the optimizers remember."""
        self._adam: dict[float, list[str]] = defaultdict(list)
        self._muon: dict[tuple[float, torch.Size], list[str]] = defaultdict(list)
        for name, values in weights.items():
            self.state[f"mean.{name}"] = torch.zeros_like(values)
            if name in muon:
                self._muon[rates[name], values.shape].append(name)
            else:
                self._adam[rates[name]].append(name)
                self.state[f"square.{name}"] = torch.zeros_like(values)
                self.state[f"steps.{name}"] = values.new_zeros(())

    def step(
        self, losses: Tensor, rate_factor: float = 1, combine: Callable[[list[Tensor]], None] | None = None
    ) -> Tensor:
        """Descend each seed's loss, and return it. `combine` sums tensors over processes, in place."""
        gradients = [
            each.contiguous() for each in torch.autograd.grad(losses.sum(), [*self.weights.values()])
        ]
        with torch.no_grad():
            losses = losses.detach().clone()
            if combine:
                combine([losses, *gradients])
            self._clip([each.view(len(losses), -1) for each in gradients])
            named = dict(zip(self.weights, gradients, strict=True))
            for rate, names in self._adam.items():
                self._adam_step(names, named, rate * rate_factor)
            for (rate, _), names in self._muon.items():
                self._muon_step(names, named, rate * rate_factor)
        return losses

    def _clip(self, gradients: list[Tensor]) -> None:
        norms = torch.stack([each.norm(dim=1, keepdim=True) for each in gradients], dim=-1).norm(dim=-1)
        scale = (self.max_norm / (norms + 1e-6)).clamp_(max=1)
        for each in gradients:
            each.mul_(scale)

    def _adam_step(self, names: list[str], gradients: Weights, rate: float) -> None:
        # The function, because making a torch.optim.Adam imports the compiler, which takes a second.
        means, squares, steps = (
            [self.state[f"{key}.{n}"] for n in names] for key in ("mean", "square", "steps")
        )
        weights, descents = [self.weights[name] for name in names], [gradients[name] for name in names]
        adam(
            weights, descents, means, squares, [], steps,
            lr=rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0,
            fused=True, amsgrad=False, maximize=False,
        )  # fmt: skip

    def _muon_step(self, names: list[str], gradients: Weights, rate: float) -> None:
        """Jordan et al. (2024). Unlike torch's, it takes a stack of matrices, in fp32."""
        means = [self.state[f"mean.{name}"].lerp_(gradients[name], 1 - MUON_MOMENTUM) for name in names]
        update = torch.cat([gradients[name] for name in names]).lerp_(torch.cat(means), MUON_MOMENTUM)
        tall = update.shape[1] > update.shape[2]
        update = update.mT if tall else update
        update = update / (update.norm(dim=(1, 2), keepdim=True) + 1e-7)
        for _ in range(NEWTON_SCHULZ_STEPS):  # Newton–Schulz, which brings every singular value near 1
            gram = update.bmm(update.mT)
            update = update.baddbmm(gram.baddbmm(gram, gram, beta=-4.7750, alpha=2.0315), update, beta=3.4445)
        for name, each in zip(names, (update.mT if tall else update).chunk(len(names)), strict=True):
            self.weights[name].sub_(each, alpha=rate)


class Replayer:
    """Runs a step on the GPU as one launch, not thousands, when its shapes have been seen before."""

    def __init__(self, step: Callable[[Batch], Tensor], stream: torch.cuda.Stream) -> None:
        self._step, self._stream = step, stream
        self._pool = torch.cuda.graph_pool_handle()
        self._inputs: dict[tuple, Batch] = {}
        self._graphs: dict[tuple, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def __call__(self, batch: Batch) -> Tensor:
        shapes = tuple((tokens.ids.shape, tokens.room) for tokens in batch)
        if shapes not in self._inputs:
            # The first step runs as it is, on the stream that will capture: that is the warm-up.
            inputs = self._inputs[shapes] = batch.to(self._stream.device)
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                losses = self._step(inputs)
            torch.cuda.synchronize()
            return losses
        for held, given in zip(self._inputs[shapes], batch, strict=True):
            held.ids.copy_(given.ids.pin_memory(), non_blocking=True)
        if shapes not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self._pool, self._stream):  # records the step and does not run it
                self._graphs[shapes] = graph, self._step(self._inputs[shapes])
        graph, losses = self._graphs[shapes]
        graph.replay()
        return losses.clone()  # the graphs share their memory
