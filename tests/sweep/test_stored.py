"""What an earlier release stored must stay valid. If this fails, see "Versions" in docs/development.md."""

import json
import shutil
from pathlib import Path

import pytest
from studies import TINY_TRANSFORMER

from phonosweep.sweep.plan import Plan
from phonosweep.sweep.results import gather

STORED = Path(__file__).parent / "cells-format-1"
STORED_MODEL = Path(__file__).parent / "model-format-1"


@pytest.fixture
def stored_study(study):
    study.settings |= {"learners": {"copy": {}, "sosfia": {}, "fxf": {}, "rules": {}}, "seeds": 1}
    study.settings["tasks"]["flap"]["sizes"] = [2]
    study.save()
    return study


def test_stored_cells_open_and_need_no_recomputing(stored_study):
    for path in STORED.iterdir():
        stored_study.cell(path.stem).parent.mkdir(parents=True)
        shutil.copy(path, stored_study.cell(path.stem))
    assert Plan(stored_study.sweep()).todo == []
    assert len(gather(stored_study.sweep()).scores.dropna()) == 4


def test_the_same_keys_still_give_the_same_results(stored_study):
    stored_study.work()
    for cell in stored_study.cells().values():
        earlier = json.loads((STORED / f"{cell['learner']}.json").read_bytes())
        assert (cell["key"], cell["errors"]) == (earlier["key"], earlier["errors"])


def test_a_stored_model_and_its_cell_open_and_need_no_recomputing(stored_study):
    pretraining = {"steps": 20, "batch_size": 4, "machines": {"train": 4, "test": 2, "pairs": 2}}
    stored_study.settings["learners"] = {"sip-isl": TINY_TRANSFORMER | {"pretraining": pretraining}}
    stored_study.save()
    shutil.copytree(STORED_MODEL, stored_study.results, dirs_exist_ok=True)
    assert Plan(stored_study.sweep()).todo == []
    assert len(gather(stored_study.sweep()).simulation) == 1
    stored_study.settings["seeds"] = 2
    stored_study.save()
    rules = stored_study.work()
    assert "fine_tune" in rules and "pretrain" not in rules
    assert len(gather(stored_study.sweep()).scores.dropna()) == 2
