"""Seeded databases of any size, and Turkish questions about their first tables."""

import random
import sqlite3
from contextlib import closing
from itertools import count, islice, product
from pathlib import Path


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split(","))


_ASKED = _pairs(
    "warehouse:depo,truck:kamyon,driver:sürücü,parcel:koli,machine:makine,garden:bahçe,"
    "bridge:köprü,tunnel:tünel,ferry:vapur,tent:çadır,lamp:lamba"
)
_MEASURES = _pairs("weight:ağırlık,price:fiyat,height:yükseklik,speed:hız,age:yaş")
_THINGS = (
    "valve pump sensor cable ticket permit recipe harvest lesson survey lease loan voucher shelf "
    "crane barrel anchor signal lens fabric seed quarry kiln mast drone tariff audit badge locker "
    "canal turbine boiler ledger mural orchard pipeline beacon furnace glacier hangar"
).split()
_KINDS = (
    "spare rented urgent annual coastal mobile legacy shared private frozen northern digital "
    "manual nightly retired imported certified temporary regional secure planned damaged insured "
    "leased pending"
).split()
_RECORDS = "log history plan review request archive".split()
_NUMBERS = "width depth volume rating pressure voltage budget duration capacity discount".split()
_WORDS = "status color grade region material season owner".split()
_SYLLABLES = "ka lo mi ra ten vu sol der an bi zu nep".split()
_FORMS = {
    "{tr_column} değeri {n} üzerinde olan kaç {tr} var?": (
        "SELECT count(*) FROM {table} WHERE {column} > {n}"
    ),
    "{tr_column} değeri {n} altında olan her {tr} için adı göster.": (
        "SELECT name FROM {table} WHERE {column} < {n}"
    ),
    "En yüksek {tr_column} değerine sahip {tr} hangisidir?": (
        "SELECT name FROM {table} ORDER BY {column} DESC LIMIT 1"
    ),
    "Ortalama {tr} {tr_column} değeri nedir?": "SELECT avg({column}) FROM {table}",
}

CORE = len(_ASKED)


def write_database(path: Path, tables: int, rows: int) -> None:
    """Each table has a name, numbers, categories and a key to an earlier table."""
    chance = random.Random(0)
    others = ["_".join(words) for words in product(_KINDS, _THINGS, _RECORDS)]
    chance.shuffle(others)
    copies = (f"{name}_{copy}" if copy else name for copy in count() for name in others)
    names = [*_ASKED, *islice(copies, max(0, tables - CORE))]

    def word(syllables: int) -> str:
        return "".join(chance.choices(_SYLLABLES, k=syllables)).title()

    with closing(sqlite3.connect(path)) as connection:
        connection.execute("BEGIN")
        for position, name in enumerate(names):
            parent = names[chance.randrange(max(position, 1))]
            numbers = list(_MEASURES) if name in _ASKED else chance.sample(_NUMBERS, 5)
            columns = [
                "id INTEGER PRIMARY KEY, name TEXT",
                f"{parent}_id INTEGER REFERENCES {parent}, {chance.choice(_WORDS)} TEXT",
                *(f"{column} REAL" for column in numbers),
            ]
            connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            cells = (
                (row, word(5), chance.randrange(rows), word(1), *chance.choices(range(100), k=5))
                for row in range(rows)
            )
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * 9)})", cells)
        connection.commit()


def questions(wanted: int) -> list[tuple[str, str]]:
    """Up to 220 different questions, each with its SQL."""
    chance = random.Random(0)
    every = list(product(_FORMS.items(), _ASKED.items(), _MEASURES.items()))
    chance.shuffle(every)
    found = []
    for (question, sql), (table, tr), (column, tr_column) in every[:wanted]:
        number = chance.randrange(10, 90)
        found.append(
            (
                question.format(tr=tr, tr_column=tr_column, n=number),
                sql.format(table=table, column=column, n=number),
            )
        )
    return found
