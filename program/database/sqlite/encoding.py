"""Text that an older Turkish program stored in Windows-1254, which SQLite takes for UTF-8."""

import re
import sqlite3

_FUNCTION = "sorgu_decode"
_TURKISH = re.compile(r"[\x00-\x7fÇĞİÖŞÜÂÎÛçğıöşüâîûé‘’“”–—…€°²³½\xa0]*")


class LegacyText(str):
    """A cell that was not UTF-8, and so equals no text that a query spells out."""


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        text = data.decode("cp1254", errors="replace")
        # UTF-8 that was cut inside a letter also fails, but only at its end.
        is_cut = error.end == len(data) and not data[: error.start].isascii()
        if _TURKISH.fullmatch(text) and not is_cut:
            return LegacyText(text)
        return data.decode(errors="replace")


def decoded_sql(column: str) -> str:
    """SQL that reads a column's texts as `decode` does, so that filters match what is shown."""
    decoded = f"{_FUNCTION}(CAST({column} AS BLOB))"
    return f"CASE typeof({column}) WHEN 'text' THEN {decoded} ELSE {column} END"


def register_decoder(connection: sqlite3.Connection) -> None:
    connection.create_function(_FUNCTION, 1, decode, deterministic=True)
