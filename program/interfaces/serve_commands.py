"""The commands that keep running: the web page and the MCP server."""

from pathlib import Path
from typing import Annotated

import typer

from sorgu.errors import needs_extra
from sorgu.interfaces import options
from sorgu.interfaces.arguments import program_for
from sorgu.interfaces.building import Answering
from sorgu.interfaces.options import with_groups


@with_groups
def serve(
    setup: Answering,
    database: options.Sources = None,
    demo: options.Demo = False,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    host: Annotated[str, typer.Option(help="Any but loopback needs sign-in.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="SORGU_TOKEN", help="For clients.")] = None,
    users: Annotated[Path | None, typer.Option(help="A file from `sorgu add-user`.")] = None,
    user_header: Annotated[
        str | None, typer.Option(help="The header in which a sign-in proxy names the user.")
    ] = None,
    trusted_proxy: Annotated[
        list[str] | None, typer.Option(help="That proxy's IP address or network.")
    ] = None,
    audit_log: Annotated[Path | None, typer.Option(help="Where to record who asked what.")] = None,
    download_rows: Annotated[
        int, typer.Option(min=1, max=1_048_575, help="Rows that a download may hold.")
    ] = 1_000_000,
) -> None:
    """Serve a web page and an HTTP API."""
    with needs_extra("serve", "The web page"):
        from sorgu.interfaces.web.serving import serve
        from sorgu.interfaces.web.sign_in import SignIn

    sign_in = SignIn(token, users, user_header, trusted_proxy or ())
    program = program_for(setup, database, demo=demo)
    serve(program, host, port, sign_in, audit_log=audit_log, download_rows=download_rows)


def add_user(
    file: Annotated[Path, typer.Argument(help="The users file, which is made if need be.")],
    name: str,
    role: Annotated[str | None, typer.Option(help="asker, the default, or curator.")] = None,
    database: Annotated[
        str | None, typer.Option(help="The user's own database URL, for its row rights.")
    ] = None,
) -> None:
    """Let NAME use the web page, and print their token. Any earlier token of theirs ends."""
    from sorgu.interfaces.web import users

    print(users.add_user(file, name, role, database))


@with_groups
def mcp(setup: Answering, database: options.Sources = None, demo: options.Demo = False) -> None:
    """Serve an agent over the Model Context Protocol, on standard input and output."""
    with needs_extra("mcp", "The MCP server"):
        from sorgu.interfaces.mcp import create_server

    create_server(program_for(setup, database, demo=demo)).run()
