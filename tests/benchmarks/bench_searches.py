"""CPU seconds of the published searches, of relearning after each batch, and of SOSFIA and FxF."""

import random
import re
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from published_cases import ENTRIES, published_case

from phonosweep.evaluation.search.case import Case
from phonosweep.evaluation.search.run import follow_stream, search_features, search_segments, teach
from phonosweep.evaluation.search.samples import amba, draw
from phonosweep.learners.subregular.fxf import FactoredLearner
from phonosweep.learners.subregular.sosfia import Sosfia
from phonosweep.words import Pair


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def slides(name):
    """With the pools' construction. It is more than the slides report: every k mode and every sufficiency."""
    case = Case(published_case(name))
    rows = [*search_segments(case, "l2r"), *search_features(case, "l2r"), *search_features(case, "r2l")]
    return case, sum(table == "searches" and row["features"] != "synthesis" for table, row in rows)


def additions(case):
    list(search_segments(case, "r2l"))
    for direction in ("l2r", "r2l"):
        list(follow_stream(case, direction))
        list(teach(case, direction))


def published_searches():
    print(f"{'case':10} {'searches':>8} {'slides s':>9} {'additions s':>12}")
    rows = []
    for name in ENTRIES:
        seconds, (case, count) = timed(slides, name)
        rows.append((count, seconds, timed(additions, case)[0]))
        print("{:10} {:8,} {:9.1f} {:12.1f}".format(name, *rows[-1]))
    print("{:10} {:8,} {:9.1f} {:12.1f}".format("all", *map(sum, zip(*rows, strict=True))))


def against_relearning():
    problem = Case(published_case("yawelmani")).segment_problem("l2r")
    draws = draw(problem.pool, (50, 50), np.random.default_rng(0))
    amba(problem, draws)  # builds what a case's runs share
    quick, sample = timed(amba, problem, draws)
    slow, end = timed(next, (end for end in draws.batch_ends if problem.is_taught_by(draws.rows[:end])))
    assert end == len(sample)
    print(f"\none search of {end:,} pairs: {quick:.3f} s; relearning, {slow:.1f} s ({slow / quick:.0f}x)")


def growth():
    print(f"\n{'pairs':>9} {'fit s':>7} {'µs a pair':>10} {'x reading':>10}")
    generator = random.Random(0)
    for size in (1_000, 10_000, 100_000, 1_000_000):
        texts = ["".join(generator.choices("ptkmnaiu", k=10)) for _ in range(size)]
        pairs = [Pair(tuple(text), tuple(text.replace("an", "An"))) for text in texts]
        seconds, _ = timed(Sosfia(k=3).fit, pairs, None, 0)
        reading, _ = timed(dict, (("".join(word), "".join(output)) for word, output in pairs))
        print(f"{size:9,} {seconds:7.3f} {seconds / size * 1e6:10.1f} {seconds / reading:10.1f}")


def factoring():
    """With panphon's 24 features. Long-distance epenthesis changes them all, and no k-ISL machine fits it."""
    generator = random.Random(0)
    texts = ["".join(generator.choices("ptkbdgfsvzmnlraeiou", k=8)) for _ in range(20_000)]
    processes = {
        "devoicing": lambda text: re.sub("d$", "t", text),
        "nothing fits": lambda text: re.sub("(i.*[sz])$", r"\1i", text),
    }
    print(f"\n{'fxf':12} {'fit 1,000 s':>12} {'predict 19,000 s':>17}")
    for name, process in processes.items():
        learner = FactoredLearner()
        fit, _ = timed(
            learner.fit, [Pair(tuple(text), tuple(process(text))) for text in texts[:1000]], None, 0
        )
        predict, _ = timed(learner.predict, [tuple(text) for text in texts[1000:]])
        print(f"{name:12} {fit:12.2f} {predict:17.2f}")


if __name__ == "__main__":
    published_searches()
    against_relearning()
    growth()
    factoring()
