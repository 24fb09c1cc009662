"""Seconds for a warm answer through each interface, and from each peer."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from http.client import HTTPConnection
from statistics import mean

from sorgu.errors import ModelError, needs_extra
from sorgu.evals import peers
from sorgu.evals.bench.generated import CORE, questions
from sorgu.evals.bench.setup import Figure, Setup, seconds
from sorgu.pipeline import TextToSQL

Ask = Callable[[str], object]


def interfaces(setup: Setup) -> Iterator[Figure]:
    openers = {"Python": _python, "command line": _command_line, "HTTP": _http, "MCP": _mcp}
    rivals = {title: partial(_peer, name) for name, title in peers.PEERS.items()}
    first, *rest = (question for question, _ in questions(setup.count + 1))
    for tables in CORE, setup.tables:
        for name, opener in (openers | rivals).items():
            taken = None
            # A peer's whole schema may not fit the model's window.
            with (
                suppress(ModelError) if name in rivals else nullcontext(),
                opener(setup, setup.database(tables)) as ask,
            ):
                ask(first)
                taken = mean(seconds(ask, question) for question in rest)
            yield Figure(f"{name}, {tables} tables", "seconds", taken)


@contextmanager
def _python(setup: Setup, database: str) -> Iterator[Ask]:
    yield TextToSQL(database, lm=setup.experiment.lm())


@contextmanager
def _peer(name: str, setup: Setup, database: str) -> Iterator[Ask]:
    peer = peers.peer(name, setup.experiment.lm())
    yield lambda question: peer(question=question, database=database)


@contextmanager
def _command_line(setup: Setup, database: str) -> Iterator[Ask]:
    with _process(setup, "ask", database, "--json") as (write, read):
        yield lambda question: (write(question), read('{"question"'))


@contextmanager
def _http(setup: Setup, database: str) -> Iterator[Ask]:
    with _process(setup, "serve", database, "--port=0") as (_, read):
        connection = HTTPConnection(re.findall(r"//(\S+)", read("sorgu is at"))[0])

        def ask(question: str) -> None:
            body = json.dumps({"question": question, "scores": False})
            connection.request("POST", "/api/ask", body, {"Content-Type": "application/json"})
            if "error" in (reply := json.load(connection.getresponse())):
                raise ModelError(reply["error"])

        yield ask
        connection.close()


@contextmanager
def _mcp(setup: Setup, database: str) -> Iterator[Ask]:
    with needs_extra("mcp", "Timing the MCP server"):
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters

    python, *arguments = setup.command("mcp", database)
    server = StdioServerParameters(command=python, args=arguments, env=setup.environment())
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):

        def ask(question: str) -> None:
            if (reply := portal.call(client.call_tool, "ask", {"question": question})).is_error:
                raise ModelError(str(reply.content))

        yield ask


@contextmanager
def _process(setup: Setup, *arguments: str) -> Iterator[tuple[Ask, Callable[[str], str]]]:
    """A running `sorgu …`: a function to write it a line, and one to await a line's start."""
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(
        setup.command(*arguments),
        stdin=pipe,
        stdout=pipe,
        stderr=merged,
        encoding="utf-8",
        env=setup.environment(),
    ) as process:

        def read(start: str) -> str:
            line = ""
            for line in process.stdout or ():
                if line.startswith(start):
                    return line
                if line.startswith("The model"):  # its error, after which the loop waits for more
                    break
            raise ModelError(f"sorgu {arguments[0]} stopped: {line.strip()}")

        try:
            yield partial(print, file=process.stdin, flush=True), read
        finally:
            process.terminate()
