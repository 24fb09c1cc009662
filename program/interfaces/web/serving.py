"""Listen on an address, if it is safe to."""

import socket
import sys
from pathlib import Path

import dspy
import uvicorn

from sorgu.errors import InputError
from sorgu.interfaces.web.app import create_app
from sorgu.interfaces.web.gate import is_loopback
from sorgu.interfaces.web.sign_in import SignIn
from sorgu.paths import data_folder
from sorgu.pipeline import TextToSQL

_CACHED_REPLIES = 256


def serve(
    program: TextToSQL,
    host: str,
    port: int,
    sign_in: SignIn,
    *,
    audit_log: Path | None,
    download_rows: int,
) -> None:
    if not sign_in.is_required and not is_loopback(host):
        raise InputError(
            f"Others could reach {host}: set a long secret as SORGU_TOKEN or --token, "
            "or name who may enter with --users."
        )
    if sign_in.has_names:
        audit_log = audit_log or data_folder() / "audit.jsonl"
    app = create_app(program, sign_in=sign_in, audit_log=audit_log, download_rows=download_rows)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Named as TCP, or asyncio would leave Nagle's 40 ms delay on each connection.
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))  # now, since loading the models takes a while
        except OSError as error:
            raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
        # By default DSPy keeps a million replies in memory, and the rest on disk.
        dspy.configure_cache(enable_disk_cache=False, memory_max_entries=_CACHED_REPLIES)
        program.prepare()
        listener.listen()
        if audit_log:
            print(f"The audit log is {audit_log}", file=sys.stderr)
        name = f"[{host}]" if ":" in host else host
        print(f"sorgu is at http://{name}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        # With proxy headers, X-Forwarded-For would replace the address by which a proxy is known.
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False)
        uvicorn.Server(config).run([listener])
