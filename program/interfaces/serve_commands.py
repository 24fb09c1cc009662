"""The commands that keep running: the web page and the MCP server."""

from typing import Annotated

import typer

from sorgu.errors import needs_extra
from sorgu.interfaces import options
from sorgu.interfaces.building import Answering
from sorgu.interfaces.options import with_groups


@with_groups
def serve(
    setup: Answering,
    database: options.Sources = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="SORGU_TOKEN", help="For clients.")] = None,
) -> None:
    """Serve a web page and an HTTP API."""
    with needs_extra("serve", "The web page"):
        from sorgu.interfaces.web.serving import serve

    serve(setup.build(database), host, port, token)


@with_groups
def mcp(setup: Answering, database: options.Sources = None) -> None:
    """Serve an agent over the Model Context Protocol, on standard input and output."""
    with needs_extra("mcp", "The MCP server"):
        from sorgu.interfaces.mcp import create_server

    create_server(setup.build(database)).run()
