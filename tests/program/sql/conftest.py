from types import SimpleNamespace

import pytest

from sorgu import Database
from sorgu.retrievers.profiles import profiled
from tests.support import DATA, execute


@pytest.fixture(scope="session")
def firm(tmp_path_factory):
    """A small, untidy SQLite database, and its profiled catalog."""
    script = (DATA / "untidy_firm.sql").read_text("utf-8")
    database = Database(execute(tmp_path_factory.mktemp("firm") / "firm.sqlite", script))
    return SimpleNamespace(database=database, catalog=profiled(database.catalog(3, values=True)))
