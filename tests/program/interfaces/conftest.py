import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from sorgu.interfaces.web.app import create_app
from sorgu.interfaces.web.sign_in import SignIn


@contextmanager
def served(app):
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="error", ws="none", proxy_headers=False, lifespan="off")
    )
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(256)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
            yield client
        server.should_exit = server.force_exit = True
        thread.join()


@pytest.fixture
def serve():
    """Serve a program over real HTTP on loopback, and return a client for it."""
    with ExitStack() as stack:

        def serve(program, token=None, **options):
            options.setdefault("sign_in", SignIn(token))
            return stack.enter_context(served(create_app(program, **options)))

        yield serve
