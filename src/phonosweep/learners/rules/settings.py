"""Settings of the rule learner."""

from pydantic import Field

from phonosweep.settings import Settings


class RulesSettings(Settings):
    max_rules: int = Field(default=40, ge=1, le=1_000)
    """What the rules leave unexplained is listed as exceptions."""
