"""Whole evaluation runs: the user's questions beside the peers, and threads against latency."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import median

from sorgu.evals import peers
from sorgu.evals.bench.generated import CORE, questions
from sorgu.evals.bench.scripted import scripted_server
from sorgu.evals.bench.setup import Figure, Setup, seconds
from sorgu.evals.datasets import load_examples, scoring_database
from sorgu.evals.experiment import Experiment
from sorgu.pipeline import TextToSQL

_MANY_TABLES = 10
_LARGE = 250  # tables
_LATENCY = 0.2
_THREADS = 16


def answers(setup: Setup) -> Iterator[Figure]:
    """The runs stay in `setup.out`, and resume."""
    examples = setup.examples
    large = [
        e.row for e in examples if len(scoring_database(e.database).schema.tables) >= _MANY_TABLES
    ]
    for name in *peers.PEERS, "enriched", "default":
        experiment = replace(setup.experiment, preset="enriched" if name == "enriched" else None)
        peer = (name, peers.peer(name, experiment.lm())) if name in peers.PEERS else None
        _, run = experiment.answer(
            examples, setup.out / name, rule=setup.rule, threads=1, peer=peer
        )
        # The cache may also hold the last question's schema, which is no fixed prefix.
        fixed = run.cached_tokens[run.calls == run.calls.mode()[0]].iloc[1:].min()
        past = (run.prompt_tokens - run.cached_tokens.clip(upper=fixed))[run.row.isin(large)]
        figure = partial(Figure, name)
        yield figure("ex", run.ex.mean())
        yield figure("seconds", run.seconds.mean())
        yield figure("share outside the model", 1 - run.model_seconds.sum() / run.seconds.sum())
        if large:
            yield figure(f"tokens past the prefix, {_MANY_TABLES}+ tables", past.mean())


def throughput(setup: Setup) -> Iterator[Figure]:
    asked = dict(questions(20 * setup.count))
    file = setup.scratch / "questions.json"
    file.write_text(json.dumps([{"question": q, "query": sql} for q, sql in asked.items()]))
    examples = load_examples(file, setup.database())
    with scripted_server(asked, _LATENCY) as address:
        experiment = Experiment(model="slow", api_base=address)
        experiment.answer(examples[:1], setup.scratch / "warm")
        for threads, part in (1, examples[: len(examples) // 4]), (_THREADS, examples):
            run = partial(experiment.answer, part, setup.scratch / str(threads), threads=threads)
            start, taken = time.process_time(), seconds(run)
            yield Figure(f"{threads} at a time", "questions a second", len(part) / taken)
            yield Figure(
                f"{threads} at a time", "cores busy", (time.process_time() - start) / taken
            )


def overhead(setup: Setup) -> Iterator[Figure]:
    """sorgu's own time in a warm answer of a served model: all but the wait for its reply."""
    asked = dict(questions(5 * setup.count))
    with scripted_server(asked, latency=0) as address:
        lm = Experiment(model="instant", api_base=address).lm()
        for tables in CORE, min(setup.tables, _LARGE):
            program = TextToSQL(setup.database(tables), lm=lm)
            program.prepare()
            times = [seconds(program, question) for question in asked]
            yield Figure(f"{tables} tables", "seconds", median(times))
