"""Questions with gold SQL, as DSPy examples."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

import dspy
from sqlglot import exp

from sorgu.database import Database, Result
from sorgu.errors import InputError, LimitError, QueryError
from sorgu.evals.records import Record, header, read_records
from sorgu.sql.names import physical_tables, stored
from sorgu.sql.parse import parse_query

QUESTION = ("question", "soru", "question_tr")
QUERY = ("query", "sql", "gold", "gold_sql", "sql_query", "sorgu")
DATABASE = ("db_id", "database", "db", "veritabani")
HINT = ("evidence", "hint", "ipucu")

SCORED_ROWS = 2_000_000
_SUFFIXES = (".sqlite", ".db", ".sqlite3", ".duckdb")
log = logging.getLogger("sorgu")


def load_examples(
    path: str | Path,
    databases: str | Path,
    question_field: str | None = None,
    rows: slice = slice(None),
    english_field: str | None = None,
) -> list[dspy.Example]:
    """Read questions. `databases` is one database, or a folder of them by the rows' `db_id`.

    It may also be a URL, in which `{db_id}` stands for each row's.

    An example has the inputs `question`, `database` and `hint`, and the labels `query`, `tables`
    and `gold_empty`. A row whose gold query does not run is logged and left out.
    `english_field` adds the label `english`, for translation demos.
    """
    path = Path(path)
    questions = (header(question_field),) if question_field else QUESTION
    examples = []
    for number, (place, record) in list(enumerate(read_records(path, [questions, QUERY])))[rows]:
        question, query = _cell(record, questions), _cell(record, QUERY)
        if not question or not query:
            log.warning("%s, %s, is left out: it lacks a question or its SQL.", path.name, place)
            continue
        name = _cell(record, DATABASE)
        if "://" in (source := str(databases)):
            source = source.replace("{db_id}", quote(name, safe=""))
        else:
            file = _locate(Path(databases), name, f"{path}, {place},")
            source, name = str(file), file.stem
        try:
            gold = run_whole(source, query)
        except QueryError as error:
            log.warning("%s, %s, is left out: its gold query fails: %s", path.name, place, error)
            continue
        schema, nodes = scoring_database(source).schema, physical_tables(parse(source, query))
        tables = [table.name if (table := stored(n, schema)) else n.name for n in nodes]
        example = dspy.Example(
            row=number,
            db_id=name,
            question=question,
            database=source,
            hint=_cell(record, HINT),
            query=query,
            tables=list(dict.fromkeys(tables)),
            gold_empty=not gold.records,
            english=_cell(record, (header(english_field),)) if english_field else "",
        )
        examples.append(example.with_inputs("question", "database", "hint"))
    if not examples:
        raise InputError(f"{path} has no question whose gold query runs.")
    return examples


@lru_cache(maxsize=512)
def scoring_database(path: str) -> Database:
    return Database(path, timeout=60, max_rows=SCORED_ROWS)


def parse(database: str, sql: str) -> exp.Query:
    return parse_query(sql, scoring_database(database).dialect)


def run_whole(database: str, sql: str) -> Result:
    """Every row of a query. Cut rows are never scored."""
    result = scoring_database(database).run(sql)
    if result.truncated:
        raise LimitError("The result is too large to compare.", sql)
    return result


def _cell(record: Record, names: Sequence[str]) -> str:
    name = next((name for name in names if name in record), "")
    return str(record.get(name) or "").strip()


def _locate(databases: Path, name: str, where: str) -> Path:
    if databases.is_file():
        return databases.resolve()
    if not databases.is_dir():
        raise InputError(f"There is no database or folder at {databases}.")
    if name:
        files = [databases / name / f"{name}{suffix}" for suffix in _SUFFIXES]
        files += [databases / f"{name}{suffix}" for suffix in (*_SUFFIXES, "")]
    else:
        files = [file for suffix in _SUFFIXES for file in databases.rglob(f"*{suffix}")]
        if len(files) != 1:
            raise InputError(f"{where} has no db_id, and {databases} holds {len(files)} databases.")
    if found := next((file for file in files if file.is_file()), None):
        return found.resolve()
    raise InputError(f"{where} names the database {name!r}, which is not in {databases}.")
