"""Ways to find a sample from which SOSFIA returns the gold machine.

draw                the order in which AMβA draws a pool's rows
first_success       the shortest run of batches that suffices
amba                AMβA on one pool
words_from_stream   how many words, drawn as for segments, teach every feature
synthesize          words that stand for featural samples
suffices            whether some words teach every feature
prune               a teaching set from which no word can go
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonosweep.evaluation.search.problem import Indices, Pool, Problem
from phonosweep.evaluation.search.tracker import GrowingTracker, Tracker


class Draws(NamedTuple):
    rows: Indices
    batch_ends: list[int]


def draw(pool: Pool, batches: tuple[int, int], generator: np.random.Generator) -> Draws:
    """The rows of one symbol, then unchanged and changed batches in turn, for as long as each group lasts."""
    singles, unchanged, changed = pool.groups
    batch = np.concatenate(
        [np.arange(len(unchanged)) // batches[0] * 2, np.arange(len(changed)) // batches[1] * 2 + 1]
    )
    shuffled = np.concatenate([generator.permutation(unchanged), generator.permutation(changed)])
    sizes = np.bincount(batch)
    ends = len(singles) + np.cumsum(sizes[sizes > 0])
    return Draws(
        np.concatenate([singles, shuffled[np.argsort(batch, kind="stable")]]), ends.tolist() or [len(singles)]
    )


def first_success(streams: Sequence[tuple[Problem, Indices]], batch_ends: Sequence[int]) -> int:
    """The first end of a batch at which every problem is solved by its own stream of rows.

    Only the problem that last failed is fed batch by batch; the others catch up when it succeeds.
    """
    trackers = [GrowingTracker(problem) for problem, _ in streams]
    fed, failing = [0] * len(streams), 0
    for end in batch_ends:
        for _ in streams:
            trackers[failing].extend(streams[failing][1][fed[failing] : end].tolist())
            fed[failing] = end
            if not trackers[failing].succeeds():
                break
            failing = (failing + 1) % len(streams)
        else:
            return end
    raise AssertionError("the whole pool gives the gold machine by definition")


def amba(problem: Problem, draws: Draws) -> Indices:
    return draws.rows[: first_success([(problem, draws.rows)], draws.batch_ends)]


def words_from_stream(problems: Sequence[Problem], words: Draws) -> int:
    streams = [(problem, problem.pool.row_of_word[words.rows]) for problem in problems]
    return first_success(streams, words.batch_ends)


def synthesize(samples: Sequence[tuple[Pool, Indices]]) -> Indices:
    """Go down the words by how many selected rows they project onto, keeping each that meets a new one.

    The word that is kept for a row is therefore the first to project onto it.
    """
    scores = np.zeros(len(samples[0][0].row_of_word), dtype=np.int16)
    for pool, rows in samples:
        selected = np.zeros(len(pool.rows), dtype=np.int16)
        selected[rows] = 1
        scores += selected[pool.row_of_word]
    words = np.argsort(-scores, kind="stable")
    ranks = np.empty_like(words)
    ranks[words] = np.arange(len(words))
    kept = []
    for pool, rows in samples:
        first = np.full(len(pool.rows), len(words))
        np.minimum.at(first, pool.row_of_word, ranks)
        kept.append(first[rows])
    return words[np.unique(np.concatenate(kept))]


def suffices(problems: Sequence[Problem], words: Indices) -> bool:
    for problem in problems:
        tracker = GrowingTracker(problem)
        tracker.extend(problem.pool.rows_of(words)[::-1])  # short rows first: they reach every state soonest
        if not tracker.succeeds():
            return False
    return True


def prune(problems: Sequence[Problem]) -> Indices:
    """Delete words from the pool, longest first, keeping every problem solved, until none can go."""
    trackers = [Tracker(problem) for problem in problems]
    for tracker in trackers:
        for row in range(len(tracker.problem.rows)):
            tracker.add(row)
    rows_of_words = [problem.pool.row_of_word.tolist() for problem in problems]
    copies = [np.bincount(rows).tolist() for rows in rows_of_words]
    views = list(zip(trackers, rows_of_words, copies, strict=True))

    def delete(word: int) -> bool:
        removed = []
        for tracker, rows, counts in views:
            if counts[rows[word]] == 1:
                tracker.remove(rows[word])
                removed.append((tracker, rows[word]))
                if not tracker.succeeds():
                    for undone, row in removed:
                        undone.add(row)
                    return False
        for _, rows, counts in views:
            counts[rows[word]] -= 1
        return True

    words = list(range(len(rows_of_words[0])))
    while len(kept := [word for word in words if not delete(word)]) < len(words):
        words = kept
    return np.array(kept, dtype=np.intp)
