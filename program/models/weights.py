"""Find, download or convert the GGUF file of an embedded model."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils.tqdm import tqdm

from sorgu.models.failures import ModelFailedError
from sorgu.paths import cache_folder

PREFERRED = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_REFUSALS = (401, 403, 404)  # asking again would change nothing
_ASKING_SECONDS = 5

log = logging.getLogger("sorgu")


class NotServedError(ModelFailedError):
    """The hub answered, and it does not offer the model."""


class _PassingBar(tqdm):
    """Gigabytes take minutes, so a terminal shows a bar. None is left there, or in a log."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"disable": None, "leave": False})


def default_model() -> str:
    """The preferred model, unless the hub refuses it.

    After any other failure the fallback serves only if it is here already, and only for this run.
    """
    if _downloaded(PREFERRED):
        return PREFERRED
    try:
        with _hub_errors(PREFERRED):
            # One try, where a download makes several: a machine with no network must not wait.
            url = hub.hf_hub_url(*_hub_file(PREFERRED))
            hub.get_hf_file_metadata(url, timeout=_ASKING_SECONDS)
        _download(PREFERRED)
    except ModelFailedError as error:
        if not isinstance(error, NotServedError) and not _converted(FALLBACK).exists():
            raise
        log.warning("%s could not be downloaded, so the model is %s.", PREFERRED, FALLBACK)
        return FALLBACK
    return PREFERRED


def locate(name: str) -> Path:
    """The GGUF file for a path, a checkpoint folder, a `…-GGUF` repository or a checkpoint's id."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    names_hub_file = name.count("/") == 2 and name[0] not in "/.~"
    if name.endswith(".gguf") and not names_hub_file:
        raise ModelFailedError(f"There is no model file at {path}.", "model_file")
    if name.lower().endswith("gguf"):
        return _downloaded(name) or _download(name)
    return _convert(name, path)


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client, its HTTP library and Xet share no base class
        if _is_refusal(error):
            raise NotServedError(
                f"The model {name} is not on this machine, and the hub does not serve it.",
                "model_download",
            ) from None
        raise ModelFailedError(
            f"The model {name} could not be downloaded ({type(error).__name__}): "
            "check the network, any proxy and the free space, and run again.",
            "model_download",
        ) from None


def _is_refusal(error: BaseException | None) -> bool:
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code in _REFUSALS
    return isinstance(error, HFValidationError) or bool(error and _is_refusal(error.__cause__))


def _hub_file(name: str) -> tuple[str, str]:
    owner, _, rest = name.partition("/")
    repository, _, file = rest.partition("/")
    return f"{owner}/{repository}", file or f"{repository[: -len('-GGUF')]}-Q4_0.gguf"


def _downloaded(name: str) -> Path | None:
    with _hub_errors(name):
        found = hub.try_to_load_from_cache(*_hub_file(name))
    return Path(found) if isinstance(found, str) else None


def _download(name: str) -> Path:
    with _hub_errors(name):
        return Path(hub.hf_hub_download(*_hub_file(name), tqdm_class=_PassingBar))


def _converted(name: str) -> Path:
    return cache_folder() / "models" / f"{name.strip('/').replace('/', '--')}.Q4_0.gguf"


def _is_current(target: Path, folder: Path) -> bool:
    """Whether `target` is there, and no weights were saved to the checkpoint's `folder` since."""
    if not target.exists():
        return False
    converted_at = target.stat().st_mtime_ns
    return all(file.stat().st_mtime_ns <= converted_at for file in folder.glob("*.safetensors"))


def _convert(name: str, folder: Path) -> Path:
    target = _converted(folder.resolve().as_posix().replace(":", "") if folder.is_dir() else name)
    if _is_current(target, folder):
        return target
    from sorgu.models.convert import convert, pre_tokenizer

    def fetch(*patterns: str) -> Path:
        if folder.is_dir():
            return folder
        with _hub_errors(name):
            found = hub.snapshot_download(name, allow_patterns=[*patterns], tqdm_class=_PassingBar)
        return Path(found)

    # An unknown kind is refused here, before its weights are downloaded.
    pre_tokenizer(fetch("*config.json", "tokenizer.json", "special_tokens_map.json", "*.jinja"))
    checkpoint = fetch("model*.safetensors")
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not _is_current(target, folder):
            log.warning("Converting %s to 4 bits; this happens once.", name)
            convert(checkpoint, target)
    return target
