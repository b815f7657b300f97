"""What pair files and word lists share: some things about a word show only in the file as a whole."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from phonosweep.errors import InputError
from phonosweep.phonology.chart import Chart
from phonosweep.phonology.segments import Segmenter, UnknownSymbols, symbols
from phonosweep.phonology.spelling import ALTERNATIVES, clean, decomposed
from phonosweep.words import Pair, Word

EMPTY_WORD = "∅"
_SPACE = re.compile(r"\s")


def heading(cell: str) -> str:
    """A column's name without its case, punctuation or a remark in parentheses."""
    return "".join(filter(str.isalpha, re.sub(r"(?<=\w)\s*\(.*", "", cell[:100].casefold())))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Millions of new tuples hold no cycles, yet looking for some would double the time to read them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class WordReader:
    """Splits the words of one file, which it is shown first. Errors carry no place."""

    def __init__(self, chart: Chart | None, texts: Sequence[str]) -> None:
        self._split = Segmenter(chart).split
        everything = "\0".join(texts)
        apart = [text for text in texts if _SPACE.search(text)] if _SPACE.search(everything) else []
        tokens = {token for text in apart for token in text.split()}
        # A word of one segment has no space, even in a file that uses them.
        self.spaced = bool(apart) and 2 * len(apart) >= sum(
            len(text) > 1 and text not in tokens for text in texts
        )
        self._tokens = tokens if self.spaced and chart is None else set()
        self._stray_spaces = chart is None and bool(apart) and not self.spaced
        self._respellings = [] if chart else _respellings(decomposed(everything))
        unusual = self._tokens or self._stray_spaces or self._respellings or EMPTY_WORD in everything
        self.word = self._unusual_word if unusual else self._split

    def _unusual_word(self, text: str) -> Word:
        if text == EMPTY_WORD:
            return ()
        if text in self._tokens:
            return (self._respelled(text),)
        word = self._split(self._respelled(text) if self._respellings else text)
        if self._stray_spaces and len(text.split()) > 1 and any(len(symbols(token)) > 1 for token in word):
            raise InputError(
                f"{text[:60]!r} has a space, unlike most words here; spaces separate segments, so write -"
            )
        return word

    def pair(self, before: str, after: str) -> Pair:
        if not (before and after):
            raise InputError(
                f"the {'output' if before else 'input'} is missing; write {EMPTY_WORD} for an empty word"
            )
        try:
            word = self.word(before)
        except UnknownSymbols as fault:
            try:
                self.word(after)
            except UnknownSymbols as other:
                fault.advice |= other.advice
            raise
        return Pair(word, word if after == before else self.word(after))

    def _respelled(self, text: str) -> str:
        text = decomposed(text)
        for rare, usual in self._respellings:
            text = text.replace(rare, usual)
        return clean(text)


def _respellings(text: str) -> list[tuple[str, str]]:
    """Where a file types one segment in two ways, such as g and ɡ, the commoner stands for both."""
    found = []
    for group in ALTERNATIVES:
        if len(used := [spelling for spelling in group if spelling in text]) > 1:
            usual = max(used, key=text.count)
            found += [(spelling, usual) for spelling in used if spelling != usual]
    return found
