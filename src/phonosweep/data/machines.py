"""The stored pretraining sets: distinct random machines, each with a few pairs.

write_machines   draw a set and store it
read_machines    one part of a stored set

A set is one file of JSON lines: a header with the format version and the size of each part, then the
machines, part by part.
"""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from tqdm import tqdm

from phonosweep.errors import InputError
from phonosweep.files import write_atomically
from phonosweep.transducers.inputs import random_pair
from phonosweep.transducers.sampling import random_table
from phonosweep.transducers.table import Family, Pattern, Row, Table
from phonosweep.words import Pair

FORMAT = 1
PAIRS_PER_MACHINE = 5
MAX_WALKS = 200
"""An FST that accepts too few words to give its pairs in this many walks is dropped."""

Part = Literal["train", "dev", "test", "spare", "seen"]
"""`spare` machines are held back. `seen` holds the first training machines again, with new inputs."""


class Example(NamedTuple):
    table: Table
    pairs: list[Pair]


def part_sizes(count: int) -> dict[Part, int]:
    """The paper's proportions: of 50,000 machines, 40,000 for training, 1,000 for development, 1,000 for test."""
    if count < 10:
        raise InputError(f"a pretraining set needs at least 10 machines, not {count}")
    train, held_out = count * 4 // 5, max(1, count // 50)
    spare = count - train - 2 * held_out
    return {"train": train, "dev": held_out, "test": held_out, "spare": spare, "seen": held_out}


def write_machines(path: Path, family: Family, count: int = 50_000, seed: int = 0) -> None:
    sizes = part_sizes(count)
    lines = [json.dumps({"format": FORMAT, "family": family, "seed": seed, "parts": sizes})]
    seen = []
    drawn = _distinct_examples(family, Random(f"{family} {seed}"), with_new_inputs=sizes["seen"])
    for table, pairs in tqdm(islice(drawn, count), f"{family} machines", count, mininterval=2):
        lines.append(_encode(table, pairs[:PAIRS_PER_MACHINE]))
        if new_pairs := pairs[PAIRS_PER_MACHINE:]:
            seen.append(_encode(table, new_pairs))
    write_atomically(path, "\n".join([*lines, *seen, ""]))


def _distinct_examples(family: Family, rng: Random, with_new_inputs: int) -> Iterator[Example]:
    known: set[str] = set()
    while True:
        table = random_table(family, rng)
        # States are numbered canonically, so isomorphic machines have the same rows.
        if (key := json.dumps((table.rows, table.finals), ensure_ascii=False)) in known:
            continue
        wanted = PAIRS_PER_MACHINE * (2 if len(known) < with_new_inputs else 1)
        pairs: dict[Pair, None] = {}
        for _ in range(MAX_WALKS):
            pairs[random_pair(table, rng)] = None
            if len(pairs) == wanted:
                known.add(key)
                yield Example(table, list(pairs))
                break


def _encode(table: Table, pairs: list[Pair]) -> str:
    # Every symbol is one character, so words are stored as strings.
    words = [("".join(word), "".join(output)) for word, output in pairs]
    fields = ("".join(table.alphabet), table.rows, table.finals, table.patterns, "".join(table.tier), words)
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _decode(family: Family, line: str) -> Example:
    alphabet, rows, finals, patterns, tier, words = json.loads(line)
    table = Table(
        family,
        tuple(alphabet),
        tuple(map(Row._make, rows)),
        tuple(finals),
        tuple(Pattern(left, right, tuple(first), tuple(second)) for left, right, first, second in patterns),
        tuple(tier),
    )
    return Example(table, [Pair(tuple(word), tuple(output)) for word, output in words])


def read_machines(path: Path, part: Part) -> list[Example]:
    try:
        with path.open(encoding="utf-8") as file:
            header = json.loads(file.readline())
            if header["format"] != FORMAT:
                raise ValueError(f"its format is {header['format']}, and this version reads {FORMAT}")
            names, sizes = list(header["parts"]), list(header["parts"].values())
            start, size = sum(sizes[: names.index(part)]), header["parts"][part]
            examples = [_decode(header["family"], line) for line in islice(file, start, start + size)]
        if len(examples) < size:
            raise ValueError("it ends early")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"cannot read these machines ({error}); delete the file to remake it", path
        ) from error
    return examples
