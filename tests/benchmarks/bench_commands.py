"""`phonosweep init`, `learn` and `report`, and a symbolic study, as users run them, in CPU seconds."""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.bench_notation import PHONOSWEEP, random_words, seconds

SNAKEMAKE = str(Path(sys.executable).with_name("snakemake"))
LEARNERS = {"copy": {}, "sosfia": {}, "fxf": {}, "rules": {}}


def write_pairs(path, words):
    path.write_text("".join(f"{word}\t{re.sub('d$', 't', word)}\n" for word in words), "utf-8")


def show(work, times):
    print(f"{work:<24}", *(f"{each:8.2f}" for each in times), flush=True)


def main():
    show("init", [seconds([PHONOSWEEP, "init", "study"])])
    os.chdir("study")
    words, counts = list(dict.fromkeys(random_words(250_000))), (100, 10_000, 100_000)
    for count in counts:
        write_pairs(Path(f"train{count}"), words[:count])
        write_pairs(Path(f"test{count}"), words[-count:])
    print(f"{'pairs in each file':<24}", *(f"{count:8,}" for count in counts))
    for learner in LEARNERS:
        commands = [["learn", f"train{n}", "--test", f"test{n}", "--learner", learner] for n in counts]
        show(f"learn, {learner}", [seconds([PHONOSWEEP, *command]) for command in commands])

    Path("config/flap.txt").write_text("t -> ɾ / V _ V\n", "utf-8")
    task = {"rules": "flap.txt", "lexicon": "wordfreq:es", "sizes": [2, 10, 20, 40]}
    for seeds in (2, 64):
        study = {"name": f"seeds{seeds}", "seeds": seeds, "tasks": {"flap": task}, "learners": LEARNERS}
        Path("config/config.yaml").write_text(json.dumps(study), "utf-8")
        cells = seeds * len(task["sizes"]) * len(LEARNERS)
        show(f"snakemake, {cells:,} cells", [seconds([SNAKEMAKE, "-c2", "--quiet", "all"])])
        show(f"report, {cells:,} cells", [seconds([PHONOSWEEP, "report"])])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
