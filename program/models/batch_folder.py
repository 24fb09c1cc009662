"""A folder of batch files: the requests that still need a reply, and any number of results."""

import io
import json
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from sorgu.database.stamps import file_stamp
from sorgu.errors import InputError
from sorgu.retrievers.files import write_atomically
from sorgu.textfile import read_text

REQUESTS = "requests.jsonl"

_PASSING_STATUSES = (408, 429)  # and every status from 500 up
_PASSING_CODES = ("batch_expired", "batch_cancelled", "request_timeout", "rate_limit_exceeded")


@dataclass(frozen=True, kw_only=True)
class Result:
    file: Path
    body: dict[str, Any]
    error: str = ""
    worth_retrying: bool = False  # the failure was the provider's, not the request's

    @property
    def rank(self) -> tuple[bool, bool]:
        """Among a request's results, a reply beats a refusal, which beats a passing failure."""
        return not self.error, not self.worth_retrying


class BatchFolder:
    """Threads and processes may share one. A file is read again only when it has changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._requests_file = path / REQUESTS
        self._thread_lock = threading.Lock()
        self._results: dict[str, Result] = {}
        self._listed: dict[str, dict[str, Any]] = {}
        self._results_stamp: Hashable = None
        self._listed_stamp: Hashable = None

    def result_or_list(self, custom_id: str, body: dict[str, Any]) -> Result | None:
        """The request's best result. Unless that settles it, the request is listed."""
        with self._up_to_date():
            if not self._settled(custom_id) and custom_id not in self._listed:
                self._list(custom_id, body)
            return self._results.get(custom_id)

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with self._thread_lock, FileLock(self.path / ".lock"):
                self._read_results()
                self._read_listed()
                self._drop_settled()
                yield
        except OSError as error:
            raise InputError(f"Cannot keep batch files in {self.path}: {error.strerror}.") from None

    def _settled(self, custom_id: str) -> bool:
        return custom_id in self._results and not self._results[custom_id].worth_retrying

    def _read_results(self) -> None:
        # A name that starts with a dot is macOS's metadata, which a copied folder often holds.
        files = sorted(set(self.path.glob("[!.]*.jsonl")) - {self._requests_file})
        stamp = tuple((file, file_stamp(file, "")) for file in files)
        if stamp == self._results_stamp:
            return
        results: dict[str, Result] = {}
        for file in files:
            for record in _records(file):
                if "response" not in record and "error" not in record and "body" in record:
                    continue  # a copy of requests that were sent
                result, earlier = _result(record, file), results.get(record["custom_id"])
                if earlier is None or result.rank > earlier.rank:
                    results[record["custom_id"]] = result
        self._results, self._results_stamp = results, stamp

    def _read_listed(self) -> None:
        stamp = file_stamp(self._requests_file, "")
        if stamp == self._listed_stamp:
            return
        records = list(_records(self._requests_file)) if stamp else []
        if any("body" not in record for record in records):
            raise InputError(f"{self._requests_file} holds results: give them another file name.")
        self._listed = {record["custom_id"]: record for record in records}
        self._listed_stamp = stamp

    def _drop_settled(self) -> None:
        waiting = {key: record for key, record in self._listed.items() if not self._settled(key)}
        if len(waiting) < len(self._listed):
            write_atomically(self._requests_file, b"".join(map(_line, waiting.values())))
            self._listed, self._listed_stamp = waiting, file_stamp(self._requests_file, "")

    def _list(self, custom_id: str, body: dict[str, Any]) -> None:
        record = {
            "custom_id": custom_id,
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": body,
        }
        self._requests_file.touch(mode=0o600)  # prompts hold cells of the database
        with self._requests_file.open("a+b") as file:
            if file.tell():  # an editor may have left the last line open
                file.seek(-1, io.SEEK_END)
                if file.read() != b"\n":
                    file.write(b"\n")
            file.write(_line(record))
        self._listed[custom_id] = record
        self._listed_stamp = file_stamp(self._requests_file, "")


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode() + b"\n"


def _records(file: Path) -> Iterator[dict[str, Any]]:
    # Not `splitlines`, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(io.StringIO(read_text(file), newline=None), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError:
            raise InputError(f"Line {number} of {file} is not one whole JSON object.") from None
        if not isinstance(record, dict) or not isinstance(record.get("custom_id"), str):
            raise InputError(f"Line {number} of {file} has no custom_id, so it is no batch result.")
        yield record


def _result(record: dict[str, Any], file: Path) -> Result:
    response = _mapping(record.get("response"))
    body = _mapping(response.get("body"))
    status = response.get("status_code")
    status = status if isinstance(status, int) else 200
    error = record.get("error") or body.get("error")
    if not error and status < 400:
        if not body.get("choices"):
            return Result(file=file, body=body, error="the line has no response.body.choices")
        return Result(file=file, body=body)
    details = _mapping(error)
    passing = status >= 500 or status in _PASSING_STATUSES or details.get("code") in _PASSING_CODES
    reason = details.get("message") or error or f"HTTP {status}"
    return Result(file=file, body=body, error=str(reason), worth_retrying=passing)


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
