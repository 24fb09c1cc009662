"""Find and mask the secrets inside JSON."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from sorgu.database.secrets.names import is_secret, names_secret
from sorgu.database.secrets.patterns import MASK, are_secrets, as_text, scrub
from sorgu.retrievers.language.text import fold

NAME_WORDS = frozenset("ad adi anahtar ayar key name option param parameter parametre".split())
VALUE_WORDS = frozenset("content deger degeri icerik val value".split())

Path = tuple[str, ...]  # folded keys; an array adds none


def secret_paths(texts: Iterable[str]) -> frozenset[Path]:
    """Each key's values are judged together, as a column's cells are."""
    values: dict[Path, list[object]] = defaultdict(list)
    paths = set()
    for text in texts:
        if (document := _parsed(text)) is not None:
            for path, value, is_named_secret in _leaves(document, ()):
                values[path].append(value)
                if is_named_secret or (isinstance(value, str) and scrub(value) != value):
                    paths.add(path)
    for path, cells in values.items():
        if are_secrets({as_text(cell) for cell in cells if cell not in (None, "")}):
            paths.add(path)
    return frozenset(paths)


def scrub_cell(text: str, paths: Collection[Path] = (), *, numbers: bool = False) -> str:
    """Mask what is secret in a text or in JSON, which may be a part of where `paths` start."""
    document = _parsed(text)
    if document is None:
        # JSON that was cut short may end inside a secret that only its key would give away.
        return MASK if paths and text.lstrip()[:1] in ("{", "[") else scrub(text, numbers=numbers)
    keys = {path[-1] if path else "" for path in paths}
    masked = _masked(document, keys, numbers, is_secret_place="" in keys)
    return text if masked == document else json.dumps(masked, ensure_ascii=False)


def _parsed(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _secret_keys(document: dict[str, Any]) -> set[str]:
    """Those named like a secret, and the value in {"name": "smtp_password", "value": …}."""
    keys = {
        key
        for key, value in document.items()
        if not isinstance(value, bool | None) and names_secret(key, [value])
    }
    if any(fold(key) in NAME_WORDS and is_secret(str(name)) for key, name in document.items()):
        keys |= {key for key in document if fold(key) in VALUE_WORDS}
    return keys


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, object, bool]]:
    if isinstance(value, dict):
        secret = _secret_keys(value)
        for key, inner in value.items():
            if key in secret:
                yield (*path, fold(key)), None, True
            else:
                yield from _leaves(inner, (*path, fold(key)))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, path)
    else:
        yield path, value, False


def _masked(value: Any, keys: set[str], numbers: bool, *, is_secret_place: bool) -> Any:
    if isinstance(value, dict):
        secret = _secret_keys(value)
        return {
            key: MASK
            if key in secret
            else _masked(inner, keys, numbers, is_secret_place=fold(key) in keys)
            for key, inner in value.items()
        }
    if isinstance(value, list):
        return [_masked(inner, keys, numbers, is_secret_place=is_secret_place) for inner in value]
    if is_secret_place and value is not None:
        return MASK
    return scrub_cell(value, numbers=numbers) if isinstance(value, str) else value
