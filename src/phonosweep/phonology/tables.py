"""The rows of a user's table: text separated by tabs, semicolons or commas, or a workbook."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from phonosweep.errors import InputError
from phonosweep.files import MAX_FILE_BYTES, read_text
from phonosweep.phonology.spelling import clean

Row = tuple[int, list[str]]
"""A line number and that line's cells, which are trimmed. The last cell is never empty."""

_DELIMITERS = "\t;,"  # in a tie the earlier wins: commas also occur in decimals and glosses
_SAMPLE_LINES = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def split_lines(text: str) -> list[str]:
    """Lines as an editor numbers them. `str.splitlines` also breaks at form feeds and the like."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_rows(path: Path, delimiters: str = _DELIMITERS) -> Iterator[Row]:
    """Every row that is not blank. A line of text with no delimiter is one cell."""
    rows = _workbook_rows(path) if _is_workbook(path) else _text_rows(path, delimiters)
    for line, cells in rows:
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def is_title(cells: list[str]) -> bool:
    """A lone word is not taken for one: it may be a pair that lacks its output."""
    words = cells[0].split()
    return len(cells) == 1 and ((len(words) > 1 and max(map(len, words)) > 3) or cells[0].istitle())


def _text_rows(path: Path, delimiters: str) -> Iterable[Row]:
    text = clean(read_text(path))
    if "\0" in text:
        line = len(split_lines(text[: text.index("\0")]))
        raise InputError("this is not text; save the file as UTF-8", path, line)
    lines = split_lines(text)
    if hint := _EXCEL_HINT.fullmatch(lines[0]):
        delimiters, lines[0] = hint[1], ""
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    delimiter = max(delimiters, key=lambda mark: _fit(mark, sample))
    if '"' not in text:
        return enumerate((line.split(delimiter) for line in lines), 1)
    rows = _quoted_rows(lines, delimiter)
    if rows and not any(_quotes_a_tab(cells, delimiter) for _, cells in rows):
        return rows
    return _rows_line_by_line(lines, delimiter, path)


def _rows_line_by_line(lines: list[str], delimiter: str, path: Path) -> Iterator[Row]:
    """A quotation mark that does not quote a whole cell is part of a word."""
    for number, line in enumerate(lines, 1):
        [(_, cells)] = _quoted_rows([line], delimiter) or [(0, line.split(delimiter))]
        if _quotes_a_tab(cells, delimiter):
            message = (
                "a tab stands inside quotation marks, so this could be one cell or two; remove the marks"
            )
            raise InputError(message, path, number)
        yield number, cells


def _quotes_a_tab(cells: list[str], delimiter: str) -> bool:
    return delimiter == "\t" and any("\t" in cell.strip() for cell in cells)


def _fit(mark: str, lines: list[str]) -> int:
    """How many lines a delimiter splits alike. Tabs are seldom text, so any number of them will do."""
    counts = [count for line in lines if (count := line.strip().count(mark))]
    return len(counts) if mark == "\t" else max(Counter(counts).values(), default=0)


def _quoted_rows(lines: list[str], delimiter: str) -> list[Row] | None:
    """The rows as a spreadsheet quotes them, or None if no spreadsheet would write these lines."""
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    rows, start = [], 1
    try:
        for cells in reader:
            rows.append((start, cells))
            start = reader.line_num + 1
    except csv.Error:
        return None
    return rows


def _is_workbook(path: Path) -> bool:
    return path.is_file() and zipfile.is_zipfile(path)


def _workbook_rows(path: Path) -> list[Row]:
    """The first sheet that is shown and holds anything, unless a later one holds more."""
    import openpyxl

    sheets: dict[str, list[Row]] = {}
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_FILE_BYTES:
            raise InputError(f"the workbook unpacks to {size:,} bytes; the limit is {MAX_FILE_BYTES:,}", path)
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
                rows = [
                    (line, ["" if cell is None else clean(str(cell)) for cell in cells])
                    for line, cells in enumerate(sheet.iter_rows(values_only=True), 1)
                    if any(cell is not None for cell in cells)
                ]
                if rows and sheet.sheet_state == "visible":
                    sheets[sheet.title] = rows
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError("cannot read this as a workbook; save it as .xlsx or as UTF-8 text", path) from error
    first = next(iter(sheets.values()), [])
    if any(len(rows) > len(first) for rows in sheets.values()):
        message = f"cannot tell which sheet to read, of {', '.join(sheets)}; save it as a file of its own"
        raise InputError(message, path)
    return first
