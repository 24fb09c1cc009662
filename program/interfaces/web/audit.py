"""A record of who asked what, and which SQL ran. It holds no cell and no error's text."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sorgu.errors import SorguError


class AuditError(SorguError):
    code = "audit"


class AuditLog:
    """Lines of JSON. The file is opened for each one, so that it can be rotated at any time."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._append("")

    @contextmanager
    def recording(self, user: str, action: str, **facts: Any) -> Iterator[dict[str, Any]]:
        """Write a line when the block ends, however it ends. The block may add to the facts."""
        started = datetime.now(UTC).isoformat(timespec="seconds")
        line = {"time": started, "user": user or None, "action": action, **facts}
        try:
            yield line
        except Exception as error:
            line["error"] = error.code if isinstance(error, SorguError) else SorguError.code
            raise
        finally:
            self._append(json.dumps(line, ensure_ascii=False) + "\n")

    def _append(self, text: str) -> None:
        if not self._path:
            return
        try:
            with self._lock:
                self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                self._path.touch(mode=0o600)
                with self._path.open("a", encoding="utf-8", errors="backslashreplace") as log:
                    log.write(text)
        except OSError as error:
            raise AuditError(
                f"Cannot write the audit log {self._path}: {error.strerror}."
            ) from None
