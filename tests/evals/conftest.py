import json

import pytest

from sorgu.bank import BANK, shipped_database
from sorgu.evals.datasets import load_examples


@pytest.fixture
def databases(tmp_path):
    folder = tmp_path / "databases"
    for name in ("demo", "harbour"):
        (folder / name).mkdir(parents=True)
        (folder / name / f"{name}.sqlite").write_bytes(shipped_database(name).read_bytes())
    return folder


@pytest.fixture
def examples(databases):
    return load_examples(BANK, databases, "question")


@pytest.fixture
def gold():
    rows = [json.loads(line) for line in BANK.read_bytes().splitlines()]
    return {row["question"]: row["query"] for row in rows}
