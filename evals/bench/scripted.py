"""A scripted chat-completions server on loopback. It measures speed, never accuracy."""

import json
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def scripted_server(queries: Mapping[str, str], latency: float) -> Iterator[str]:
    """The address of a model that gives each question's query after `latency` seconds."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "messages" not in request:  # sorgu asks whether the server is Ollama
                self.send_error(404)
                return
            asked = str(request["messages"][-1]["content"]).rpartition("Question: ")[2]
            message = {"content": queries.get(asked.partition("\n")[0], "NONE")}
            reply = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
            time.sleep(latency)
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply.encode())

        def do_GET(self) -> None:
            self.send_error(404)

        def log_message(self, format: str, *arguments: object) -> None:
            """By default every request is printed."""

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
