import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from decimal import Decimal

import pytest

from sorgu import Database, TextToSQL
from sorgu.database import Result
from sorgu.errors import DatabaseError
from sorgu.interfaces.web import gate
from sorgu.models.failures import ModelFailedError
from sorgu.tabular import table_json
from tests.servers import patiently
from tests.support import Script, execute, question_in

COUNT = "SELECT count(*) FROM customer"
ASK = {"question": "Kaç müşterimiz var?"}


@pytest.fixture
def client(serve, shop):
    return serve(TextToSQL(Database(shop, max_rows=3), lm=Script(COUNT).lm, exclude="sale.qty"))


def test_an_answer_with_its_stages_and_its_reasons(client):
    reply = client.post("/api/ask", json=ASK).json()
    assert (reply["status"], reply["rows"], reply["types"]) == ("answered", [[3]], ["integer"])
    assert reply["why"] == client.post("/api/tables", json=ASK).json()
    *stages, last = map(json.loads, client.post("/api/ask/stream", json=ASK).iter_lines())
    assert [event["stage"] for event in stages] == ["retrieve", "generate", "run"]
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
        assert reply.status_code == 400
        assert reply.json()["code"] in ("refused", "query")
    assert (shop.read_bytes(), list(shop.parent.iterdir())) == (before, [shop])


def test_every_cell_has_a_json_form(client):
    sql = "SELECT 1, 1.5, 'ş', x'00ff', NULL, 9007199254740993, 1e999"
    reply = client.post("/api/run", json={"sql": sql}).json()
    assert reply["rows"] == [[1, 1.5, "ş", "0x00ff", None, "9007199254740993", "inf"]]
    assert reply["types"] == ["integer", "number", "text", "binary", "null", "integer", "number"]
    cells = table_json(Result([*"abc"], [(Decimal("1.10"), date(2024, 2, 3), True)]).rows)
    assert cells["rows"] == [["1.10", "2024-02-03", True]]
    assert cells["types"] == ["decimal", "date", "boolean"]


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
    assert (reply.status_code, list(reply.json())) == (status, ["error", "code"])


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


def test_the_page_s_answer_does_not_wait_for_retrieval(client, monkeypatch):
    monkeypatch.setattr("sorgu.index.Index.retriever", property(lambda _: pytest.fail("retrieved")))
    reply = client.post("/api/ask", json=ASK | {"language": "tr", "scores": False}).json()
    unscored = {"scores": [], "joins": [], "values": []}
    assert reply["why"] == unscored | {
        "tables": ["customer"],
        "context": ["customer", "product", "sale"],
    }
    assert [table["title"] for table in reply["view"]["tables"]] == ["Müşteri"]
    assert "müşteri sayısı" in reply["view"]["explanation"].lower()


def test_a_simple_chart_names_its_columns(client):
    sql = "SELECT count(*), city FROM customer GROUP BY city"
    chart = client.post("/api/run", json={"sql": sql}).json()["chart"]
    assert chart == {"kind": "bar", "x": 1, "y": 0}


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (DatabaseError("Cannot open postgresql://ali@db.example/shop."), "database"),
        (ModelFailedError("db.example refused the key.", "model_key"), "model_key"),
    ],
)
def test_an_outage_gives_a_code_and_no_address(serve, shop, caplog, error, code):
    def fail(_):
        raise error

    client = serve(TextToSQL(shop, lm=Script(fail).lm))
    reply = client.post("/api/ask", json=ASK)
    assert (reply.status_code, reply.json()["code"]) == (503, code)
    last = client.post("/api/ask/stream", json=ASK).text.splitlines()[-1]
    assert json.loads(last) == reply.json()
    assert "db.example" not in reply.text
    assert "db.example" in caplog.text


def test_a_reply_to_the_model_s_own_question_reaches_it(serve, shop):
    script = Script("ASK: Hangi şehir?", COUNT)
    client = serve(TextToSQL(shop, lm=script.lm))
    first = client.post("/api/ask", json=ASK | {"scores": False}).json()
    assert (first["status"], first["reason"], first["rows"]) == ("unsure", "Hangi şehir?", [])
    client.post("/api/ask", json={"question": "Hepsi", "history": [first], "scores": False})
    assert "Hangi şehir?" in script.prompts[-1]


def test_examples_come_from_remembered_queries_and_the_glossary(serve, shop):
    glossary = {
        "metrics": {"satılan adet": "SUM(sale.qty)"},
        "examples": [
            {"question": "Ürünler", "sql": "SELECT title FROM product"},
            {"question": "Gizli", "sql": "SELECT city FROM customer"},
        ],
    }
    TextToSQL(shop).remember("Şehirler", "SELECT city FROM customer")
    TextToSQL(shop).remember("Kaç müşteri var?", COUNT)
    client = serve(TextToSQL(shop, glossary=glossary, exclude="customer.city"))
    assert client.get("/api/examples?language=tr").json() == [
        {"question": "Kaç müşteri var?", "sql": None},
        {"question": "Ürünler", "sql": "SELECT title FROM product"},
        {"question": "Satılan adet ne kadar?", "sql": None},
    ]
    assert [term["name"] for term in client.get("/api/glossary").json()] == ["satılan adet"]


def test_the_page_s_explanation_names_a_term_that_counts_from_today(serve, shop):
    execute(shop, "ALTER TABLE sale ADD sold_on DATE DEFAULT '2026-01-05'")
    glossary = {"filters": {"eski satış": "sale.sold_on < CURRENT_DATE"}}
    script = Script("SELECT count(*) FROM sale WHERE sold_on < '2026-03-11'")
    client = serve(TextToSQL(shop, glossary=glossary, lm=script.lm))
    ask = {"question": "Kaç eski satış var?", "today": "2026-03-11", "language": "tr"}
    reply = client.post("/api/ask", json=ask | {"scores": False}).json()
    assert "eski satış" in reply["view"]["explanation"]
    assert reply["view"]["explanation"] == reply["explanation"]


def test_a_pinned_query_s_dates_move_to_today(serve, shop):
    execute(shop, "ALTER TABLE sale ADD sold_on DATE")
    client, headers = serve(TextToSQL(shop)), {"Sorgu-Browser": "b" * 20}
    sql = "SELECT sum(qty) FROM sale WHERE sold_on >= '{}' AND sold_on < '{}'"
    pin = {"id": "a", "question": "Geçen ay satış", "day": "2024-03-11"}
    client.post(
        "/api/pins", json=pin | {"sql": sql.format("2024-02-01", "2024-03-01")}, headers=headers
    )
    end = date.today().replace(day=1)
    start = (end - timedelta(days=1)).replace(day=1)
    assert client.get("/api/pins", headers=headers).json()[0]["sql_today"] == sql.format(start, end)
