"""Questions with gold SQL, as DSPy examples."""

import json
import logging
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import dspy
from sqlglot import exp

from sorgu.database import Database, Result
from sorgu.database.files.records import Record, header, read_records
from sorgu.errors import InputError, LimitError, QueryError
from sorgu.question import checked_day, checked_turns
from sorgu.retrievers.language.numbers import read_date
from sorgu.sql.names import physical_tables, stored
from sorgu.sql.parse import parse_query

QUESTION = ("question", "soru", "question_tr")
QUERY = ("query", "sql", "gold", "gold_sql", "sql_query", "sorgu")
DATABASE = ("db_id", "database", "db", "veritabani")
HINT = ("evidence", "hint", "ipucu")
TODAY = ("today", "bugun")
HISTORY = ("history", "gecmis")

SCORED_ROWS = 2_000_000
_LABEL_LENGTH = 100
_DECLINE = ("NONE", "NULL", "YOK")
_SUFFIXES = (".sqlite", ".db", ".sqlite3", ".duckdb")
log = logging.getLogger("sorgu")


def load_examples(
    path: str | Path,
    databases: str | Path,
    question_field: str | None = None,
    rows: slice = slice(None),
    english_field: str | None = None,
    *,
    hint: str = "",
    today: str | None = None,
) -> list[dspy.Example]:
    """Read questions. `databases` is one database, or a folder of them by the rows' `db_id`.

    It may also be a URL, in which `{db_id}` stands for each row's.

    An example has the inputs `question`, `database`, `hint` and, if the row has them, `history`
    and `today`. Its labels are `query`, which is None for a question to decline, `tables`,
    `gold_empty` and the row's `columns`. A row whose gold query fails is logged and left out.
    `english_field` adds the label `english`, for translation demos. `hint` goes with every
    question, and `today` with those that name no day.
    """
    path = Path(path)
    questions = (header(question_field),) if question_field else QUESTION
    english = (header(english_field),) if english_field else ()
    examples = []
    for number, (place, record) in list(enumerate(read_records(path, [questions, QUERY])))[rows]:
        where = f"{path.name}, {place},"
        question, query = _cell(record, questions), _gold_query(record)
        if not question or query == "":
            log.warning("%s is left out: it lacks a question or its SQL.", where)
            continue
        name, source = _database(str(databases), _cell(record, DATABASE), where)
        try:
            gold_empty = bool(query) and not run_whole(source, query or "").records
        except QueryError as error:
            log.warning("%s is left out: its gold query fails: %s", where, error)
            continue
        example = dspy.Example(
            row=number,
            db_id=name,
            question=question,
            database=source,
            hint=f"{hint} {_cell(record, HINT)}".strip(),
            history=_history(record, where),
            today=_today(record, where) or (today and str(checked_day(today))),
            query=query,
            tables=_tables(source, query) if query else [],
            gold_empty=gold_empty,
            english=_cell(record, english),
            columns=_labels(record),
        )
        given = [name for name in ("history", "today") if example[name]]
        examples.append(example.with_inputs("question", "database", "hint", *given))
    if not examples:
        raise InputError(f"{path} has no question whose gold query runs.")
    return examples


@lru_cache(maxsize=512)
def shown_database(path: str) -> Database:
    return Database(path, timeout=60, max_rows=SCORED_ROWS)


@lru_cache(maxsize=512)
def scoring_database(path: str) -> Database:
    """Results are compared unmasked, so no cell from here may reach a report or a model."""
    return shown_database(path).unmasked()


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


def _labels(record: Record) -> dict[str, str]:
    """The row's short cells, by which results can be broken down."""
    cells = {name: str(cell).strip() for name, cell in record.items() if cell is not None}
    return {name: cell for name, cell in cells.items() if len(cell) <= _LABEL_LENGTH}


def _gold_query(record: Record) -> str | None:
    """None, for a question to decline, has to be said: an empty cell is more likely forgotten."""
    query = _cell(record, QUERY)
    is_null = any(name in record and record[name] is None for name in QUERY)
    if query.upper() in _DECLINE or (is_null and not query):
        return None
    return query


def _today(record: Record, where: str) -> str | None:
    text = _cell(record, TODAY)
    if not text:
        return None
    day = read_date(text[:10].strip(), day_first=True)
    if not day or ("/" in text and day != read_date(text[:10].strip(), day_first=False)):
        raise InputError(f"{where} has the day {text!r}: write it as 2026-03-11 or 11.03.2026.")
    return day.isoformat()


def _history(record: Record, where: str) -> list[tuple[str, str]]:
    """Earlier turns: a JSON list of pairs, or of objects with `question` and `sql`."""
    turns: Any = next((record[name] for name in HISTORY if record.get(name)), [])
    try:
        listed = json.loads(turns) if isinstance(turns, str) else turns
        return [(turn.question, turn.sql) for turn in checked_turns(listed)]
    except (ValueError, TypeError, InputError):
        raise InputError(
            f'{where} has a history that is no list such as [["question", "sql"]].'
        ) from None


def _tables(database: str, sql: str) -> list[str]:
    schema, names = scoring_database(database).schema, []
    for node in physical_tables(parse(database, sql)):
        table = stored(node, schema)
        names.append(table.name if table else node.name)
    return list(dict.fromkeys(names))


def _database(databases: str, name: str, where: str) -> tuple[str, str]:
    """A row's database: its name, and its path or URL."""
    if "://" in databases:
        return name, databases.replace("{db_id}", quote(name, safe=""))
    file = _locate(Path(databases), name, where)
    return file.stem, str(file)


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
