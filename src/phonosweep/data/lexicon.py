"""Lexica: distinct words, in the order of their source.

read_lexicon       a word list, or a UniMorph file
wordfreq_lexicon   real words of a language, with no download
"""

import re
from collections import Counter
from itertools import chain, islice
from pathlib import Path

from phonosweep.data.wordfiles import WordReader, collector_paused, heading
from phonosweep.errors import InputError
from phonosweep.phonology.chart import Chart
from phonosweep.phonology.segments import Segmenter, is_alphabetic
from phonosweep.phonology.spelling import clean
from phonosweep.phonology.tables import Row, is_title, read_rows
from phonosweep.words import Word

_UNIMORPH_TAGS = re.compile(r"[A-Z][A-Z.]*[;|]\S+")
_HEADINGS = ("uf", "ur", "input", "underlying", "ipa", "transcription", "form", "forms", "word", "words")
_SAMPLE_ROWS = 200
_RARE_LETTER = 1e-4  # wordfreq's lists hold a few words in other scripts


@collector_paused()
def read_lexicon(path: Path, chart: Chart | None = None) -> list[Word]:
    """A table whose third column holds UniMorph's tags gives the alphabetic forms of its second."""
    path = Path(path)
    rows = read_rows(path)
    sample = list(islice(rows, _SAMPLE_ROWS))
    tagged = [len(cells) > 2 and bool(_UNIMORPH_TAGS.fullmatch(cells[2])) for _, cells in sample]
    unimorph = 2 * sum(tagged) > len(sample)
    if not unimorph and 2 * sum(any(map(_UNIMORPH_TAGS.fullmatch, cells)) for _, cells in sample) > len(
        sample
    ):
        raise InputError("UniMorph's columns must be the lemma, the form and the tags", path, sample[0][0])
    start, column = (tagged.index(True), 1) if unimorph else _word_column(sample, path)
    is_word = is_alphabetic if unimorph else _is_word
    lines: dict[str, int] = {}
    for line, cells in chain(sample[start:], rows):
        if column < len(cells) and is_word(text := cells[column]):
            lines.setdefault(text, line)
    if not lines:
        raise InputError("the file has no words", path)
    reader = WordReader(chart, list(lines))
    words: dict[Word, None] = {}
    for text, line in lines.items():
        try:
            words[reader.word(text)] = None
        except InputError as fault:
            raise InputError(fault.message, path, line) from None
    return list(words)


def _is_word(text: str) -> bool:
    return bool(text) and not text.startswith(("# ", "//"))


def _word_column(sample: list[Row], path: Path) -> tuple[int, int]:
    """The first row of words, and their column: the one that a header names, or the first with letters."""
    start = 0
    for start, (_, cells) in enumerate(sample[:20]):
        names = [heading(cell) for cell in cells]
        # In a bare list, `word` or `form` may well be a word, but `Word` on the first line is a heading.
        named = [names.index(name) for name in _HEADINGS if name in names]
        if (
            named
            and not any(cell[:1].isdigit() for cell in cells)
            and (len(cells) > 1 or not cells[0].islower())
        ):
            return start + 1, named[0]
        if not (is_title(cells) and " " in cells[0]) or 2 * sum(" " in row[0] for _, row in sample) > len(
            sample
        ):
            break
    body = [cells for _, cells in sample[start:]]
    if 0 < 2 * sum(len(cells) > 3 and all(map(is_alphabetic, cells)) for cells in body) >= len(body):
        raise InputError("found several words on a line; put one on each", path, sample[start][0])
    for column in range(max(map(len, body), default=0)):
        if 2 * sum(column < len(cells) and any(map(str.isalpha, cells[column])) for cells in body) > len(
            body
        ):
            return start, column
    return start, 0


def wordfreq_lexicon(language: str) -> list[Word]:
    """The alphabetic words that occur at least once in a million, commonest first."""
    import wordfreq

    if language not in (known := wordfreq.available_languages("small")):
        raise InputError(f"wordfreq has no language '{language}'; it has {', '.join(sorted(known))}")
    split = Segmenter().split
    words = dict.fromkeys(
        split(text) for text in map(clean, wordfreq.iter_wordlist(language, "small")) if is_alphabetic(text)
    )
    counts = Counter(segment for word in words for segment in set(word))
    rare = {segment for segment, count in counts.items() if count < _RARE_LETTER * len(words)}
    return [word for word in words if len(word) > 1 and rare.isdisjoint(word)]
