"""phonosweep status"""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[Path | None, typer.Option(help="The study. Left out, it is config/config.yaml.")]


def status(configfile: ConfigFile = None) -> None:
    """Show the cells done, failed and to do, what the rest will cost, and how to rerun a failure."""
    from phonosweep.sweep.keys import Sweep
    from phonosweep.sweep.status import status_text

    typer.echo(status_text(Sweep.read(configfile), configfile))
