"""Segments as numbers, and sets of them as the bits of an integer."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from phonosweep.phonology.chart import Chart, chart_or_ipa


class Inventory:
    """The segments come first, then three symbols: `edge`, `foreign` and `nothing`.

    `foreign` is any result that the data never shows. It belongs to no class.
    """

    def __init__(self, seen: Iterable[str], chart: Chart | None) -> None:
        self.charted = chart is not None
        self.chart = chart_or_ipa(chart)
        self.segments = sorted({*seen, *self.chart.values})
        self.number = {segment: number for number, segment in enumerate(self.segments)}
        self.values = [self.chart.values_of(segment) for segment in self.segments]
        self.count = len(self.segments)
        self.edge, self.foreign, self.nothing = range(self.count, self.count + 3)
        self.width = self.count + 2
        """How many symbols a tape can hold."""
        self.any = (1 << self.count) - 1
        self.edge_bit = 1 << self.edge
        self.featured = np.array([set(values) != {"0"} for values in self.values], dtype=bool)
        self._rows: dict[int, np.ndarray] = {}
        self._changed: dict[tuple[tuple[int, str], ...], np.ndarray] = {}

    @cached_property
    def distances(self) -> np.ndarray:
        """In how many features two segments differ. It is NaN where one of them has none."""
        distances = np.zeros((self.count, self.count))
        for column in np.array(self.values).T:
            distances += column[:, None] != column
        distances[~self.featured] = distances[:, ~self.featured] = np.nan
        return distances

    def having(self, feature: int, value: str) -> int:
        return bits(number for number, values in enumerate(self.values) if values[feature] == value)

    def syllabic(self, value: str) -> int:
        """The class V for "+", and C for "-"."""
        return bits(n for n, segment in enumerate(self.segments) if self.chart.syllabic(segment) == value)

    def row(self, members: int) -> np.ndarray:
        """For each symbol, whether it is in the set."""
        if (row := self._rows.get(members)) is None:
            row = self._rows[members] = self.rows([members])[0]
        return row

    def rows(self, sets: list[int]) -> np.ndarray:
        size = self.width // 8 + 1
        packed = np.frombuffer(b"".join(members.to_bytes(size, "little") for members in sets), np.uint8)
        return np.unpackbits(packed.reshape(-1, size), axis=1, count=self.width, bitorder="little").view(bool)

    def difference(self, old: int, new: int) -> dict[int, str]:
        """The features to set, which is none unless both symbols are segments with features."""
        if max(old, new) >= self.count or not (self.featured[old] and self.featured[new]):
            return {}
        both = enumerate(zip(self.values[old], self.values[new], strict=True))
        return {feature: after for feature, (before, after) in both if before != after}

    def changed(self, change: Mapping[int, str]) -> np.ndarray:
        """What each symbol becomes when features are set. With no single result, it stays as it is."""
        key = tuple(sorted(change.items()))
        if key not in self._changed:
            results = np.arange(self.width, dtype=np.int32)
            for number, segment in enumerate(self.segments):
                if len(found := self.chart.changed(segment, change)) == 1:
                    results[number] = self.number.get(found[0], self.foreign)
            self._changed[key] = results
        return self._changed[key]


def bits(numbers: Iterable[int]) -> int:
    return sum(1 << int(number) for number in set(numbers))
