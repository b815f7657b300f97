"""Feature charts."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Chart:
    """Each segment's values, in the order of `features`. A value is "+", "-" or "0"."""

    features: tuple[str, ...]
    values: Mapping[str, tuple[str, ...]]
