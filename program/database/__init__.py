"""Read-only, guarded access to a user's database."""

from sorgu.database.database import Database
from sorgu.database.result import Result, Stream
from sorgu.database.sources import Source

__all__ = ["Database", "Result", "Source", "Stream"]
