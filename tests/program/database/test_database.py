import sqlite3
from contextlib import closing

import pytest
import sqlalchemy

from sorgu import Database, SorguError
from sorgu.database.secrets import is_secret
from sorgu.retrievers.catalog import Key
from tests.support import SHOP, execute


def test_every_kind_of_source_opens_the_same_data(tmp_path):
    path = execute(tmp_path / "şu #1 %20.sqlite", SHOP)
    url = sqlalchemy.URL.create("sqlite", database=str(path))
    plain = execute(tmp_path / "plain.db", SHOP)
    for source in (path, str(path), url, sqlalchemy.create_engine(url), f"sqlite:///{plain}"):
        assert Database(source).run("SELECT count(*) FROM sale").records == [(3,)]
    assert sorted(tmp_path.iterdir()) == [plain, path]


def test_an_in_memory_engine_is_read_but_stays_its_owners():
    engine = sqlalchemy.create_engine("sqlite://", poolclass=sqlalchemy.StaticPool)
    with engine.begin() as connection:
        connection.connection.executescript(SHOP)
    database = Database(engine)
    with engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM sale WHERE qty = 1")
    assert database.run("SELECT count(*) FROM sale").records == [(2,)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no database file"), (b"name,city\n" * 50, "not a database"), (b"", "no tables")],
)
def test_an_unusable_file_is_named_and_none_is_created(tmp_path, content, cause):
    path = tmp_path / "x.sqlite"
    if content is not None:
        path.write_bytes(content)
    for source in (path, f"sqlite:///{path}"):
        with pytest.raises(SorguError, match=cause):
            Database(source)
    assert list(tmp_path.iterdir()) == [path] * (content is not None)


@pytest.mark.parametrize(
    "url",
    [
        "sqlite://me:hunter2@db:port/x",
        "postgresql://me:x@hunter2@127.0.0.1/x",
        "postgresql:/me:hunter2@127.0.0.1/x",
        "nothing://me:hunter2@127.0.0.1/x",
    ],
)
def test_an_error_holds_no_password(url):
    with pytest.raises(SorguError) as caught:
        Database(url)
    assert "hunter2" not in str(caught.value)


def test_the_catalog(tmp_path):
    script = """
        CREATE TABLE a ( -- the parents
            x INT, -- first half
            y TEXT, PRIMARY KEY (y, x)) WITHOUT ROWID;
        CREATE TABLE b (p, q, r REFERENCES gone, FOREIGN KEY (q, p) REFERENCES A);
        CREATE VIEW v AS SELECT x FROM a;
        CREATE VIEW broken AS SELECT * FROM gone;
        CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('some words');
    """
    database = Database(execute(tmp_path / "c.db", script))
    catalog = database.catalog(4)
    assert [(t.name, t.view) for t in catalog.tables] == [
        ("a", False),
        ("b", False),
        ("f", False),
        ("v", True),
    ]
    assert catalog["a"].description == "the parents"
    assert [(c.name, c.type, c.primary, c.description) for c in catalog["a"].columns] == [
        ("x", "INT", True, "first half"),
        ("y", "TEXT", True, ""),
    ]
    assert catalog["b"].keys == (Key("b", ("q", "p"), "a", ("y", "x")),)
    assert database.run("SELECT body FROM f WHERE f MATCH 'words'").records == [("some words",)]


def test_samples_are_seeded_spread_and_cut(tmp_path):
    script = """CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 9000)
        SELECT i, printf('%.500c', 'x') AS note, x'00ff' AS photo FROM n"""
    path = execute(tmp_path / "t.db", script)
    samples = Database(path).catalog(4)["t"].samples
    assert samples == Database(path).catalog(4)["t"].samples
    assert len({row["i"] for row in samples}) == 4
    assert max(row["i"] for row in samples) > 1000
    assert {(row["note"], row["photo"]) for row in samples} == {("x" * 40 + "…", "(binary)")}


def test_a_big_result_is_cut_and_says_so(shop):
    database = Database(shop, max_rows=2)
    cut, whole = database.run("SELECT * FROM sale"), database.run("SELECT * FROM product")
    assert (len(cut.rows), cut.truncated, len(whole.rows), whole.truncated) == (2, True, 2, False)


def test_cells_survive_the_data_frame(shop):
    sql = "SELECT 9007199254740993 a, 'x' a, CAST(x'ff' AS TEXT) UNION ALL SELECT NULL, NULL, 1"
    rows = Database(shop).run(sql).rows
    assert list(rows.columns[:2]) == ["a", "a"]
    assert rows.to_numpy().tolist() == [[9007199254740993, "x", "\ufffd"], [None, None, 1]]


def test_rows_still_in_the_write_ahead_log_are_seen(shop):
    with closing(sqlite3.connect(shop, isolation_level=None)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        database = Database(shop)
        before = database.data_stamp()
        writer.execute("DELETE FROM sale")
        assert database.data_stamp() != before
        assert database.run("SELECT count(*) FROM sale").records == [(0,)]


@pytest.mark.parametrize(
    "name",
    "password PasswordHash userpasswd parola_hash Şifre api_key accessToken refresh_token "
    "client_secret card_number kredi_karti_no IBAN iban_no tc_kimlik_no TCKN ssn national_id "
    "gizli_anahtar cvv private_key".split(),
)
def test_secret_names(name):
    assert is_secret(name)


@pytest.mark.parametrize(
    "name",
    "name passenger secretary_vote card_type keyword nationality shipping product_key".split(),
)
def test_ordinary_names(name):
    assert not is_secret(name)


def test_secrets_are_not_read_even_through_a_view(tmp_path):
    script = """CREATE TABLE u (name, password); INSERT INTO u VALUES ('Ada', 'canary');
        CREATE VIEW v AS SELECT password AS word FROM u"""
    database = Database(execute(tmp_path / "u.db", script))
    catalog = database.catalog(4, values=True)
    cells = repr([(t.samples, [c.values for c in t.columns]) for t in catalog.tables])
    assert "Ada" in cells
    assert "canary" not in cells
    assert database.find_values("u", "password", ["canary"]) == []


class TestExclude:
    @pytest.fixture
    def database(self, shop):
        execute(shop, "CREATE VIEW places AS SELECT city AS place FROM customer")
        return Database(shop, exclude=["Customer.CITY", "product"])

    def test_the_catalog_loses_the_names_their_keys_and_their_views(self, database):
        assert {t.name: [c.name for c in t.columns] for t in database.schema.tables} == {
            "customer": ["id", "name"],
            "sale": ["customer_id", "product_id", "qty"],
        }
        assert [key.target for key in database.schema["sale"].keys] == ["customer"]

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT * FROM customer LIMIT 1",
            "SELECT c.* FROM main.customer c JOIN sale ON c.id = customer_id WHERE qty = 5",
            "WITH customer AS (SELECT * FROM main.customer) SELECT * FROM customer LIMIT 1",
        ],
    )
    def test_a_star_gives_the_visible_columns(self, database, sql):
        assert database.run(sql).records == [(1, "Ada")]

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT city FROM customer",
            'SELECT "city" FROM customer',
            "SELECT name FROM customer WHERE city = 'Ankara'",
            "SELECT name FROM customer JOIN (SELECT 'Ankara' AS city) USING (city)",
            "SELECT count(*) FROM product",
            "SELECT 1 WHERE (1, 'nut;bolt') IN product",
            "SELECT * FROM places",
            "SELECT sql FROM sqlite_master",
        ],
    )
    def test_hidden_data_cannot_be_read(self, database, sql):
        with pytest.raises(SorguError):
            database.run(sql)

    def test_a_typo_is_an_error_not_a_leak(self, shop):
        with pytest.raises(SorguError, match=r"customer\.cty"):
            Database(shop, exclude="customer.cty")

    def test_a_wildcard(self, shop):
        assert Database(shop, exclude="*.*_id").run("SELECT * FROM sale").columns == ["qty"]
