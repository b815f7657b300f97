"""Putting a model's files in a folder of their own, from a local folder, PHONOSWEEP_DATA or the hub."""

import json
import os
import shutil
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import RemoteEntryNotFoundError

from phonosweep.errors import InputError
from phonosweep.files import atomically, read_text
from phonosweep.learners.sip.settings import (
    BYTE_VOCABULARY,
    CONFIG,
    TOKENIZER,
    WEIGHTS,
    WeightsSpec,
    fingerprint,
)

CONVERTER = "SFconvertbot"
"""The hub's own account, which offers safetensors in a pull request to models that have only a pickle."""


def fetch_weights(spec: WeightsSpec, folder: Path) -> dict[str, str | None]:
    """The `source`, the `revision` if it was the hub, and the `sha256` of the files."""
    source, revision = spec.folder, None
    if source and not ((source / WEIGHTS).is_file() and fingerprint(source) == spec.fingerprint):
        raise InputError("these weights have changed since the study was planned; run it again", source)
    if source is None and (mirror := _mirror(spec)) and (mirror / WEIGHTS).is_file():
        source = mirror
    if source:
        files = [source / name for name in _needed(source / CONFIG)]
    else:
        files = _download(spec)
        revision = files[-1].parent.name  # the hub's cache names a snapshot by its commit
    for file in files:
        _copy(file, folder / file.name)
    return {"source": str(source or spec.name), "revision": revision, "sha256": fingerprint(folder)}


def _place(spec: WeightsSpec) -> str:
    return f"models/{spec.name}@{spec.revision}" if spec.revision else f"models/{spec.name}"


def _mirror(spec: WeightsSpec) -> Path | None:
    return Path(data) / _place(spec) if (data := os.environ.get("PHONOSWEEP_DATA")) else None


def _needed(config: Path) -> list[str]:
    try:
        fields = json.loads(read_text(config))
        subwords = "phonosweep_format" not in fields and fields["vocab_size"] != BYTE_VOCABULARY
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError("this is not the config of a T5", config) from error
    return [CONFIG, TOKENIZER, WEIGHTS] if subwords else [CONFIG, WEIGHTS]


def _download(spec: WeightsSpec) -> list[Path]:
    config = _download_file(spec, CONFIG, spec.revision)
    return [config, *(_download_file(spec, name, config.parent.name) for name in _needed(config)[1:])]


def _download_file(spec: WeightsSpec, file: str, revision: str | None) -> Path:
    assert spec.name is not None
    try:
        try:
            return Path(huggingface_hub.hf_hub_download(spec.name, file, revision=revision))
        except RemoteEntryNotFoundError:
            if file != WEIGHTS or spec.revision or not (converted := _conversion(spec.name, revision)):
                raise
            return Path(huggingface_hub.hf_hub_download(spec.name, file, revision=converted))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise InputError(
            f"cannot fetch {file} of {spec.name} ({str(error).strip().partition(chr(10))[0]}). "
            f"Fetch {CONFIG} and {WEIGHTS} (and {TOKENIZER}, unless it is a ByT5) from "
            f"https://huggingface.co/{spec.name}/tree/{spec.revision or 'main'} into "
            f"$PHONOSWEEP_DATA/{_place(spec)}/. Pickles are never loaded: if the model has only a "
            "pytorch_model.bin, give the revision (refs/pr/N) of a pull request that adds safetensors, "
            "or convert it with transformers' save_pretrained"
        ) from error


def _conversion(name: str, commit: str | None) -> str | None:
    """The converter's pull request against this commit."""
    api = huggingface_hub.HfApi()
    for request in api.get_repo_discussions(name, author=CONVERTER, discussion_type="pull_request"):
        newest, *earlier = api.list_repo_commits(name, revision=request.git_reference)
        if request.author == CONVERTER and earlier and earlier[0].commit_id == commit:
            return newest.commit_id
    return None


def _copy(source: Path, target: Path) -> None:
    """A copy, since a link would let the weights change under the hash that was recorded."""
    try:
        with atomically(target) as partial:
            shutil.copyfile(source, partial)
    except OSError as error:
        raise InputError(f"cannot copy the file to {target.parent}: {error.strerror}", source) from error
