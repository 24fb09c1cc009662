"""Read a file that a user named."""

from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_bytes

from sorgu.errors import InputError

MAX_BYTES = 200_000_000


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    """Decode UTF-8, UTF-16, or the Windows code page for Turkish and Western languages."""
    content = read_bytes(path)
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):  # the detector takes UTF-8 that is rich in ₺ for cp1254
            return content.decode("utf-8-sig")
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1254"]).best()
    if decoded is None:
        raise InputError(f"{path} is not text: save it as UTF-8.")
    return str(decoded)
