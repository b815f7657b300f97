from itertools import product, takewhile

from hypothesis import given
from hypothesis import strategies as st

from phonosweep.learners.subregular.induction import Prefix, choose_direction, common_prefix, oriented, sosfia
from phonosweep.transducers.skeleton import END, IslMachine

SAME = {symbol: symbol for symbol in "abc"}


def words(alphabet, lengths):
    return ["".join(word) for length in lengths for word in product(alphabet, repeat=length)]


def commonprefix(some):
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*some, strict=False))
    return "".join(column[0] for column in columns)


def by_definition(pairs, k):
    """SOSFIA with each common output worked out from the whole sample: what every transition writes."""

    def common(prefix):
        outputs = [output for word, output in pairs if (word + END).startswith(prefix)]
        return commonprefix(outputs) if outputs else None

    writes = {state + symbol: symbol.strip(END) for state in words("abc", range(k)) for symbol in END + "abc"}
    access, queue = {"": ""}, [""]
    for state in queue:
        for symbol in END + "abc":
            if (after := common(access[state] + symbol)) is not None:
                writes[state + symbol] = after.removeprefix(common(access[state]))
                reached = (state + symbol)[max(0, len(state) + 2 - k) :]
                if symbol != END and reached not in access:
                    access[reached] = access[state] + symbol
                    queue.append(reached)
    return common("") or "", writes


texts = st.text("abc", max_size=5)


@given(st.dictionaries(texts, st.tuples(texts, texts), max_size=25), st.integers(1, 4))
def test_each_tape_gets_what_the_definition_gives(sample, k):
    rows = [(word, *tapes) for word, tapes in sample.items()]
    for tape, machine in enumerate(sosfia(Prefix(rows), k, [SAME, SAME]), start=1):
        initial, writes = by_definition([(row[0], row[tape]) for row in rows], k)
        assert machine.initial == initial
        assert machine.unfaithful == {w: text for w, text in writes.items() if text != w[-1].strip(END)}


@given(st.data(), st.integers(2, 3))
def test_a_random_isl_map_is_identified_from_all_short_words(data, k):
    windows = [*words("ab", [k]), *(state + END for state in words("ab", [k - 1]))]
    outputs = data.draw(st.dictionaries(st.sampled_from(windows), st.text("abc", min_size=1, max_size=2)))
    hidden = IslMachine(k, "", outputs)
    rows = [(word, hidden.apply(word, word)) for word in words("ab", range(1, 8))]
    [learned] = sosfia(Prefix(rows), k, [SAME])
    for word in data.draw(st.lists(st.text("ab", min_size=8, max_size=20), min_size=5)):
        assert learned.apply(word, word) == hidden.apply(word, word)


def test_nasalisation_needs_fewer_unfaithful_transitions_from_the_right():
    """The machines drawn in Markowska (2025), with A for the nasal vowel."""
    rows = [(word, word.replace("am", "Am")) for word in words("amt", [1, 2, 3])]
    faithful = [{symbol: symbol for symbol in "amt"}]
    [forwards], [backwards] = (
        sosfia(Prefix(rows), 2, faithful),
        sosfia(Prefix(oriented(rows, "r2l")), 2, faithful),
    )
    assert forwards.unfaithful == {"a": "", "ma": "", "ta": "", "am": "Am", "at": "at", "a" + END: "a"}
    assert backwards.unfaithful == {"ma": "A"}


@given(st.lists(st.tuples(texts, texts), max_size=6))
def test_the_heuristic_reverses_when_some_prefix_has_no_common_output(pairs):
    prefixes = {word[:end] for word, _ in pairs for end in range(1, len(word) + 1)}
    fires = any(
        not commonprefix([out for word, out in pairs if word.startswith(prefix)]) for prefix in prefixes
    )
    assert choose_direction(pairs) == ("r2l" if fires else "l2r")


@given(st.lists(texts, min_size=1))
def test_common_prefix(some):
    assert common_prefix(some) == commonprefix(some)
