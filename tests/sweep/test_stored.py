"""What an earlier release stored must stay valid. If this fails, see "Versions" in docs/development.md."""

import json
import shutil
from pathlib import Path

import pytest

from phonosweep.sweep.plan import Plan
from phonosweep.sweep.results import gather

STORED = Path(__file__).parent / "cells-format-1"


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
