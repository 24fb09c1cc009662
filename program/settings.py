"""What the pipeline does at each stage. A preset is one choice of these."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sorgu.errors import InputError
from sorgu.retrievers.ward import THRESHOLD


@dataclass(frozen=True)
class Settings:
    """The switches of each stage, for `TextToSQL(settings=…)`. docs/architecture.md lists them.

    >>> Settings(sample_rows=0, repairs=1).repairs
    1
    """

    sample_rows: int = 4  # 0 keeps every cell from the model and the embedder
    translate: bool = True
    threshold: float = THRESHOLD
    top_k: int | None = None  # a fixed number of tables in place of Ward's
    repairs: int = 3
    repair_temperature: float = 0.7
    # What sorgu adds to the published method. The rest of them rely on `link_words`.
    link_words: bool = True  # retrieve by words, columns and values; judge and decline answers
    evidence: bool = True  # tell the model what the words were linked to
    examples: int = 0  # from the built-in bank
    remembered: bool = True  # use the user's own examples
    mend: bool = True
    guide: bool = True  # steer the embedded model's search by the links
    revise: bool = True  # try small edits of the embedded model's doubtful queries
    candidates: int = 4  # at most this many at a time, and only when the first is doubtful

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and low <= value <= high):
                raise InputError(f"{name} must be a number from {low} to {high}, not {value!r}.")


_RANGES = {
    "sample_rows": (0, 100),
    "threshold": (0.0001, 10),
    "top_k": (1, 1000),
    "repairs": (0, 3),
    "repair_temperature": (0, 2),
    "examples": (0, 8),
    "candidates": (1, 8),
}

_PUBLISHED = Settings(
    translate=True,
    link_words=False,
    evidence=False,
    examples=0,
    remembered=False,
    mend=False,
    guide=False,
    revise=False,
    candidates=1,
)
PRESETS = {
    "default": Settings(),
    "standard": replace(_PUBLISHED, sample_rows=0, translate=False),
    "enriched": _PUBLISHED,
}


def preset_settings(preset: str | None) -> Settings:
    if (preset or "default") not in PRESETS:
        raise InputError(f"There is no preset {preset!r}: choose from {', '.join(PRESETS)}.")
    return PRESETS[preset or "default"]


def stored_settings(stored: Mapping[str, Any]) -> Settings:
    return Settings(**stored)
