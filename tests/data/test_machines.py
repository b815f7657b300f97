import os
import subprocess
import sys

import pytest

from phonosweep.data import machines
from phonosweep.data.machines import Recipe, read_machines, write_machines
from phonosweep.errors import InputError

SMALL = Recipe(train=120, dev=10, test=20, spare=5)


@pytest.mark.parametrize("family", ["fst", "isl", "tsl"])
def test_a_stored_set(family, tmp_path):
    write_machines(path := tmp_path / "set.jsonl", family, SMALL)
    train, dev, test, spare, seen = (
        read_machines(path, part) for part in ("train", "dev", "test", "spare", "seen")
    )
    assert list(map(len, (train, dev, test, spare, seen))) == [120, 10, 20, 5, 20]
    assert len({table.rows for table, _ in train + dev + test + spare}) == 155
    for table, pairs in train + dev + test + spare + seen:
        assert len(set(pairs)) == 5
        assert all(table.transducer.apply(word) == output for word, output in pairs)
    for (table, pairs), (again, new_pairs) in zip(train, seen, strict=False):
        assert table == again
        assert not set(pairs) & set(new_pairs)


def test_a_machine_that_is_drawn_twice_is_stored_once(tmp_path):
    draw, waiting = machines.random_table, []

    def twice(*arguments, **options):
        if not waiting:
            waiting.extend([draw(*arguments, **options)] * 2)
        return waiting.pop()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(machines, "random_table", twice)
        write_machines(path := tmp_path / "set.jsonl", "isl", SMALL)
    assert len({table for table, _ in read_machines(path, "train")}) == 120


def test_planted_inputs_mostly_change(tmp_path):
    write_machines(path := tmp_path / "set.jsonl", "isl", SMALL._replace(plants=3, max_length=10))
    pairs = [pair for _, pairs in read_machines(path, "train") for pair in pairs]
    assert max(len(word) for word, _ in pairs) == 10
    assert 0.7 < sum(word != output for word, output in pairs) / len(pairs) < 0.9


def test_a_set_depends_on_its_seed_alone_and_needs_no_pynini(tmp_path):
    script = """
import sys, pathlib
from phonosweep.data.machines import Recipe, write_machines
for family in ("fst", "isl", "tsl"):
    write_machines(path := pathlib.Path(sys.argv[1]), family, Recipe(30, 2, 2, 0, seed=int(sys.argv[2])))
    print(ascii(path.read_bytes().split(b"\\n", 1)[1]))
assert "pynini" not in sys.modules
"""
    first, second, other = (
        subprocess.run(
            [sys.executable, "-c", script, tmp_path / "set.jsonl", seed],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed, hash_seed in ("01", "02", "11")
    )
    assert first == second != other


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"format": 1', '"format": 0'), "format is 0"),
        (lambda text: "".join(text.splitlines(keepends=True)[:50]), "ends early"),
        (lambda text: text[:1000], "cannot read"),
    ],
)
def test_a_damaged_set_is_refused(damage, message, tmp_path):
    write_machines(path := tmp_path / "set.jsonl", "isl", SMALL)
    path.write_text(damage(path.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=message):
        read_machines(path, "train")
