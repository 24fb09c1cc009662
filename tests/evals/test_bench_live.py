"""Only that the part runs and finds each new value. No time is asserted."""

import json
from importlib import import_module


def test_a_live_database_is_timed_beside_a_quiet_one(command, monkeypatch):
    monkeypatch.setattr(import_module("sorgu.evals.bench.live"), "_ROUNDS", 1)
    result = command(
        "sorgu-eval", "bench", "--part", "live", "--count", 1, "--tables", 24, "--json"
    )
    records = map(json.loads, result.out.splitlines())
    figures = {(record["case"], record["measure"]): record["value"] for record in records}
    assert figures["SQLite, 24 tables", "live / quiet, time"] > 0
    assert ("PostgreSQL, 24 tables", "live / quiet, time") in figures
    found = [value for (_, measure), value in figures.items() if "new values" in measure]
    assert set(found) == {1}
