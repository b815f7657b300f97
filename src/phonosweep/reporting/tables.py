"""A study's tables.

write_tables   summary.tsv, comparisons.tsv, examples_needed.tsv and everything under tables/
score_tables, needed_table, comparison_table, error_table, missing_table, simulation_table
               each as tidy rows, and laid out for readers
"""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from phonosweep.evaluation.bootstrap import summarize
from phonosweep.evaluation.comparisons import claim_verdicts
from phonosweep.files import write_atomically
from phonosweep.reporting.formats import tsv_text, write_table
from phonosweep.reporting.results import Results, missing_note, selected, unused_name
from phonosweep.reporting.score_files import read_published
from phonosweep.reporting.settings import Selection

GROUP = ["task", "learner", "size"]
COLUMNS_PER_BLOCK = 5
PUBLISHED_LABEL = "(published)"


class Table(NamedTuple):
    frame: pd.DataFrame
    caption: str
    blocks: Sequence[pd.DataFrame] = ()
    """What readers see, if that is not the frame itself."""


def write_tables(results: Results, folder: Path) -> None:
    cells = results.cells
    summary = summarize(cells[~cells["missing"]])
    write_atomically(folder / "summary.tsv", tsv_text(summary))
    write_atomically(folder / "comparisons.tsv", tsv_text(results.compared))
    write_atomically(folder / "examples_needed.tsv", tsv_text(results.needed))

    caption = "Median informedness of n runs, with its 95% bootstrap interval."
    tables = {"summary": Table(summary, caption, [summary.round(3)])}
    others = {
        "claims": Table(
            claim_verdicts(results.compared), "Each claim, with its comparisons counted by verdict."
        ),
        "comparisons": comparison_table(results),
        "examples-needed": needed_table(results),
        "errors": error_table(results),
        "missing": missing_table(results),
        "simulation": simulation_table(results),
    }
    searches = {name: Table(*table) for name, table in results.search_tables.items()}
    for name, table in chain(score_tables(results).items(), others.items(), searches.items()):
        tables[unused_name(name, tables)] = table
    for name, table in tables.items():
        if len(table.frame) or name == "summary":
            write_table(table.frame, folder / "tables" / name, table.caption, table.blocks)


def number(value: float, digits: int = 2) -> str:
    if pd.isna(value):
        return ""
    return f"{round(value, 9):z.{digits}f}".replace("-", "−")  # float noise must not decide a tie like 0.125


def interval(low: float, high: float, digits: int = 2) -> str:
    return "" if pd.isna(low) else f"({number(low, digits)}, {number(high, digits)})"


def score_tables(results: Results) -> dict[str, Table]:
    """Tables 3-5 of Elsner & Black, for any tasks."""
    summary = summarize(results.cells)
    runs = results.cells.groupby(GROUP, sort=False)["missing"]
    summary["planned"], summary["missing"] = runs.size().to_numpy(), runs.sum().to_numpy()
    if results.layout.published:
        published = read_published(results.layout.published).set_index(GROUP).add_prefix("published_")
        summary = summary.join(published, on=GROUP)
    return {
        name: _score_table(selected(summary, selection), selection, results)
        for name, selection in results.table_selections().items()
    }


def _score_table(summary: pd.DataFrame, selection: Selection, results: Results) -> Table:
    blocks = []
    for task in selection.tasks:
        rows: dict[str, dict[int, str]] = {}
        for learner, own in summary[summary["task"] == task].groupby("learner", sort=False):
            rows[learner] = {row.size: _median_text(row) for row in own.itertuples()}
            if "published_median" in own and own["published_median"].notna().any():
                rows[f"{learner} {PUBLISHED_LABEL}"] = {
                    row.size: f"{number(row.published_median)} "
                    f"{interval(row.published_ci_low, row.published_ci_high)}"
                    for row in own.itertuples()
                }
        blocks += _blocks(pd.DataFrame.from_dict(rows, orient="index").sort_index(axis=1), task)
    units = " or ".join(dict.fromkeys(results.tasks[task].unit.lower() for task in selection.tasks))
    runs = " or ".join(map(str, sorted(summary["planned"].unique())))
    sentences = [
        selection.caption,
        f"Median informedness of {runs} runs (95% bootstrap interval) by {units}.",
    ]
    if summary["n"].between(1, summary["planned"] - 1).any():
        sentences.append("† From fewer runs, because some are missing or undefined.")
    if note := missing_note(selected(results.cells, selection)):
        sentences.append(f"Unfinished: {note}.")
    return Table(summary, " ".join(sentences).strip(), blocks)


def _median_text(row: Any) -> str:
    if not row.n:
        return "missing" if row.missing else "undefined"
    text = f"{number(row.median)} {interval(row.ci_low, row.ci_high)}".strip()
    return f"{text}†" if row.n < row.planned else text


def _blocks(wide: pd.DataFrame, corner: str) -> list[pd.DataFrame]:
    """A frame with labelled rows, cut into pieces that fit a page."""
    return [
        wide.iloc[:, start : start + COLUMNS_PER_BLOCK].reset_index(names=corner, allow_duplicates=True)
        for start in range(0, wide.shape[1], COLUMNS_PER_BLOCK)
    ]


def needed_table(results: Results) -> Table:
    needed = results.needed
    by_unit: dict[str, dict[str, dict[str, str]]] = {}
    for row in needed.itertuples():
        if pd.isna(row.size):
            text = "undefined" if row.n == 0 else "unfinished"
        else:
            text = str(row.size) if pd.isna(row.ci_low) else f"{row.size} ({row.ci_low}, {row.ci_high})"
        text = "not reached" if row.ci_low == "not reached" else text
        by_unit.setdefault(results.tasks[row.task].unit, {}).setdefault(row.task, {})[row.learner] = text
    blocks = [
        block
        for unit, rows in by_unit.items()
        for block in _blocks(pd.DataFrame.from_dict(rows, orient="index"), unit)
    ]
    caption = (
        "Of the sizes that were run, the first at which median informedness reaches "
        f"{results.layout.target_informedness:g} "
        "(95% interval, given 6 seeds or more)."
    )
    return Table(needed, caption, blocks)


def comparison_label(row: Any) -> str:
    if row.task == row.other_task:
        return f"{row.task}: {row.learner} − {row.other_learner}"
    return f"{row.learner}: {row.task} − {row.other_task}"


def comparison_table(results: Results) -> Table:
    compared = results.compared
    blocks = [
        pd.DataFrame(
            [
                (
                    comparison_label(row),
                    f"{number(row.difference, 3)} {interval(row.ci_low, row.ci_high, 3)}",
                    interval(row.corrected_low, row.corrected_high, 3) or row.note,
                    row.verdict,
                )
                for row in rows.itertuples()
            ],
            columns=[claim, "difference (95%)", "corrected", "verdict"],
        )
        for claim, rows in compared.groupby("claim", sort=False)
    ]
    caption = (
        "Differences in area under the learning curve, as mean informedness over the range of sizes. "
        "A verdict follows the interval that is corrected, by Bonferroni's method, "
        f"for the number of comparisons ({len(compared)})."
    )
    return Table(compared, caption, blocks)


def error_table(results: Results) -> Table:
    counts = results.ordered(results.error_counts)
    kinds = sorted(counts["kind"].unique())
    blocks = []
    for task, own in counts.groupby("task", sort=False):
        totals = own.pivot_table("count", "learner", "kind", aggfunc="sum", fill_value=0, sort=False)
        blocks += _blocks(totals.reindex(columns=kinds, fill_value=0), task)
    return Table(counts, "Wrong predictions by kind, summed over the sizes and seeds that finished.", blocks)


def missing_table(results: Results) -> Table:
    missing = results.ordered(results.missing)
    counts = missing.groupby(["task", "learner", "state"], sort=False)["size"]
    block = counts.agg(runs="size", smallest="min", largest="max").reset_index()
    return Table(missing, "Runs that have no scores, with the smallest and largest size among them.", [block])


def simulation_table(results: Results) -> Table:
    caption = "The share of inputs on which each pretrained model gives a machine's output."
    return Table(results.simulation, caption, [results.simulation.round(3)])
