"""Answer a set of questions, keeping a record of each so that a killed run can resume."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import dspy
import pandas as pd
from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import track

from sorgu.database.secrets import screened_text
from sorgu.errors import InputError
from sorgu.models.batch import PendingError
from sorgu.retrievers.files import write_atomically

Item = TypeVar("Item")
Measure = Callable[[dspy.Example], dict[str, Any]]


def run(
    measure: Measure,
    examples: Sequence[dspy.Example],
    folder: Path,
    settings: dict[str, Any],
    *,
    threads: int = 1,
) -> pd.DataFrame:
    """Answer the examples that `folder` has no record of, and return all the records.

    A question that waits for a batch's reply gets no record, so the next run takes it up again.
    """
    questions = [
        [e.row, e.db_id, e.question, e.hint, e.query, e.today, e.history] for e in examples
    ]
    digest = hashlib.sha256(json.dumps(questions).encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            _claim(folder, settings | {"count": len(examples), "questions": digest})
            _answer(measure, examples, folder / "records.jsonl", threads)
    except Timeout:
        raise InputError(f"Another process is writing the run in {folder}.") from None
    return read_run(folder)[1] if _records(folder / "records.jsonl") else pd.DataFrame()


def read_run(folder: Path) -> tuple[dict[str, Any], pd.DataFrame]:
    """The settings and records of a run."""
    try:
        settings = json.loads((folder / "settings.json").read_bytes())
        records = pd.DataFrame(_records(folder / "records.jsonl"))
        return settings, records.sort_values("row", ignore_index=True)
    except (OSError, ValueError, KeyError):
        raise InputError(f"{folder} holds no run with records.") from None


def _claim(folder: Path, settings: dict[str, Any]) -> None:
    path, text = folder / "settings.json", json.dumps(settings, indent=1)
    if path.exists() and _records(folder / "records.jsonl"):
        before, now = json.loads(path.read_bytes()), json.loads(text)
        if changed := [name for name in before | now if before.get(name) != now.get(name)]:
            raise InputError(
                f"The run in {folder} had other settings ({', '.join(changed)}): "
                "use those to resume it, or choose another --out."
            )
    write_atomically(path, text.encode())


def _whole_lines(path: Path) -> bytes:
    """A kill can leave half of the last line."""
    data = path.read_bytes() if path.exists() else b""
    return data[: data.rfind(b"\n") + 1]


def _records(path: Path) -> list[dict[str, Any]]:
    try:
        return [json.loads(line) for line in _whole_lines(path).splitlines() if line.strip()]
    except ValueError:
        raise InputError(f"{path} is damaged: remove it to start again.") from None


def _answer(measure: Measure, examples: Sequence[dspy.Example], path: Path, threads: int) -> None:
    done = {record["row"] for record in _records(path)}
    waiting = [example for example in examples if example.row not in done]
    pool = ThreadPoolExecutor(threads)
    try:
        with path.open("ab") as file:
            file.truncate(len(_whole_lines(path)))
            jobs = [pool.submit(measure, example) for example in waiting]
            for job in progress(as_completed(jobs), len(jobs)):
                with suppress(PendingError):
                    record = json.dumps(_screened(job.result()), ensure_ascii=False)
                    file.write(record.encode() + b"\n")
                    file.flush()
    finally:
        pool.shutdown(cancel_futures=True)


def _screened(value: Any) -> Any:
    """A question or its SQL may spell out a secret, such as an IBAN."""
    if isinstance(value, dict):
        return {name: _screened(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_screened, value))
    return screened_text(value) if isinstance(value, str) else value


def progress(items: Iterable[Item], total: int) -> Iterable[Item]:
    return track(items, "", total, console=Console(stderr=True), transient=True)
