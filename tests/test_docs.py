"""The docs' examples run, their links lead somewhere, and every command is in them."""

import re
from dataclasses import fields
from pathlib import Path

import dspy
import pytest
from typer.main import get_command

from sorgu import Settings, TextToSQL
from sorgu.bank import shipped_database
from sorgu.evals import cli as evals
from sorgu.interfaces import cli
from tests.support import Script

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
TEXT = "\n".join(page.read_text("utf-8") for page in PAGES)


def blocks(language, text=TEXT):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def test_the_python_examples_run(tmp_path):
    (tmp_path / "shop.sqlite").write_bytes(shipped_database().read_bytes())
    names = {}
    with dspy.context(lm=Script("SELECT count(*) FROM customer WHERE city = 'İzmir'").lm):
        for block in blocks("python"):
            exec(block, names)
    assert names["answer"].status == "answered"


def test_the_glossary_example_is_used(tmp_path):
    (tmp_path / "glossary.toml").write_text(blocks("toml")[0], "utf-8")
    question = TextToSQL(shipped_database(), glossary="glossary.toml").read(
        "Kaç sadık müşteri var?"
    )
    assert "two sales" in question.notes[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
            ]


def test_every_command_option_and_setting_is_documented():
    names = [f"`{setting.name}`" for setting in fields(Settings)]
    names += [f"sorgu-eval {name}" for name in get_command(evals.app).commands]
    for name, command in get_command(cli.app).commands.items():
        names += [f"sorgu {name}", *(o for p in command.params for o in p.opts if o[0] == "-")]
    assert [name for name in names if name not in TEXT] == []
