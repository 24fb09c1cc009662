"""What differs between database engines: one record for each."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Engine:
    """The defaults are standard SQL. In a template, `{}` stands for an expression."""

    title: str
    quotes_capitals: bool = False  # a bare name changes case, so one with capitals needs quotes
    quotes_non_ascii: bool = False
    has_catalogs: bool = False  # a table's schema is "catalog.schema"
    truncates_division: bool = False  # 1 / 2 is 0
    widens_sums: bool = False  # the sum of 64-bit whole numbers is a decimal
    has_date_type: bool = True
    like_ignores_case: bool = False  # for ASCII letters alone
    unicode_prefix: str = ""  # without which a literal loses its Turkish letters
    date_literal: str = "DATE '{}'"
    to_number: str = "CAST({} AS DECIMAL(38, 6))"
    to_text: str = "CAST({} AS VARCHAR(30))"
    to_day: str = "CAST({} AS DATE)"
    text_to_day: str = ""  # takes a format too; without one, the text is cut up and rejoined
    seconds_to_day: str = "CAST(TIMESTAMP '1970-01-01 00:00:00' + {} * INTERVAL '1' SECOND AS DATE)"


ENGINES = {
    "sqlite": Engine(
        title="SQLite",
        truncates_division=True,
        has_date_type=False,
        like_ignores_case=True,
        date_literal="'{}'",
        to_number="CAST({} AS REAL)",
        to_text="CAST({} AS TEXT)",
        to_day="DATE({})",
        seconds_to_day="DATE({}, 'unixepoch')",
    ),
    "postgres": Engine(
        title="PostgreSQL",
        quotes_capitals=True,
        truncates_division=True,
        widens_sums=True,
        to_number="CAST({} AS NUMERIC)",
        to_text="CAST({} AS TEXT)",
        text_to_day="TO_DATE({}, {})",
    ),
    "mysql": Engine(
        title="MySQL",
        to_text="CAST({} AS CHAR)",
        to_day="DATE({})",
        text_to_day="DATE(STR_TO_DATE({}, {}))",
        seconds_to_day="DATE(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {} SECOND)",
    ),
    "duckdb": Engine(
        title="DuckDB",
        to_text="CAST({} AS TEXT)",
        text_to_day="CAST(STRPTIME({}, {}) AS DATE)",
        seconds_to_day="CAST(EPOCH_MS(CAST({} AS BIGINT) * 1000) AS DATE)",
    ),
    "trino": Engine(
        title="Trino",
        quotes_non_ascii=True,
        has_catalogs=True,
        truncates_division=True,
        text_to_day="CAST(DATE_PARSE({}, {}) AS DATE)",
        seconds_to_day="CAST(FROM_UNIXTIME({}, 'UTC') AS DATE)",
    ),
    "tsql": Engine(
        title="SQL Server",
        truncates_division=True,
        unicode_prefix="N",
        date_literal="CAST('{}' AS DATE)",
        seconds_to_day="CAST(DATEADD(DAY, {} / 86400, '19700101') AS DATE)",
    ),
    "oracle": Engine(
        title="Oracle",
        quotes_capitals=True,  # SQLAlchemy reports a name that needs no quotes in lower case
        to_text="TO_CHAR({})",
        to_day="TRUNC({})",
        text_to_day="TRUNC(TO_DATE({}, {}))",
        seconds_to_day="TRUNC(DATE '1970-01-01' + {} / 86400)",
    ),
}


def engine(dialect: str) -> Engine:
    """The record for sqlglot's name of a dialect."""
    return ENGINES.get(dialect) or Engine(title=dialect.title())
