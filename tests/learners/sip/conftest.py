import pytest
import torch
from transformer_models import TINY, write_pretrained, write_random_byt5

from phonosweep.learners.sip.finetuning import FineTuner
from phonosweep.learners.sip.settings import FineTuning


@pytest.fixture(scope="session")
def compact(tmp_path_factory):
    """A small compact model, pretrained until it mostly copies."""
    folder = tmp_path_factory.mktemp("compact")
    machines = {"train": 200, "test": 10, "max_length": 12}
    size = {"d_model": 48, "d_ff": 16, "d_kv": 16, "num_layers": 2, "num_decoder_layers": 1, "segments": 30}
    write_pretrained(folder, size=size, pretraining={"steps": 150, "batch_size": 24, "machines": machines})
    return folder / "model"


@pytest.fixture(scope="session")
def byt5(tmp_path_factory):
    return write_random_byt5(tmp_path_factory.mktemp("byt5"), **TINY, dropout_rate=0, prefix_length=5)


@pytest.fixture(scope="session")
def byt5_with_dropout(tmp_path_factory):
    return write_random_byt5(tmp_path_factory.mktemp("dropout"), **TINY, prefix_length=5)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return torch.device(request.param)


@pytest.fixture
def tuner_of(device):
    def make(folder, kind="sip-isl", precision="fp32", **recipe):
        return FineTuner(folder, kind, FineTuning(**recipe), precision, device)

    return make
