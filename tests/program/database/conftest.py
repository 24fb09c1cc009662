import pytest

from tests import servers

SHOP = """
CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(50), city VARCHAR(50), password TEXT)
CREATE TABLE product (id INT PRIMARY KEY, title VARCHAR(50))
CREATE TABLE sale (customer_id INT, product_id INT, qty INT, \
FOREIGN KEY (customer_id) REFERENCES customer (id))
INSERT INTO customer VALUES (1, 'Ada', 'Ankara', 'canary'), (2, 'Bora', 'İzmir', 'canary')
INSERT INTO product VALUES (1, 'nut;bolt'), (2, 'hammer')
INSERT INTO sale VALUES (1, 1, 5), (2, 2, 1), (2, 2, 12), (1, 2, NULL)
"""


@pytest.fixture(params=["postgres", "mysql", "duckdb"])
def kind(request):
    return request.param


@pytest.fixture
def url(kind, new_database, tmp_path):
    """A new database with the shop in it, opened by a superuser."""
    if kind != "duckdb":
        return new_database(kind, SHOP)
    url = f"duckdb:///{tmp_path}/store.duckdb"
    servers.administer(url, SHOP)
    return url
