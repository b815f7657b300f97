"""Everything that a study's tables, figures and report are made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from phonosweep.evaluation.settings import Comparison, TaskDesign
from phonosweep.reporting.settings import ReportSettings, Selection
from phonosweep.transducers.machine import Transducer

CELL = ["task", "learner", "size", "seed"]


def _empty(*columns: str) -> Any:
    return field(default_factory=lambda: pd.DataFrame(columns=list(columns)))


@dataclass(frozen=True)
class Results:
    """Tidy tables, any of which may be empty. Tasks and learners are shown in the order given here."""

    name: str
    tasks: Mapping[str, TaskDesign] = field(default_factory=dict)
    learners: Sequence[str] = ()
    scores: pd.DataFrame = _empty(*CELL, "informedness", "tpr", "tnr", "accuracy")
    """One row for each finished cell. An undefined score is NaN."""
    missing: pd.DataFrame = _empty(*CELL, "state")
    """One row for each planned cell that has no scores."""
    comparisons: Sequence[Comparison] = ()
    layout: ReportSettings = field(default_factory=ReportSettings)
    error_counts: pd.DataFrame = _empty("task", "learner", "size", "kind", "count")
    error_examples: pd.DataFrame = _empty(*CELL, "input", "target", "prediction", "kind")
    descriptions: pd.DataFrame = _empty(*CELL, "text")
    machines: Mapping[str, Transducer] = field(default_factory=dict)
    """By title."""
    simulation: pd.DataFrame = _empty()
    """How well pretrained models simulate machines. Its columns are shown as they are."""
    search_tables: Mapping[str, tuple[pd.DataFrame, str]] = field(default_factory=dict)
    """A frame and its caption for each file stem."""
    settings: str = ""
    """The study's settings as text."""
    versions: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Every planned cell in the study's order, with its informedness and whether it is `missing`."""
        finished = self.scores[[*CELL, "informedness"]].assign(missing=False)
        cells = pd.concat([finished, self.missing[CELL].assign(missing=True)])
        cells = cells.astype({"size": int, "seed": int, "informedness": float, "missing": bool})
        return self.ordered(cells.sort_values(["size", "seed"]))

    def ordered(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows by task and learner, and otherwise as they were."""
        order = {"task": list(self.tasks), "learner": list(self.learners)}
        return frame.sort_values(
            list(order), key=lambda names: names.map(order[str(names.name)].index), kind="stable"
        ).reset_index(drop=True)

    def unselected(self, selections: Mapping[str, Selection]) -> list[str]:
        named = {task for selection in selections.values() for task in selection.tasks}
        return [task for task in self.tasks if task not in named]


def selected(frame: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    for column, wanted in (
        ("task", selection.tasks),
        ("learner", selection.learners),
        ("size", selection.sizes),
    ):
        if wanted:
            frame = frame[frame[column].isin(wanted)]
    return frame


def missing_note(cells: pd.DataFrame) -> str:
    count = int(cells["missing"].sum())
    return f"Unfinished: {count:,} of {len(cells):,} runs are missing." if count else ""
