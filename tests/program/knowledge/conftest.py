import pytest

from sorgu import Database
from tests.support import execute

FIRM = """
CREATE TABLE crd (ref INTEGER PRIMARY KEY, ttl TEXT, cty TEXT, knd INTEGER, del INTEGER, pwd TEXT);
CREATE TABLE hdr (ref INTEGER PRIMARY KEY, cref INTEGER, typ INTEGER, dt DATE, cnc INTEGER);
CREATE TABLE lin (ref INTEGER PRIMARY KEY, href INTEGER, knd INTEGER, net REAL);
CREATE TABLE hdr_bak (ref INTEGER PRIMARY KEY, cref INTEGER, typ INTEGER, dt DATE, cnc INTEGER);
INSERT INTO crd VALUES (1, 'Ada Gıda', 'Van', 1, 0, 'canary-1'), (2, 'Bora Yapı', 'Sinop', 1, 0,
    'canary-2'), (3, 'Can Metal', 'İstanbul', 2, 0, 'canary-3'), (4, 'Eski', 'Ankara', 1, 1, NULL);
INSERT INTO hdr VALUES (1, 1, 7, '2026-01-10', 0), (2, 2, 7, '2026-01-20', 0),
    (3, 1, 7, '2026-02-05', 0), (4, 2, 7, '2026-02-06', 1), (5, 2, 8, '2026-02-07', 0),
    (6, 3, 7, '2026-02-27', 0);
INSERT INTO lin VALUES (1, 1, 1, 100), (2, 2, 1, 200), (3, 3, 1, 400), (4, 4, 1, 800),
    (5, 5, 1, 50), (6, 1, 2, 5), (7, 6, 1, 1600);
"""


@pytest.fixture
def firm_path(tmp_path):
    """Cryptic names, no declared keys, cancelled documents and a backup."""
    return execute(tmp_path / "firm.sqlite", FIRM)


@pytest.fixture
def firm(firm_path):
    return Database(firm_path)
