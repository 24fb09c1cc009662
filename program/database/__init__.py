"""Read-only, guarded access to a user's database."""

from sorgu.database.database import Database, Source
from sorgu.database.result import Result

__all__ = ["Database", "Result", "Source"]
