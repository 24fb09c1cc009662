"""Load a sentence-transformers model quietly, and finish its download if that was cut."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sorgu.retrievers.errors import ServiceError

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
# Without one of these, transformers makes an empty vocabulary and raises nothing.
_VOCABULARIES = (
    "tokenizer.json",
    "tokenizer.model",
    "vocab.txt",
    "vocab.json",
    "sentencepiece.bpe.model",
    "spiece.model",
)
_LIBRARIES = ("huggingface_hub", "sentence_transformers", "transformers")

log = logging.getLogger("sorgu")


@cache
def load_model(name: str) -> "SentenceTransformer":
    """Once a model is whole on this machine, nothing about it is asked of the hub."""
    from sentence_transformers import SentenceTransformer  # takes seconds to import

    # What a missing or damaged file raises depends on which of these libraries meets it.
    with _quiet():
        if Path(name).exists() or _downloaded(name):
            try:
                return SentenceTransformer(name, local_files_only=True).eval()
            except Exception as error:
                if Path(name).exists():
                    raise ServiceError(f"{name} holds no embedder that can be loaded.") from error
        log.warning("Downloading the embedder %s; this happens once.", name)
        try:
            model = SentenceTransformer(name).eval()
        except Exception as error:
            raise _not_downloaded(name) from error
    if not _downloaded(name):
        raise _not_downloaded(name)
    return model


def _not_downloaded(name: str) -> ServiceError:
    return ServiceError(
        f"The embedder {name} is not on this machine and could not be downloaded: "
        "check its name and the network, and run again."
    )


def _downloaded(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    # sentence-transformers looks for a name with no owner among its own models.
    repositories = [name] if "/" in name else [name, f"sentence-transformers/{name}"]

    def has_one(files: tuple[str, ...]) -> bool:
        found = [try_to_load_from_cache(repo, file) for repo in repositories for file in files]
        return any(isinstance(path, str) for path in found)

    try:
        return has_one(_WEIGHTS) and has_one(_VOCABULARIES)
    except HFValidationError:
        return False


@contextmanager
def _quiet() -> Iterator[None]:
    """No progress bars or warnings, and the user's own settings afterwards."""
    from transformers.utils import logging as transformers_logging

    levels = {name: logging.getLogger(name).level for name in _LIBRARIES}
    had_bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.disable_progress_bar()
    for name in _LIBRARIES:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for name, level in levels.items():
            logging.getLogger(name).setLevel(level)
        if had_bars:
            transformers_logging.enable_progress_bar()
