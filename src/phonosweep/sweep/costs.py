"""What a cell is expected to take, before any has been timed."""

from phonosweep.data.tasks import Outline
from phonosweep.learners.sip.costs import Cost, cell_cost
from phonosweep.sweep.keys import Sweep

# Until a task is prepared, its size is not known.
_USUAL_ENVIRONMENTS, _USUAL_CORPUS = 6, 10_000


def size_cost(sweep: Sweep, outline: Outline | None, task: str, learner: str, size: int, gpu: bool) -> Cost:
    """Of one seed."""
    settings, choice = sweep.study.tasks[task], sweep.study.learners[learner]
    if settings.pairs:
        train, test = size, outline.pairs - size if outline else _USUAL_CORPUS
    else:
        groups = len(outline.environments if outline else settings.environments or ()) or _USUAL_ENVIRONMENTS
        train, test = groups * size, groups * settings.test_size
    if choice.is_transformer:
        return cell_cost(choice.kind, choice.settings, train, test, gpu)  # type: ignore[arg-type]
    seconds = 0.05 + train * 2e-3 + test * 1e-4
    return Cost(10 * seconds if choice.file else seconds, 2000 + (train + test) // 200, 0.002 + test * 2e-5)
