"""Derivations as a textbook lays them out: a column for each word and a row for each rule."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from phonosweep.phonology.grammar import Grammar
from phonosweep.phonology.locality import MAX_K, TooLarge, smallest_isl_k
from phonosweep.phonology.segments import join
from phonosweep.words import Word

_WORDS_ACROSS = 5
_IDLE = "—"


def derivations(grammar: Grammar, words: Sequence[tuple[Word, bool]]) -> Iterator[str]:
    """The lines of the tables. Each word comes with whether to write its segments apart."""
    labels = ["Underlying", *(rewriter.process.rule.text for rewriter in grammar.rewriters), "Surface"]
    if grammar.exceptions:
        labels.insert(1, "Exceptions")
    for start in range(0, len(words), _WORDS_ACROSS):
        columns = [labels, *(_column(grammar, *word) for word in words[start : start + _WORDS_ACROSS])]
        widths = [max(map(_width, column)) + 3 for column in columns]
        for row in zip(*columns, strict=True):
            cells = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
            yield "".join(cells).rstrip()
        yield ""


def _column(grammar: Grammar, word: Word, spaced: bool) -> list[str]:
    forms, listed = grammar.derive(word), grammar.listed(word)
    steps = [None if after == before else after for before, after in pairwise(forms)]
    if grammar.exceptions:
        steps.insert(0, listed)
    return [
        f"/{join(word, spaced)}/",
        *(" " + (_IDLE if form is None else join(form, spaced) or "∅") for form in steps),
        f"[{join(forms[-1] if listed is None else listed, spaced)}]",
    ]


def _width(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)


def locality(grammar: Grammar) -> str:
    subject = "Exceptions aside, the map" if grammar.exceptions else "The map"
    try:
        k = smallest_isl_k(grammar)
    except TooLarge:
        return "The map is too large to tell how local it is."
    if k is None:
        return f"{subject} is not input strictly local (ISL) for any k up to {MAX_K}."
    return f"{subject} is {k}-ISL: the smallest k for which it is input strictly local is {k}."
