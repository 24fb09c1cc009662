"""Real database servers, shared by every test of the program."""

import json
import re
from functools import partial
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests import servers
from tests.support import DATA

# What shop.sql's types, which are PostgreSQL's, become elsewhere.
TYPES = {
    "postgres": {},
    "mysql": {"JSONB": "JSON", "TIMESTAMP": "DATETIME"},
    "duckdb": {"JSONB": "JSON"},
    "sqlite": {"JSONB": "TEXT"},
}


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as urls:
        yield urls


@pytest.fixture(scope="session")
def mysql():
    with servers.mariadb() as urls:
        yield urls


@pytest.fixture(scope="session")
def new_database(request, tmp_path_factory):
    """`new_database(kind, script)` gives the URL of a new database, opened by a superuser."""

    def create(kind, script):
        name = f"db{uuid4().hex[:8]}"
        if kind in ("sqlite", "duckdb"):
            url = f"{kind}:///{tmp_path_factory.mktemp(kind)}/{name}.{kind}"
        else:
            server, first = request.getfixturevalue(kind)
            servers.administer(first, f"CREATE DATABASE {name}")
            url = f"{server}/{name}"
        servers.administer(url, script)
        return url

    return create


@pytest.fixture(scope="session", params=list(TYPES))
def right_shop(request, new_database):
    """shop.sql on each engine, with `kind`, `url` and `cases`: each a question, its SQL and rows.

    `case.rows()` asks the engine itself. Tests must leave the database as it is.
    """
    kind = request.param
    script = (DATA / "shop.sql").read_text("utf-8").split("\n", 1)[1]
    for old, new in TYPES[kind].items():
        script = re.sub(rf"\b{old}\b", new, script)
    url = new_database(kind, script)
    lines = (DATA / "right_queries.jsonl").read_text("utf-8").splitlines()
    cases = [
        SimpleNamespace(
            question=case["question"],
            sql=case["sql"][kind],
            rows=partial(servers.rows_of, url, case["sql"][kind]),
        )
        for case in map(json.loads, lines)
        if case["sql"].get(kind)
    ]
    return SimpleNamespace(kind=kind, url=url, cases=cases)
