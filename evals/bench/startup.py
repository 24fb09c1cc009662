"""What a new process costs."""

import re
import subprocess
import sys
from collections.abc import Iterator
from statistics import median

from sorgu.errors import ModelError
from sorgu.evals.bench.generated import questions
from sorgu.evals.bench.scripted import scripted_server
from sorgu.evals.bench.setup import Figure, Setup

_REPEATS = 3
# The least that a DSPy program which reads SQL and returns a table must do.
_BARE = """
import sys
import dspy, pandas, sqlglot

address, question = sys.argv[1:]
lm = dspy.LM("openai/instant", "chat", api_base=address, api_key="none", cache=False)
[reply] = lm(f"Question: {question}")
sqlglot.parse_one(reply)
"""
# A child's peak memory starts from its parent's, so a small process stands between.
_TIMER = """
import resource, subprocess, sys, time

start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


def startup(setup: Setup) -> Iterator[Figure]:
    light = {"import sorgu": ["-c", "import sorgu"], "sorgu --help": ["-m", "sorgu", "--help"]}
    for case, arguments in light.items():
        times = [_run([sys.executable, *arguments], setup)[0] for _ in range(_REPEATS)]
        yield Figure(case, "seconds", median(times))
        traced = [sys.executable, "-X", "importtime", *arguments]
        imports = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
        heavy = re.findall(r"\| +(torch|llama_cpp)$", imports, re.MULTILINE)
        yield Figure(case, "model libraries loaded", len(heavy))
    yield from _served(setup)
    asked = [question for question, _ in questions(min(_REPEATS, setup.count))]
    commands = [setup.command("ask", setup.database(), question) for question in asked]
    yield from _cold("cold sorgu ask", commands, setup)


def _served(setup: Setup) -> Iterator[Figure]:
    """Against a model that takes no time, so that the start alone is compared."""
    asked = dict(questions(min(_REPEATS, setup.count)))
    with scripted_server(asked, latency=0) as address:
        ask = [sys.executable, "-m", "sorgu", "ask", "--model=instant", f"--api-base={address}"]
        commands = [[*ask, setup.database(), question] for question in asked]
        yield from _cold("cold sorgu ask, served", commands, setup)
        commands = [[sys.executable, "-c", _BARE, address, question] for question in asked]
        yield from _cold("bare script, served", commands, setup)


def _cold(case: str, commands: list[list[str]], setup: Setup) -> Iterator[Figure]:
    _run(commands[0], setup)  # which leaves the index cached
    runs = [_run(command, setup) for command in commands]
    yield Figure(case, "seconds", median(time for time, _ in runs))
    yield Figure(case, "peak MB", max(memory for _, memory in runs))


def _run(command: list[str], setup: Setup) -> tuple[float, float]:
    """The seconds and the peak megabytes of a process."""
    timed = [sys.executable, "-c", _TIMER, *command]
    done = subprocess.run(timed, capture_output=True, text=True, env=setup.environment())
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:  # 1 is an unanswered question
        raise ModelError(f"A timed process failed: {done.stderr.strip()[-200:]}")
    taken, peak = map(float, done.stdout.split())
    return taken, peak * (1 if sys.platform == "darwin" else 1024) / 1e6
