"""Notice that a database file has changed, without reading it."""

from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path


def file_stamp(path: Path, log_suffix: str) -> Hashable:
    """Recent changes may be in the write-ahead log alone."""
    marks = []
    for file in (path, Path(f"{path}{log_suffix}")):
        with suppress(OSError):
            if (status := file.stat()).st_size:
                marks.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return tuple(marks)
