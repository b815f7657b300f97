"""What every section of a study file shares: strict keys, and paths relative to the file."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def beside_study(path: Path, info: ValidationInfo) -> Path:
    """Resolve a path against the `folder` of the validation context, or else the working folder."""
    return (Path((info.context or {}).get("folder", ".")) / path.expanduser()).resolve()


def _existing_file(path: Path) -> Path:
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


StudyFile = Annotated[Path, AfterValidator(beside_study), AfterValidator(_existing_file)]
"""A file that a study names. Its contents, not its path, go into the keys of what depends on it."""
