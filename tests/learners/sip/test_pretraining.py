import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from transformer_models import TINY, write_pretrained

from phonosweep.data.machines import read_machines
from phonosweep.errors import InputError
from phonosweep.learners.sip import pretraining
from phonosweep.learners.sip.architecture import compact_architecture
from phonosweep.learners.sip.checkpoints import load_checkpoint
from phonosweep.learners.sip.examples import Examples
from phonosweep.learners.sip.machine_sets import MACHINES, make_machines
from phonosweep.learners.sip.rows import ARC_ROW, MARKS, STATE_MARKS
from phonosweep.learners.sip.settings import MachinesSpec, Size
from phonosweep.transducers.table import END, NOTHING, OTHER, START

RECIPE = {"steps": 20, "batch_size": 5, "machines": {"train": 12, "test": 2, "spare": 0, "pairs": 3}}
COMPACT = {"size": TINY, "pretraining": RECIPE}


def losses(folder):
    return np.loadtxt(folder / "model" / "losses.tsv", skiprows=1)[:, 1]


def interrupt(monkeypatch, at, action):
    step = pretraining.Run.step
    monkeypatch.setattr(pretraining.Run, "step", lambda run, n: (n == at and action(), step(run, n))[1])


def crash():
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "stop", [crash, lambda: signal.raise_signal(signal.SIGTERM)], ids=["crash", "sigterm"]
)
def test_resuming_gives_the_same_bits(tmp_path, monkeypatch, byt5_with_dropout, stop):
    recipe = RECIPE | {"steps": 8}
    settings = {"size": TINY} if stop is crash else {"backbone": byt5_with_dropout, "precision": "fp32"}
    monkeypatch.setattr(pretraining, "SAVES", 2)
    whole = write_pretrained(tmp_path / "whole", **settings, pretraining=recipe)
    with monkeypatch.context() as patch, pytest.raises((KeyboardInterrupt, SystemExit)):
        interrupt(patch, 5, stop)
        write_pretrained(tmp_path, **settings, pretraining=recipe)
    assert len(losses(tmp_path)) == (4 if stop is crash else 6)
    interrupt(monkeypatch, 0, crash)
    for _ in ("resumes", "has nothing to do"):
        assert write_pretrained(tmp_path, **settings, pretraining=recipe)["sha256"] == whole["sha256"]
    assert losses(tmp_path).tolist() == losses(tmp_path / "whole").tolist()
    assert not (tmp_path / "model" / pretraining.STATE).exists()


def test_a_damaged_state_names_its_file(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / pretraining.STATE).write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"state\.safetensors: cannot resume"):
        write_pretrained(tmp_path, **COMPACT)


def test_two_processes_take_over_from_one_and_follow_its_losses(
    tmp_path, monkeypatch, byt5_with_dropout, repository
):
    settings = {"backbone": str(byt5_with_dropout), "precision": "fp32", "pretraining": RECIPE}
    write_pretrained(tmp_path / "one", "sip-tsl", **settings)
    interrupt(monkeypatch, 2, crash)
    with pytest.raises(KeyboardInterrupt):
        write_pretrained(tmp_path, "sip-tsl", **settings)
    script = tmp_path / "launched.py"
    script.write_text(
        "import pathlib, transformer_models\n"
        f"transformer_models.write_pretrained(pathlib.Path({str(tmp_path)!r}), 'sip-tsl', **{settings!r})\n"
    )
    launch = "--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port 0"
    environment = {"ACCELERATE_USE_CPU": "1", "GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    environment["PYTHONPATH"] = os.pathsep.join([str(repository / "tests"), str(repository / "src")])
    command = [sys.executable, "-m", "accelerate.commands.launch", *launch.split(), script]
    subprocess.run(command, env=os.environ | environment, check=True, timeout=300)
    assert json.loads((tmp_path / "model" / "summary.json").read_text())["world_size"] == 2
    assert losses(tmp_path) == pytest.approx(losses(tmp_path / "one"), abs=1e-4)


@pytest.mark.parametrize("kind", ["t5", "sip-fst"])
def test_a_summary_and_a_model_come_out(tmp_path, kind, device):
    summary = write_pretrained(tmp_path, kind, device.type, size=TINY, pretraining=RECIPE | {"steps": 2})
    unseen = json.loads(json.dumps(summary))["accuracy"]["unseen_machines"]
    assert unseen["changed_inputs"] + unseen["unchanged_inputs"] == 6
    assert summary["precision"] == "fp32"
    assert len({path.stat().st_mode for path in (tmp_path / "model").iterdir()}) == 1
    assert (
        (unseen["changed"] is None)
        == (load_checkpoint(tmp_path / "model").machines is None)
        == (kind == "t5")
    )


def simulate(rows, word, mark):
    """What a compact model's rows say, read with no knowledge of the machine."""
    if rows[0][0] == ARC_ROW:
        arcs, state, output = {(r[3], r[4]): (r[5], r[6]) for r in rows}, mark[STATE_MARKS[0]], []
        for symbol in word:
            state, written = arcs.get((state, symbol)) or arcs.get((state, mark[OTHER]), (state, symbol))
            output.append(symbol if written == mark[OTHER] else written)
        return [symbol for symbol in output if symbol != mark[NOTHING]]
    word = [mark[START], *word, mark[END]]
    outputs = [[symbol] for symbol in word]
    for sort, _, _, left, right, first, second, inserted in rows:
        for at in range(len(word) - 1):
            if word[at : at + 2] == [left, right]:
                outputs[at] = [first, inserted] if sort & 1 else outputs[at]
                outputs[at + 1] = [second, inserted] if sort & 2 else outputs[at + 1]
    return [symbol for output in outputs[1:-1] for symbol in output if symbol != mark[NOTHING]]


@pytest.mark.parametrize("family", ["fst", "isl"])
def test_a_compact_batch_shows_all_that_decides_its_outputs(tmp_path, family):
    spec = MachinesSpec(
        family=family, train=150, test=1, pairs=3, max_alphabet=8, max_length=9, plants=2, seed=0
    )
    make_machines(spec, tmp_path)
    architecture = compact_architecture(Size())
    vocabulary, examples = (
        architecture.vocab_size,
        Examples(read_machines(tmp_path / MACHINES, "train"), architecture, False),
    )
    (source, target), rows, _ = examples.draw(np.arange(len(examples)), np.random.default_rng(0))
    mark = {name: vocabulary + index for index, name in enumerate(MARKS)}
    for ids, output in zip(source.ids[0], target.ids[0], strict=True):
        word = ids[(ids > 1) & (ids < vocabulary)].tolist()
        assert (
            simulate(rows[ids[ids >= vocabulary] - vocabulary].tolist(), word, mark)
            == output[output > 1].tolist()
        )
    assert examples.changed.mean() > 0.5
