"""Full-size backbones through the workflow, on a CPU.

python tests/benchmarks/bench_backbones.py [byt5] [t5-small]

byt5       pretraining and fine-tuning steps at ByT5-small's shape, with random weights: 12 GB of disk
t5-small   a B2 cell at size 10 from the real google-t5/t5-small, which is downloaded
"""

import resource
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from studies import REPOSITORY, Study
from transformer_models import write_random_byt5


def byt5(folder):
    machines = {"train": 10, "test": 1, "spare": 0, "pairs": 1}
    settings = {
        "backbone": str(write_random_byt5(folder / "backbone")),
        "pretraining": {"steps": 2, "batch_size": 2, "machines": machines},
        "fine_tuning": {"epochs": 2},
    }
    study = Study(folder, seeds=1, learners={"sip-isl": settings})
    study.settings["tasks"]["flap"]["sizes"] = [2]
    study.save()
    return study


def t5_small(folder):
    rules, environments = str(REPOSITORY / "config/rules/B2.txt"), ["ada", "ad", "da", "d"]
    task = {"rules": rules, "lexicon": "wordfreq:es", "environments": environments, "sizes": [10]}
    return Study(folder, seeds=1, tasks={"B2": task}, learners={"t5": {"backbone": "google-t5/t5-small"}})


if __name__ == "__main__":
    runs = {"byt5": byt5, "t5-small": t5_small}
    for name in sys.argv[1:] or runs:
        with tempfile.TemporaryDirectory() as temporary:
            study, before = runs[name](Path(temporary)), resource.getrusage(resource.RUSAGE_CHILDREN)
            study.run("snakemake", "-c1", "results/small/scores.tsv")
            used = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
            print(f"{name}: {seconds:.0f} CPU s, {used.ru_maxrss / 1e6:.1f} GB at the peak so far")
            for path in [*Path(temporary).glob("results/**/losses.tsv"), study.results / "scores.tsv"]:
                print(path.read_text(encoding="utf-8"))
