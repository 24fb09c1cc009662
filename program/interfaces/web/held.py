"""Results that a page is showing, kept in memory so that a reload or a download has the same."""

import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from cachetools import TTLCache

from sorgu.database import Result

HELD_SECONDS = 3600
HELD_BYTES = 200_000_000
_CELL_BYTES = 48


@dataclass(frozen=True, kw_only=True)
class Held:
    sql: str
    result: Result
    today: date | None = None  # of the question, for whose glossary terms the SQL spells out a day
    id: str = field(default_factory=secrets.token_urlsafe)
    ran_at: datetime = field(default_factory=lambda: datetime.now(UTC))


class HeldResults:
    def __init__(self) -> None:
        self._held: TTLCache[tuple[str, str], Held] = TTLCache(
            HELD_BYTES, HELD_SECONDS, getsizeof=_size
        )
        self._lock = threading.Lock()

    def hold(self, owner: str, held: Held) -> None:
        # Holding it again would put off its expiry. The cache refuses what is larger than itself.
        with self._lock, suppress(ValueError):
            self._held.setdefault((owner, held.id), held)

    def find(self, owner: str, sql: str, result_id: str) -> Held | None:
        with self._lock:
            held = self._held.get((owner, result_id))
        return held if held and held.sql == sql else None


def _size(held: Held) -> int:
    cells = (cell for record in held.result.records for cell in record)
    lengths = (len(cell) if isinstance(cell, str | bytes) else 0 for cell in cells)
    return len(held.sql) + sum(_CELL_BYTES + length for length in lengths)
