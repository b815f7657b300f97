"""Learning curves and state diagrams.

write_figures     everything under figures/
write_diagrams    each machine as Graphviz source and, where it can be drawn, PDF and PNG
learning_curves   one figure, with a panel for each task
"""

import logging
import math
import re
import textwrap
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from phonosweep.files import write_atomically
from phonosweep.reporting.results import Results, missing_note, selected, unused_name
from phonosweep.reporting.settings import Selection
from phonosweep.reporting.styles import style_of
from phonosweep.transducers.drawing import diagram, picture, why_no_picture
from phonosweep.transducers.machine import Transducer

PAGE_WIDTH = 6.5
"""Inches, as are the other lengths. Figures are drawn at the size at which they are printed."""
PANEL_HEIGHT = 2.1
LEGEND_HEIGHT = 0.3
_THEME = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("paper", font_scale=0.95),
    "font.family": "DejaVu Sans",  # it comes with matplotlib, and has the IPA
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "lines.linewidth": 1.0,
    "axes.linewidth": 0.7,
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("size", 3), ("width", 0.7))},
    "figure.constrained_layout.wspace": 0.05,
    "figure.constrained_layout.hspace": 0.07,
    "grid.color": "0.92",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a $ in a name is a $
}

logger = logging.getLogger(__name__)


def write_figures(results: Results, folder: Path) -> None:
    figures = folder / "figures"
    figures.mkdir(parents=True, exist_ok=True)
    for name, selection in results.figure_selections().items():
        figure = learning_curves(results, selection)
        with mpl.rc_context(_THEME):
            figure.savefig(figures / f"{name}.pdf", metadata={"CreationDate": None})
            figure.set_layout_engine("none")  # laid out once, for both files
            figure.savefig(figures / f"{name}.png", dpi=220)
    write_diagrams(results.named_machines(), figures / "machines")


def write_diagrams(machines: Mapping[str, Transducer], folder: Path) -> None:
    stems: list[str] = []
    for title, machine in machines.items():
        stem = unused_name(re.sub(r"[^\w+]+", "-", title).strip("-")[:60] or "machine", stems)
        stems.append(stem)
        write_atomically(folder / f"{stem}.dot", diagram(machine).source)
        if reason := why_no_picture(machine):
            logger.warning("%s has only its source: %s", folder / f"{stem}.dot", reason)
            continue
        for file_format in ("pdf", "png"):
            (folder / f"{stem}.{file_format}").write_bytes(picture(machine, file_format))


def learning_curves(results: Results, selection: Selection) -> Figure:
    """Lines are medians, and bands run from the 25th to the 75th percentile of runs."""
    cells, tasks = selected(results.cells, selection), selection.tasks
    learners = [learner for learner in results.learners if (cells["learner"] == learner).any()]
    columns = len(tasks) if len(tasks) < 4 else 2 if len(tasks) == 4 else 3
    rows = math.ceil(len(tasks) / columns)
    width = PAGE_WIDTH if columns > 1 else PAGE_WIDTH * 0.6
    legend_columns = max(
        1, min(len(learners), int(width / (0.5 + 0.07 * max(map(len, learners), default=0))))
    )
    legend_rows = math.ceil(len(learners) / legend_columns)
    with mpl.rc_context(_THEME):
        height = rows * PANEL_HEIGHT + LEGEND_HEIGHT * (1 + legend_rows / 2)
        figure = Figure((width, height), layout="constrained")
        panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        for axes in panels[len(tasks) :]:
            axes.remove()
        one_unit = len({results.tasks[task].unit for task in tasks}) == 1
        for index, (task, axes) in enumerate(zip(tasks, panels, strict=False)):
            _panel(axes, task, cells[cells["task"] == task], results)
            axes.set_xlabel("" if one_unit else textwrap.fill(results.tasks[task].unit, 66 // columns))
            axes.set_ylabel("" if index % columns else "Informedness")
        if one_unit:
            figure.supxlabel(results.tasks[tasks[0]].unit, fontsize=mpl.rcParams["axes.labelsize"])
        panels[0].set_ylim(max(-1.04, min(panels[0].get_ylim()[0], 0.5)), 1.04)
        if learners:
            handles = [Line2D([], [], **_line(learner, results)) for learner in learners]
            figure.legend(
                handles,
                learners,
                loc="outside upper center",
                ncols=math.ceil(len(learners) / legend_rows),
                frameon=False,
            )
    return figure


def _line(learner: str, results: Results) -> dict:
    colour, marker, dashes = style_of(learner, results.layout.colours)
    size = 5.5 if marker == "*" else 3.6
    return {"color": colour, "marker": marker, "linestyle": dashes, "markersize": size, "markeredgewidth": 0}


def _panel(axes: Axes, task: str, cells: pd.DataFrame, results: Results) -> None:
    note = missing_note(cells)
    axes.set_title(f"{task}\n({note})" if note else task)
    sizes = sorted(cells["size"].unique())
    scored = cells.dropna(subset="informedness")
    curves = scored.groupby("learner", sort=False)
    for index, (learner, runs) in enumerate(curves):
        lone = runs["size"].nunique() == 1  # a band would have no width
        beside = (index - (len(curves) - 1) / 2) / len(curves) if len(sizes) == 1 else 0
        sns.lineplot(
            x=runs["size"].to_numpy() + beside,
            y=runs["informedness"].to_numpy(),
            estimator="median",
            errorbar=("pi", 50),
            err_style="bars" if lone else "band",
            err_kws={} if lone else {"alpha": 0.16, "linewidth": 0},
            ax=axes,
            **_line(learner, results),
        )
    if scored.empty:
        reason = "no finished runs" if cells["missing"].all() else "informedness is undefined"
        axes.text(0.5, 0.5, reason, ha="center", color="0.4", transform=axes.transAxes)
    if len(sizes) == 1:
        axes.set_xlim(sizes[0] - 1, sizes[0] + 1)
    if len(sizes) <= 4 and all(b - a >= (sizes[-1] - sizes[0]) / 7 for a, b in pairwise(sizes)):
        axes.set_xticks(sizes)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
