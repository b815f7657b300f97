"""phonosweep init"""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from phonosweep.errors import InputError
from phonosweep.project import PROJECT


def init(folder: Annotated[Path, typer.Argument(help="It is made if it does not exist.")]) -> None:
    """Make a small study that runs as it is, to edit into your own."""
    starter = PROJECT / "workflow/starter"
    copies = {folder / path.relative_to(starter): path for path in starter.rglob("*") if path.is_file()}
    copies[folder / "slurm/config.yaml"] = PROJECT / "workflow/profiles/slurm/config.yaml"
    for target in sorted(copies):
        if target.exists() or target.is_symlink():
            raise InputError("this file exists, and init overwrites nothing; choose another folder", target)
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    typer.echo(f"The study is {folder / 'config/config.yaml'}. Run it:\n\n    cd {shlex.quote(str(folder))}")
    typer.echo("    snakemake -c2                  # here\n    snakemake --profile slurm      # on a cluster")
