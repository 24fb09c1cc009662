"""Whole evaluation runs: the user's questions beside the peers, and threads against latency."""

import json
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sorgu.evals import peers
from sorgu.evals.bench.generated import questions
from sorgu.evals.bench.setup import Figure, Setup, seconds
from sorgu.evals.datasets import load_examples, scoring_database
from sorgu.evals.experiment import Experiment

_MANY_TABLES = 10
_LATENCY = 0.2
_THREADS = 16


def answers(setup: Setup) -> Iterator[Figure]:
    """The runs stay in `setup.out`, and resume."""
    examples = setup.examples
    large = [
        e.row for e in examples if len(scoring_database(e.database).schema.tables) >= _MANY_TABLES
    ]
    for name in *peers.PEERS, "enriched", "default":
        experiment = replace(setup.experiment, preset=None if name in peers.PEERS else name)
        peer = (name, peers.peer(name, experiment.lm())) if name in peers.PEERS else None
        _, run = experiment.answer(examples, setup.out / name, threads=1, peer=peer)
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
    with _SlowModel(asked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        experiment = Experiment(model="slow", api_base=f"http://127.0.0.1:{server.server_port}")
        experiment.answer(examples[:1], setup.scratch / "warm")
        for threads, part in (1, examples[: len(examples) // 4]), (_THREADS, examples):
            run = partial(experiment.answer, part, setup.scratch / str(threads), threads=threads)
            start, taken = time.process_time(), seconds(run)
            yield Figure(f"{threads} at a time", "questions a second", len(part) / taken)
            yield Figure(
                f"{threads} at a time", "cores busy", (time.process_time() - start) / taken
            )
        server.shutdown()


class _SlowModel(ThreadingHTTPServer):
    """A scripted chat-completions server on loopback. It measures speed, never accuracy."""

    request_queue_size = 4 * _THREADS

    def __init__(self, queries: dict[str, str]) -> None:
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                prompt = str(request["messages"][-1]["content"])
                question = next(question for question in queries if question in prompt)
                message = {"content": question if "English:" in prompt else queries[question]}
                reply = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
                time.sleep(_LATENCY)
                self.send_response(200)
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply.encode())

            def log_message(self, format: str, *arguments: object) -> None:
                """By default every request is printed."""

        super().__init__(("127.0.0.1", 0), Handler)
