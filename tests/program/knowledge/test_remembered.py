from datetime import date

import pytest

from sorgu import Database, SorguError, TextToSQL
from sorgu.knowledge.remembered import RememberedQueries
from sorgu.paths import data_folder
from tests.support import DATA, Script, execute, rows

QUESTION = "Kaç satış var?"


@pytest.fixture
def memory(shop):
    return RememberedQueries(Database(shop))


def test_reading_creates_no_file(memory):
    assert (memory.pairs(), memory.changes(), data_folder().exists()) == ([], [], False)


@pytest.mark.parametrize(("version", "author"), [(1, ""), (2, "sales")])
def test_each_stored_version_opens(memory, shop, version, author):
    data_folder().mkdir()
    script = (DATA / "formats" / f"examples-{version}.sql").read_text("utf-8")
    execute(data_folder() / "examples.sqlite", script.format(database=shop.resolve()))
    assert [(e.question, e.sql, e.author) for e in memory.entries()] == [
        (QUESTION, "SELECT 42", author)
    ]
    assert rows(TextToSQL(shop, lm=Script("SELECT 0").lm)(QUESTION)) == [[42]]
    memory.add("KAC SATIS VAR", "SELECT 43")
    assert memory.pairs() == [("KAC SATIS VAR", "SELECT 43")]


def test_undo_restores_a_colleagues_entry(memory):
    theirs = memory.add(QUESTION, "SELECT 1", author="finance").entry
    mine = memory.add(QUESTION, "SELECT 2", author="sales")
    assert memory.add(QUESTION, "SELECT 2", author="sales") == mine  # a double click
    memory.undo(mine.id, "sales")
    assert memory.entries() == [theirs]
    assert [change.action for change in memory.changes()] == ["undo", "add", "add"]
    with pytest.raises(SorguError, match="changed again"):
        memory.undo(mine.id)


def test_a_removal_is_not_undone_over_a_newer_answer(memory):
    removal = memory.remove(memory.add(QUESTION, "SELECT 1").entry.id)
    memory.add(QUESTION, "SELECT 2")
    with pytest.raises(SorguError, match="changed again"):
        memory.undo(removal.id)


def test_a_proposal_counts_once_it_is_approved(memory):
    memory.add(QUESTION, "SELECT 1")
    proposal = memory.add(QUESTION, "SELECT 2", proposed=True, author="sales").entry
    assert (memory.pairs(), memory.entries("proposed")) == ([(QUESTION, "SELECT 1")], [proposal])
    memory.approve(proposal.id, "finance")
    assert [(entry.sql, entry.author) for entry in memory.entries(None)] == [("SELECT 2", "sales")]


def test_an_edit_is_checked_and_keeps_the_day(memory):
    entry = memory.add(QUESTION, "SELECT 1", today=date(2026, 2, 28)).entry
    with pytest.raises(SorguError, match="nope"):
        memory.edit(entry.id, QUESTION, "SELECT nope FROM sale")
    edited = memory.edit(entry.id, "Satış sayısı", "SELECT 2", "finance").entry
    assert (memory.entries(), edited.today, edited.id) == ([edited], entry.today, entry.id)


def test_names_that_differ_by_an_accent_are_two_entries(memory):
    for name in ("Gülşen", "Gülsen"):
        memory.add(f"{name} kim?", f"SELECT id FROM customer WHERE name = '{name}'")
    assert memory.forget("Gülsen kim?")
    assert [question for question, _ in memory.pairs()] == ["Gülşen kim?"]


def test_another_database_cannot_touch_an_entry(memory, firm):
    change = memory.add(QUESTION, "SELECT 1")
    other = RememberedQueries(firm)
    for action in (lambda: other.remove(change.entry.id), lambda: other.undo(change.id)):
        with pytest.raises(SorguError, match="no longer exists"):
            action()
