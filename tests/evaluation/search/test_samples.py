"""The incremental searches against relearning from nothing."""

from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from phonosweep.evaluation.search.problem import Problem, feature_pool, segment_pool
from phonosweep.evaluation.search.samples import amba, draw, prune, suffices, synthesize, words_from_stream
from phonosweep.evaluation.search.tracker import Tracker
from phonosweep.learners.subregular.factoring import FeatureSample
from phonosweep.learners.subregular.induction import Prefix, sosfia
from phonosweep.transducers.skeleton import END, IslMachine

VALUES = {"a": "+-", "b": "+0", "c": "--"}
directions = st.sampled_from(["l2r", "r2l"])
batches = st.tuples(st.integers(1, 4), st.integers(1, 4))
generators = st.integers(0, 2**32).map(np.random.default_rng)


def words(alphabet, lengths):
    return ["".join(word) for length in lengths for word in product(alphabet, repeat=length)]


@st.composite
def maps(draw_one):
    """A random k-ISL map that may insert and delete: its problem over segments, and two over features."""
    alphabet, k = draw_one(st.sampled_from([("abc", 1), ("ab", 2), ("abc", 2), ("ab", 3)]))
    windows = [state + symbol for state in words(alphabet, range(k)) for symbol in alphabet + END]
    changes = draw_one(st.dictionaries(st.sampled_from(windows), st.text("abc", max_size=2), max_size=4))
    machine, direction = IslMachine(k, "", changes), draw_one(directions)
    rows = [(word, machine.apply(word, word)) for word in words(alphabet, range(2 * k - 1, 0, -1))]
    sample = FeatureSample(rows, ("f", "g"), VALUES)
    pools = [
        feature_pool(sample, features)
        for features in [(0, 1), (1, 0), (0,), (1,)]
        if sample.is_function(features, len(features))
    ]
    features = [Problem(pool, direction, draw_one(st.integers(1, k))) for pool in pools]
    return Problem(segment_pool(rows, {}), direction, k), features


def relearned(problem, rows):
    sample = Prefix([problem.rows[row] for row in rows])
    return sosfia(sample, problem.k, problem.pool.faithful) == problem.gold


def teaches(problems, some_words):
    return all(relearned(problem, set(problem.pool.row_of_word[list(some_words)])) for problem in problems)


@given(maps(), batches, generators)
def test_amba_returns_the_sample_that_relearning_after_each_batch_does(problems, sizes, generator):
    for problem in [problems[0], *problems[1]]:
        draws = draw(problem.pool, sizes, generator)
        end = next(end for end in draws.batch_ends if relearned(problem, draws.rows[:end]))
        assert amba(problem, draws).tolist() == draws.rows[:end].tolist()


@given(maps(), batches, generators)
def test_a_stream_stops_where_every_feature_is_first_right_at_once(problems, sizes, generator):
    segments, features = problems
    draws = draw(segments.pool, sizes, generator)
    end = next(end for end in draws.batch_ends if teaches(features, draws.rows[:end]))
    assert words_from_stream(features, draws) == end


@given(maps(), generators)
def test_the_tracker_follows_any_additions_and_removals(problems, generator):
    for problem in [problems[0], problems[1][0]]:
        tracker, sample = Tracker(problem), set()
        everything = generator.permutation(len(problem.rows)).tolist()
        for row in [*everything, *generator.integers(len(everything), size=40).tolist()]:
            (tracker.remove if row in sample else tracker.add)(row)
            sample ^= {row}
            if generator.random() < 0.6:
                assert tracker.succeeds() == relearned(problem, sample)


@settings(max_examples=50)
@given(maps())
def test_pruning_deletes_what_relearning_after_each_deletion_does(problems):
    for group in [[problems[0]], problems[1]]:
        kept, before = list(range(len(problems[0].rows))), None
        while kept != before:
            before = kept
            for word in before:
                if teaches(group, rest := [other for other in kept if other != word]):
                    kept = rest
        assert prune(group).tolist() == kept


@given(maps(), generators)
def test_synthesis_is_the_greedy_cover_and_its_sufficiency_is_judged_rightly(problems, generator):
    segments, features = problems
    samples = [(problem.pool, amba(problem, draw(problem.pool, (1, 1), generator))) for problem in features]
    unmet = {(pool.name, row) for pool, rows in samples for row in rows}
    meets = [
        unmet & {(pool.name, pool.row_of_word[word]) for pool, _ in samples}
        for word in range(len(segments.rows))
    ]
    kept = []
    for word in sorted(range(len(meets)), key=lambda word: -len(meets[word])):
        if meets[word] & unmet:
            kept.append(word)
            unmet -= meets[word]
    assert synthesize(samples).tolist() == kept
    for some in (kept, kept[::2]):
        assert suffices(features, np.array(some)) == teaches(features, some)


def test_batches_alternate_and_the_longer_group_finishes_alone():
    rows = [(word, word.replace("aa", "ab")) for word in words("ab", [3, 2, 1])]
    draws = draw(segment_pool(rows, {}), (3, 2), np.random.default_rng(0))
    kinds = "".join(
        "1" if len(rows[row][0]) == 1 else "uc"[rows[row][0] != rows[row][1]] for row in draws.rows
    )
    assert kinds == "11uuuccuuuccuu"
    assert draws.batch_ends == [5, 7, 10, 12, 14]
    assert sorted(draws.rows) == list(range(len(rows)))
