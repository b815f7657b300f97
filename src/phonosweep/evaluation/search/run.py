"""Running every analysis of one case.

The result is a set of tidy tables, as lists of rows that JSON can hold:

cases           the pool, the skeleton, the heuristic's direction, and keys that identify the case
feature_sets    each set's projected pool and learned k
searches        the size of each sample that AMβA or the synthesis found
sufficiency     whether each synthesised sample teaches every feature
streams         how many words from the segmental search's own stream teach every feature
teaching_sets   pruned samples, chosen with the answer known
machines        the smallest gold machines of the features that change
"""

import zlib
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from tqdm import tqdm

from phonosweep.evaluation.search.case import Case
from phonosweep.evaluation.search.problem import Pool, Problem
from phonosweep.evaluation.search.samples import (
    Draws,
    amba,
    draw,
    prune,
    suffices,
    synthesize,
    words_from_stream,
)
from phonosweep.evaluation.search.settings import SEARCH_VERSION, SearchSettings, complete_pool_size
from phonosweep.files import file_digest
from phonosweep.learners.subregular.induction import choose_direction
from phonosweep.learners.subregular.settings import Direction
from phonosweep.transducers.skeleton import state_count, transition_count

TABLES = ("cases", "feature_sets", "searches", "sufficiency", "streams", "teaching_sets", "machines")
K_MODES = ("fixed", "learned")
MAX_DRAWN_STATES = 13
MAX_DRAWN_MACHINES = 3

Rows = Iterator[tuple[str, dict[str, Any]]]


def run_case(name: str, settings: SearchSettings) -> dict[str, list[dict[str, Any]]]:
    """The same settings give the same result, and a run's result does not depend on what else is run."""
    case = Case(settings)
    analyses = {
        "segments": search_segments,
        "features": search_features,
        "stream": follow_stream,
        "pruned": teach,
    }
    tables: dict[str, list[dict[str, Any]]] = {table: [] for table in TABLES}
    tables["cases"].append({"case": name, **_summary(case)})
    steps = list(product(settings.directions, settings.analyses))
    for direction, analysis in (progress := tqdm(steps, desc=name, unit="analysis")):
        progress.set_postfix_str(f"{analysis}, {direction}")
        for table, row in analyses[analysis](case, direction):
            tables[table].append({"case": name, **row})
    for direction in settings.directions if settings.factored else ():
        for table, row in _describe_features(case, direction):
            tables[table].append({"case": name, **row})
    return tables


def search_segments(case: Case, direction: Direction) -> Rows:
    for run in range(case.settings.runs):
        sample = amba(case.segment_problem(direction), _draws(case, case.pool, direction, "fixed", run))
        yield _search("segments", direction, "fixed", run, len(sample))


def search_features(case: Case, direction: Direction) -> Rows:
    for k_mode, run in product(K_MODES, range(case.settings.runs)):
        problems, samples = case.feature_problems(direction, k_mode), []
        for problem in problems:
            sample = amba(problem, _draws(case, problem.pool, direction, k_mode, run))
            samples.append((problem.pool, sample))
            yield _search(problem.pool.name, direction, k_mode, run, len(sample))
        words = synthesize(samples)
        yield _search("synthesis", direction, k_mode, run, len(words))
        taught = suffices(problems, words)
        yield "sufficiency", {"direction": direction, "k_mode": k_mode, "run": run, "suffices": taught}


def follow_stream(case: Case, direction: Direction) -> Rows:
    for run in range(case.settings.runs):
        words = _draws(case, case.pool, direction, "fixed", run)
        size = words_from_stream(case.feature_problems(direction, "learned"), words)
        yield "streams", {"direction": direction, "run": run, "size": size}


def teach(case: Case, direction: Direction) -> Rows:
    for features, problems in (
        ("segments", [case.segment_problem(direction)]),
        ("features", case.feature_problems(direction, "learned")),
    ):
        words = prune(problems)
        if not all(problem.is_taught_by(words) for problem in problems):
            raise AssertionError(f"the pruned sample of {features}, {direction}, does not teach the map")
        pairs = [[" ".join(case.codebook.decode(side)) for side in case.pool.rows[word]] for word in words]
        yield (
            "teaching_sets",
            {"features": features, "direction": direction, "size": len(words), "pairs": pairs},
        )


def _draws(case: Case, pool: Pool, direction: Direction, k_mode: str, run: int) -> Draws:
    batches = case.settings.batches
    projected = batches.small if len(pool.rows) < batches.large_from else batches.large
    label = zlib.crc32(f"{case.segment_key} {pool.name} {direction} {k_mode}".encode())
    generator = np.random.default_rng([label, run, case.settings.seed])
    return draw(pool, batches.segments if pool is case.pool else projected, generator)


def _search(
    features: str, direction: Direction, k_mode: str, run: int, size: int
) -> tuple[str, dict[str, Any]]:
    return "searches", {
        "features": features,
        "direction": direction,
        "k_mode": k_mode,
        "run": run,
        "size": size,
    }


def _summary(case: Case) -> dict[str, Any]:
    segments, k = len(case.settings.alphabet), case.settings.k
    changed = [row for row in case.pool.rows if row[0] != row[1]]
    return {
        "version": SEARCH_VERSION,
        "segments": segments,
        "k": k,
        "states": state_count(segments, k),
        "transitions": transition_count(segments, k),
        "complete_pool": complete_pool_size(segments, k),
        "pool": len(case.pool.rows),
        "changed": len(changed),
        "heuristic": choose_direction(changed),
        "runs": case.settings.runs,
        "rules_key": file_digest(case.settings.rules),
        "segment_key": case.segment_key,
        "feature_key": case.feature_key if case.settings.factored else None,
    }


def _describe_features(case: Case, direction: Direction) -> Rows:
    def states(problem: Problem) -> int:
        return state_count(len(problem.pool.faithful[0]), problem.k)

    problems = case.feature_problems(direction, "learned")
    for problem in problems:
        pool = problem.pool
        counts = {"pool": len(pool.rows), "changed": int(pool.changed.sum()), "k": problem.k}
        yield "feature_sets", {"features": pool.name, "direction": direction, **counts}
    small = [
        problem for problem in problems if problem.pool.changed.any() and states(problem) <= MAX_DRAWN_STATES
    ]
    for problem in sorted(small, key=states)[:MAX_DRAWN_MACHINES]:
        machine = problem.transducer().to_plain()
        yield "machines", {"features": problem.pool.name, "direction": direction, "machine": machine}
