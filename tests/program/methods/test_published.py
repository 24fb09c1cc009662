"""The presets are the published method, so their prompts are held to a recording."""

import json

import pytest

from sorgu import TextToSQL
from tests.support import DATA, Script

CASES = {
    "english": ("List the product titles", {}, ["SELECT title FROM product"]),
    "turkish": ("İzmir'de kaç müşteri var?", {}, ["SELECT count(*) FROM customer"]),
    "repairs": (
        "Which customers bought a hammer?",
        {},
        ["SELECT nope FROM customer", "SELECT name FROM customer WHERE id < 0", "NONE", "SELECT 1"],
    ),
    "hint and term": ("List each big sale", {"hint": "qty is in boxes"}, ["SELECT qty FROM sale"]),
    "history": (
        "Sadece 5'ten fazla olanlar",
        {"history": [("Satışları listele", "SELECT *\nFROM sale")]},
        ["SELECT * FROM sale WHERE qty > 5"],
    ),
}


def requests_of(path, preset, case):
    question, options, replies = CASES[case]
    script = Script(*replies, english="How many customers are in İzmir?")
    glossary = {"terms": {"big sale": "a sale of over ten"}}
    TextToSQL(path, lm=script.lm, preset=preset, glossary=glossary)(question, **options)
    return [[r.system, *(message.text for message in r.messages)] for r in script.requests]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("preset", ["standard", "enriched"])
def test_the_prompts_are_the_recorded_ones(shop, preset, case):
    recorded = json.loads((DATA / "preset_prompts.json").read_bytes())
    assert requests_of(shop, preset, case) == recorded[preset][case]


def test_the_instructions_name_the_engine(tmp_path):
    import duckdb

    with duckdb.connect(path := tmp_path / "shop.duckdb") as connection:
        connection.execute("CREATE TABLE product (title TEXT); INSERT INTO product VALUES ('a')")
    script = Script("SELECT title FROM product")
    TextToSQL(path, lm=script.lm, preset="standard")("List the product titles")
    assert script.requests[0].system.startswith("You are a DuckDB expert.")
