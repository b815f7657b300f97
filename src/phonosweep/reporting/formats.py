"""One table in three formats, with all text escaped.

tsv_text      a frame as tab-separated text
write_table   stem.tsv, stem.md and a booktabs stem.tex
"""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from phonosweep.files import write_atomically

ROWS_PER_PAGE = 40
"""LaTeX cuts off a float that is taller than the page, so a longer table continues in another."""
HEADING_WIDTH = 20

Grid = list[list[str]]
"""The text of a table's cells, header first."""

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*-"},  # no optional arguments, no ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "→": r"$\rightarrow$",
    "β": r"$\beta$",
    "†": r"\dag{}",
}
# pdfLaTeX stops at a character that the document has not declared, as most IPA is. Show its code point then.
_UNICODE_MACRO = (
    r"\providecommand{\unicodeor}[2]{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}\endcsname"
    r"{\fontencoding{T1}\selectfont#1}\else\texttt{[U+#2]}\fi\fi}"
)


def tsv_text(frame: pd.DataFrame) -> str:
    """Numbers have ten significant digits, which hides the noise of floats. What is undefined is empty."""
    return frame.to_csv(sep="\t", index=False, lineterminator="\n", float_format="%.10g")


def grid(frame: pd.DataFrame) -> Grid:
    rows = [frame.columns, *frame.itertuples(index=False)]
    return [[_cell_text(value) for value in row] for row in rows]


def _cell_text(value: object) -> str:
    if pd.isna(value):
        return ""
    text = f"{value:.10g}" if isinstance(value, float) else str(value)
    return " ".join("".join(" " if unicodedata.category(each) == "Cc" else each for each in text).split())


def write_table(frame: pd.DataFrame, stem: Path, caption: str, blocks: Sequence[pd.DataFrame] = ()) -> None:
    """`blocks`, each with its own header, lay the frame out for readers in Markdown and LaTeX."""
    grids = [grid(block) for block in blocks or [frame]]
    caption = _cell_text(caption)
    for suffix, text in (
        ("tsv", tsv_text(frame)),
        ("md", _markdown(grids, caption)),
        ("tex", _latex(grids, caption)),
    ):
        write_atomically(stem.with_name(f"{stem.name}.{suffix}"), text)


def _markdown(grids: list[Grid], caption: str) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~#$]", r"\\\g<0>", text)

    parts = [escaped(caption)]
    for header, *rows in grids:
        lines = [map(escaped, header), ["---"] * len(header), *(map(escaped, row) for row in rows)]
        parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(parts) + "\n"


def _latex_text(text: str) -> str:
    return "".join(
        _LATEX.get(each) or (each if each.isascii() else rf"\unicodeor{{{each}}}{{{ord(each):04X}}}")
        for each in text
    )


def _latex_heading(text: str) -> str:
    """Long headings are stacked, or they would push the table off the page."""
    lines = [_latex_text(line) for line in textwrap.wrap(text, HEADING_WIDTH, break_on_hyphens=False)]
    return r"\shortstack[l]{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _latex(grids: list[Grid], caption: str) -> str:
    floats = [
        _latex_float(page, caption if number == 0 else "Continued.")
        for number, page in enumerate(_pages(grids))
    ]
    body = "\\clearpage\n\\addtocounter{table}{-1}\n".join(floats)
    macro = f"{_UNICODE_MACRO}\n" if r"\unicodeor" in body else ""
    return f"% Needs \\usepackage{{booktabs}}.\n{macro}{body}"


def _pages(grids: list[Grid]) -> list[list[Grid]]:
    pages: list[list[Grid]] = [[]]
    for header, *rows in grids:
        for start in range(0, max(len(rows), 1), ROWS_PER_PAGE - 1):
            piece = [header, *rows[start : start + ROWS_PER_PAGE - 1]]
            if sum(map(len, pages[-1])) + len(piece) > ROWS_PER_PAGE:
                pages.append([])
            pages[-1].append(piece)
    return pages


def _latex_float(grids: list[Grid], caption: str) -> str:
    def line(cells: list[str], write: Callable[[str], str] = _latex_text) -> str:
        return " & ".join(map(write, cells)) + r" \\"

    blocks = [
        "\n".join([line(header, _latex_heading), r"\midrule", *map(line, rows)]) for header, *rows in grids
    ]
    columns = "l" * max(len(each[0]) for each in grids)
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\centerline{{\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            "\n\\midrule\n".join(blocks),
            r"\bottomrule",
            r"\end{tabular}}",
            rf"\caption{{{_latex_text(caption)}}}",
            "\\end{table}\n",
        ]
    )
