import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from phonosweep.data.splits import balanced_split, draw, frequency_split
from phonosweep.words import Pair


def pairs_of(words):
    return [Pair(tuple(word), tuple(word)) for word in words]


GROUPS = {name: pairs_of(f"{name}{number}" for number in range(30)) for name in "xyz"}


@given(st.integers(1, 21), st.integers(0, 1000))
def test_balanced_splits_are_balanced_disjoint_and_nested(size, seed):
    split, larger = (balanced_split(GROUPS, n, 8, seed) for n in (size, size + 1))
    assert Counter(pair.input[0] for pair in set(split.train)) == dict.fromkeys("xyz", size)
    assert Counter(pair.input[0] for pair in set(split.test)) == dict.fromkeys("xyz", 8)
    assert not set(split.train) & set(split.test)
    assert set(split.train) < set(larger.train)
    assert split.test == larger.test


def test_draws_are_uniform_over_orders():
    counts = Counter(tuple(draw("abcd", 2, str(seed))) for seed in range(6000))
    assert len(counts) == 12
    assert all(420 < count < 580 for count in counts.values())


def test_frequency_splits_match_drawing_tokens_until_enough_types_are_seen():
    pairs, frequencies, runs = pairs_of("abcde"), [20, 5, 2.5, 1, 1], 4000
    generator, expected = random.Random(0), Counter()
    for _ in range(runs):
        seen = set()
        while len(seen) < 3:
            seen.update(generator.choices(pairs, frequencies))
        expected.update(seen)
    found = Counter(p for seed in range(runs) for p in frequency_split(pairs, frequencies, 3, seed).train)
    assert all(abs(found[pair] - expected[pair]) / runs < 0.04 for pair in pairs)


def test_words_of_frequency_zero_are_drawn_last():
    split = frequency_split(pairs_of("abcd"), [0, 1, 0, 1e-9], 3, seed=0)
    assert set(split.train[:2]) == set(pairs_of("bd"))
    assert len(split.test) == 1


def test_a_trained_input_is_not_tested_with_its_other_output():
    pairs = [Pair(("a",), ("a",)), Pair(("a",), ("b",)), Pair(("c",), ("c",))]
    assert frequency_split(pairs, [1, 0, 0], 1, seed=0).test == pairs[2:]
