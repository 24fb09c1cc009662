"""Whether a query asks the database what day it is."""

import re

_CLOCK = re.compile(
    r"'now'|\b(?:CURRENT_(?:DATE|TIMESTAMP)|LOCALTIMESTAMP|SYSDATE|SYSTIMESTAMP"
    r"|UTC_(?:DATE|TIMESTAMP))\b"
    r"|\b(?:NOW|TODAY|CURDATE|GETDATE|GETUTCDATE|SYS(?:UTC)?DATETIME|UNIXEPOCH|UNIX_TIMESTAMP"
    r"|(?:CLOCK|STATEMENT|TRANSACTION)_TIMESTAMP|DATE|DATETIME|JULIANDAY)\(\s*\)",
    re.IGNORECASE,
)


def clock_in(sql: str) -> str | None:
    """The first reading of the clock, as it is written in any dialect."""
    found = _CLOCK.search(sql)
    return found[0] if found else None
