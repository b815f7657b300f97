"""What each segment and gap of an input must become.

A word of n segments has 2n + 1 cells: a gap, a segment, a gap, and so on. An edit gives a cell its output.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from phonosweep.learners.rules.inventory import Inventory

Numbers = tuple[int, ...]
Edits = dict[int, Numbers]

_GAP_COST = 1.0
_TIE = 1e-9


def alignments(pairs: Sequence[tuple[Numbers, Numbers]], inventory: Inventory) -> list[list[Edits]]:
    """One alignment of the pairs or, if some insertion or deletion fits in several places (tt -> t), two."""
    # Similar segments pair off most cheaply.
    distances = inventory.distances
    table = np.nan_to_num(0.7 + distances / np.nan_to_num(distances).max(initial=1), nan=1.0)
    np.fill_diagonal(table, 0)
    costs = table.tolist()
    late = [_edits(word, output, costs) if word != output else {} for word, output in pairs]
    early = [
        _early(*pair, costs)
        if any(cell % 2 == 0 or not string for cell, string in edits.items())
        else dict(edits)
        for pair, edits in zip(pairs, late, strict=True)
    ]
    found = [late] if late == early else [late, early]
    for edits in found:
        _fuse([word for word, _ in pairs], edits)
    return found


def _edits(word: Numbers, output: Numbers, costs: list[list[float]]) -> Edits:
    if len(word) == len(output):
        edits: Edits = {
            2 * i + 1: (new,) for i, (old, new) in enumerate(zip(word, output, strict=True)) if old != new
        }
        if not any(cell + 2 in edits for cell in edits) and len(edits) == Levenshtein.distance(word, output):
            return edits
    return _cheapest(word, output, costs)


def _early(word: Numbers, output: Numbers, costs: list[list[float]]) -> Edits:
    mirrored = _cheapest(word[::-1], output[::-1], costs)
    return {2 * len(word) - cell: written[::-1] for cell, written in mirrored.items()}


def _cheapest(word: Numbers, output: Numbers, costs: list[list[float]]) -> Edits:
    """Weighted edit distance. The trace starts from the end and takes gaps first, which makes them late."""
    start = 0
    while start < min(len(word), len(output)) and word[start] == output[start]:
        start += 1
    word, output = word[start:], output[start:]
    table = [[j * _GAP_COST for j in range(len(output) + 1)]]
    for old in word:
        above, row, cost = table[-1], [table[-1][0] + _GAP_COST], costs[old]
        for j, new in enumerate(output):
            row.append(min(above[j] + cost[new], above[j + 1] + _GAP_COST, row[j] + _GAP_COST))
        table.append(row)
    edits: Edits = {}
    i, j = len(word), len(output)
    while i or j:
        gap = 2 * (start + i)
        if i and table[i - 1][j] + _GAP_COST <= table[i][j] + _TIE:
            edits[gap - 1] = ()
            i -= 1
        elif j and table[i][j - 1] + _GAP_COST <= table[i][j] + _TIE:
            edits[gap] = (output[j - 1], *edits.get(gap, ()))
            j -= 1
        else:
            if word[i - 1] != output[j - 1]:
                edits[gap - 1] = (output[j - 1],)
            i, j = i - 1, j - 1
    return edits


def _fuse(words: Sequence[Numbers], edits: Sequence[Edits]) -> None:
    """A substitution that mostly comes with the same insertion is one change, as in d -> DD."""
    substitutions: Counter[tuple[int, Numbers]] = Counter()
    found: dict[tuple[int, Numbers], list[tuple[Edits, int, int]]] = {}
    for word, cells in zip(words, edits, strict=True):
        for cell, written in cells.items():
            if cell % 2 and written:
                substitutions[word[cell // 2], written] += 1
                for gap in (cell - 1, cell + 1):
                    if gap in cells:
                        joined = cells[gap] + written if gap < cell else written + cells[gap]
                        found.setdefault((word[cell // 2], joined), []).append((cells, cell, gap))
    for (segment, joined), places in sorted(found.items(), key=lambda item: -len(item[1])):
        for cells, cell, gap in places:
            if gap in cells and 2 * len(places) > substitutions[segment, cells[cell]] > 0:
                cells[cell] = joined
                del cells[gap]
