from itertools import product

import pytest

from phonosweep.data.environments import derived_environments, given_environments
from phonosweep.errors import InputError
from phonosweep.phonology.grammar import compile_grammar
from phonosweep.phonology.notation import parse_rules

ALL = [word for length in range(1, 6) for word in product("adent", repeat=length)]


def texts(groups):
    return {name: " ".join(map("".join, words)) for name, words in groups.items()}


def derived(rules, words, minimum):
    return derived_environments(words, compile_grammar(parse_rules(rules), "adent"), minimum)


def test_the_first_match_wins_and_the_unmatched_are_left_out():
    words = [tuple(text) for text in ("nada", "lado", "vida", "dedo", "casa", "adda")]
    groups = given_environments(words, ["ada", "ad", "da", "d", "x"])
    assert texts(groups) == {"ada": "nada", "ad": "lado adda", "da": "vida", "d": "dedo", "x": ""}


def test_patterns_count_segments():
    words = [("e", "ts", "a"), ("e", "t", "s", "a"), ("e", "á")]
    assert given_environments(words, ["e.a", "e..a", "ea"]) == {
        "e.a": words[:1],
        "e..a": words[1:2],
        "ea": [],
    }


def test_a_pattern_that_makes_backtracking_explode():
    assert given_environments([tuple("a" * 999 + "c")], ["(a*)*(a+)+b"]) == {"(a*)*(a+)+b": []}


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (["a", "a"], "'a' is listed twice"),
        (["e(a"], r"'e\(a', column 4: the line ends too soon"),
        ([r"(a)\1"], "column 4: did not expect"),
        (["[a-z]"], "list the segments"),
        (["a.{40}b"], "too large to compile"),
        (["((a{50}){50}){50}"], "too large to compile"),
        (["(((((){50}){50}){50}){50}){50}"], "too large to compile"),
        (["a{999}"], "at most 50"),
    ],
)
def test_bad_patterns(patterns, message):
    with pytest.raises(InputError, match=message):
        given_environments([tuple("abc")], patterns)


def test_near_misses_of_a_counting_rule():
    words = [tuple(text) for text in ("etta", "eta", "ettta", "ettt", "ta", "t")]
    assert texts(derived("a -> A / e [] [] _", words, 1)) == {
        "applies": "etta",
        "left too near": "eta",
        "left too far": "ettta",
        "other target": "ettt",
        "target elsewhere": "ta",
        "rest": "t",
    }


@pytest.mark.parametrize(
    "rules",
    [
        "d -> t",
        "[-son] -> [-voice] / _ #",
        "0 -> e / C _ C #",
        "C@1 -> 0 / _ @1",
        "[-son] -> [αvoice] / _ [-son αvoice] V",
        "a -> e / e C0 _ ; left-to-right",
        "d -> t / _ #\na -> e / _ n\nexcept: tat -> tet",
    ],
)
@pytest.mark.parametrize("minimum", [1, 150])
def test_derived_groups_are_full_and_never_mix_changed_with_unchanged(rules, minimum):
    groups, apply = derived(rules, ALL, minimum), compile_grammar(parse_rules(rules), "adent").apply
    assert sorted(word for words in groups.values() for word in words) == sorted(ALL)
    for name, words in groups.items():
        assert len(words) >= minimum
        assert {apply(word) != word for word in words} == {"applies" in name or name == "exception"}


def test_short_groups_merge_but_too_few_changed_words_stay_short():
    words = [tuple(text) for text in ("ada", "da", "ad", "d", "dd", "t")]
    assert texts(derived("d -> D / a _ a", words, 2)) == {
        "applies": "ada",
        "left 1 differs + right 1 differs": "da ad",
        "target elsewhere + rest": "d dd t",
    }


def test_a_rare_rule_keeps_its_words():
    words = [tuple(text) for text in ("ad", "ed", "nd", "and")]
    groups = texts(derived("d -> t / _ #\na -> e / _ n", words, 1))
    assert groups == {"line 1: applies": "ad ed nd", "line 2: applies": "and"}
