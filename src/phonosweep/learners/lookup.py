"""Learners by name. Nothing but their settings is imported until one is made.

LearnerChoice   one entry under `learners:` in a study file
fit, predict    how every caller uses a learner, with its predictions checked
"""

import importlib.util
import pkgutil
import random
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationInfo, model_validator

from phonosweep.errors import InputError
from phonosweep.learners.base import Learner
from phonosweep.learners.rules.settings import RulesSettings
from phonosweep.learners.sip.settings import TransformerSettings
from phonosweep.learners.subregular.settings import FxfSettings, SosfiaSettings
from phonosweep.phonology.chart import Chart
from phonosweep.settings import Settings, StudyFile
from phonosweep.words import Pair, Word


class BuiltIn(NamedTuple):
    location: str
    settings: type[Settings]
    version: int
    """Part of every key. Raise it when the same settings and split would give other predictions."""
    needs_function: bool = False


_TRANSFORMER = BuiltIn("sip.learner:Transformer", TransformerSettings, 1)
BUILT_IN = {
    "copy": BuiltIn("copy:Copy", Settings, 1),
    "sosfia": BuiltIn("subregular.sosfia:Sosfia", SosfiaSettings, 1, needs_function=True),
    "fxf": BuiltIn("subregular.fxf:FactoredLearner", FxfSettings, 1, needs_function=True),
    "rules": BuiltIn("rules.learner:RuleLearner", RulesSettings, 1),
    **dict.fromkeys(("t5", "sip-fst", "sip-isl", "sip-tsl"), _TRANSFORMER),
}


class LearnerChoice(Settings):
    """Written flat: `kind` or `file`, beside that learner's own settings."""

    kind: str | None
    file: StudyFile | None
    settings: Any
    """A built-in learner's settings model, or a plain mapping for a user's file."""

    @model_validator(mode="before")
    @classmethod
    def _sort_keys(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, dict):
            raise ValueError("write the settings as a mapping, such as {k: 2}, or {} for none")
        settings = dict(given)
        if file := settings.pop("file", None):
            return {"kind": None, "file": file, "settings": settings}
        if not isinstance(kind := settings.pop("kind", None), str) or kind not in BUILT_IN:
            raise ValueError(
                f"{kind} is not one of {', '.join(BUILT_IN)}; "
                "give one of those as `kind`, or your own learner as `file`"
            )
        settings_model = BUILT_IN[kind].settings.model_validate(settings, context=info.context)
        return {"kind": kind, "file": None, "settings": settings_model}

    @property
    def is_transformer(self) -> bool:
        return isinstance(self.settings, TransformerSettings)

    @property
    def version(self) -> int:
        return BUILT_IN[self.kind].version if self.kind else 0

    def check_function(self, name: str, conflict: str | None) -> None:
        if conflict and self.kind and BUILT_IN[self.kind].needs_function:
            raise InputError(f"{conflict}, and {name} needs one output for each input")

    def make(self, model: Path | None = None) -> Learner:
        """A new, unfitted learner. A transformer needs the folder of its pretrained `model`."""
        if self.file:
            try:
                return _class_in(self.file)(**self.settings)
            except TypeError as error:
                raise InputError(f"cannot make the learner from its settings: {error}", self.file) from error
        make = pkgutil.resolve_name(f"phonosweep.learners.{BUILT_IN[str(self.kind)].location}")
        if self.is_transformer:
            return make(model, self.kind, **self.settings.model_dump(include={"fine_tuning", "precision"}))
        return make(**dict(self.settings))


@cache
def _class_in(file: Path) -> type[Learner]:
    spec = importlib.util.spec_from_file_location(f"phonosweep_user_{file.stem}", file)
    if spec is None or spec.loader is None:
        raise InputError("a learner's file must end in .py", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        line = error.lineno if isinstance(error, SyntaxError) else None
        raise InputError(f"cannot load the file: {type(error).__name__}: {error}", file, line) from error
    found = getattr(module, "Learner", None)
    if not (isinstance(found, type) and hasattr(found, "fit") and hasattr(found, "predict")):
        raise InputError("the file must define a class Learner with the methods fit and predict", file)
    return found


def fit(learner: Learner, pairs: Sequence[Pair], chart: Chart | None, seed: int) -> None:
    """The global generators are seeded too, so that no learner depends on what ran before it."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)
    learner.fit(list(pairs), chart, seed)


def predict(learner: Learner, inputs: Sequence[Word]) -> list[Word]:
    """A prediction of the wrong type would never equal its target, and so would pass for a low score."""
    outputs = list(learner.predict(list(inputs)))
    if len(outputs) != len(inputs):
        raise InputError(f"predict returned {len(outputs)} outputs for {len(inputs)} inputs")
    for output in outputs:
        if not isinstance(output, tuple | list) or not all(isinstance(segment, str) for segment in output):
            raise InputError(f"predict must return tuples of segments, such as ('t', 'a'), not {output!r}")
    return [tuple(output) for output in outputs]


def description(learner: Learner) -> str:
    return str(learner.describe()) if hasattr(learner, "describe") else ""
