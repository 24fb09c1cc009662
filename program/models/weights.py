"""Find, download or convert the GGUF file of an embedded model."""

import logging
from pathlib import Path

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError

from sorgu.errors import ModelError
from sorgu.paths import cache_folder

PREFERRED = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_UNAVAILABLE = (HfHubHTTPError, HFValidationError, LocalEntryNotFoundError)
log = logging.getLogger("sorgu")


def default_model() -> str:
    """The preferred model if it can be had. One on disk is used without asking the hub."""
    if _downloaded(PREFERRED):
        return PREFERRED
    if not _converted(FALLBACK).exists():
        try:
            _download(PREFERRED)
        except _UNAVAILABLE:
            pass
        else:
            return PREFERRED
    log.warning("%s could not be downloaded, so the model is %s.", PREFERRED, FALLBACK)
    return FALLBACK


def locate(name: str) -> Path:
    """The GGUF file for a path, a checkpoint folder, a `…-GGUF` repository or a checkpoint's id."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if name.endswith(".gguf") and (name.count("/") != 2 or name[0] in "/.~"):
        raise ModelError(f"There is no model file at {path}.")
    try:
        if name.lower().endswith("gguf"):
            return _downloaded(name) or _download(name)
        return _convert(name, path)
    except _UNAVAILABLE:
        raise ModelError(
            f"The model {name} is not on this machine and could not be downloaded."
        ) from None


def _hub_file(name: str) -> tuple[str, str]:
    owner, _, rest = name.partition("/")
    repository, _, file = rest.partition("/")
    return f"{owner}/{repository}", file or f"{repository[: -len('-GGUF')]}-Q4_0.gguf"


def _downloaded(name: str) -> Path | None:
    found = hub.try_to_load_from_cache(*_hub_file(name))
    return Path(found) if isinstance(found, str) else None


def _download(name: str) -> Path:
    return Path(hub.hf_hub_download(*_hub_file(name)))


def _converted(name: str) -> Path:
    return cache_folder() / "models" / f"{name.strip('/').replace('/', '--')}.Q4_0.gguf"


def _convert(name: str, folder: Path) -> Path:
    target = _converted(folder.resolve().as_posix().replace(":", "") if folder.is_dir() else name)
    if target.exists():
        return target
    from sorgu.models.convert import check_convertible, convert

    def fetch(*patterns: str) -> Path:
        if folder.is_dir():
            return folder
        return Path(hub.snapshot_download(name, allow_patterns=list(patterns)))

    check_convertible(fetch("*config.json", "tokenizer.json", "special_tokens_map.json"))
    checkpoint = fetch("model*.safetensors")
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            log.warning("Converting %s to 4 bits; this happens once.", name)
            convert(checkpoint, target)
    return target
