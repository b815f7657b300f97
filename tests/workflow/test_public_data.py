"""The paper's corpora and full-size models, through the workflow's own jobs."""

import pytest
from studies import TINY_TRANSFORMER

CORPORA = {"german": 100, "english": 100, "polish": 20, "finnish": 100, "turkish": 100}


@pytest.mark.reference
def test_the_five_corpora_run_on_drawn_and_on_published_splits(study, reference_data):
    tasks = {}
    for name, size in CORPORA.items():
        tasks[name] = {"pairs": f"corpus:{name}", "features": f"chart:{name}", "sizes": [size]}
        published = {"splits": str(reference_data / f"splits/{name}.tsv"), "learners": ["copy"], "seeds": 10}
        tasks[f"{name}-published"] = tasks[name] | published
    learners = {"copy": {}, "sosfia": {}, "fxf": {}, "rules": {}, "sip-tsl": TINY_TRANSFORMER}
    study.settings |= {"tasks": tasks, "learners": learners, "seeds": 1}
    study.save()
    study.work()
    cells = study.cells().values()
    assert len(cells) == 5 * (5 + 10)
    assert {cell["informedness"] for cell in cells if cell["learner"] == "copy"} == {0}
    assert all(cell["train_words"] == cell["size"] and cell["informedness"] is not None for cell in cells)
    assert {cell["test_words"] for cell in cells if cell["task"].startswith("english")} == {19_350 - 100}
