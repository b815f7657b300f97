"""Markowska's seven cases, as the default study defines them."""

from pathlib import Path

from ruamel.yaml import YAML

from phonosweep.evaluation.search.settings import SearchSettings

CONFIG = Path(__file__).parent.parent / "config"
ENTRIES = YAML(typ="safe").load(CONFIG / "config.yaml")["searches"]


def published_case(name, **changes):
    return SearchSettings.model_validate(ENTRIES[name] | changes, context={"folder": CONFIG})
