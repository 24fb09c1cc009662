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
    year: str = "EXTRACT(YEAR FROM {})"
    quarter: str = "TO_CHAR({0}, 'YYYY') || '-Q' || TO_CHAR({0}, 'Q')"
    month: str = "TO_CHAR({}, 'YYYY-MM')"
    week: str = "CAST(DATE_TRUNC('week', {}) AS DATE)"
    days_between: str = "({end} - {start})"
    seconds_between: str = (
        "EXTRACT(EPOCH FROM CAST({end} AS TIMESTAMP) - CAST({start} AS TIMESTAMP))"
    )
    json_text: str = "JSON_VALUE({sql}, {path})"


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
        year="STRFTIME('%Y', {})",
        quarter="STRFTIME('%Y', {0}) || '-Q' || ((STRFTIME('%m', {0}) + 2) / 3)",
        month="STRFTIME('%Y-%m', {})",
        week="DATE({}, '-6 days', 'weekday 1')",
        days_between="(JULIANDAY({end}) - JULIANDAY({start}))",
        seconds_between="(STRFTIME('%s', {end}) - STRFTIME('%s', {start}))",
        json_text="JSON_EXTRACT({sql}, {path})",
    ),
    "postgres": Engine(
        title="PostgreSQL",
        quotes_capitals=True,
        truncates_division=True,
        widens_sums=True,
        to_number="CAST({} AS NUMERIC)",
        to_text="CAST({} AS TEXT)",
        text_to_day="TO_DATE({}, {})",
        json_text="(CAST({sql} AS JSONB) ->> {key})",
    ),
    "mysql": Engine(
        title="MySQL",
        to_text="CAST({} AS CHAR)",
        to_day="DATE({})",
        text_to_day="DATE(STR_TO_DATE({}, {}))",
        seconds_to_day="DATE(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {} SECOND)",
        quarter="CONCAT(YEAR({0}), '-Q', QUARTER({0}))",
        month="DATE_FORMAT({}, '%Y-%m')",
        week="DATE_SUB({0}, INTERVAL WEEKDAY({0}) DAY)",
        days_between="DATEDIFF({end}, {start})",
        seconds_between="TIMESTAMPDIFF(SECOND, {start}, {end})",
        json_text="JSON_UNQUOTE(JSON_EXTRACT({sql}, {path}))",
    ),
    "duckdb": Engine(
        title="DuckDB",
        to_text="CAST({} AS TEXT)",
        text_to_day="CAST(STRPTIME({}, {}) AS DATE)",
        quarter="YEAR({0}) || '-Q' || QUARTER({0})",
        month="STRFTIME({}, '%Y-%m')",
        json_text="JSON_EXTRACT_STRING({sql}, {path})",
    ),
    "trino": Engine(
        title="Trino",
        quotes_non_ascii=True,
        has_catalogs=True,
        truncates_division=True,
        text_to_day="CAST(DATE_PARSE({}, {}) AS DATE)",
        seconds_to_day="CAST(FROM_UNIXTIME({}, 'UTC') AS DATE)",
        quarter="FORMAT('%d-Q%d', YEAR({0}), QUARTER({0}))",
        month="DATE_FORMAT({}, '%Y-%m')",
        days_between="DATE_DIFF('day', {start}, {end})",
        seconds_between="DATE_DIFF('second', CAST({start} AS TIMESTAMP), CAST({end} AS TIMESTAMP))",
        json_text="JSON_EXTRACT_SCALAR({sql}, {path})",
    ),
    "tsql": Engine(
        title="SQL Server",
        truncates_division=True,
        unicode_prefix="N",
        date_literal="CAST('{}' AS DATE)",
        seconds_to_day="CAST(DATEADD(DAY, {} / 86400, '19700101') AS DATE)",
        year="YEAR({})",
        quarter="CONCAT(YEAR({0}), '-Q', DATEPART(QUARTER, {0}))",
        month="FORMAT({}, 'yyyy-MM')",
        week="CAST(DATEADD(DAY, DATEDIFF(DAY, '19000101', {}) / 7 * 7, '19000101') AS DATE)",
        days_between="DATEDIFF(DAY, {start}, {end})",
        seconds_between="DATEDIFF(SECOND, {start}, {end})",
    ),
    "oracle": Engine(
        title="Oracle",
        quotes_capitals=True,  # SQLAlchemy reports a name that needs no quotes in lower case
        to_text="TO_CHAR({})",
        to_day="TRUNC({})",
        text_to_day="TRUNC(TO_DATE({}, {}))",
        seconds_to_day="TRUNC(DATE '1970-01-01' + {} / 86400)",
        week="TRUNC({}, 'IW')",
        seconds_between="((CAST({end} AS DATE) - CAST({start} AS DATE)) * 86400)",
    ),
}


def engine(dialect: str) -> Engine:
    """The record for sqlglot's name of a dialect."""
    return ENGINES.get(dialect) or Engine(title=dialect.title())
