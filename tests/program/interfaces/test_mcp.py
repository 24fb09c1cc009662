"""The MCP server, through the SDK's own client."""

import asyncio
import json
import os
import sys
import threading

from mcp import Client, StdioServerParameters

from sorgu import TextToSQL
from sorgu.interfaces import mcp
from sorgu.interfaces.reply_size import MAX_CHARACTERS
from tests.support import Script, execute

TOOLS = set("list_tables describe_tables find_tables glossary run_query explain_query ask".split())
GLOSSARY = {
    "metrics": {"satılan adet": "SUM(sale.qty)", "çeşit": "COUNT(product.id)"},
    "tables": {"sale": {"description": "Satışlar", "rules": "qty > 0"}},
}


def call(program, tool, on_progress=None, **inputs):
    async def session():
        async with Client(mcp.create_server(program)) as client:
            result = await client.call_tool(tool, inputs, progress_callback=on_progress)
            return result.content[0].text if result.is_error else result.structured_content

    return asyncio.run(session())


def test_an_agent_can_find_run_and_ask_but_not_write(shop, server):
    arguments = ["-m", "sorgu", "mcp", str(shop), "--model", "mock", "--api-base", server.url]
    process = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    before = shop.read_bytes()

    async def session():
        async with Client(process) as client:

            async def call(tool, **inputs):
                result = await client.call_tool(tool, inputs)
                return result.content[0].text if result.is_error else result.structured_content

            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == TOOLS
            found = await call("find_tables", question="Izmir'de kaç müşteri var?")
            assert (found["tables"], found["values"][0]["value"]) == (["customer"], "İzmir")
            assert "CREATE TABLE customer" in found["definitions"]
            result = await call("run_query", sql="SELECT qty FROM sale", max_rows=2)
            assert (result["rows"], result["truncated"]) == ([[5], [1]], True)
            assert "Only a query that reads" in await call("run_query", sql="DROP TABLE sale")
            assert server.seen == []
            assert (await call("ask", question="How many customers are there?"))["rows"] == [[3]]

    asyncio.run(session())
    assert shop.read_bytes() == before


def test_tables_terms_rules_and_explanations(shop):
    program = TextToSQL(shop, glossary=GLOSSARY, exclude="customer")
    assert call(program, "list_tables")["tables"] == [
        {"name": "product", "rows": 2},
        {"name": "sale", "rows": 3, "description": "Satışlar"},
    ]
    described = call(program, "describe_tables", names=["sale"])
    assert "CREATE TABLE sale" in described["definitions"]
    assert "qty > 0" in described["rules"][0]
    assert "no table 'customer'" in call(program, "describe_tables", names=["customer"])
    assert call(program, "glossary")["total"] == 2
    (term,) = call(program, "glossary", question="Satılan adet ne kadar?")["terms"]
    assert "SUM(sale.qty)" in term["definition"]
    explained = call(program, "explain_query", sql="SELECT count(*) FROM product", language="tr")
    assert "ürün sayısı" in explained["explanation"].lower()


def test_history_reaches_the_model_and_choices_carry_no_rows(shop):
    script = Script("SELECT count(*) FROM sale; SELECT sum(qty) FROM sale;")
    earlier = {"question": "Satışlar", "sql": "SELECT qty AS earlier FROM sale"}
    reply = call(TextToSQL(shop, lm=script.lm), "ask", question="Ne kadar?", history=[earlier])
    assert earlier["sql"] in script.prompts[0]
    assert (reply["status"], reply["rows"]) == ("unsure", [])
    assert [set(choice) for choice in reply["choices"]] == [{"sql", "explanation", "findings"}] * 2


def test_a_reply_is_bounded_and_says_so(shop):
    tables = (f"CREATE TABLE t{number}_{'x' * 400} (a);" for number in range(150))
    program = TextToSQL(execute(shop, f"BEGIN; {' '.join(tables)} COMMIT"))
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 200)"
    rows = call(program, "run_query", sql=f"{numbers} SELECT i, hex(zeroblob(9000)) FROM n")
    assert rows["rows"][40][1].endswith("[18,000 characters in all]")
    first = call(program, "list_tables")
    for reply in (rows, first):
        assert reply["truncated"]
        assert len(json.dumps(reply, ensure_ascii=False)) <= MAX_CHARACTERS
    rest = call(program, "list_tables", offset=len(first["tables"]))
    assert (len(first["tables"] + rest["tables"]), rest["truncated"]) == (153, False)


def test_a_long_call_keeps_reporting_progress(shop, monkeypatch):
    monkeypatch.setattr(mcp, "HEARTBEAT_SECONDS", 0.02)
    stages, heard_thrice = [], threading.Event()

    async def on_progress(progress, total, message):
        stages.append(message)
        if stages.count("generate") == 3:
            heard_thrice.set()

    script = Script(lambda _: heard_thrice.wait(30) and "SELECT count(*) FROM sale")
    reply = call(TextToSQL(shop, lm=script.lm), "ask", on_progress, question="Kaç satış var?")
    assert (reply["rows"], heard_thrice.is_set()) == ([[3]], True)
