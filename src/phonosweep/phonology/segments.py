"""Splitting text into segments, and the way back.

Segmenter       splits by spaces, by a chart, or into letters with their diacritics
UnknownSymbols  the error for symbols that a chart lacks
join            a word as text
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, pairwise

from phonosweep.errors import InputError
from phonosweep.phonology import ipa
from phonosweep.phonology.chart import BOUNDARIES, Chart
from phonosweep.phonology.spelling import TIE, clean, decomposed, describe, spellings, standard
from phonosweep.words import Word

MAX_WORD_SEGMENTS = 1_000
_MAX_WORD_CHARACTERS = 10 * MAX_WORD_SEGMENTS

_MODIFIERS = "ʰʱʲʷˠˤˀʼːˑ˞ⁿˡᶣ:"  # letters that belong to the segment before them
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
_TIES = TIE + "\u035c"
_SYMBOL = re.compile(f".(?:[{_TIES}].|[\u0300-\u036f{_MODIFIERS}])*", re.DOTALL)

# What is typed, and the IPA symbols that it tends to stand for.
_LOOKALIKES = {
    **dict(zip("аеорсхуіјѕәзǝεαγφιυλχ?'’!ß∫əɘ", "aeopcxyijsəɜəɛɑɣɸɪʊʎxʔʼʼǃβʃɘə", strict=True)),
    **dict(zip("@EIOUSZNTDšžčñɚɝ", "əɛɪɔʊʃʒŋθðʃʒʧɲɝɚ", strict=True)),
}


class UnknownSymbols(InputError):
    """`advice` has, for each symbol, a sentence with its code points and what was likely meant."""

    def __init__(self, advice: dict[str, str]) -> None:
        super().__init__(next(iter(advice.values())))
        self.advice = advice


def join(word: Word, spaced: bool = False) -> str:
    return (" " if spaced else "").join(word)


@cache
def _attaches(character: str) -> bool:
    return character in _MODIFIERS or unicodedata.category(character)[0] == "M"


def symbols(text: str) -> list[str]:
    """Letters with their diacritics and length marks. A tie bar joins two letters."""
    found: list[str] = []
    for character in text:
        if found and (found[-1][-1] in _TIES or (_attaches(character) and found[-1][0].isalpha())):
            found[-1] += character
        else:
            found.append(character)
    return found


def is_alphabetic(text: str) -> bool:
    """Letters alone, with any diacritics. `str.isalpha` refuses those, and so most words of many scripts."""
    return text.isalpha() or (
        " " not in text and bool(text) and all(symbol[0].isalpha() for symbol in symbols(text))
    )


class Segmenter:
    """With a chart, segments come back as the chart spells them, and any other symbol is an error.

    Without one, each symbol is a segment, in composed form. Errors carry no place: the caller knows it.
    """

    def __init__(self, chart: Chart | None = None) -> None:
        self._chart = chart
        self._advice: dict[str, str] = {}
        # The quick ways to split serve only text that these tables cover. With no chart, they fill with use.
        self._letters: set[str] = set()  # characters that are a segment whatever comes before them
        self._segment_of: dict[str, str] = {}
        self._pieces = _SYMBOL
        if chart:
            self._spellings = spelling_table([*chart.inventory, *BOUNDARIES])
            self._longest = max(map(len, self._spellings))
            self._segment_of = self._spellings | {
                clean(key): segment for key, segment in self._spellings.items()
            }
            longer = sorted((key for key in self._segment_of if len(key) > 1), key=len, reverse=True)
            self._pieces = re.compile("|".join([*map(re.escape, longer), "."]), re.DOTALL)
            inner = {character for key in longer for character in key[1:]}
            self._letters = {key for key in self._segment_of if len(key) == 1} - inner

    def split(self, text: str) -> Word:
        """By spaces where the text has them."""
        if len(text) <= MAX_WORD_SEGMENTS:
            try:
                if self._letters.issuperset(text):
                    return tuple(map(self._segment_of.__getitem__, text))
                pieces = text.split(" ") if " " in text else self._pieces.findall(text)
                return tuple(map(self._segment_of.__getitem__, pieces))
            except KeyError:
                pass
        if len(text) > _MAX_WORD_CHARACTERS or len(word := self._split(clean(text))) > MAX_WORD_SEGMENTS:
            raise InputError(
                f"the word {describe(text)} is too long; the limit is {MAX_WORD_SEGMENTS:,} segments"
            )
        return word

    def _split(self, text: str) -> Word:
        pieces = text.split()
        if self._chart is None:
            return self._uncharted(symbols(pieces[0]) if len(pieces) == 1 else pieces)
        if len(pieces) == 1:
            pieces = best_split(decomposed(pieces[0]), self._spellings, self._longest)
        pieces = list(map(clean, pieces))
        if unknown := [piece for piece in pieces if piece not in self._segment_of]:
            raise UnknownSymbols({symbol: self.advice(symbol) for symbol in unknown})
        return tuple(self._segment_of[piece] for piece in pieces)

    def _uncharted(self, segments: list[str]) -> Word:
        for segment in segments:
            if control := _CONTROL.search(segment):
                raise InputError(f"the word has the control character {describe(control[0])}")
            if _stands_alone(segment[0]) and (segment[0].isalpha() or len(segment) == 1):
                self._segment_of.setdefault(segment, segment)
                if len(segment) == 1:
                    self._letters.add(segment)
        return tuple(self._segment_of.get(segment, segment) for segment in segments)

    def advice(self, symbol: str) -> str:
        """A sentence about a symbol that the chart lacks."""
        if symbol not in self._advice:
            likely = self._likely(symbol)
            hint = f"did you mean {describe(likely)}?" if likely else "add it to the chart"
            if not likely and len(symbols(symbol)) > 1:
                hint += ", or take out the spaces: they separate segments"
            self._advice[symbol] = f"the chart has no {describe(symbol)}; {hint}"
        return self._advice[symbol]

    def _likely(self, symbol: str) -> str | None:
        """A look-alike, the other case, the nearest sound by panphon's features, or the bare letter."""
        assert self._chart
        tied = TIE.join(symbols(symbol))
        for guess in (
            _LOOKALIKES.get(symbol, symbol),
            tied,
            unicodedata.normalize("NFKC", symbol),
            symbol.swapcase(),
        ):
            if segment := self._segment_of.get(guess):
                return segment
        bare = self._segment_of.get(standard(symbol)[0]) if len(symbols(symbol)) == 1 else None
        if (values := ipa.values_of(symbol)) is None or (bare and TIE not in standard(symbol)):
            return bare
        distances = {
            segment: sum(map(str.__ne__, values, other))
            for segment in self._chart.values
            if (other := ipa.values_of(segment))
        }
        return min(distances, key=distances.__getitem__, default=None)


def spelling_table(segments: Iterable[str]) -> dict[str, str]:
    """Each decomposed spelling of the segments. Where two segments share one, it is its owner's."""
    table = {decomposed(segment): segment for segment in segments}
    for segment in list(table.values()):
        letters = symbols(segment)
        tied = spellings(TIE.join(letters)) if len(letters) == 2 and segment.isalpha() else []
        for spelling in (*spellings(segment), *tied):
            table.setdefault(spelling, segment)
    return table


def best_split(text: str, known: dict[str, str], longest: int) -> list[str]:
    """Decomposed text in pieces: as few unknown symbols as can be, then the longest match first."""
    starts = list(accumulate(map(len, symbols(text)), initial=0))
    symbol_end = dict(pairwise(starts))
    best = {len(text): (0, 0)}  # from each position: the unknown symbols to come, and minus this piece's end
    for start in reversed(range(len(text))):
        ends = range(start + 1, min(start + longest, len(text)) + 1)
        options = [(best[end][0], -end) for end in ends if end in best and text[start:end] in known]
        if start in symbol_end:
            options.append((best[symbol_end[start]][0] + 1, -symbol_end[start]))
        if options:
            best[start] = min(options)
    pieces, start = [], 0
    while start < len(text):
        pieces.append(text[start : -best[start][1]])
        start += len(pieces[-1])
    return pieces


@cache
def _stands_alone(character: str) -> bool:
    """Whether the character can neither join the one before it nor change under `clean`."""
    hangul_jamo = "\u1100" <= character <= "\u11ff"
    return not (_attaches(character) or hangul_jamo) and clean(character) == character
