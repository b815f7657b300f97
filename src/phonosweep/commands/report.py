"""phonosweep report"""

import shutil

import typer

from phonosweep.commands.status import ConfigFile


def report(configfile: ConfigFile = None) -> None:
    """Make tables, figures and a report of an unfinished sweep, in results/<name>/partial/."""
    from phonosweep.sweep import results
    from phonosweep.sweep.keys import Sweep

    sweep = Sweep.read(configfile)
    # A folder of its own, so that it is safe beside a running sweep and never passes for the whole.
    if (folder := sweep.root / "partial").exists():
        shutil.rmtree(folder)
    if sweep.study.tasks:
        results.write_curves(sweep, folder)
    if sweep.study.searches:
        results.write_searches(sweep, folder)
    results.write_report(sweep, folder)
    typer.echo(f"Open {folder / 'report.html'}")
    if missing := [name for name in sweep.study.searches if not sweep.search(name).record()]:
        typer.echo(f"It lacks the searches {', '.join(missing)}.")
