"""Listen on an address, if it is safe to."""

import re
import socket
import sys

import dspy
import uvicorn

from sorgu.errors import InputError
from sorgu.interfaces.web.app import create_app
from sorgu.interfaces.web.gate import is_loopback
from sorgu.pipeline import TextToSQL

_CACHED_REPLIES = 256
_TOKEN = re.compile(r"[!-~]+")  # what a header can hold


def serve(program: TextToSQL, host: str, port: int, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise InputError(f"Others could reach {host}: set a long secret as SORGU_TOKEN or --token.")
    if token and not _TOKEN.fullmatch(token):
        raise InputError("The token must be ASCII letters, digits and marks, with no spaces.")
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
        name = f"[{host}]" if ":" in host else host
        print(f"sorgu is at http://{name}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        config = uvicorn.Config(create_app(program, token), log_level="warning", ws="none")
        uvicorn.Server(config).run([listener])
