"""Everything that a study's tables, figures and report are made from."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count

import pandas as pd

from phonosweep.evaluation.comparisons import compare, examples_needed
from phonosweep.evaluation.settings import Comparison, TaskDesign
from phonosweep.reporting.settings import ReportSettings, Selection
from phonosweep.transducers.machine import Transducer
from phonosweep.transducers.patterns import replacement_transducer

CELL = ["task", "learner", "size", "seed"]
PANELS_PER_FIGURE = 6


def _empty(*columns: str) -> Callable[[], pd.DataFrame]:
    return lambda: pd.DataFrame(columns=list(columns))


@dataclass(frozen=True)
class Results:
    """Tidy tables, any of which may be empty. Tasks and learners are shown in the order given here."""

    name: str
    tasks: Mapping[str, TaskDesign] = field(default_factory=dict)
    learners: Sequence[str] = ()
    scores: pd.DataFrame = field(default_factory=_empty(*CELL, "informedness", "tpr", "tnr", "accuracy"))
    """One row for each finished cell. An undefined score is NaN."""
    missing: pd.DataFrame = field(default_factory=_empty(*CELL, "state"))
    """One row for each planned cell that has no scores."""
    comparisons: Sequence[Comparison] = ()
    layout: ReportSettings = field(default_factory=ReportSettings)
    error_counts: pd.DataFrame = field(default_factory=_empty("task", "learner", "size", "kind", "count"))
    error_examples: pd.DataFrame = field(
        default_factory=_empty(*CELL, "input", "target", "prediction", "kind")
    )
    descriptions: pd.DataFrame = field(default_factory=_empty(*CELL, "text"))
    machines: Mapping[str, Transducer] = field(default_factory=dict)
    """By title."""
    simulation: pd.DataFrame = field(default_factory=_empty())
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
        ranks = {
            column: {name: rank for rank, name in enumerate(names)}
            for column, names in (("task", self.tasks), ("learner", self.learners))
        }
        return frame.sort_values(
            list(ranks), key=lambda names: names.map(ranks[names.name]), ignore_index=True
        )

    @cached_property
    def compared(self) -> pd.DataFrame:
        return compare(self.cells, self.comparisons, self.tasks)

    @cached_property
    def needed(self) -> pd.DataFrame:
        return examples_needed(self.cells, self.tasks, self.layout.target_informedness)

    def table_selections(self) -> dict[str, Selection]:
        return self._completed(self.layout.tables, "informedness", max(len(self.tasks), 1))

    def figure_selections(self) -> dict[str, Selection]:
        return self._completed(self.layout.figures, "curves", PANELS_PER_FIGURE)

    def _completed(
        self, selections: Mapping[str, Selection], stem: str, together: int
    ) -> dict[str, Selection]:
        """The study's own selections, and more for the tasks that they leave out."""
        completed = dict(selections)
        named = {task for selection in selections.values() for task in selection.tasks}
        rest = tuple(task for task in self.tasks if task not in named)
        for start in range(0, len(rest), together):
            completed[unused_name(stem, completed)] = Selection(tasks=rest[start : start + together])
        return completed

    def named_machines(self) -> dict[str, Transducer]:
        """The machines of the study's replacement patterns, then the learned ones."""
        named = {name: replacement_transducer(each) for name, each in self.layout.transducers.items()}
        for name, machine in self.machines.items():
            named[unused_name(name, named)] = machine
        return named


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name, numbered if need be, so that no file overwrites another on any file system."""
    folded = {each.casefold() for each in taken}
    candidates = chain([name], (f"{name}-{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate.casefold() not in folded)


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
    missing = int(cells["missing"].sum())
    return f"{missing:,} of {len(cells):,} runs missing" if missing else ""
