"""What the pipeline does at each stage. A preset is one choice of these."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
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
    # What sorgu adds to the published method.
    link_words: bool = True  # retrieve by words and values, and answer by direct or assisted
    remembered: bool = True  # use the user's own examples

    def __post_init__(self) -> None:
        for setting in fields(self):
            _check(setting.name, getattr(self, setting.name))


_WHOLE_RANGES = {"sample_rows": (0, 100), "top_k": (1, 1000), "repairs": (0, 3)}
_RANGES = {"threshold": (0.0001, 10), "repair_temperature": (0, 2)}


def _check(name: str, value: object) -> None:
    if name in _WHOLE_RANGES:
        low, high = _WHOLE_RANGES[name]
        is_unset = name == "top_k" and value is None
        if not is_unset and not (isinstance(value, int) and low <= value <= high):
            raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
    elif name in _RANGES:
        least, most = _RANGES[name]
        if not (isinstance(value, int | float) and least <= value <= most):
            raise InputError(f"{name} must be a number from {least} to {most}, not {value!r}.")
    elif value not in (True, False):
        raise InputError(f"{name} must be true or false, not {value!r}.")


# Compiled programs of the first format name these, which tuned a search that plans replaced.
_RETIRED = ("evidence", "examples", "mend", "guide", "revise", "candidates")
_PUBLISHED = Settings(translate=True, link_words=False, remembered=False)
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
    return Settings(**{name: value for name, value in stored.items() if name not in _RETIRED})
