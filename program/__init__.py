"""Answer questions asked in Turkish, or another language, from a SQL database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sorgu.errors import SorguError

if TYPE_CHECKING:
    from sorgu.database import Database
    from sorgu.pipeline import TextToSQL
    from sorgu.settings import Settings

__all__ = ["Database", "Settings", "SorguError", "TextToSQL"]

# Imported on first use, so that `import sorgu` and `sorgu --help` stay quick.
_HOMES = {"Database": "database", "Settings": "settings", "TextToSQL": "pipeline"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sorgu' has no attribute {name!r}")
    return getattr(import_module(f"sorgu.{_HOMES[name]}"), name)
