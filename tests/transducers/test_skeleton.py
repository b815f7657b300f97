from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonosweep.errors import InputError
from phonosweep.transducers.skeleton import END, Codebook, IslMachine, transition_count

SAME = {symbol: symbol for symbol in "ab"}


def test_transition_counts_of_the_published_cases():
    assert (transition_count(26, 2), transition_count(7, 3)) == (730, 457)


@given(st.data(), st.integers(1, 4))
def test_the_spelled_out_machine_writes_the_same(data, k):
    windows = [
        "".join(state) + last
        for size in range(k)
        for state in product("ab", repeat=size)
        for last in "ab" + END
    ]
    text = st.text("ab", max_size=2)
    machine = IslMachine(k, data.draw(text), data.draw(st.dictionaries(st.sampled_from(windows), text)))
    whole = machine.spell_out(SAME, SAME, SAME)
    assert 1 + sum(map(len, whole.arcs)) + len(whole.finals) == transition_count(2, k)
    for word in data.draw(st.lists(st.text("ab", max_size=8), min_size=3)):
        assert whole.apply(tuple(word)) == tuple(machine.apply(word, word))


def test_a_machine_too_large_to_spell_out_is_refused_with_its_size():
    many = {chr(code): chr(code) for code in range(100, 200)}
    with pytest.raises(InputError, match="102,020,202 transitions"):
        IslMachine(4, "", {}).spell_out(many, many, many)


def test_a_codebook_keeps_code_point_order_and_takes_new_segments():
    codebook = Codebook(["t͡ʃ", "a:", "a"])
    assert codebook["a"] < codebook["a:"] < codebook["t͡ʃ"]
    assert codebook.decode(codebook.encode(("\n", "a:", END))) == ("\n", "a:", END)
