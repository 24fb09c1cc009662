"""What a question costs on a database that is written every second, beside a quiet one.

The model is a stand-in that takes no time, so that no model's time hides sorgu's own.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count, cycle
from statistics import mean, median

import dspy
import sqlalchemy as sa
from dspy.lm15 import Message, Request, Response, Usage

from sorgu.evals.bench import generated, postgres
from sorgu.evals.bench.setup import Figure, Setup, seconds
from sorgu.pipeline import TextToSQL

_ROWS = 20  # in each table
_ROUNDS = 3  # of a quiet spell and a live one, so that a slow spell of the machine meets both
_WRITE_SECONDS = 1.0
_QUESTIONS = dict(generated.questions(20))


class _Instant:
    """Replies with the query that it was last given."""

    sql = ""

    def complete(self, request: Request) -> Response:
        reply = Message.assistant(self.sql)
        return Response(
            id=None, model=request.model, message=reply, finish_reason="stop", usage=Usage()
        )


@dataclass
class _Spells:
    times: list[float] = field(default_factory=list)  # of each question
    cpu: float = 0.0  # of the whole process, so with its work in the background

    @property
    def cpu_each(self) -> float:
        return self.cpu / len(self.times)


class _Trial:
    def __init__(self, url: str, window: int | None) -> None:
        self._model = _Instant()
        lm = dspy.LM("bench/instant", engine=self._model, cache=False)
        self._program = TextToSQL(url, lm=lm, method="direct", window=window)
        self._writer = sa.create_engine(url, isolation_level="AUTOCOMMIT")
        self._questions = cycle(_QUESTIONS.items())
        self._ids = count(_ROWS)

    def figures(self, case: str, spell_seconds: int) -> Iterator[Figure]:
        for _ in _QUESTIONS:  # so that neither side pays for the first sight of a word
            self._ask()
        quiet, live = _Spells(), _Spells()
        for _ in range(_ROUNDS):
            self._ask_for(spell_seconds, quiet)
            with self._writing():
                self._ask_for(spell_seconds, live)
        yield Figure(case, "quiet mean ms", 1000 * mean(quiet.times))
        yield Figure(case, "live / quiet, time", mean(live.times) / mean(quiet.times))
        yield Figure(case, "live / quiet, CPU time", live.cpu_each / quiet.cpu_each)
        waits, found = [], []
        for _ in range(_ROUNDS * spell_seconds):
            self._write()
            waits.append(self._ask() - self._ask())
            name = self._write()
            named = self._program.read(f"{name} adlı kamyonun fiyatı nedir?").named_values
            found.append(name in [value.value for value in named])
        yield Figure(case, "extra ms just after a write", 1000 * median(waits))
        yield Figure(case, "share of new values found", mean(found))

    def _ask(self) -> float:
        question, self._model.sql = next(self._questions)
        return seconds(self._program, question)

    def _ask_for(self, spell_seconds: int, spells: _Spells) -> None:
        cpu, end = time.process_time(), time.monotonic() + spell_seconds
        while time.monotonic() < end:
            spells.times.append(self._ask())
        for thread in threading.enumerate():  # a refresh is charged to the spell that began it
            if thread.name == "sorgu-index":
                thread.join()
        spells.cpu += time.process_time() - cpu

    def _write(self) -> str:
        number = next(self._ids)
        name = f"Yeni{number}"
        with self._writer.connect() as connection:
            connection.exec_driver_sql(f"INSERT INTO truck (id, name) VALUES ({number}, '{name}')")
        return name

    @contextmanager
    def _writing(self) -> Iterator[None]:
        stop = threading.Event()

        def keep_writing() -> None:
            while not stop.wait(_WRITE_SECONDS):
                self._write()

        self._write()
        writer = threading.Thread(target=keep_writing)
        writer.start()
        try:
            yield
        finally:
            stop.set()
            writer.join()


def live(setup: Setup) -> Iterator[Figure]:
    """Each spell lasts `count` seconds. PostgreSQL is left out unless it is installed."""
    path = setup.scratch / "live.sqlite"
    generated.write_database(path, setup.tables, _ROWS)
    with closing(sqlite3.connect(path)) as connection:
        script = _for_postgres(connection)
    window, case = setup.experiment.window, f"SQLite, {setup.tables} tables"
    yield from _Trial(f"sqlite:///{path}", window).figures(case, setup.count)
    case = f"PostgreSQL, {setup.tables} tables"
    if not (programs := postgres.find_programs()):
        yield Figure(case, "live / quiet, time", None)
        return
    with postgres.throwaway_server(programs, "bench") as address:
        url = f"postgresql+psycopg://bench@{address}/postgres"
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as server:
            server.exec_driver_sql(script, execution_options={"no_parameters": True})
        yield from _Trial(url, window).figures(case, setup.count)


def _for_postgres(connection: sqlite3.Connection) -> str:
    """The tables in the order that they were made, since a key needs its target to exist."""
    tables = connection.execute("SELECT sql || ';' FROM sqlite_master ORDER BY rowid")
    rows = [line for line in connection.iterdump() if line.startswith("INSERT")]
    unchecked = "SET session_replication_role = replica;"
    return "\n".join([*(sql for (sql,) in tables), unchecked, *rows, "ANALYZE;"])
