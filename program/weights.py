"""Read the linear weights that sorgu ships, and those that a user refitted."""

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from sorgu.errors import InputError
from sorgu.paths import DATA
from sorgu.retrievers.linker.weights import Weights
from sorgu.textfile import read_text


def load_weights(path: str | os.PathLike[str] | None) -> Weights:
    """The shipped weights, with the stages that the file at `path` refits laid over them."""
    weights = dict(_shipped_weights())
    if path:
        try:
            own = json.loads(read_text(Path(path)))
            if own["version"] not in (1, 2):
                raise InputError(f"{path} was written by a newer sorgu: upgrade it.")
            for stage, features in own["weights"].items():
                weights[stage] = {name: float(weight) for name, weight in features.items()}
            if own["version"] == 1 and "words" in own["weights"]:
                weights["words"] = _without_stems(weights["words"])
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} is not a file that `sorgu-eval fit` wrote.") from None
    return weights


def _without_stems(words: Mapping[str, float]) -> dict[str, float]:
    """Version 1 also weighed a stem's vector, for which the word's own now stands."""
    merged = ("plain", "stem", "nearer")
    others = {name: weight for name, weight in words.items() if name not in merged}
    return others | {"plain": sum(words.get(name, 0.0) for name in merged)}


@cache
def _shipped_weights() -> Weights:
    links, judge = (json.loads((DATA / n).read_bytes()) for n in ("weights.json", "judge.json"))
    return links["weights"] | judge["weights"]
