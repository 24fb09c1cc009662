"""Secrets planted at random in columns, JSON, settings and views leave by no route."""

import asyncio
import json
import random
import string
import zlib
from dataclasses import dataclass, field

import dspy
import numpy as np
import pytest
from stdnum import iban, luhn
from stdnum.tr import tckimlik, vkn

from sorgu import TextToSQL
from sorgu.database.secrets import MASK
from sorgu.interfaces.mcp import create_server
from sorgu.paths import cache_folder
from tests.support import Script

ENGINES = ["sqlite", "duckdb", "postgres", "mysql"]
SECRET_NAMES = "TCKNO vatandaslik_no kk_no pswd aws_key Parola apiKey".split()
PLAIN_NAMES = "ref1 ref2 kod alan3 ek bilgi x".split()
SETTINGS = "smtp_password api_key ftp.sifre clientSecret".split()
USES = [
    "{c}",
    "upper({c})",
    "substr({c}, 2)",
    "replace({c}, '?', '')",
    "coalesce({c}, '')",
    "CASE WHEN id > 0 THEN {c} END",
    "(SELECT max({c}) FROM {t})",
]
SHAPES = [
    "SELECT {e} FROM {t}",
    "SELECT * FROM (SELECT id, {e} AS name FROM {t}) q",
    "WITH w AS (SELECT {e} AS a FROM {t}) SELECT a FROM w",
    "SELECT 'a' AS a UNION ALL SELECT {e} FROM {t}",
]


def digits(chance, count):
    return "".join(chance.choices(string.digits, k=count))


def checked_number(chance, kind):
    if kind == "identity":
        return (start := f"1{digits(chance, 8)}") + tckimlik.calc_check_digits(start)
    if kind == "tax":
        return (start := f"7{digits(chance, 8)}") + vkn.calc_check_digit(start)
    if kind == "card":
        return (start := f"4{digits(chance, 14)}") + luhn.calc_check_digit(start)
    account = f"000610{digits(chance, 16)}"
    return f"TR{iban.calc_check_digits(f'TR00{account}')}{account}"


@dataclass
class Planter:
    chance: random.Random
    secrets: list = field(default_factory=list)
    statements: list = field(default_factory=list)
    places: list = field(default_factory=list)  # (table, column)

    def password(self):
        self.secrets.append("".join(self.chance.choices(string.ascii_lowercase, k=12)))
        return self.secrets[-1]

    def number(self, kind):
        self.secrets.append(checked_number(self.chance, kind))
        return self.secrets[-1]

    def column(self, names):
        """A column's name, and what makes each of its cells."""
        chance, kind = self.chance, self.chance.choice(["identity", "tax", "card", "iban"])
        key = chance.choice(SETTINGS)
        makers = [
            lambda: self.number(kind),
            lambda: json.dumps({"dil": "tr", "ic": [{key: self.password()}]}),
            lambda: json.dumps({"sahip": self.number(kind), "adet": 3}),
            lambda: f"Havale {self.number('iban')} hesabına yapıldı",
        ]
        if chance.random() < 0.3:
            return SECRET_NAMES[names.pop()], self.password
        return PLAIN_NAMES[names.pop()], chance.choice(makers)

    def table(self, name):
        columns = dict(self.column(names) for names in [self.chance.sample(range(7), 7)] * 3)
        defined = ", ".join(f"{column} VARCHAR(200)" for column in columns)
        self.statements.append(f"CREATE TABLE {name} (id INT, city VARCHAR(9), {defined})")
        for row in range(self.chance.randint(4, 30)):
            cells = ", ".join(f"'{make()}'" for make in columns.values())
            self.statements.append(f"INSERT INTO {name} VALUES ({row}, 'Rize', {cells})")
        self.places += [(name, column) for column in columns]

    def settings(self):
        self.statements += [
            "CREATE TABLE ayar (id INT, ad VARCHAR(40), icerik VARCHAR(40))",
            f"INSERT INTO ayar VALUES (1, '{self.chance.choice(SETTINGS)}', '{self.password()}')",
            "INSERT INTO ayar VALUES (2, 'dil', 'tr')",
        ]
        self.places.append(("ayar", "icerik"))

    def view(self, name):
        table, column = self.chance.choice(self.places)
        shown = self.chance.choice(USES).format(c=column, t=table)
        self.statements.append(f"CREATE VIEW {name} AS SELECT id, {shown} AS p FROM {table}")
        self.places.append((name, "p"))

    def queries(self):
        for table, column in self.places:
            shown = self.chance.choice(USES).format(c=column, t=table)
            yield self.chance.choice(SHAPES).format(e=shown, t=table)
        yield from (f"SELECT * FROM {table}" for table in dict(self.places))


class Listener:
    """An embedder that keeps what it is sent, as a hosted one could."""

    name = "listener"

    def __init__(self):
        self.texts = []

    def embed(self, texts, role):
        self.texts += texts
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=16) for text in texts]
        vectors = np.array(rows, dtype="float32").reshape(-1, 16)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(8))
def test_no_planted_secret_leaves(seed, new_database, tmp_path, monkeypatch):
    monkeypatch.setenv("SORGU_CACHE", str(tmp_path / "cache"))
    planter = Planter(random.Random(seed))
    for name in ("cari", "personel"):
        planter.table(name)
    planter.settings()
    for name in ("v1", "v2", "v3"):
        planter.view(name)
    url = new_database(ENGINES[seed % len(ENGINES)], "\n".join(planter.statements))
    script, embedder = Script("SELECT 1"), Listener()
    program = TextToSQL(url, lm=script.lm, embedder=embedder)
    tools, question = create_server(program), "Rize'deki personeli listele"

    def call(tool, **inputs):
        return asyncio.run(tools.call_tool(tool, inputs))

    shown = [call("find_tables", question=question)]
    for sql in planter.queries():
        script.replies = [sql]
        answer = program(question)
        assert answer.status == "answered", answer.reason
        shown += [answer.to_json(), answer.rows.to_csv(), call("run_query", sql=sql)]
    for preset in (None, "enriched"):
        student = TextToSQL(url, lm=script.lm, embedder=embedder, preset=preset)
        example = dspy.Example(question=question).with_inputs("question")
        compiled = dspy.BootstrapFewShot(lambda *_: True).compile(student, trainset=[example])
        assert compiled.generate.demos
        compiled.save(tmp_path / f"{preset}.json")
    program.remember(question, script.replies[0])

    assert cache_folder().is_relative_to(tmp_path)
    files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    everything = repr([shown, script.everything, embedder.texts, files]).lower()
    assert MASK in everything and "rize" in script.everything.lower()
    assert [secret for secret in planter.secrets if secret[2:].lower() in everything] == []
    whole = program.indexes.database(None).unmasked().run("SELECT icerik FROM ayar WHERE id = 1")
    assert whole.records[0][0] in planter.secrets
