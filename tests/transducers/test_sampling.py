"""Sampled machines against oracles that share no code with the construction."""

from collections import Counter
from functools import cache
from itertools import product, takewhile
from random import Random

import pynini
import pytest

from phonosweep.transducers.export import to_pynini
from phonosweep.transducers.inputs import planted_pair, random_pair
from phonosweep.transducers.sampling import SYMBOLS, pattern_table, random_table
from phonosweep.transducers.table import END, NOTHING, OTHER, START, Pattern, Row

FAMILIES = ["fst", "isl", "tsl"]


@cache
def tables(family, count=150, sizes=(5, 6)):
    rng = Random(family)
    return [random_table(family, rng, sizes=sizes) for _ in range(count)]


def words(alphabet, longest):
    return [word for length in range(longest + 1) for word in product(alphabet, repeat=length)]


def rewritten(patterns, word):
    """All patterns at once, position by position."""
    padded = (START, *word, END)
    outputs = [(symbol,) for symbol in padded]
    for position, (left, right, *replacements) in product(range(len(word) + 1), patterns):
        if padded[position : position + 2] == (left, right):
            for at, replacement in enumerate(replacements, position):
                if replacement != (padded[at],):
                    assert outputs[at] == (padded[at],), "two patterns rewrite one symbol"
                    outputs[at] = replacement
    return sum(outputs[1:-1], ())


def common_prefix(outputs):
    agreed = takewhile(lambda column: len(set(column)) == 1, zip(*outputs, strict=False))
    return tuple(column[0] for column in agreed)


def run(machine, word, state=0):
    output = ()
    for symbol in word:
        written, state = machine.arcs[state][symbol]
        output += written
    return output, state


def tails(machine, state, alphabet):
    runs = (run(machine, word, state) for word in words(alphabet, 2))
    return tuple(output + machine.finals[end] for output, end in runs)


def test_isl_machines_agree_with_a_rewriter():
    for table in tables("isl"):
        for word in words(table.alphabet, 3):
            assert table.transducer.apply(word) == rewritten(table.patterns, word)
    rng = Random(0)
    for table in tables("isl", 2000, (5, 25)):
        for word, output in (random_pair(table, rng), planted_pair(table, rng, 12, 4)):
            assert output == rewritten(table.patterns, word)


def test_tsl_machines_rewrite_the_tier_and_write_off_tier_symbols_at_once():
    rng = Random(0)
    for table in tables("tsl"):

        def certain(seen, table=table):
            return common_prefix([rewritten(table.patterns, seen + more) for more in words(table.tier, 2)])

        for word, output in (random_pair(table, rng, 8), planted_pair(table, rng, 8, 2)):
            expected, seen, done = [], (), 0
            for symbol in word:
                if symbol in table.tier:
                    seen += (symbol,)
                    expected += certain(seen)[done:]
                    done = len(certain(seen))
                else:
                    expected.append(symbol)
            assert output == (*expected, *rewritten(table.patterns, seen)[done:])


def test_a_regressive_tsl_pattern_delays_its_output():
    table = pattern_table([Pattern("d", "a", ("D",), ("a",))], tuple("Dadxy"), tier=tuple("Dad"))
    assert table.transducer.apply(tuple("dxya")) == tuple("xyDa")


def test_isl_machines_agree_with_pyninis_rewrite_rules():
    """Each pattern is a cdrewrite that hides its changes behind a mark, so that later ones see the input."""
    rng = Random(0)
    for table in tables("isl")[:40]:
        letter = dict(zip(table.alphabet, "abcdef", strict=False))
        marks = dict(zip("01234567", (out for each in table.patterns for out in each[2:]), strict=False))
        sigma = pynini.union(*letter.values(), *marks).closure()
        marked = pynini.union(*marks).closure()
        context = letter | {START: "[BOS]", END: "[EOS]"}
        grammar = sigma
        for index, (left, right, *outputs) in enumerate(table.patterns):
            sides = [
                (left, "", marked + context[right]),
                (right, pynini.accep(context[left]) + marked, ""),
            ]
            for side, (target, before, after) in enumerate(sides):
                if outputs[side] != (target,):
                    marking = pynini.cross(letter[target], f"{letter[target]}{2 * index + side}")
                    grammar = (grammar @ pynini.cdrewrite(marking, before, after, sigma)).optimize()
        for _ in range(10):
            word, output = planted_pair(table, rng, 8, 3)
            text = ("".join(map(letter.get, word)) @ grammar).string()
            symbol = {value: key for key, value in letter.items()}
            expected = []
            for character in text:
                expected[len(expected) - (character in marks) :] = marks.get(
                    character, [symbol.get(character)]
                )
            assert output == tuple(expected)


@pytest.mark.parametrize("family", ["isl", "tsl"])
def test_machines_are_onward_minimal_and_in_their_class(family):
    for table in tables(family):
        machine = table.transducer
        by_state = [tails(machine, state, table.alphabet) for state in range(len(machine.arcs))]
        assert all(not common_prefix(each) for each in by_state), "not onward"
        assert len(set(by_state)) == len(by_state), "two states are equivalent"
        state_after = {}
        for word in words(table.alphabet, 3):
            last = [symbol for symbol in word if symbol in (table.tier or table.alphabet)][-1:]
            state = run(machine, word)[1]
            assert state_after.setdefault(tuple(last), state) == state, (
                "the last symbol does not fix the state"
            )
        assert set(state_after.values()) == set(range(len(machine.arcs))), "a state is unreachable"


def test_fsts_are_trim_minimal_and_cyclic_by_pynini():
    for table in tables("fst", 2000, (5, 25))[:400]:
        states = len(table.transducer.arcs)
        fst = pynini.Fst()
        fst.add_states(states)
        fst.set_start(0)
        labels = {}
        for state, symbol, output, _, target, final in table.rows:
            label = labels.setdefault((symbol, output), len(labels) + 1)
            fst.add_arc(state, pynini.Arc(label, label, 0, target))
            assert final == (target in table.finals)
        for state in table.finals:
            fst.set_final(state)
        assert fst.connect().minimize().num_states() == states <= 4
        assert fst.properties(pynini.CYCLIC, True) == pynini.CYCLIC


@pytest.mark.parametrize("family", FAMILIES)
def test_exported_machines_write_the_same(family):
    rng = Random(0)
    for table in tables(family)[:60]:
        fst = to_pynini(table.transducer)
        word, output = random_pair(table, rng)
        symbols = fst.input_symbols()
        path = pynini.accep(" ".join(word), token_type=symbols) @ fst
        assert tuple(path.string(symbols).split()) == output


@pytest.mark.parametrize("family", ["isl", "tsl"])
def test_the_kinds_of_pattern_have_the_papers_rates(family):
    patterns = [pattern for table in tables(family, 2000, (5, 25)) for pattern in table.patterns]
    kinds = Counter(
        "insertion" if 2 in map(len, outputs) else (outputs[0] == (left,), outputs[1] == (right,))
        for left, right, *outputs in patterns
    )
    for kind, rate in {(True, False): 0.25, (False, True): 0.25, "insertion": 0.05, (True, True): 0}.items():
        assert abs(kinds[kind] / len(patterns) - rate) <= 3 * (rate * (1 - rate) / len(patterns)) ** 0.5
    assert {START, END} <= {symbol for pattern in patterns for symbol in pattern[:2]}
    assert any(() in pattern[2:] for pattern in patterns)


def test_fst_arcs_have_the_papers_rates():
    states = [
        (table, [row for row in table.rows if row.state == state])
        for table in tables("fst", 2000, (5, 25))
        for state in range(len(table.transducer.arcs))
    ]
    plain = [(table, rows) for table, rows in states if not any(row.symbol == OTHER for row in rows)]
    arcs = [(table, row) for table, rows in plain for row in rows]
    assert 1 - len(plain) / len(states) == pytest.approx(0.15, abs=0.02)
    assert len(arcs) / sum(len(table.alphabet) for table, _ in plain) == pytest.approx(0.6, abs=0.03)
    expected_copies = sum(0.2 + 0.8 / (len(table.alphabet) + 1) for table, _ in arcs)
    assert sum(row.symbol == row.first for _, row in arcs) == pytest.approx(expected_copies, rel=0.04)


@pytest.mark.parametrize("family", FAMILIES)
def test_alphabets_tiers_and_inputs_keep_to_their_limits(family):
    rng, drawn = Random(0), tables(family, 2000, (5, 25))
    assert {len(table.alphabet) for table in drawn} == set(range(5, 26))
    assert {symbol for table in drawn for symbol in table.alphabet} == set(SYMBOLS)
    assert {len(table.tier) for table in drawn} == ({1, 2, 3} if family == "tsl" else {0})
    assert {len(table.patterns) for table in drawn} == ({0} if family == "fst" else {1, 2, 3, 4})
    for table in drawn:
        word, output = random_pair(table, rng)
        assert 1 <= len(word) <= 35
        assert table.transducer.apply(word) == output
        assert not table.tier or sum(symbol in table.tier for symbol in word) >= 2


@pytest.mark.parametrize("family", ["isl", "tsl"])
def test_a_planted_input_holds_a_context(family):
    rng = Random(0)
    for table in tables(family, 2000, (5, 25))[:500]:
        word = planted_pair(table, rng, length := rng.randint(2, 9)).input
        tier = (START, *(symbol for symbol in word if symbol in (table.tier or table.alphabet)), END)
        assert len(word) == length
        assert any(tier[at : at + 2] == pattern[:2] for pattern in table.patterns for at in range(len(tier)))


def test_the_rows_of_figure_5():
    table = pattern_table([Pattern("d", "a", ("D",), ("a",))], tuple("Dadxy"))
    assert set(table.marked_rows()) == {
        Row(0, "d", NOTHING, NOTHING, 1, False),
        Row(1, "a", "D", "a", 0, False),
        Row(1, "d", "d", NOTHING, 1, False),
        Row(1, OTHER, "d", OTHER, 0, False),
        Row(1, END, "d", NOTHING, 2, True),
    }
    assert pattern_table([Pattern("d", "a", ("D", "D"), ("a",))], tuple("Dadxy")) is None  # B3 needs DDa


@pytest.mark.parametrize("family", ["isl", "tsl"])
def test_the_marked_rows_give_the_whole_machine(family):
    for table in tables(family):
        marked = {row[:2]: row for row in table.marked_rows()}
        for state, arcs in enumerate(table.transducer.arcs):
            default = Row(state, OTHER, OTHER, NOTHING, state if table.tier else 0, False)
            for symbol, arc in arcs.items():
                row = marked.get((state, symbol), marked.get((state, OTHER), default))
                assert arc == (
                    tuple(symbol if slot == OTHER else slot for slot in row[2:4] if slot),
                    row.target,
                )
