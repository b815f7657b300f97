"""Snakemake's own cost for the default study: the dry run, and the run that finds every cell present.

Stand-in cells, models and searches are written to a scratch folder; nothing is trained.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from phonosweep.project import PROJECT, SNAKEFILE
from phonosweep.sweep.keys import Sweep
from phonosweep.sweep.scheduling import NewRun
from phonosweep.sweep.worker import Worker

BIN = Path(sys.executable).parent
SNAKEMAKE = [BIN / "snakemake", "--snakefile", SNAKEFILE]


def measure(*command):
    """CPU seconds and peak megabytes. A go-between starts it, as a child inherits its parent's peak."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *command], capture_output=True, text=True, check=True
    )
    return *map(float, done.stdout.split()[-2:]), done.stdout + done.stderr


def fill_store():
    sweep = Sweep.read(None)
    for name in sweep.study.tasks:
        sweep.task(name).finish({"outline": {"pairs": 20_000}})
    for artefact in [
        *(chain.model for chain in sweep.chains.values()),
        *map(sweep.search, sweep.study.searches),
    ]:
        artefact.finish({"sha256": "0"})
    with mock.patch("os.fsync"):
        for cell in sweep.all_cells():
            sweep.store.write(cell, sweep.key(cell), {"seconds": 1, "device": "cpu", "errors": []})
    run = NewRun([], {}, (), False)
    run.start()
    for job in run.jobs.values():
        Worker(run.run, job, 0).work()
    for name in ("scores.tsv", "summary.tsv", "comparisons.tsv", "examples_needed.tsv", "searches.tsv"):
        (sweep.root / name).touch()
    for name in ("figures", "diagrams", "tables/searches"):
        (sweep.root / name).mkdir(parents=True)
    for name in ("tables/summary.tsv", "tables/summary.md", "tables/summary.tex", "report.html"):
        (sweep.root / name).touch()
    return sum(1 for _ in sweep.all_cells())


def main():
    print("seeds    cells  command    CPU s     MB")
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            study = shutil.copytree(PROJECT / "config", Path("config")) / "config.yaml"
            text = study.read_text(encoding="utf-8")
            for seeds in (10, 16):
                text = text.replace(f"seeds: {seeds}", f"seeds:  {seeds * factor}")
            study.write_text(text, encoding="utf-8")
            figures = {"dry run": measure(*SNAKEMAKE, "-n")}
            cells = fill_store()
            figures["no-op run"] = measure(*SNAKEMAKE, "-c2")
            assert "Nothing to be done" in figures["no-op run"][2]
            figures["status"] = measure(BIN / "phonosweep", "status")
            for name, (seconds, megabytes, _) in figures.items():
                print(f"{factor:>4}× {cells:>8,}  {name:<10}{seconds:>6.1f} {megabytes:>6.0f}", flush=True)


if __name__ == "__main__":
    main()
