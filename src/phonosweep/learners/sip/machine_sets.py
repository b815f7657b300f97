"""The stored machines that a pretraining reads. Making them needs no torch."""

from pathlib import Path

from phonosweep.data.machines import Recipe, write_machines
from phonosweep.learners.sip.settings import MachinesSpec
from phonosweep.transducers.sampling import ALPHABET_SIZES

MACHINES = "machines.jsonl"


def make_machines(spec: MachinesSpec, folder: Path) -> None:
    shared = spec.model_dump(exclude={"family", "max_alphabet"})
    recipe = Recipe(**shared, dev=spec.test, alphabet_sizes=(ALPHABET_SIZES[0], spec.max_alphabet))
    write_machines(folder / MACHINES, spec.family, recipe)
