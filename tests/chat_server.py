"""A loopback mock of the chat-completions, Anthropic and Gemini endpoints."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import Cut


class ChatServer(ThreadingHTTPServer):
    """Gives `replies` in turn, the last repeatedly: text, an HTTP status, or seconds to hang."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.seen = ["SELECT count(*) FROM customer"], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        server.seen.append((self.path, dict(self.headers), body))
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, float):
            time.sleep(reply)
        elif isinstance(reply, int):
            message = f"Refused {self.headers.get('Authorization')}"  # as real servers echo it
            self.send(reply, {"error": {"message": message}})
        else:
            self.send(200, self.completion(reply))

    def completion(self, text):
        if "generateContent" in self.path:
            content = {"role": "model", "parts": [{"text": text}]}
            return {"candidates": [{"content": content, "finishReason": "STOP"}]}
        if self.path.endswith("/messages"):
            return {
                "id": "1",
                "role": "assistant",
                "content": [{"type": "text", "text": text}],
                "stop_reason": "end_turn",
                "usage": {"input_tokens": 10, "output_tokens": 5},
            }
        reason = "length" if isinstance(text, Cut) else "stop"
        message = {"role": "assistant", "content": text}
        return {
            "id": "1",
            "model": "mock",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
        }

    def send(self, status, payload):
        data = json.dumps(payload).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
