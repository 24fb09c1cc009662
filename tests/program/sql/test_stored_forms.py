import sqlite3
from contextlib import closing
from datetime import date

import duckdb
import pytest

from sorgu.retrievers.catalog import Column, Kind, Profile
from sorgu.sql import stored_forms
from sorgu.sql.names import literal

# Each holds Sunday 1 February 2026.
DATES = [
    ("DATE", "2026-02-01", Kind.DATE, ""),
    ("TEXT", "2026-02-01", Kind.DATE, ""),
    ("TIMESTAMP", "2026-02-01 23:10:00", Kind.TIMESTAMP, ""),
    ("TEXT", "01.02.2026", Kind.DATE_AS_TEXT, "%d.%m.%Y"),
    ("TEXT", "1.2.2026", Kind.DATE_AS_TEXT, "%d.%m.%Y"),
    ("TEXT", "02/01/26", Kind.DATE_AS_TEXT, "%m/%d/%y"),
    ("TEXT", "01.02.2026 23:10", Kind.DATE_AS_TEXT, "%d.%m.%Y %H:%M"),
    ("INTEGER", 20260201, Kind.DATE_AS_TEXT, "%Y%m%d"),
    ("BIGINT", 1769987400, Kind.EPOCH_SECONDS, ""),
    ("BIGINT", 1769987400000, Kind.EPOCH_MILLISECONDS, ""),
]
NUMBERS = {"1.234,5": "51.459,75", "1,234.5": "51,459.75", "1234,5": "51459,75"}


@pytest.fixture(params=["sqlite", "duckdb"])
def engine(request):
    """A dialect, and a way to select expressions from a table of one cell."""
    client = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")

    def select(column, *expressions):
        client.execute(f"CREATE TABLE t (c {column.type})")
        client.execute(f"INSERT INTO t VALUES ({literal(column.pool[0])})")
        return client.execute(f"SELECT {', '.join(expressions)} FROM t").fetchone()

    with closing(client):
        yield request.param, select


@pytest.mark.parametrize(("declared", "cell", "kind", "form"), DATES)
def test_a_date_is_read_in_any_form(engine, declared, cell, kind, form):
    dialect, select = engine
    column = Column("c", declared, pool=(cell,), profile=Profile(kind, form))
    first, second = date(2026, 2, 1), date(2026, 2, 2)
    grains = ("day", "week", "month", "quarter", "year")
    buckets = [stored_forms.time_bucket("c", column, grain, dialect) for grain in grains]
    ranges = [(first, second), (None, first), (second, None)]
    tests = [stored_forms.in_range("c", column, *ends, dialect) for ends in ranges]
    start = stored_forms.date_literal(date(2026, 1, 1), dialect)
    days = stored_forms.days_between(start, buckets[0], dialect)
    row = select(column, *buckets, *tests, days)
    assert list(map(str, row[:5])) == ["2026-02-01", "2026-01-26", "2026-02", "2026-Q1", "2026"]
    assert tuple(row[5:]) == (True, False, False, 31)


@pytest.mark.parametrize(("form", "cell"), NUMBERS.items())
def test_a_number_is_read_in_any_form(engine, form, cell):
    dialect, select = engine
    column = Column("c", "TEXT", pool=(cell, ""), profile=Profile(Kind.NUMBER_AS_TEXT, form))
    assert select(column, stored_forms.as_number("c", column, dialect))[0] == 51459.75


def test_seconds_and_json(engine):
    dialect, select = engine
    seconds = stored_forms.seconds_between(
        "'2026-02-01 23:59:00'", "'2026-02-02 00:01:00'", dialect
    )
    column = Column("c", "TEXT", pool=('{"teslim yeri": "Bursa"}',))
    city = stored_forms.json_text("c", "teslim yeri", dialect)
    assert tuple(select(column, seconds, city)) == (120, "Bursa")
