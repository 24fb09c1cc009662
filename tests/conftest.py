import sys
from importlib import import_module
from types import SimpleNamespace

import dspy
import pytest
from hypothesis import settings

from sorgu.paths import cache_folder
from tests.support import DATA, SHOP, execute

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

MODELS = cache_folder() / "models"


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """A cache of the tests' own. Converted models take minutes, so they stay shared."""
    folder = tmp_path_factory.mktemp("cache")
    MODELS.mkdir(parents=True, exist_ok=True)
    (folder / "models").symlink_to(MODELS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SORGU_CACHE", str(folder))
        patch.setenv("DSPY_CACHEDIR", str(folder / "dspy"))
        yield folder


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("SORGU_DATA", str(tmp_path / "data"))
    for name in ("SORGU_MODEL", "SORGU_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    dspy.configure_cache(enable_disk_cache=False, enable_memory_cache=True)


@pytest.fixture
def shop(tmp_path):
    return execute(tmp_path / "shop.sqlite", SHOP)


@pytest.fixture(scope="session")
def bookshop(tmp_path_factory):
    path = tmp_path_factory.mktemp("bookshop") / "bookshop.sqlite"
    return execute(path, (DATA / "bookshop.sql").read_text("utf-8"))


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `sorgu …` or `sorgu-eval …` in this process."""

    def run(name, *arguments):
        module = {"sorgu": "sorgu.interfaces.cli", "sorgu-eval": "sorgu.evals.cli"}[name]
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            import_module(module).main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code or 0, out=out, err=err)

    return run


@pytest.fixture
def server():
    from tests.chat_server import ChatServer

    with ChatServer() as running:
        yield running
