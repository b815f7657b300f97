"""A prepared task: everything that its splits are drawn from, readable without pynini.

Task      the pairs, and the split for a size and seed
Outline   how much the task holds, which is all that planning needs
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from phonosweep.data.settings import TaskSettings
from phonosweep.data.splits import balanced_split, frequency_split, held_out_split
from phonosweep.errors import InputError
from phonosweep.files import write_atomically
from phonosweep.phonology.chart import Chart
from phonosweep.settings import Settings
from phonosweep.words import Pair, Split

TASK_VERSION = 1
"""Part of every key. Raise it when the same settings would give other splits, or the files change shape."""


class Outline(Settings):
    environments: dict[str, int] = {}
    """The number of words in each. A corpus has none."""
    pairs: int = 0
    fixed_splits: tuple[tuple[int, int], ...] = ()
    conflict: str | None = None
    """Where an input has two outputs, if one has."""

    def check(self, name: str, settings: TaskSettings, seeds: int) -> None:
        """Raise InputError unless every size and seed has a split."""
        where, size = f"tasks.{name}.sizes", max(settings.sizes)
        for environment, count in self.environments.items():
            if size + settings.test_size > count:
                hint = "raise `pool`" if count == settings.pool else "use a smaller size or a larger lexicon"
                if not settings.environments and count < settings.pool:
                    hint += f", or set `smallest_environment: {size + settings.test_size}` to merge rare ones"
                raise InputError(
                    f"{where}: size {size} and {settings.test_size} test words need "
                    f"{size + settings.test_size} words in the environment '{environment}', "
                    f"which has {count}; {hint}"
                )
        if settings.pairs and size >= self.pairs:
            raise InputError(f"{where}: size {size} leaves no test word, as the corpus has {self.pairs}")
        if settings.splits:
            wanted = {(size, seed) for size in settings.sizes for seed in range(seeds)}
            for size, seed in sorted(wanted.difference(self.fixed_splits)):
                raise InputError(f"{where}: {settings.splits} has no split of size {size} with seed {seed}")


@dataclass
class Task:
    chart: Chart | None
    environments: dict[str, list[Pair]] = field(default_factory=dict)
    test_size: int = 0
    pairs: list[Pair] = field(default_factory=list)
    frequencies: list[float] = field(default_factory=list)
    fixed_splits: dict[tuple[int, int], list[Pair]] = field(default_factory=dict)

    def split(self, size: int, seed: int) -> Split:
        if self.environments:
            return balanced_split(self.environments, size, self.test_size, seed)
        if self.fixed_splits:
            return held_out_split(self.pairs, self.fixed_splits[size, seed], seed)
        return frequency_split(self.pairs, self.frequencies, size, seed)

    def save(self, path: Path) -> None:
        stored = {
            "format": TASK_VERSION,
            "chart": self.chart and {"features": self.chart.features, "values": self.chart.values},
            "environments": {name: _as_text(pairs) for name, pairs in self.environments.items()},
            "test_size": self.test_size,
            "pairs": _as_text(self.pairs),
            "frequencies": self.frequencies,
            "fixed_splits": [[*place, _as_text(pairs)] for place, pairs in self.fixed_splits.items()],
        }
        write_atomically(path, json.dumps(stored, ensure_ascii=False))

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        if chart := stored["chart"]:
            values = {segment: tuple(row) for segment, row in chart["values"].items()}
            chart = Chart(tuple(chart["features"]), values)
        return cls(
            chart,
            {name: _from_text(rows) for name, rows in stored["environments"].items()},
            stored["test_size"],
            _from_text(stored["pairs"]),
            stored["frequencies"],
            {(size, seed): _from_text(rows) for size, seed, rows in stored["fixed_splits"]},
        )


def _as_text(pairs: list[Pair]) -> list[list[str]]:
    return [[" ".join(word), " ".join(output)] for word, output in pairs]


def _from_text(rows: list[list[str]]) -> list[Pair]:
    return [Pair(tuple(word.split()), tuple(output.split())) for word, output in rows]
