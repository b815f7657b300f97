"""Everything that may be wrong with a pair file, found in one reading."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from phonosweep.data.pairs import Corpus, read_pairs
from phonosweep.data.wordfiles import collector_paused
from phonosweep.errors import InputError
from phonosweep.phonology.chart import BOUNDARIES, Chart, default_chart
from phonosweep.phonology.segments import UnknownSymbols, join
from phonosweep.phonology.spelling import describe
from phonosweep.words import Word

_MAX_FINDINGS = 100  # of each kind
_MAX_LINES = 10  # of each finding


class Report(NamedTuple):
    lines: list[str]
    bad_rows: int


@collector_paused()
def audit(path: Path, chart: Chart | None = None) -> Report:
    faults: dict[str, list[int]] = {}
    bad_rows = 0

    def note(fault: InputError, line: int) -> None:
        nonlocal bad_rows
        bad_rows += 1
        for message in fault.advice.values() if isinstance(fault, UnknownSymbols) else [fault.message]:
            faults.setdefault(message, []).append(line)

    corpus = read_pairs(path, chart, note)
    errors = (f"{path}:{lines[0]}: error: {message}{_also(lines[1:])}" for message, lines in faults.items())
    repeats = (
        f"{path}:{line}: repeat: {' -> '.join(_shown(corpus, corpus.pairs[position]))} "
        f"is also on line {corpus.lines[position]}"
        for line, position in corpus.repeats
    )
    changed = sum(before != after for before, after in corpus.pairs)
    share = f" ({changed / len(corpus.pairs):.1%})" if corpus.pairs else ""
    lines = [
        *_first(errors, len(faults), "errors"),
        *_first(_conflicts(path, corpus), len(corpus.conflicts), "conflicts"),
        *_first(repeats, len(corpus.repeats), "repeats"),
        *_feature_findings(corpus, chart),
        f"distinct pairs: {len(corpus.pairs)}",
        f"pairs that change: {changed}{share}",
        f"repeated rows: {len(corpus.repeats)}",
        f"inputs with several outputs: {len(corpus.conflicts)}",
        f"rows with errors: {bad_rows}",
    ]
    return Report(lines, bad_rows)


def _shown(corpus: Corpus, words: Iterable[Word]) -> list[str]:
    return [join(word, corpus.spaced) or "∅" for word in words]


def _also(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - _MAX_LINES} more" if len(lines) > _MAX_LINES else ""
    listed = ", ".join(map(str, lines[:_MAX_LINES]))
    return f" (also on line{'s' * (len(lines) > 1)} {listed}{more})" if lines else ""


def _first(findings: Iterator[str], count: int, kind: str) -> list[str]:
    rest = [f"... and {count - _MAX_FINDINGS} more {kind}"] if count > _MAX_FINDINGS else []
    return [*islice(findings, _MAX_FINDINGS), *rest]


def _conflicts(path: Path, corpus: Corpus) -> Iterator[str]:
    for word, outputs, lines in corpus.conflicts:
        shown = _shown(corpus, [word, *outputs[:_MAX_LINES]])
        listed = ", ".join(f"{output} (line {line})" for output, line in zip(shown[1:], lines, strict=False))
        yield f"{path}:{lines[1]}: conflict: {shown[0]} has {len(outputs)} outputs: {listed}"


def _feature_findings(corpus: Corpus, chart: Chart | None) -> Iterator[str]:
    if chart is None:
        chart = default_chart(set(chain.from_iterable(chain.from_iterable(corpus.pairs))) - set(BOUNDARIES))
    blank = [segment for segment, values in chart.values.items() if set(values) == {"0"}]
    for group in chart.twins():
        if group[0] not in blank:
            yield f"same features: {', '.join(group)}"
    if blank:
        more = f" and {len(blank) - _MAX_FINDINGS} more" if len(blank) > _MAX_FINDINGS else ""
        yield f"no features: {', '.join(map(describe, blank[:_MAX_FINDINGS]))}{more}"
