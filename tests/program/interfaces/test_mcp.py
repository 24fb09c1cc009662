"""`sorgu mcp` as a process, through the SDK's own client."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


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
            assert {tool.name for tool in tools} == {"ask", "find_tables", "run_query"}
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
