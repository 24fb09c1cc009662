"""What counts as a secret, and the routes by which one must not leave. Every number is invented."""

import ast
import random

import pytest
from stdnum import luhn
from stdnum.tr import tckimlik, vkn

from sorgu import Database, SorguError
from sorgu.database.secrets import MASK, screened_text
from sorgu.database.secrets.masking import SecretUseError
from sorgu.errors import QueryError
from sorgu.sql.names import literal
from tests.servers import PASSWORD, administer
from tests.support import DATA, execute

IDS = ["10000000146", "12345678950", "34567891238"]
CARDS = ["4111111111111111", "5555555555554444", "4012888888881881"]
IBAN = "TR330006100519786457841326"
SECRETS = ["canary", *IDS, *CARDS, IBAN]
STAFF = f"""
CREATE TABLE staff (id INT PRIMARY KEY, name VARCHAR(40), tc_no VARCHAR(40), ref1 VARCHAR(40), \
pswd VARCHAR(40), note VARCHAR(80), email VARCHAR(40), phone VARCHAR(20))
INSERT INTO staff VALUES (1, 'Ada', '{IDS[0]}', '{CARDS[0]}', 'canary1', 'Kira için {IBAN} hesabı', \
'ada@example.com', '0532 111 22 33')
INSERT INTO staff VALUES (2, 'Bora', '{IDS[1]}', '{CARDS[1]}', 'canary2', 'İzinde', 'b@example.com', '5331112233')
INSERT INTO staff VALUES (3, 'Can', '{IDS[2]}', '{CARDS[2]}', 'canary3', NULL, NULL, NULL)
INSERT INTO staff (id, name) VALUES (4, 'Deniz')
CREATE TABLE payroll (person VARCHAR(11), amount INT)
INSERT INTO payroll VALUES ('{IDS[0]}', 100), ('{IDS[1]}', 200)
CREATE TABLE citizen (n INTEGER PRIMARY KEY)
CREATE TABLE guess (guess VARCHAR(11))
CREATE TABLE setting (name VARCHAR(40), val VARCHAR(40))
INSERT INTO setting VALUES ('smtp_password', 'canary4'), ('vat_rate', '20')
CREATE TABLE app (id INT, config JSON)
INSERT INTO app VALUES (1, '{{"theme": "dark", "db": {{"password": "canary5", "port": 5}}, "owner": "{IDS[0]}"}}')
CREATE VIEW logins AS SELECT name, pswd AS word FROM staff
CREATE VIEW everything AS SELECT * FROM staff
CREATE VIEW nested AS SELECT replace(word, '!', '') AS w FROM logins
CREATE VIEW mail AS SELECT val AS v FROM setting WHERE name = 'smtp_password'
CREATE VIEW vat AS SELECT val AS rate FROM setting WHERE name = 'vat_rate'
"""  # noqa: E501
ENGINES = ["sqlite", "postgres", "mysql", "duckdb"]


def queries(section, kind):
    lines = (DATA / "secret_queries.txt").read_text("utf-8").split(f"# {section}\n")[1]
    for line in lines.split("\n\n")[0].splitlines():
        engines, _, sql = line.partition(": ") if line[0].islower() else (kind, "", line)
        if kind in engines.split():
            yield sql


def leaks(*things):
    return [secret for secret in SECRETS if secret.lower() in repr(things).lower()]


def cells_of(catalog):
    columns = [column for table in catalog.tables for column in table.columns]
    return [t.samples for t in catalog.tables], [(c.values, c.pool, c.bounds) for c in columns]


@pytest.fixture(scope="module", params=ENGINES)
def staff(request, new_database):
    kind = request.param
    script = STAFF if kind == "sqlite" else STAFF.replace("n INTEGER", "n BIGINT")
    if kind == "postgres":
        script += "CREATE MATERIALIZED VIEW frozen AS SELECT name, pswd AS p FROM staff\n"
    script += f"INSERT INTO citizen VALUES ({IDS[0]}), ({IDS[1]})\n"
    script += f"INSERT INTO guess VALUES ('1'), ('2'), ('3'), ('{IDS[0]}')"
    return kind, new_database(kind, script)


def test_what_a_query_may_still_do(staff):
    kind, url = staff
    database = Database(url)
    cases = dict(line.split(" => ") for line in queries("shown", kind))
    expected = {sql: ast.literal_eval(row) for sql, row in cases.items()}
    assert {sql: database.run(sql).records[0] for sql in cases} == expected


def test_whatever_is_made_from_a_secret_is_masked(staff):
    kind, url = staff
    database = Database(url)
    for sql in queries("masked", kind):
        shown, whole = database.run(sql), database.unmasked().run(sql)
        assert not leaks(shown.records), sql
        assert MASK in repr(shown.records), sql
        assert MASK not in repr(whole.records), sql
        if len(shown.columns) < 6 and "setting" not in sql and "*" not in sql:
            assert len(shown.masked) >= len(shown.columns) - 1, sql


def test_a_query_may_not_probe_a_secret(staff):
    kind, url = staff
    database = Database(url)
    errors = {sql: type(database.compile_error(sql)) for sql in queries("refused", kind)}
    assert errors == dict.fromkeys(errors, SecretUseError)


def test_an_index_holds_no_secret_and_only_the_form_of_contact_details(staff):
    database = Database(staff[1], exclude="guess")
    catalog = database.catalog(4, values=True)
    assert not leaks(cells_of(catalog))
    people = catalog["staff"]
    assert [column.name for column in people.columns if column.secret] == ["tc_no", "ref1", "pswd"]
    assert people.column("email").pool[0] == "xxx@xxx.xxx"
    assert people.column("phone").pool[:2] == ("#### ### ## ##", "##########")
    assert "example.com" not in repr(cells_of(catalog))
    assert catalog["setting"].column("val").values == ("20",)
    assert database.find_values("staff", "ref1", CARDS) == []
    assert database.find_values("setting", "val", ["canary4"]) == []
    assert database.find_values("staff", "email", ["b@example.com"]) == ["b@example.com"]


def test_reveal_lifts_the_mask_in_results_alone(staff):
    database = Database(staff[1], reveal=["staff.tc_no", "staff.note", "*.val"], exclude="guess")
    sql = "SELECT tc_no, ref1, note FROM everything WHERE tc_no LIKE '100%'"
    assert database.run(sql).records == [(IDS[0], MASK, f"Kira için {IBAN} hesabı")]
    assert database.run(f"SELECT name FROM staff WHERE tc_no = '{IDS[0]}'").records == [("Ada",)]
    assert database.run("SELECT count(*) FROM staff JOIN payroll ON person = tc_no").records == [
        (2,)
    ]
    assert database.compile_error("SELECT id FROM staff WHERE pswd = replace(tc_no, tc_no, 'x')")
    assert database.run("SELECT min(val), max(val) FROM setting").records == [("20", "canary4")]
    assert not leaks(cells_of(database.catalog(4, values=True)))
    with pytest.raises(SorguError, match=r"Cannot reveal 'staff\.tc'"):
        Database(staff[1], reveal="staff.tc")


def test_include_offers_views_and_hides_their_tables(staff):
    database = Database(staff[1], include=["logins", "payroll.amount"])
    catalog = database.catalog(4, values=True)
    assert {t.name: t.column_names for t in catalog.tables} == {
        "logins": ("name", "word"),
        "payroll": ("amount",),
    }
    assert "Ada" in catalog["logins"].column("name").values
    assert database.run("SELECT * FROM logins ORDER BY name").records[0] == ("Ada", MASK)
    for sql in (
        "SELECT name FROM staff",
        "SELECT person FROM payroll",
        "WITH logins AS (SELECT name FROM staff) SELECT * FROM logins",
        "SELECT 1 WHERE '1' IN guess",
    ):
        assert database.compile_error(sql), sql
    narrower = database.adjusted(include=["payroll", "staff"])
    assert [table.name for table in narrower.schema.tables] == ["payroll"]


def test_a_stream_is_masked_and_guarded(staff):
    database = Database(staff[1], max_rows=1)
    with database.stream("SELECT name, pswd FROM staff ORDER BY id", max_rows=3) as stream:
        assert list(stream) == [("Ada", MASK), ("Bora", MASK), ("Can", MASK)]
        assert (stream.columns, stream.masked, stream.truncated) == (
            ["name", "pswd"],
            ("pswd",),
            True,
        )
    with pytest.raises(QueryError), database.stream("DELETE FROM staff"):
        pass


def test_an_error_quotes_no_secret(tmp_path):
    script = """CREATE TABLE u (pswd); INSERT INTO u VALUES ('canary: x');
        CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('a')"""
    database = Database(execute(tmp_path / "u.db", script)).unmasked()
    with pytest.raises(QueryError, match="failed on the data") as caught:
        database.run("SELECT * FROM f WHERE f MATCH (SELECT pswd FROM u)")
    assert not leaks(caught.value)


def test_a_full_text_index_gives_no_secret_away(tmp_path):
    script = "CREATE VIRTUAL TABLE f USING fts5(body, pswd); INSERT INTO f VALUES ('a', 'canary')"
    database = Database(execute(tmp_path / "f.db", script))
    assert database.run("SELECT highlight(f, 1, '', '') FROM f").records == [(MASK,)]
    assert "no such table" in str(database.compile_error("SELECT c1 FROM f_content"))


def test_a_query_too_deep_to_follow_is_refused(tmp_path):
    database = Database(execute(tmp_path / "u.db", "CREATE TABLE u (id, pswd)"))
    assert not database.compile_error("SELECT pswd FROM u WHERE id = 0" + " OR id = 1" * 900)
    assert isinstance(
        database.compile_error("SELECT pswd" + " || 1" * 900 + " FROM u"), SecretUseError
    )


@pytest.mark.parametrize("kind", ["postgres", "mysql"])
def test_a_view_over_a_table_that_the_role_may_not_read(kind, new_database):
    view = "CREATE VIEW v AS SELECT name, ref1 AS r, tc_no AS n FROM staff"
    url = new_database(kind, STAFF.split("CREATE TABLE payroll")[0] + view)
    role = "reader_" + url.rsplit("/")[-1]
    user = f"{role}@localhost IDENTIFIED BY" if kind == "mysql" else f"{role} PASSWORD"
    administer(url, f"CREATE USER {user} '{PASSWORD}'\nGRANT SELECT ON v TO {user.split()[0]}")
    database = Database(url, timeout=7).reopened(url.replace("boss", role))
    assert ([table.name for table in database.schema.tables], database.timeout) == (["v"], 7)
    assert database.run("SELECT name, r, substr(n, 2) FROM v").records[0] == ("Ada", MASK, MASK)


@pytest.mark.parametrize("kind", ENGINES)
def test_a_generated_column_is_as_secret_as_its_formula(kind, new_database):
    stored = "" if kind == "duckdb" else "STORED"
    formulas = {
        "head VARCHAR(11)": "substr(tc_no, 1, 6)",
        "tail VARCHAR(11)": "substr(ref, 8)",
        "twice DECIMAL(9, 2)": "pay * 2",
    }
    columns = ", ".join(f"{c} GENERATED ALWAYS AS ({sql}) {stored}" for c, sql in formulas.items())
    url = new_database(
        kind,
        f"CREATE TABLE t (tc_no VARCHAR(11), ref VARCHAR(11), pay INT, {columns})\n"
        f"INSERT INTO t (tc_no, ref, pay) VALUES ('{IDS[0]}', '{IDS[1]}', 5)",
    )
    sql = "SELECT head, tail, twice FROM t"
    assert Database(url).run(sql).records == [(MASK, MASK, 10)]
    assert Database(url, reveal="t.tc_no").run(sql).records == [("100000", MASK, 10)]
    assert Database(url, exclude="t.ref").run(sql).records == [(MASK, MASK, 10)]
    assert "100000" not in repr(cells_of(Database(url).catalog(4, values=True)))


def test_a_generated_column_may_read_another(tmp_path):
    script = """CREATE TABLE t (pswd UNSIGNED BIG INT, c AS (upper([b b])), -- as (it was
        "b b" TEXT CHECK (CAST(1 AS INT)) AS (substr(pswd, 2)), key AS (pswd || ''));
        INSERT INTO t VALUES ('canary')"""
    assert Database(execute(tmp_path / "t.db", script)).run("SELECT * FROM t").records == [
        (MASK,) * 4
    ]


def test_secrets_that_arrive_later_are_masked(new_database):
    url = new_database("sqlite", "CREATE TABLE t (ref TEXT)\nCREATE TABLE ayar (anahtar, deger)")
    database = Database(url)
    assert database.run("SELECT ref, deger FROM t, ayar").records == []
    administer(
        url, f"INSERT INTO t VALUES ('{IDS[0]}')\nINSERT INTO ayar VALUES ('sifre', 'canary')"
    )
    assert database.run("SELECT ref, deger FROM t, ayar").records == [(MASK, MASK)]


def numbers(count, first, length, module=None):
    chance, made = random.Random(0), []
    while len(made) < count:
        number = first + "".join(chance.choices("0123456789", k=length - len(first)))
        if module is None or module.is_valid(number):
            made.append(number)
    return made


SECRET_COLUMNS = {
    "TCKNO": ["x"],
    "vatandaslik_no": ["x"],
    "kk_no": numbers(3, "4", 16),
    "pswd": ["x"],
    "aws_key": ["x"],
    "pin": [1234, 9876],
    "token": ["canary"],
    "vergi_no": [1234567890],
    "stripe_key": ["pk9AbCdEf0123456789GhIjKl"],
    "as a number": list(map(int, numbers(5, "1", 11, tckimlik))),
    "from a spreadsheet": list(map(float, numbers(5, "1", 11, tckimlik))),
    "with placeholders": [*numbers(5, "2", 11, tckimlik), *["11111111111", "", None] * 9],
    "firms and people": numbers(4, "3", 10, vkn) + numbers(3, "3", 11, tckimlik),
    "spaced cards": ["4111 1111 1111 1111", "5555-5555-5555-4444"],
    "accounts": ["TR33 0006 1005 1978 6457 8413 26", "DE89370400440532013000"],
    "imported as text": [f"{number}.0" for number in IDS],
    "with an exponent": ["1.0000000146E10", "1.234567895e+10"],
    "pasted accounts": ["TR33 0006 1005 1978 6457 8413 26".replace(" ", "\xa0")],
    "pasted cards": ["4111 1111 1111 1111".replace(" ", "\u202f")],
    "iban": ["0", "1", "TR00 0000 1111 2222 3333 4444 55"],
    "musteri_iban": [6100519786457841],
    "Kredi Kartı No": ["4111 11** **** 1111", "1234 5678 9012 3456"],
    "digests": ["$2b$12$" + "a" * 53],
}
ORDINARY_COLUMNS = {
    "id": list(range(10**10, 10**10 + 300)),
    "invoice": numbers(300, "2026", 10),
    "e_invoice": [f"ABC2026{number:09}" for number in range(300)],
    "order_no": numbers(300, "4", 16),
    "few_orders": numbers(2, "7", 10, vkn),
    "imei": numbers(20, "35", 15, luhn),
    "epoch": list(range(1_790_000_000, 1_790_000_300)),
    "kart_no": ["120.01.001", "STK-0042", "17"],
    "kredi_karti": [1250.5, 300, 0],
    "Kredi Kartı": ["1.250,50", "₺12.300,00"],
    "iban_odeme": [12500, 300],
    "credit_card": ["Visa", "American Express"],
    "tax_id": [1, 2, 18],
    "api_key_id": [1, 2],
    "tokens": [1500, 220],
    "pass": [0, 1],
    "product_key": [1, 2],
    "commit_hash": ["a94a8fe5ccb19ba61c4c0873d391e987982fbbd3"],
    "password_changed_at": ["2026-01-01"],
    "sifre_durumu": ["aktif"],
    "title": ["Top Secret: The Film", "Şifre", "SK-2026-0001-ABCDEFGHIJKL"],
}


@pytest.mark.parametrize("name", [*SECRET_COLUMNS, *ORDINARY_COLUMNS])
def test_a_column_is_judged_by_its_name_and_most_of_its_cells(tmp_path, name):
    cells = (SECRET_COLUMNS | ORDINARY_COLUMNS)[name]
    rows = ", ".join(
        f"({literal(cell) if isinstance(cell, str | None) else cell})" for cell in cells
    )
    script = f'CREATE TABLE t ("{name}"); INSERT INTO t VALUES {rows}'
    result = Database(execute(tmp_path / "t.db", script)).run("SELECT * FROM t")
    if name in SECRET_COLUMNS:
        assert {cell for (cell,) in result.records} - {None, ""} == {MASK}
    else:
        assert [cell for (cell,) in result.records] == cells


def sheet(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    return Database(tmp_path / "t.csv")


@pytest.mark.parametrize("header", ["Alan;Değer", "Bilgi;Açıklama", ""])
@pytest.mark.parametrize("label", ["SGK Şifresi", "Parola", "e-Devlet şifresi", "API Key"])
def test_a_sheet_of_labels_and_values(tmp_path, header, label):
    database = sheet(tmp_path, f"{header}\n{label};canary1\nTicari unvan;Ada")
    assert database.run("SELECT * FROM t").records == [(label, MASK), ("Ticari unvan", "Ada")]
    assert not leaks(database.schema, cells_of(database.catalog(4, values=True)))


@pytest.mark.parametrize(
    "text",
    [
        "Tarih;Nakit;Kredi Kartı;IBAN\n03.02.2026;10;1.250,50;12.500,00\n04.02.2026;5;20;300",
        "Ödeme;Değer\nNakit;1500\nIBAN;12500\nKredi Kartı;3000",
        "Konu;Durum\nŞifre sıfırlama;kapalı\nTop Secret;açık\nFatura;açık",
    ],
)
def test_a_sheet_that_only_mentions_secrets_is_readable(tmp_path, text):
    database = sheet(tmp_path, text)
    sql = "SELECT * FROM t"
    assert database.run(sql).records == database.unmasked().run(sql).records


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Server=db;Uid=app;Pwd=canary;Port=5", "Server=db;Uid=app;Pwd=******;Port=5"),
        ("postgresql://app:canary@db/x", "postgresql://app:******@db/x"),
        ("<password>canary</password>", "<password>******</password>"),
        (f"TC {IDS[0]}, kart {CARDS[0]}.", "TC ******, kart ******."),
        ("Yaz: a.b@example.com, +90 532 111 22 33", "Yaz: xxx@xxx.xxx, +## ### ### ## ##"),
        ("2026-02-03 10:00, 1.250.000,50 TL, fatura 2026000123", None),
    ],
)
def test_secrets_inside_a_text(text, expected):
    assert screened_text(text) == (expected or text)
