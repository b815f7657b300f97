import subprocess
import sys

import pytest

from phonosweep.errors import InputError
from phonosweep.phonology.chart import Chart
from phonosweep.phonology.segments import MAX_WORD_SEGMENTS, Segmenter, is_alphabetic, join


def segmenter(segments):
    return Segmenter(None if segments is None else Chart(("f",), dict.fromkeys(segments.split(), ("+",))))


@pytest.mark.parametrize(
    ("text", "chart", "expected"),
    [
        ("tag", "t a ɡ", "t a ɡ"),
        ("taɡ", "t a g", "t a g"),
        ("gaɡ", "g a ɡ", "g a ɡ"),
        ("t\u1ebd", "t e\u0303", "t e\u0303"),
        ("te\u0303", "t \u1ebd", "t \u1ebd"),
        ("te\u0303", None, "t \u1ebd"),
        ("c\u0327a", None, "ç a"),
        ("çaca", "c ç a", "ç a c a"),
        ("ad͡ʒi", None, "a d͡ʒ i"),
        ("ad͡ʒi", "a d ʒ d͡ʒ i", "a d͡ʒ i"),
        ("ad͜ʒi", "a ʤ i", "a ʤ i"),
        ("ʧa", None, "ʧ a"),
        ("ka:t", "k a a: t", "k a: t"),
        ("kaːt", "k a a: t", "k a: t"),
        ("tʃa", None, "t ʃ a"),
        ("tʃa", "t ʃ t͡ʃ a", "t ʃ a"),
        ("tʃat͡ʃ", "t ʃ tʃ a", "tʃ a tʃ"),
        ("t ʃ a", "t ʃ tʃ a", "t ʃ a"),
        ("ts\xa0a", None, "ts a"),
        ("tsha", "t ts sh a", "t sh a"),
        ("tsatsha", "t ts sh a", "ts a t sh a"),
        ("aAH", None, "a A H"),
        ("aAH", "a A H", "a A H"),
        ('"[pa]', None, '" [ p a ]'),
        ("ta.ta-t+a", "t a", "t a . t a - t + a"),
        ("ˈta\u200b", None, "ˈ t a"),
        ("\u1112\u1161\u11ab", None, "한"),
    ],
)
def test_split(text, chart, expected):
    split = segmenter(chart).split
    assert split(text) == split(text) == tuple(expected.split())  # the second time may take the fast path


@pytest.mark.parametrize(
    ("text", "chart", "message"),
    [
        ("tε", "t e ɛ", "no 'ε' (U+03B5); did you mean 'ɛ' (U+025B)?"),
        ("tа", "t a", "no 'а' (U+0430); did you mean 'a' (U+0061)?"),
        ("tɝ", "t ə i", "no 'ɝ' (U+025D); did you mean 'ə'"),
        ("tA", "t a", "no 'A' (U+0041); did you mean 'a'"),
        ("ʧa", "p ʃ a", "no 'ʧ' (U+02A7); did you mean 'ʃ'"),
        ("ga", "k a", "no 'g' (U+0067); did you mean 'k'"),
        ("ça", "c a", "no 'ç' (U+00E7)"),
        ("t͡ʃa", "t ʃ a", "no 't͡ʃ' (U+0074 U+0361 U+0283)"),
        ("tʃ a", "t ʃ t͡ʃ a", "did you mean 't͡ʃ'"),
        ("ta§", "t a", "no '§' (U+00A7); add it to the chart"),
        ("t\x1ba", None, "control character U+001B"),
    ],
)
def test_a_symbol_is_never_dropped(text, chart, message):
    with pytest.raises(InputError) as error:
        segmenter(chart).split(text)
    assert message in error.value.message


def test_a_tilde_needs_a_charted_oral_vowel():
    chart = Chart(("cons", "nas"), {"ɛ": ("-", "-"), "n": ("+", "+"), "t": ("+", "-")})
    assert Segmenter(chart).split("tɛ̃n") == ("t", "ɛ̃", "n")
    assert chart.values_of("ɛ̃") == ("-", "+")
    for word in ("ñɛ", "t̃ɛ"):
        with pytest.raises(InputError, match="the chart has no"):
            Segmenter(chart).split(word)


@pytest.mark.parametrize("chart", [None, "a"])
def test_the_limit_on_a_word(chart):
    split = segmenter(chart).split
    assert len(split("a" * MAX_WORD_SEGMENTS)) == MAX_WORD_SEGMENTS
    for length in (MAX_WORD_SEGMENTS + 1, 10**7):
        with pytest.raises(InputError, match="limit is 1,000 segments"):
            split("a" * length)


def test_join():
    assert (join(("t͡ʃ", "a")), join(("t͡ʃ", "a"), spaced=True)) == ("t͡ʃa", "t͡ʃ a")


def test_alphabetic_words_may_have_diacritics():
    assert all(map(is_alphabetic, ["niño", "bɔ̃", "हिन्दी"]))
    assert not any(map(is_alphabetic, ["", "no te", "a-b", "a1"]))


def test_reading_words_and_rules_needs_no_pynini():
    modules = "phonosweep.data.pairs, phonosweep.data.lexicon, phonosweep.phonology.notation"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'pynini' not in sys.modules"], check=True
    )
