from sorgu import Database
from sorgu.retrievers.catalog import Catalog, Column, Table
from sorgu.retrievers.keys import infer, with_inferred_keys
from sorgu.retrievers.profiles import profiled
from tests.support import execute


def inferred(tmp_path, script):
    database = Database(execute(tmp_path / "k.db", script))
    catalog = with_inferred_keys(profiled(database.catalog(values=True)), database.containment)
    return [
        f"{key.table}.{key.columns[0]} {key.target}.{key.target_columns[0]}"
        for table in catalog.tables
        for key in table.keys
    ]


def filled(name, columns, cells, rows):
    return (
        f"CREATE TABLE {name} (REF INTEGER PRIMARY KEY, {columns});"
        f"WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {rows}) "
        f"INSERT INTO {name} SELECT {cells} FROM n;"
    )


def test_keys_are_inferred_from_names_and_values_unless_the_data_disagrees(tmp_path):
    script = """
        CREATE TABLE cities (id INTEGER PRIMARY KEY); INSERT INTO cities VALUES (1), (2);
        CREATE TABLE team (id INTEGER PRIMARY KEY); INSERT INTO team VALUES (1), (2);
        CREATE TABLE port (code TEXT PRIMARY KEY); INSERT INTO port VALUES ('AA'), ('BB'), ('CC');
        CREATE TABLE trip (id INTEGER PRIMARY KEY, home_city_id INT, team_id INT, origin TEXT);
        INSERT INTO trip VALUES (1, 1, 70, 'AA'), (2, 2, 80, 'BB'), (3, 2, 90, 'CC');
    """
    assert inferred(tmp_path, script) == ["trip.home_city_id cities.id", "trip.origin port.code"]


def test_cryptic_keys_are_found_from_numbers_but_small_numbers_alone_make_none(tmp_path):
    script = (
        filled("X_CLCARD", "T", "i, 'c'", 30)
        + filled("X_FICHE", "T", "i, 'f'", 700)
        + filled("X_STAFF", "T", "90000 + 7 * i, 's'", 10)
        + filled("X_WHOUSE", "WHNO INT", "i, i / 2", 5)
        + filled(
            "X_LINE",
            "CLREF INT, HEADREF INT, SELLER INT, QTY INT, LINENO INT, ZZREF INT, WHNO INT",
            "i, i % 31, 1 + i % 700, 90007 + 7 * (i % 10), "
            "1 + i % 30, 1 + i % 5, 1 + i % 30, 1 + i % 3",
            900,
        )
    )
    assert inferred(tmp_path, script) == [
        "X_LINE.CLREF X_CLCARD.REF",
        "X_LINE.HEADREF X_FICHE.REF",
        "X_LINE.SELLER X_STAFF.REF",
    ]


def test_the_work_grows_with_the_tables_and_not_with_their_pairs(monkeypatch):
    def table(n):
        columns = Column("rec", primary=True), Column(f"t{n + 1}_id"), Column("t0_id")
        return Table(f"t{n}", columns)

    asked, identity = [], infer.identity
    monkeypatch.setattr(infer, "identity", lambda table: asked.append(table) or identity(table))
    catalog = Catalog(tuple(map(table, range(1000))))
    found = with_inferred_keys(catalog, lambda *places: asked.append(places) or 1.0)
    assert sum(len(table.keys) for table in found.tables) == 1998
    assert len(asked) <= 3 * 1000
