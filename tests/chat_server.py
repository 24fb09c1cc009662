"""A loopback mock of the chat-completions, Anthropic and Gemini endpoints."""

import time

from sorgu.models.servers import listed_models, served_facts
from tests.json_server import JSONServer
from tests.support import Cut


class ChatServer(JSONServer):
    """Gives `replies` in turn, the last repeatedly: text, an HTTP status, or seconds to hang.

    It describes itself by `pages`, a payload or a status for each path. Requests for those are
    listed in `looked_up`, and only completions in `seen`.
    """

    def __init__(self):
        super().__init__()
        self.url += "/v1"
        self.replies = ["SELECT count(*) FROM customer"]
        self.pages, self.looked_up = {}, []

    def __exit__(self, *_):
        super().__exit__()
        listed_models.cache_clear()  # the next server may get this port
        served_facts.cache_clear()

    def handle_json(self, method, path, headers, body):
        if method == "POST" and path not in self.pages:
            return super().handle_json(method, path, headers, body)
        self.looked_up.append((path, dict(headers), body))
        page = self.pages.get(path, 404)
        return (page, {}) if isinstance(page, int) else (200, page)

    def respond(self, path, headers, body):
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, float):
            time.sleep(reply)
            return 504, {}
        if isinstance(reply, int):  # real servers echo the key too
            return reply, {"error": {"message": f"Refused {headers.get('Authorization')}"}}
        if isinstance(reply, tuple):  # a status and a payload
            return reply
        return 200, completion(path, reply)


def completion(path, text):
    if "generateContent" in path:
        content = {"role": "model", "parts": [{"text": text}]}
        return {"candidates": [{"content": content, "finishReason": "STOP"}]}
    if path.endswith("/messages"):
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
