"""Read the linear weights that sorgu ships, and those that a user refitted."""

import json
import math
import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from sorgu.errors import InputError
from sorgu.paths import DATA
from sorgu.retrievers.linker.weights import Weights
from sorgu.textfile import read_text

_VERSIONS = (1, 2)
_SHIPPED_FILES = ("weights.json", "plans.json")
_OPEN_STAGE = "plans"  # a fit composes its features' names
_ABLATED_PARTS = "in_context with_next values inferred_keys pieces spelling anchors outline joins"
# What earlier releases fitted. A file may still name these, and they then count for nothing.
_RETIRED_STAGE = re.compile(
    "choice|confidence( without likelihood)?|shapes|topic|operation [a-z_]+"
    "|filtered|sorted|grouped|aggregated|counted"
)
_RETIRED_FEATURES = {"words": {"stem", "nearer", "spelling_prefix"}}


def load_weights(path: str | os.PathLike[str] | None) -> Weights:
    """The shipped weights, with the stages that the file at `path` refits laid over them."""
    if not path:
        return dict(_shipped_weights())
    version, refitted = _read(Path(path))
    for stage, features in refitted.items():
        _check_names(stage, features, Path(path))
    if version == 1 and "words" in refitted:
        refitted["words"] = _without_stems(refitted["words"])
    return {**_shipped_weights(), **refitted}


def _read(path: Path) -> tuple[int, dict[str, dict[str, float]]]:
    try:
        stored = json.loads(read_text(path))
        if int(stored["version"]) not in _VERSIONS:
            raise InputError(f"{path} was written by a newer sorgu: upgrade it.")
        return int(stored["version"]), {
            stage: {name: float(weight) for name, weight in features.items()}
            for stage, features in stored["weights"].items()
        }
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"{path} is not a file that `sorgu-eval fit` wrote.") from None


def _check_names(stage: str, features: Mapping[str, float], path: Path) -> None:
    """A misspelt name would otherwise weigh nothing, and retrieval would worsen in silence."""
    shipped = _shipped_weights()
    if stage not in shipped:
        if _RETIRED_STAGE.fullmatch(stage):
            return
        raise InputError(f"{path} has weights for {stage!r}, which is no stage of sorgu's.")
    known = {*shipped.get(stage, ()), *_RETIRED_FEATURES.get(stage, ()), "bias"}
    if stage == "without":
        known = set(_ABLATED_PARTS.split())
    for name, weight in features.items():
        if name not in known and stage != _OPEN_STAGE:
            raise InputError(f"{path} weighs {name!r}, which is no feature of the stage {stage!r}.")
        if not math.isfinite(weight):
            raise InputError(f"{path} gives {name!r} of {stage!r} a weight that is not a number.")


def _without_stems(words: Mapping[str, float]) -> dict[str, float]:
    """Version 1 also weighed a stem's vector, for which the word's own now stands."""
    merged = ("plain", "stem", "nearer")
    others = {name: weight for name, weight in words.items() if name not in merged}
    return others | {"plain": sum(words.get(name, 0.0) for name in merged)}


@cache
def _shipped_weights() -> Weights:
    weights: dict[str, dict[str, float]] = {}
    for name in _SHIPPED_FILES:
        weights |= json.loads((DATA / name).read_bytes())["weights"]
    return weights
