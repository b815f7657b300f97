"""panphon's features, for words that come with no chart.

Its table is read directly: importing panphon takes a second, and its segmenter drops what it does not know.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import compress
from pathlib import Path
from unicodedata import category

from phonosweep.phonology.spelling import LIGATURES, TIE, clean, decomposed, standard

Values = tuple[str, ...]

_RHOTIC_VOWELS = str.maketrans({"ɝ": "ɜ˞", "ɚ": "ə˞"})
_ACCENTS = "\u0300\u0301\u0302\u0304\u030c"  # of stress or tone: a vowel keeps its features under them
_WITHOUT_ACCENTS = dict.fromkeys(map(ord, _ACCENTS))
# A change may add its own diacritic and no other, or a round i would come out as a velarised o.
_DIACRITICS = {
    "nas": "\u0303",
    "long": "ː",
    "sg": "ʰʱ\u0324",
    "cg": "ʼˀ\u0330",
    "voi": "\u0325",
    "syl": "\u0329\u032f",
}
# panphon gives these to some vowels and not to their neighbours: u is [+lab] and o is [-lab].
_IDLE_IN_VOWELS = ("lab", "delrel")


@cache
def _table() -> tuple[tuple[str, ...], dict[str, str]]:
    """The features, and each segment's row of values as the file has it."""
    package = find_spec("panphon")
    assert package and package.origin, "panphon is not installed"
    header, *rows = (Path(package.origin).parent / "data/ipa_all.csv").read_text("utf-8").splitlines()
    entries = (decomposed(row).split(",", 1) for row in rows)
    return tuple(header.split(",")[1:]), dict(entries)


@cache
def _near_segments() -> dict[Values, list[str]]:
    found: dict[Values, list[str]] = {}
    for segment, row in _table()[1].items():
        found.setdefault(_core(row.split(",")), []).append(segment)
    return found


def _core(values: Sequence[str]) -> Values:
    return tuple(compress(values, _is_core()))


@cache
def _is_core() -> list[bool]:
    return [name not in _IDLE_IN_VOWELS for name in features()]


def features() -> tuple[str, ...]:
    return _table()[0]


def letters() -> list[str]:
    """The segments that are written without a diacritic."""
    return [segment for segment in _table()[1] if len(segment) == 1 and segment.isalpha()]


@lru_cache(maxsize=4096)
def values_of(segment: str) -> Values | None:
    """None for a segment that panphon does not know."""
    rows = _table()[1]
    spelling = standard(segment).translate(_RHOTIC_VOWELS)
    if spelling in rows:
        return tuple(rows[spelling].split(","))
    if (bare := spelling.translate(_WITHOUT_ACCENTS)) in rows and value_of(bare, "syl") == "+":
        return values_of(bare)
    return None


def value_of(segment: str, feature: str) -> str:
    values = values_of(segment)
    return values[features().index(feature)] if values else "0"


def changed(segment: str, change: Mapping[int, str]) -> str | None:
    """The plainest segment that differs from this one by the change alone, typed in the same style."""
    if (old := values_of(segment)) is None:
        return None
    source, names = standard(segment), features()
    new = [change.get(index, value) for index, value in enumerate(old)]
    idle = {names.index(name) for name in _IDLE_IN_VOWELS if value_of(segment, "syl") == "+"} - set(change)
    allowed = set(source).union(*(_DIACRITICS.get(names[index], "") for index in change))
    ranked: list[tuple[tuple[int, ...], str]] = []
    for candidate in _near_segments().get(_core(new), ()):
        differing = {i for i, value in enumerate(_table()[1][candidate].split(",")) if value != new[i]}
        marks = {mark for mark in candidate if mark != TIE and category(mark) not in ("Ll", "Lo")}
        if differing <= idle and marks <= allowed:
            shared = len(set(candidate) & set(source))
            ranked.append(
                (
                    (len(candidate), -shared, not candidate[0].isascii(), len(differing), len(ranked)),
                    candidate,
                )
            )
    if not ranked:
        return None
    result = min(ranked)[1]
    if source not in _table()[1]:
        result = result[0] + "".join(mark for mark in source if mark in _ACCENTS) + result[1:]
    if segment[0] in LIGATURES:
        for ligature, tied in LIGATURES.items():
            result = result.replace(tied, ligature)
    return clean(result.replace("ɡ", "g").replace("ː", ":" if ":" in segment else "ː"))
