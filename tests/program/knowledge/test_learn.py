import json
import tomllib

import pytest

from sorgu import Database, SorguError
from sorgu.knowledge.glossary import load_glossary
from sorgu.knowledge.learn import Teacher, learn
from sorgu.knowledge.learn.draft import flattened
from sorgu.knowledge.learn.passwords import screened_prose
from sorgu.knowledge.learn.scripts import split_script
from sorgu.retrievers.profiles import profiled
from tests.support import DATA, Cut, Script, execute

REPORTS = """\
-- The firm's saved reports

-- R1 Aylık ciro
SELECT substr(h.dt, 1, 7) AS ay, SUM(CASE WHEN typ = 8 THEN -net ELSE net END) AS Ciro
FROM hdr h JOIN lin l ON l.href = h.ref
WHERE cnc = 0 AND l.knd = 1 AND dt >= '2026-01-01' GROUP BY 1;

-- Fatura listesi
SELECT c.ttl AS "Müşteri", CASE typ WHEN 7 THEN 'Satış' WHEN 8 THEN 'İade' END AS tür,
       c.cty -- şehir
FROM hdr h, crd c WHERE c.ref = h.cref AND h.cnc = 0 AND h.dt > :start;

-- İadeler
SELECT dt FROM hdr WHERE cnc <> 1 AND typ = 8;

-- Eski prim raporu
SELECT prim FROM rep;

-- Giriş denemesi
SELECT ttl, pwd, 'canary-1' FROM crd;
"""
OSSIE = """
version: 0.2.0.dev0
semantic_model:
  - name: sales
    ai_context: {instructions: Amounts are in lira.}
    datasets:
      - name: invoices
        source: warehouse.main.HDR
        ai_context: {synonyms: [fatura]}
        fields:
          - name: issued
            expression: {dialects: [{dialect: ANSI_SQL, expression: dt}]}
            dimension: {is_time: true}
          - {name: id, expression: {dialects: [{dialect: ANSI_SQL, expression: ref}]}}
      - name: lines
        source: lin
        fields:
          - name: gross
            expression: {dialects: [{dialect: SNOWFLAKE, expression: "NVL(net, 0) + 1"}]}
      - {name: gone, source: SELECT * FROM main.hdr}
    relationships:
      - {name: r, from: lines, to: invoices, from_columns: [href], to_columns: [id]}
    metrics:
      - name: gross_total
        expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(lines.gross * 2)}]}
      - {name: cube, expression: {dialects: [{dialect: MDX, expression: "[Measures].[X]"}]}}
"""


@pytest.fixture
def run(firm_path, tmp_path):
    """Learn from files given by name and text. Returns the report and the glossary's content."""

    def run(files, script=None):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        database, out = Database(firm_path), tmp_path / "glossary.toml"
        teacher = script and Teacher(call=lambda ask: ask(script.lm), window=32_000)
        catalog = profiled(database.catalog(4, values=True))
        learnt = learn(database, catalog, [tmp_path / name for name in files], out, teacher)
        if not learnt.faults:
            load_glossary(out).check(database.schema, "sqlite", database.compile_error)
        return learnt, tomllib.loads(out.read_text("utf-8"))

    return run


def test_saved_sql_teaches_joins_rules_labels_words_and_metrics(run):
    learnt, glossary = run({"reports.sql": REPORTS})
    assert learnt.skipped == ["reports.sql:17 (Eski prim raporu): no such table: rep."]
    header = glossary["tables"]["hdr"]
    assert header["joins"] == [{"on": "cref = crd.ref", "source": "reports.sql:9"}]
    assert ([rule["keep"] for rule in header["rules"]], header["main_date"]) == (["cnc = 0"], "dt")
    assert header["columns"]["typ"]["labels"] == {"7": "Satış", "8": "İade"}
    assert glossary["tables"]["crd"]["synonyms"] == ["müşteri"]
    assert glossary["tables"]["crd"]["columns"]["cty"]["synonyms"] == ["şehir"]
    assert glossary["metrics"]["ciro"] == {
        "description": "As in “Aylık ciro”",
        "tables": ["lin", "hdr"],
        "sql": "SUM(CASE WHEN typ = 8 THEN -net ELSE net END)",
        "where": "knd = 1",
        "source": "reports.sql:4",
    }
    assert glossary["filters"]["iadeler"]["sql"] == "cnc <> 1 AND typ = 8"
    assert [example["question"] for example in glossary["examples"]] == ["Aylık ciro", "İadeler"]
    assert "canary" not in str(glossary)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pairs.jsonl", '{"question": "Kaç fatura?", "query": "SELECT count(*) FROM hdr"}\n'),
        ("pairs.csv", "\ufeffSoru;SQL\r\nKaç fatura?;SELECT count(*) FROM hdr\r\n"),
        ("pairs.yaml", "- {question: 'Kaç fatura?', sql: SELECT count(*) FROM hdr}"),
    ],
)
def test_pairs_become_examples(run, name, text):
    [example] = run({name: text})[1]["examples"]
    assert (example["question"], example["sql"]) == ("Kaç fatura?", "SELECT count(*) FROM hdr")
    assert example["source"].startswith(f"{name}:")


@pytest.mark.parametrize(
    ("report", "where"),
    [
        ("FROM hdr WHERE dt < date('now')", "dt < DATE('now')"),
        ("FROM hdr WHERE dt > date('now', '-7 days') AND typ = 7", "typ = 7"),
        ("FROM hdr JOIN crd ON cref = crd.ref WHERE ttl LIKE 'A%'", "ttl LIKE 'A%'"),
        ("FROM hdr JOIN crd ON cref = crd.ref WHERE ttl = 'Ada Gıda'", None),
        ("FROM crd LEFT JOIN hdr ON cref = crd.ref AND typ = 7", "typ = 7"),
        ("FROM hdr LEFT JOIN crd ON cref = crd.ref AND del = 0", None),
    ],
)
def test_a_metric_keeps_its_conditions_but_not_one_runs_parameters(run, report, where):
    _, glossary = run({"a.sql": f"SELECT count(dt) AS adet {report}"})
    assert glossary["metrics"]["adet"].get("where") == where


def test_an_ossie_model(run):
    learnt, glossary = run({"model.yaml": OSSIE})
    assert [line.partition(":")[0] for line in learnt.skipped] == [
        "model.yaml, dataset gone",
        "model.yaml, metric cube",
    ]
    assert glossary["instructions"][0]["text"] == "Amounts are in lira."
    assert glossary["metrics"]["gross total"]["sql"] == "SUM((COALESCE(lin.net, 0) + 1) * 2)"
    assert glossary["tables"]["lin"]["joins"][0]["on"] == "href = hdr.ref"
    assert glossary["tables"]["hdr"]["synonyms"] == ["invoices", "fatura"]


def test_the_data_alone_shows_deleted_rows_and_units(run, firm_path):
    execute(firm_path, "CREATE TABLE fee (fee_cents, deleted_at); INSERT INTO fee VALUES (5, NULL)")
    fee = run({})[1]["tables"]["fee"]
    assert (fee["rules"][0]["keep"], fee["columns"]["fee_cents"]["unit"]) == (
        "deleted_at IS NULL",
        "cents",
    )


def test_a_models_proposals_are_run_before_they_are_kept(run):
    reply = {
        "tables": {
            "HDR": {
                "synonyms": "fatura",
                "joins": ["cref = crd.ref", "typ = crd.ref", "ref = lin.href"],
                "rules": ["cnc = 0", "cnc = 5"],
                "columns": {"nope": "x", "typ": {"labels": {"7": "Satış"}}},
            },
            "crd": {"rules": "del = 0", "columns": {"pwd": {"labels": {"canary-9": "x"}}}},
        },
        "metrics": {"adet": "COUNT(hdr.ref)", "bozuk": "SUM(hdr.tutar)", "biçimsiz": [1]},
        "filters": {"yazar": "1; DELETE FROM hdr", "taşar": "abs(-9223372036854775808) = hdr.typ"},
        "ignore": ["*_bak", "h*"],
    }
    script = Script(f"<glossary>\n```json\n{json.dumps(reply)}\n```\n</glossary>")
    notes = "Fatura hdr'dedir.\n**Şifre:** `canary-7`\npostgresql://rapor:canary-8@db/firma"
    learnt, glossary = run({"notes.md": notes, "reports.sql": REPORTS}, script)
    header = glossary["tables"]["hdr"]
    assert [join["on"] for join in header["joins"]] == ["cref = crd.ref"]
    assert [rule["keep"] for rule in header["rules"]] == ["cnc = 0"]
    assert glossary["tables"]["crd"]["rules"][0]["except_lookups"]  # no invoice refers to one
    assert "except_lookups" not in header["rules"][0]
    assert (header["synonyms"], list(glossary["metrics"])) == (["fatura"], ["adet"])
    assert glossary["tables"]["*_bak"] == {"ignore": True, "source": "notes.md (model)"}
    assert "h*" not in glossary["tables"] and "filters" not in glossary
    assert any("metrics.bozuk: hdr.tutar is no column" in line for line in learnt.skipped)
    assert "Fatura hdr'dedir" in script.everything
    assert "canary" not in script.everything + str(glossary)


@pytest.mark.parametrize(
    "passage",
    [
        "Veritabanı şifresi Canary123!x olarak ayarlandı.",
        "The password is canary.",
        "Sunucuya canary! parolasıyla bağlanın.",
        "VERİTABANI ŞİFRESİ canary",
        "Sifre: plain canary words.",
        "The password of the account on srv001 is\ncanary, as before.",
        "Şifre geçen ay değişti. Yenisi Canary123 oldu.",
        "Canary123 yazın. Bu, sunucunun parolasıdır.",
        "The passwords of the two servers are these:\n\n- live canary\n- test canary",
        "Şifreler\n--------\nrapor canary\nyönetici canary",
        "## Şifreler\n\nRapor için canary.\n\n### Test\n\ncanary",
        "| Kullanıcı | Parola |\n|---|---|\n| rapor | canary |\n| admin | canary |",
        "API\u00a0anahtarı canary olarak girilir.",
    ],
)
def test_a_password_in_prose_is_withheld(passage):
    text, lines = screened_prose(f"\nCiro KDV hariçtir.\n\n{passage}\n\n## İade\nİade 8'dir.")
    assert "canary" not in text.lower()
    assert text.startswith("Ciro KDV hariçtir.\n\n") and text.endswith("## İade\nİade 8'dir.")
    assert lines == [4]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Ciro nettir. Şifre canary olur. İade 8'dir.", "Ciro nettir. ****** İade 8'dir."),
        ("| a | ad |\n| pwd | şifre |\n| ADRES2 | il |", "| a | ad |\n******\n| ADRES2 | il |"),
        ("Ciro nettir.\u00a0Şifre canary olur.", "Ciro nettir.\u00a0******"),
        ("- pwd: kullanıcının şifresi\n- cty: şehir", "******\n- cty: şehir"),
    ],
)
def test_what_stands_beside_a_password_is_kept(text, kept):
    assert screened_prose(text)[0] == kept


def test_no_source_carries_a_password_to_the_model_or_the_glossary(run):
    script = Script('<glossary>{"terms": {"a": "b"}}</glossary>')
    files = {
        "notes.md": "Fatura hdr'dedir.\nVeritabanı şifresi canary olarak ayarlandı.",
        "şifreler.txt": "rapor canary",
        "a.sql": "-- The password is canary\nSELECT dt FROM hdr;\n"
        "SELECT dt, -- parolası canary\n typ FROM hdr;",
        "model.yaml": OSSIE.replace("in lira.", "in lira. The password is canary."),
    }
    learnt, glossary = run(files, script)
    assert "Fatura hdr'dedir" in script.everything
    assert "canary" not in script.everything + str(glossary) + str(learnt.skipped)
    withheld = [line.split(": ")[0] for line in learnt.skipped if "password" in line]
    assert withheld == ["notes.md:2", "şifreler.txt"]


def test_a_reply_that_is_cut_off_gives_only_its_whole_entries(run):
    cut = '{"filters": {"a": {"sql": "hdr.typ = 7"}, "b": {"sql": "hdr.typ = 8'
    learnt, glossary = run({}, Script(Cut(f"<glossary>{cut}")))
    assert list(glossary["filters"]) == ["a"]
    assert "cut off" in learnt.skipped[0]
    with pytest.raises(SorguError, match="no glossary"):
        run({}, Script("I cannot help with that."))


def test_learning_again_keeps_edits_deletions_and_comments(run, tmp_path, firm_path):
    path = tmp_path / "glossary.toml"
    path.write_text('version = 1\n[tables]\nlin = "Satırlar"  # mine\n[terms]\na = "b"\n', "utf-8")
    assert run({"reports.sql": REPORTS})[1]["tables"]["lin"]["description"] == "Satırlar"
    first = path.read_text("utf-8")
    run({"reports.sql": REPORTS})
    assert path.read_text("utf-8") == first

    lines = [line for line in first.splitlines() if 'cnc = 0"' not in line or "keep" not in line]
    text = "\n".join(lines).replace('where = "knd = 1"', '# Finance agreed.\nwhere = "knd < 3"')
    path.write_text(text, "utf-8")
    more = (
        REPORTS.replace("'İade'", "'Geri'")
        + "SELECT count(*) AS kart_sayısı FROM crd WHERE knd = 1;"
    )
    _, glossary = run({"reports.sql": more})
    assert glossary["metrics"]["ciro"]["where"] == "knd < 3"
    assert not glossary["tables"]["hdr"]["rules"]
    assert glossary["tables"]["hdr"]["columns"]["typ"]["labels"]["8"] == "Geri"
    assert "kart sayısı" in glossary["metrics"]
    assert all(comment in path.read_text("utf-8") for comment in ("# mine", "# Finance agreed."))

    execute(firm_path, "ALTER TABLE lin DROP net; ALTER TABLE crd DROP cty")
    learnt, glossary = run({})
    assert learnt.faults == ["metrics.ciro: lin.net is no column."]
    assert "cty" not in glossary["tables"]["crd"]["columns"]
    assert "iadeler" in glossary["filters"]


@pytest.mark.parametrize(
    "text",
    [
        (DATA / "formats" / "glossary-2.toml").read_text("utf-8"),
        'metrics.Ciro = "SUM(lin.net)"\n[tables.HDR]\nrules = "typ > 0"\ncolumns.dt.unit = "day"',
        'tables = { hdr = { columns = { TYP = "Kind" } } }\nexamples = ["SELECT 1"]',
        '[tables.hdr.columns]\ndt = "Day"\n[terms]\na = "b"\n[tables.lin]\nsynonyms = ["satır"]',
    ],
    ids=["whole", "dotted", "inline", "scattered"],
)
def test_a_handwritten_file_only_gains_entries(run, tmp_path, text):
    (tmp_path / "glossary.toml").write_text(text, "utf-8")
    learnt, glossary = run({"reports.sql": REPORTS})
    entries = dict(flattened(glossary))
    written = {path: fields for path, fields in flattened(tomllib.loads(text)) if fields}
    assert (learnt.faults, {path: entries[path] for path in written}) == ([], written)
    assert len(glossary["metrics"]) == 1 and "iadeler" in glossary["filters"]
    assert [name.lower() for name in glossary["tables"]].count("hdr") == 1
    assert run({"reports.sql": REPORTS})[1] == glossary


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("SELECT ';'; -- one\n/* R2 Two */ SELECT 2", [("", "SELECT ';'"), ("Two", "SELECT 2")]),
        ("SELECT 1\nGO\n-- it's two\nSELECT 2\ngo", [("", "SELECT 1"), ("it's two", "SELECT 2")]),
        ("SELECT 1\n\n-- Two\nSELECT 2", [("", "SELECT 1"), ("Two", "SELECT 2")]),
        ("SELECT 1 UNION\n\nSELECT 2", [("all sales", "SELECT 1 UNION\n\nSELECT 2")]),
        ("WITH a AS (SELECT 1)\n\nSELECT 2", [("all sales", "WITH a AS (SELECT 1)\n\nSELECT 2")]),
        ("CREATE OR REPLACE VIEW open_orders AS SELECT 1;", [("open orders", "SELECT 1")]),
    ],
)
def test_a_script_is_cut_into_titled_queries(script, expected):
    assert [(query.title, query.sql) for query in split_script(script, "all_sales.sql")] == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.docx", "x", "save it as one of"),
        ("a.json", "{", "is not JSON"),
        ("a.yaml", "x: 1", "`question` and `sql`"),
        ("a.yaml", "semantic_model: [{name: a}]", "a.yaml is wrong at datasets"),
    ],
)
def test_a_source_that_cannot_be_read_is_named(run, name, text, cause):
    with pytest.raises(SorguError, match=cause):
        run({name: text})
