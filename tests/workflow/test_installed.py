"""The package as it is installed outside a checkout."""

import site
import subprocess
import sys
import venv

import pytest
from pages import follow

pytestmark = pytest.mark.network


def test_the_tutorial_works_from_a_wheel(repository, tmp_path):
    """The new environment borrows this one's libraries, but not its editable phonosweep."""
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, repository], check=True
    )
    venv.create(tmp_path / "env")
    python, [libraries] = tmp_path / "env/bin/python", tmp_path.glob("env/lib/*/site-packages")
    install = ["install", "-q", "--no-deps", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    (libraries / "borrowed.pth").write_text(site.getsitepackages()[0])
    (snakemake := python.with_name("snakemake")).write_text(f'#!/bin/sh\nexec {python} -m snakemake "$@"\n')
    snakemake.chmod(0o755)

    where = subprocess.check_output(
        [python, "-c", "from phonosweep.project import *; print(SNAKEFILE)"], text=True
    )
    assert where.startswith(str(libraries))
    follow("tutorial", tmp_path, python.parent)
    assert (tmp_path / "lenition/results/lenition/report.html").exists()
