"""The CUDA graph path on the CPU, with a stand-in that also replays operations on fixed buffers."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformer_models import invented_split

from phonosweep.learners.sip.finetuning import FineTuner
from phonosweep.learners.sip.settings import FineTuning


class Graph(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.operations, self.replays = [], 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        reads_the_device = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
        assert not reads_the_device & set(operation.tags), operation
        result = operation(*args, **kwargs or {})
        if not operation.is_view:
            self.operations.append((operation, args, kwargs or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        self.replays += 1
        if self.replays == 1:  # unlike a real capture, recording ran the step
            return
        for operation, args, kwargs, result in self.operations:
            for held, new in zip(tree_leaves(result), tree_leaves(operation(*args, **kwargs)), strict=True):
                if held is not None:
                    held.data.copy_(new)


@pytest.mark.parametrize("model", ["compact", "byt5"])
def test_replayed_steps_equal_plain_ones(request, monkeypatch, model):
    cpu, graphs = torch.device("cpu"), []
    tuner = FineTuner(
        request.getfixturevalue(model), "sip-isl", FineTuning(epochs=4, batch_size=4), "fp32", cpu
    )
    splits = [invented_split(9, seed, syllables=(1, 9)) for seed in range(2)]
    expected = tuner.fit(splits)

    stand_ins = {
        "CUDAGraph": lambda: graphs.append(Graph()) or graphs[-1],
        "graph": lambda graph, pool, stream: graph,
        "stream": nullcontext,
    }
    for name in ("CUDAGraph", "graph", "stream", "graph_pool_handle", "current_stream", "synchronize"):
        monkeypatch.setattr(torch.cuda, name, stand_ins.get(name, lambda: None))
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor)
    tuner._stream = SimpleNamespace(device=cpu, wait_stream=lambda other: None)
    for replayed, plain in zip(tuner.fit(splits), expected, strict=True):
        assert replayed.losses.tolist() == pytest.approx(plain.losses.tolist(), rel=1e-4)
    assert [graph.replays for graph in graphs] == [7, 3]  # full batches, and each epoch's last
