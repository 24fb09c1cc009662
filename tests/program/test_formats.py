"""Files that users stored with an earlier release open whole."""

from sorgu import TextToSQL
from sorgu.paths import data_folder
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
    assert program("List each big sale").confidence == 0.5
    assert (script.requests[0].system, program.settings.sample_rows) == ("Write stored SQL.", 2)
    for text in ("A stored demo?", "A stored description", "Units", "a stored term"):
        assert text in script.everything
