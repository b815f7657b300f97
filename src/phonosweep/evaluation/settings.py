"""The `comparisons` section of a study file."""

from collections.abc import Collection, Mapping
from itertools import product
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from phonosweep.settings import Settings

Names = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]
"""One name or a list of them."""


class TaskDesign(NamedTuple):
    """What the statistics and figures need to know of a task."""

    sizes: tuple[int, ...]
    unit: str
    """What a size counts, as an axis label: "Training words per environment"."""
    split_id: str
    """Equal for tasks that share their training words, seed by seed."""


class Curve(NamedTuple):
    task: str
    learner: str


class Comparison(Settings):
    """A claim that some learning curves lie above others.

    With `tasks`, `better` and `than` name learners. With `learners`, they name tasks.
    Every combination is tested on its own.
    """

    claim: str | None = None
    better: Names
    than: Names
    tasks: Names | None = None
    learners: Names | None = None
    max_size: PositiveInt | None = None
    """Judge the curves only up to this size."""

    @model_validator(mode="after")
    def _names_two_sides(self) -> Self:
        if (self.tasks is None) == (self.learners is None):
            raise ValueError(
                "give either `tasks`, to compare learners on them, or `learners`, to compare tasks"
            )
        if both := [name for name in self.better if name in self.than]:
            raise ValueError(f"{both[0]} is compared with itself")
        return self

    @property
    def title(self) -> str:
        relation = "learns faster than" if self.tasks else "is learned faster than"
        return self.claim or f"{', '.join(self.better)} {relation} {', '.join(self.than)}"

    def curves(self) -> list[tuple[Curve, Curve]]:
        """Each pair of curves, the one that is claimed to be higher first."""
        combinations = dict.fromkeys(product(self.tasks or self.learners or (), self.better, self.than))
        if self.tasks:
            return [(Curve(task, better), Curve(task, worse)) for task, better, worse in combinations]
        return [(Curve(better, learner), Curve(worse, learner)) for learner, better, worse in combinations]

    def shared_sizes(self, first: TaskDesign, second: TaskDesign) -> list[int]:
        return sorted(size for size in {*first.sizes} & {*second.sizes} if size <= (self.max_size or size))

    def check(self, tasks: Mapping[str, TaskDesign], learners: Collection[str]) -> None:
        """Raise ValueError if the study cannot make this comparison."""
        where = f"the comparison {self.title!r}"
        for better, worse in self.curves():
            check_names(where, "task", (better.task, worse.task), tasks)
            check_names(where, "learner", (better.learner, worse.learner), learners)
            first, second = tasks[better.task], tasks[worse.task]
            if first.unit != second.unit:
                raise ValueError(
                    f"{where}: the sizes of {better.task} and {worse.task} count different things"
                )
            if not self.shared_sizes(first, second):
                raise ValueError(f"{where} has no size at which to compare its curves on {better.task}")


def check_names(where: str, kind: str, names: Collection[str], known: Collection[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(
            f"{where} names the {kind} {unknown[0]!r}; the study has {', '.join(known) or 'none'}"
        )
