"""Files that users stored with an earlier release open whole."""

import json

import pytest

from sorgu import TextToSQL
from sorgu.paths import data_folder
from sorgu.weights import load_weights
from tests.support import DATA, Script, execute, rows

FORMATS = DATA / "formats"


def test_version_1(shop):
    data_folder().mkdir()
    examples = (FORMATS / "examples-1.sql").read_text("utf-8")
    execute(data_folder() / "examples.sqlite", examples.format(database=shop.resolve()))
    script = Script("SELECT qty FROM sale")
    program = TextToSQL(
        shop, lm=script.lm, glossary=FORMATS / "glossary-1.toml", weights=FORMATS / "weights-1.json"
    )
    program.load(FORMATS / "program-1.json")
    assert rows(program("Kaç satış var?")) == [[42]]
    assert program("List each big sale").status == "answered"
    assert (script.requests[0].system, program.settings.sample_rows) == ("Write stored SQL.", 2)
    for text in ("A stored demo?", "A stored description", "Units", "a stored term"):
        assert text in script.everything


def test_link_weights_of_version_1_still_link(shop):
    file = FORMATS / "links-1.json"
    stored, words = json.loads(file.read_bytes())["weights"]["words"], load_weights(file)["words"]
    assert words["plain"] == pytest.approx(stored["plain"] + stored["stem"] + stored["nearer"])
    assert words["spelling"] == stored["spelling"]
    found = TextToSQL(shop, weights=file).retrieve("İzmir'de kaç müşteri var?")
    assert (found.tables, found.values[0].value) == (["customer"], "İzmir")


def test_weights_of_version_2(shop):
    program = TextToSQL(shop, lm=Script("SELECT 1").lm, weights=FORMATS / "weights-2.json")
    assert load_weights(FORMATS / "weights-2.json")["shapes"]  # a retired stage, which still loads
    assert program.retrieve("How many customers are there?").tables == ["customer"]
