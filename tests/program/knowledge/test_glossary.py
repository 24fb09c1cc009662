from datetime import date

import pytest

from sorgu import SorguError
from sorgu.knowledge.glossary import load_glossary
from sorgu.retrievers.catalog import Catalog, Column, Key, Table
from tests.support import DATA

FILE = DATA / "formats" / "glossary-2.toml"


def bound(database, source=FILE):
    glossary = load_glossary(source)
    catalog = glossary.describe(database.schema)
    return glossary.within(catalog, database.dialect), catalog


def test_the_catalog_gains_joins_labels_units_and_dates(firm):
    load_glossary(FILE).check(firm.schema, firm.dialect, firm.compile_error)
    glossary, catalog = bound(firm)
    assert [table.name for table in catalog.tables] == ["crd", "hdr", "lin"]
    assert catalog["hdr"].keys == (Key("hdr", ("cref",), "crd", ("ref",)),)
    assert catalog["hdr"].column("typ").labels == ((7, "Satış"), (8, "İade"))
    assert (catalog["hdr"].main_date, catalog["lin"].column("net").unit) == ("dt", "TL")
    assert [join.condition for join in glossary.joins] == ["", "lin.knd = 1"]
    assert glossary.known_columns["lin"] == {"href", "knd", "net"}
    assert glossary.instructions == ["Amounts are in lira."]


def test_a_term_brings_its_sql_and_tables(firm):
    glossary, _ = bound(firm)
    late, revenue = glossary.terms_in("Hasılatın vadesi geçmiş kısmı", date(2026, 3, 1))
    assert (late.sql, late.span) == ("hdr.dt < '2026-03-01'", (10, 23))
    assert revenue.sql == "SUM(CASE WHEN hdr.typ = 8 THEN -lin.net ELSE lin.net END)"
    assert (revenue.where, revenue.tables) == ("lin.knd = 1", ("lin", "hdr"))
    assert glossary.terms_in("sadık müşteriler")[0].tables == ("crd", "hdr")


def test_the_last_hour_counts_from_now_and_not_from_midnight(firm):
    glossary, _ = bound(firm, {"filters": {"yeni": "hdr.dt > datetime('now', '-1 hour')"}})
    assert "'now'" in glossary.terms(date.today())[0].sql
    assert "'2020-03-01'" in glossary.terms(date(2020, 3, 1))[0].sql


def test_a_reader_sees_only_the_first_wording_of_a_label(firm):
    labels = {"1": "mont, kaban", "2": "satış, peşin", "3": "satış, vadeli", "4": "%0,5"}
    glossary = load_glossary(
        {"tables": {"t": {"columns": {"c": {"labels": labels | {"5": "Gıda, içecek"}}}}}}
    )
    column = Column("c", "INTEGER", labels=((5, "Gıda, içecek"),))
    [column] = glossary.describe(Catalog((Table("t", (column,)),)))["t"].columns
    assert column.shown_labels == labels | {"1": "mont", "5": "Gıda, içecek"}
    assert dict(column.labels)[1] == "mont, kaban"


def test_terms_that_only_share_a_word_follow_those_that_are_used(firm):
    near = bound(firm)[0].terms_near("Vadesi yaklaşan ciro")
    assert [term.name for term in near] == ["ciro", "vadesi geçmiş"]


def test_entries_about_hidden_columns_are_passed_over(firm):
    hidden = firm.adjusted(exclude=["lin.net", "hdr.cnc"])
    glossary, _ = bound(hidden)
    assert (glossary.terms_in("ciro"), glossary.rules_for(["hdr"])) == ([], [])
    assert glossary.examples_for("iadeler", hidden.compile_error) == []


def test_the_nearest_saved_query_is_offered_as_of_today(firm):
    glossary, _ = bound(firm)
    [(title, sql)] = glossary.examples_for("Dünkü iadeler", firm.compile_error, date(2026, 3, 1))
    assert (title, sql[-18:]) == ("İade listesi", "date('2026-03-01')")
    assert glossary.examples_for("Kaç müşteri var?", firm.compile_error) == []


@pytest.mark.parametrize(
    ("sql", "missed"),
    [
        ("SELECT count(*) FROM hdr", ["hdr.cnc = 0"]),
        ("SELECT count(*) FROM hdr WHERE cnc = 0", []),
        ("SELECT count(*) FROM HDR h WHERE H.CNC = 1", []),
        ("SELECT cnc, count(*) FROM hdr GROUP BY 1", []),
        ("SELECT avg(CASE WHEN cnc THEN 1.0 ELSE 0 END) FROM hdr", []),
        ("WITH a AS (SELECT * FROM hdr) SELECT dt FROM a WHERE NOT cnc", []),
        ("SELECT dt FROM hdr WHERE cnc = 0 AND dt = (SELECT max(dt) FROM hdr)", ["hdr.cnc = 0"]),
        ("SELECT dt FROM hdr WHERE cnc = 0 UNION SELECT dt FROM hdr", ["hdr.cnc = 0"]),
        ("SELECT dt FROM hdr WHERE ref = 4", []),
        ("SELECT ttl FROM crd", ["crd.del = 0"]),
        ("SELECT ttl FROM crd c JOIN hdr h ON h.cref = c.ref AND h.cnc = 0", []),
        ("SELECT ttl FROM crd c LEFT JOIN hdr h ON cref = c.ref AND cnc = 0", ["crd.del = 0"]),
        ("SELECT net FROM lin JOIN hdr ON href = hdr.ref", ["hdr.cnc = 0"]),
    ],
)
def test_a_missed_rule_is_a_finding(firm, sql, missed):
    glossary, catalog = bound(firm)
    findings = glossary.findings(sql, catalog, "sqlite", "Kaç tane?")
    assert len(findings) == len(missed)
    assert all(rule in finding for rule, finding in zip(missed, findings, strict=True))


def test_the_question_may_lift_a_rule(firm):
    glossary, catalog = bound(firm)
    assert not glossary.findings("SELECT count(*) FROM hdr", catalog, "sqlite", "İptaller dahil")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"tables": {"x*": "a"}}, r"tables.x\*: 'x\*' is not a table"),
        ({"tables": {"hdr": {"main_date": "day"}}}, "tables.hdr.main_date: hdr.day is no column"),
        ({"tables": {"*": {"rules": "gone = 0"}}}, r"tables.\*.rules \(gone = 0\)"),
        ({"tables": {"hdr": {"joins": "cref = ref"}}}, "tables.hdr.joins .* needs its table"),
        ({"tables": {"hdr": {"joins": "cref > 1"}}}, "a join is written as"),
        ({"metrics": {"ciro": "SUM(lin.nett)"}}, "metrics.ciro: lin.nett is no column"),
        ({"metrics": {"ciro": "lin.net"}}, "metrics.ciro: a metric needs an aggregate"),
        ({"metrics": {"ciro": "SUMM(lin.net)"}}, "metrics.ciro: .*SUMM"),
        ({"filters": {"a": {"sql": "knd = 1", "tables": ["lin", "crd"]}}}, "in both lin and crd"),
        ({"filters": {"a": "1; DROP TABLE lin"}}, "filters.a: Only a query that reads"),
        ({"filters": {"a": "net FROM lin"}}, "filters.a: .* not one SQL expression"),
        ({"terms": {"a": {"description": "b", "tables": "c"}}}, "terms.a: 'c' is not a table"),
        ({"examples": [{"question": "Q", "sql": "SELECT a FROM b"}]}, r"example 1 \(Q\)"),
        ({"tables": {"*": {"ignore": True}}}, "ignores every table"),
        (
            {"tables": {"lin": {"ignore": True}}, "filters": {"a": "lin.net > 0"}},
            "reads lin, which",
        ),
        ({"version": 3}, "version is 3"),
    ],
)
def test_a_mistake_names_its_entry(firm, entries, cause):
    with pytest.raises(SorguError, match=cause):
        load_glossary(entries).check(firm.schema, firm.dialect, firm.compile_error)
