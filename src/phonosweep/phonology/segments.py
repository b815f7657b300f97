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

# What is typed, and the IPA symbols that it tends to stand for.
_LOOKALIKES = {
    **dict(zip("аеорсхуіјѕәзǝεαγφιυλχ?'’ǃ!ß∫", "aeopcxyijsəɜəɛɑɣɸɪʊʎxʔʼʼǃǃβʃ", strict=True)),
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
        self._segment_of: dict[str, str] = {}
        self._letters: dict[str, str] = {}  # characters that are a segment whatever comes before them
        self._advice: dict[str, str] = {}
        if chart:
            segments = [*chart.inventory, *BOUNDARIES]
            self._segment_of = spelling_table(segments)
            longer = sorted((key for key in self._segment_of if len(key) > 1), key=len, reverse=True)
            self._longest_first = re.compile("|".join([*map(re.escape, longer), "."]), re.DOTALL)
            self._longest = max(map(len, self._segment_of))
            inner = {character for key in longer for character in key[1:]}
            for key, segment in self._segment_of.items():
                if (
                    len(letter := clean(key)) == 1
                    and key[0] not in inner
                    and not _starts_another(key, longer)
                ):
                    self._letters[letter] = segment

    def split(self, text: str) -> Word:
        """By spaces where the text has them."""
        if len(text) <= MAX_WORD_SEGMENTS:
            try:
                return tuple(map(self._letters.__getitem__, text))
            except KeyError:
                pass
        if len(text) > _MAX_WORD_CHARACTERS or len(word := self._split(clean(text))) > MAX_WORD_SEGMENTS:
            raise InputError(
                f"the word {describe(text)} is too long; the limit is {MAX_WORD_SEGMENTS:,} segments"
            )
        return word

    def _split(self, text: str) -> Word:
        tokens = text.split()
        spaced = len(tokens) > 1
        if not tokens:
            return ()
        if self._chart is None:
            if control := _CONTROL.search(text):
                raise InputError(f"the word has the control character {describe(control[0])}")
            return tuple(tokens if spaced else self._uncharted(tokens[0]))
        text = decomposed(text.strip())
        pieces = text.split() if spaced else self._longest_first.findall(text)
        try:
            return tuple(map(self._segment_of.__getitem__, pieces))
        except KeyError:
            pieces = pieces if spaced else best_split(text, self._segment_of, self._longest)
        if unknown := [clean(piece) for piece in pieces if piece not in self._segment_of]:
            raise UnknownSymbols({symbol: self.advice(symbol) for symbol in unknown})
        return tuple(self._segment_of[piece] for piece in pieces)

    def _uncharted(self, text: str) -> list[str]:
        for character in text:
            if character not in self._letters and _stands_alone(character):
                self._letters[character] = character
        return [self._segment_of.setdefault(symbol, symbol) for symbol in symbols(text)]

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
            if segment := self._segment_of.get(decomposed(guess)):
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


def _starts_another(key: str, longer: list[str]) -> bool:
    return len(key) > 1 and any(other != key and other.startswith(key) for other in longer)


@cache
def _stands_alone(character: str) -> bool:
    """Whether the character can neither join the one before it nor change under `clean`."""
    hangul_jamo = "\u1100" <= character <= "\u11ff"
    return not (_attaches(character) or hangul_jamo) and clean(character) == character
