"""One entry under `tasks:` in a study file."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    PositiveInt,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from phonosweep.data.downloads import DOWNLOADS
from phonosweep.settings import Settings, StudyFile

WORDFREQ = "wordfreq:"
MAX_SEEDS = 10_000

_FILE = TypeAdapter(StudyFile)


def _source(given: Any, info: ValidationInfo) -> Path | str:
    if not (isinstance(given, str) and re.fullmatch(r"(wordfreq|unimorph|corpus|chart):\w*", given)):
        return _FILE.validate_python(given, context=info.context)
    if given not in DOWNLOADS and not (given.startswith(WORDFREQ) and info.field_name == "lexicon"):
        raise ValueError(f"{given} is not a source for this; there are {', '.join(DOWNLOADS)}")
    return given


Source = Annotated[Path | str, PlainValidator(_source)]
"""A file, or the name of a built-in source."""
Seeds = Annotated[int, Field(ge=1, le=MAX_SEEDS)]


class TaskData(Settings):
    """What decides a task's splits. Sizes and seeds only choose among them."""

    rules: StudyFile | None = None
    lexicon: Source | None = None
    environments: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    test_size: PositiveInt = 8
    """Test words for each environment."""
    pool: PositiveInt = 5000
    """The most words kept of each environment, chosen at random."""
    smallest_environment: PositiveInt | None = None
    """A derived environment with fewer words joins its neighbour. Left out, it follows the lexicon's size."""
    pairs: Source | None = None
    splits: StudyFile | None = None
    features: Annotated[
        tuple[Source, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or ())
    ] = ()

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.pairs is None and (self.rules is None or self.lexicon is None):
            raise ValueError("a task needs either `pairs`, or both `rules` and `lexicon`")
        for_rules = {"rules", "lexicon", "environments", "test_size", "pool", "smallest_environment"}
        if foreign := self.model_fields_set & (for_rules if self.pairs else {"splits"}):
            raise ValueError(f"a task with `{'pairs' if self.pairs else 'rules'}` takes no `{min(foreign)}`")
        return self

    @property
    def downloads(self) -> list[str]:
        return [str(source) for source in (self.lexicon, self.pairs, *self.features) if source in DOWNLOADS]


class TaskSettings(TaskData):
    sizes: Annotated[tuple[PositiveInt, ...], Field(min_length=1)]
    seeds: Seeds | None = None
    learners: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """Left out, all of the study's."""

    @field_validator("sizes")
    @classmethod
    def _sorted_and_distinct(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        ordered = tuple(sorted(sizes))
        if repeated := [size for size, following in pairwise(ordered) if size == following]:
            raise ValueError(f"{repeated[0]} is listed twice")
        return ordered
