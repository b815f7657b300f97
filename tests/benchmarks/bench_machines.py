"""CPU seconds to make and store the paper's 50,000 machines with their pairs, and what they are like.

python tests/benchmarks/bench_machines.py [fst] [isl] [tsl]
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from phonosweep.data.machines import Recipe, read_machines, write_machines

if __name__ == "__main__":
    print("family  make s  read 40,000 s     MB  states   rows  length  changed")
    for family in sys.argv[1:] or ["fst", "isl", "tsl"]:
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            write_machines(path := Path(folder) / "machines.jsonl", family, Recipe())
            made = time.process_time()
            examples = read_machines(path, "train")
            read, megabytes = time.process_time(), path.stat().st_size / 1e6
        pairs = [pair for example in examples for pair in example.pairs]
        print(
            f"{family:6} {made - start:7.1f} {read - made:14.1f} {megabytes:6.0f}",
            f"{mean(table.rows[-1].state + 1 for table, _ in examples):7.1f}",
            f"{mean(len(table.rows) for table, _ in examples):6.0f}",
            f"{mean(len(word) for word, _ in pairs):7.1f}",
            f"{mean(word != output for word, output in pairs):8.0%}",
        )
        del examples, pairs
