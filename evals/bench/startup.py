"""What a new process costs."""

import re
import subprocess
import sys
from collections.abc import Iterator
from statistics import median

import dspy

from sorgu.errors import ModelError
from sorgu.evals.bench.generated import questions
from sorgu.evals.bench.setup import Figure, Setup
from sorgu.models.profile import model_profile
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.vectors.embedders import DEFAULT_EMBEDDER

_REPEATS = 3
# The least that any program with these two models must do.
_BARE = """
import sys
import joblib
from llama_cpp import Llama
from sentence_transformers import SentenceTransformer

embedder, model, question, tokens = sys.argv[1:]
SentenceTransformer(embedder, local_files_only=True).encode(question)
threads = joblib.cpu_count(only_physical_cores=True)
llama = Llama(model, n_threads=threads, n_threads_batch=threads, verbose=False)
list(zip(range(int(tokens)), llama.generate(llama.tokenize(question.encode()), temp=0)))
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
    database, lm = setup.database(), setup.experiment.lm()
    program = TextToSQL(database, lm=lm)
    cold, bare = [], []
    for question, _ in questions(min(_REPEATS, setup.count)):
        with dspy.track_usage() as usage:
            program(question)  # which also leaves the index cached
        cold.append(_run(setup.command("ask", database, question), setup))
        if model_profile(lm).embedded:
            tokens = str(usage.get_total_tokens()[lm.model]["completion_tokens"])
            script = [sys.executable, "-c", _BARE, DEFAULT_EMBEDDER, lm.engine.name]
            bare.append(_run([*script, question, tokens], setup))
    for case, runs in ("cold sorgu ask", cold), ("bare script", bare):
        if runs:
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
