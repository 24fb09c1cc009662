"""Build invented databases and their model-written questions, for fitting the plans.

`build` writes NAME.sqlite and questions.jsonl. Each TOML file in data/ holds one database: its
`tables` as recipes for cells, and perhaps a SQL script `then`, for what no recipe can say. A line
of its `questions` is "question | gold SQL without SELECT"; one that starts with > is asked after
the line before it, and one with no SQL cannot be answered. In the SQL, $name is a macro, and
column@2026, column@2026-08 or column@first..after is a period.
"""

import json
import random
import re
import sqlite3
import tomllib
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from string import Template
from typing import Any

from sorgu.sql.names import quote

TODAY = date(2026, 9, 16)
SOURCES = Path(__file__).parent / "data"
GLOSSARIES = SOURCES / "glossaries"  # model-written, and not reviewed

_DAYS = (TODAY - date(2024, 1, 1)).days
_EMPTY_SHARE = 0.15
_FIRST_NAMES = "Ada Bora Cem Defne Efe Filiz Gökhan Hale Irmak Kerem Leyla Murat Nur Ozan".split()
_LAST_NAMES = "Acar Baş Çetin Demirel Erdem Güler Işık Karan Özkan Polat Sayın Tekin Uysal".split()
_BRANDS = "Yıldız Anka Barış Çınar Deniz Efes Fırat Gediz Hisar Ilgaz Kaya Marmaris Nehir".split()
_TRADES = "Gıda Ticaret Pazarlama Turizm".split()


def build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = [row for source in sorted(SOURCES.glob("*.toml")) for row in _build_one(source, folder)]
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (folder / "questions.jsonl").write_text("".join(lines), encoding="utf-8")


def _build_one(source: Path, folder: Path) -> list[dict[str, Any]]:
    """Write the database that `source` describes, and return its questions."""
    spec = tomllib.loads(source.read_text(encoding="utf-8"))
    with closing(sqlite3.connect(":memory:")) as connection:
        _fill(connection, spec["tables"], random.Random(source.stem))
        connection.executescript(spec.get("then", ""))
        (folder / f"{source.stem}.sqlite").write_bytes(connection.serialize())
    return list(_questions(source.stem, spec))


def _fill(connection: sqlite3.Connection, tables: dict[str, Any], chance: random.Random) -> None:
    for name, table in tables.items():
        recipes = {column: recipe for column, recipe in table.items() if column != "rows"}
        rows: list[dict[str, object]] = [{} for _ in range(table["rows"])]
        for number, row in enumerate(rows):
            for column, recipe in recipes.items():
                cell = _cell(recipe.removesuffix("?"), number, row, tables, chance)
                is_empty = recipe.endswith("?") and chance.random() < _EMPTY_SHARE
                row[column] = None if is_empty else cell
        columns = [
            f"{quote(column)} {_type(recipe, rows[0][column])}"
            for column, recipe in recipes.items()
        ]
        connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        marks = ", ".join("?" for _ in recipes)
        connection.executemany(
            f"INSERT INTO {name} VALUES ({marks})", [list(r.values()) for r in rows]
        )
    connection.commit()


def _type(recipe: str, cell: object) -> str:
    if recipe == "key":
        return "INTEGER PRIMARY KEY"
    if recipe.startswith("to "):
        return f"INTEGER REFERENCES {recipe.removeprefix('to ')}"
    return "NUMERIC" if isinstance(cell, int | float) else "TEXT"


def _cell(
    recipe: str, number: int, row: dict[str, object], tables: dict[str, Any], chance: random.Random
) -> object:
    match recipe.split(" ", 2):
        case ["key"]:
            return number + 1
        case ["to" | "undeclared", table]:
            return chance.randint(1, tables[table]["rows"])
        case ["whole", low, high]:
            return chance.randint(int(low), int(high))
        case ["money", low, high]:
            return round(chance.uniform(int(low), int(high)), 2)
        case [("one" | "each") as which, "of", listed]:
            choices = listed.split(",")
            text = chance.choice(choices) if which == "one" else choices[number]
            return json.loads(text) if re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", text) else text
        case ["rare", "date"] if chance.random() > _EMPTY_SHARE:
            return None
        case ["date"] | ["rare", "date"]:
            return str(TODAY - timedelta(chance.randint(0, _DAYS)))
        case ["after", column]:
            return str(date.fromisoformat(str(row[column])) + timedelta(chance.randint(1, 30)))
        case ["code", prefix]:
            return f"{prefix}{1000 + number}"
        case ["email"]:
            return f"guest{number}@example.com"
        case ["company"]:
            return (
                f"{_BRANDS[number % len(_BRANDS)]} {_TRADES[number // len(_BRANDS) % len(_TRADES)]}"
            )
        case ["person"]:
            return " ".join(names[number % len(names)] for names in (_FIRST_NAMES, _LAST_NAMES))
        case [which, "name"]:
            return chance.choice(_FIRST_NAMES if which == "first" else _LAST_NAMES)
    raise ValueError(f"There is no recipe {recipe!r}.")


def _questions(name: str, spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    turns: list[dict[str, str]] = []
    for number, line in enumerate(spec["questions"].strip().splitlines()):
        asked, gold = (part.strip() for part in line.split("|", 1))
        question = asked.removeprefix("> ")
        sql = re.sub(r"(\w+)@([\d.-]+)", _period, Template(gold).substitute(spec.get("macros", {})))
        if question == asked:
            turns = []
        yield {
            "id": f"{name}-{number:03}",
            "db_id": name,
            "question": question,
            "query": f"SELECT {sql}" if sql else None,
            "today": str(TODAY),
            "history": turns,
        }
        turns = [*turns, {"question": question, "sql": f"SELECT {sql}"}]


def _period(found: re.Match[str]) -> str:
    column, period = found.groups()
    if ".." in period:
        first, after = period.split("..")
        return f"{column} >= '{first}' AND {column} < '{after}'"
    return f"{column} LIKE '{period}%' AND {column} <= '{TODAY}'"
