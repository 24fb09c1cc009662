import io
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from sorgu import Database, TextToSQL
from sorgu.database import Result
from sorgu.interfaces.spreadsheet import as_xlsx
from sorgu.interfaces.web import gate
from sorgu.interfaces.web.chart import choose_chart
from sorgu.tabular import table_json
from tests.servers import patiently
from tests.support import Script, question_in

COUNT = "SELECT count(*) FROM customer"
ASK = {"question": "Kaç müşterimiz var?"}


@pytest.fixture
def client(serve, shop):
    return serve(TextToSQL(Database(shop, max_rows=3), lm=Script(COUNT).lm, exclude="sale.qty"))


def test_an_answer_with_its_stages_and_its_reasons(client):
    reply = client.post("/api/ask", json=ASK).json()
    assert (reply["status"], reply["rows"], reply["types"]) == ("answered", [[3]], ["integer"])
    assert reply["why"]["tables"] == client.post("/api/tables", json=ASK).json()["tables"]
    *stages, last = map(json.loads, client.post("/api/ask/stream", json=ASK).iter_lines())
    assert [each["stage"] for each in stages] == ["retrieve", "translate", "generate", "run"]
    assert last == {"answer": reply}


def test_health_schema_and_openapi(client):
    assert client.get("/health").json() == {"status": "ok"}
    assert "/api/ask" in client.get("/openapi.json").json()["paths"]
    sale = client.get("/api/schema").json()[2]
    assert [column["name"] for column in sale["columns"]] == ["customer_id", "product_id"]
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]


@pytest.mark.parametrize("route", ["run", "export", "remember"])
def test_every_route_has_the_same_guard(client, shop, route):
    before = shop.read_bytes()
    for sql in ("DELETE FROM sale", "VACUUM INTO 'copy.db'", "SELECT qty FROM sale"):
        reply = client.post(f"/api/{route}", json=ASK | {"sql": sql})
        assert (reply.status_code, list(reply.json())) == (400, ["error"])
    assert (shop.read_bytes(), list(shop.parent.iterdir())) == (before, [shop])


def test_every_cell_has_a_json_form(client):
    sql = "SELECT 1, 1.5, 'ş', x'00ff', NULL, 9007199254740993, 1e999"
    reply = client.post("/api/run", json={"sql": sql}).json()
    assert reply["rows"] == [[1, 1.5, "ş", "0x00ff", None, "9007199254740993", "inf"]]
    assert reply["types"] == ["integer", "number", "text", "binary", "null", "integer", "number"]
    cells = table_json(Result([*"abc"], [(Decimal("1.10"), date(2024, 2, 3), True)]).rows)
    assert cells["rows"] == [["1.10", "2024-02-03", True]]
    assert cells["types"] == ["decimal", "date", "boolean"]


def test_text_stays_text_in_a_spreadsheet(client):
    sql = """SELECT '=1+1' AS "@a", 'Çağrı' AS b, -2 AS c, 1234567890123456 AS d"""
    text = client.post("/api/export", json={"sql": sql}).content.decode()
    assert text == "\ufeff'@a,b,c,d\n'=1+1,Çağrı,-2,1234567890123456\n"
    data = client.post("/api/export", json={"sql": sql, "format": "xlsx"}).content
    cells = [
        (cell.value, cell.data_type) for cell in openpyxl.load_workbook(io.BytesIO(data)).active[2]
    ]
    assert cells == [("=1+1", "s"), ("Çağrı", "s"), (-2, "n"), ("1234567890123456", "s")]
    data = as_xlsx(Result([*"abc"], [(Decimal("1.10"), "\x01", True)]).rows)
    assert [*openpyxl.load_workbook(io.BytesIO(data)).active.values][1] == (1.1, "�", True)
    cut = client.post("/api/export", json={"sql": "SELECT 1 FROM customer, product"})
    assert "sorgu-partial.csv" in cut.headers["content-disposition"]


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"json": ASK, "headers": {"Host": "shop.example"}}, 400),
        ({"json": ASK, "headers": {"Origin": "http://shop.example"}}, 403),
        ({"json": ASK, "headers": {"Origin": "null"}}, 403),
        ({"json": {"question": " "}}, 400),
        ({"json": {"question": "a" * 1001}}, 413),
        ({"json": ASK | {"history": [ASK | {"sql": COUNT}] * 11}}, 413),
        ({"content": b" " * 200_000}, 413),
        ({"content": [b" " * 60_000] * 2}, 413),
        ({"json": {"soru": "?"}}, 422),
        (
            {"content": b'{"question": "\\ud800"', "headers": {"Content-Type": "application/json"}},
            422,
        ),
    ],
)
def test_a_bad_request_gets_one_sentence(client, request_, status):
    reply = client.post("/api/ask", **request_)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])


def test_a_token_guards_the_data_under_any_name(serve, shop):
    client, host = serve(TextToSQL(shop), "s3cret"), {"Host": "shop.example"}
    tokens = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer s3cret"}]
    replies = [client.get("/api/schema", headers=host | token) for token in tokens]
    assert [reply.status_code for reply in replies] == [401, 401, 200]
    assert client.get("/health", headers=host).status_code == 200


def test_another_address_is_refused_without_a_token(command, shop, monkeypatch):
    monkeypatch.delenv("SORGU_TOKEN", raising=False)
    result = command("sorgu", "serve", shop, "--host", "0.0.0.0")
    assert (result.code, "SORGU_TOKEN" in result.err) == (2, True)


def test_a_full_queue_is_refused_and_leaving_cancels(serve, shop, monkeypatch):
    monkeypatch.setattr(gate, "MAX_WAITING", 1)
    release = threading.Event()
    script = Script(lambda _: release.wait() and "SELECT nothing FROM customer")
    client = serve(TextToSQL(shop, lm=script.lm))
    with client.stream("POST", "/api/ask/stream", json=ASK) as reply:
        lines = reply.iter_lines()
        next(line for line in lines if "generate" in line)
        assert client.get("/api/schema").status_code == 429
        assert client.get("/health").status_code == 200
    patiently(lambda: client.get("/api/schema").raise_for_status())
    release.set()
    script.replies = [COUNT]
    assert patiently(lambda: client.post("/api/ask", json=ASK).json()["rows"]) == [[3]]
    assert not any("Faulty" in prompt for prompt in script.prompts)


def test_concurrent_clients_get_their_own_answers_and_history(serve, shop):
    def reply(request):
        earlier = " ".join(re.findall(r"mark\d+", request.messages[-1].text))
        number = re.search(r"\d+", question_in(request))[0]
        return f"SELECT {number}, '{earlier}' FROM sale WHERE qty < {number} LIMIT 1"

    client = serve(TextToSQL(shop, lm=Script(reply).lm))

    def ask(n):
        turn = {"question": "List the sales", "sql": f"SELECT qty AS mark{n} FROM sale"}
        body = {"question": f"Only those below {n}", "history": [turn] * (n % 2)}
        return client.post("/api/ask", json=body).json()["rows"]

    with ThreadPoolExecutor(32) as pool:
        found = list(pool.map(ask, numbers := range(100, 164)))
    assert found == [[[n, f"mark{n}" * (n % 2)]] for n in numbers]


@pytest.mark.parametrize(
    ("columns", "rows", "chart"),
    [
        ("city total", [("a", 1), ("b", 2)], ("bar", 0, 1)),
        ("total id city", [(1, 1, "a"), (1, 2, "b")], ("bar", 2, 0)),
        ("year total", [(2023, 1), (2024, 2)], ("line", 0, 1)),
        ("sold total", [("2024-01", 1.5), ("2024-02", 2)], ("line", 0, 1)),
        ("age price", [(1, 1), (2, 2)], ("scatter", 0, 1)),
        ("customer_id city", [(1, "a"), (2, "b")], None),
        ("city total", [("a", 1), ("a", 2)], None),
        ("city total", [("a", 1)], None),
    ],
)
def test_the_chart_follows_the_shape(columns, rows, chart):
    found = choose_chart(**table_json(Result(columns.split(), rows).rows))
    assert (found and (found.kind, found.x, found.y)) == chart
