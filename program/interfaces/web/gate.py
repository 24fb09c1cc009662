"""Turn away a request before the application sees it: wrong host, origin, token, size or load."""

import secrets
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 100_000
MAX_WAITING = 64

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_TOO_LARGE = 413, f"The request is larger than {MAX_BODY:,} bytes."


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


class Gate:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token
        self._waiting = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def replay() -> Message:
            return unread.pop(0) if unread else await receive()

        works = scope["path"].startswith("/api/")
        refusal = self._refusal(Headers(scope=scope), works)
        unread: list[Message] = []
        size = 0
        while not refusal and (not unread or unread[-1].get("more_body")):
            unread.append(await receive())
            size += len(unread[-1].get("body", b""))
            refusal = _TOO_LARGE if size > MAX_BODY else None
        if not refusal and works and self._waiting >= MAX_WAITING:
            refusal = 429, "Too many questions are waiting: ask again in a moment."
        if refusal:
            status, text = refusal
            headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}}.get(status)
            return await JSONResponse({"error": text}, status, headers)(scope, receive, send)
        self._waiting += works
        try:
            return await self._app(scope, replay, send_with_headers)
        finally:
            self._waiting -= works

    def _refusal(self, headers: Headers, works: bool) -> tuple[int, str] | None:
        host = headers.get("host", "")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        # Another site can point its own name at 127.0.0.1, but it cannot know the token.
        if not self._token and not is_loopback(name):
            return 400, "Without a token, this server answers only to a loopback name."
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return 403, "A page on another site may not use this server."
        given = headers.get("authorization", "").encode("latin-1")
        wanted = f"Bearer {self._token}".encode()
        if works and self._token and not secrets.compare_digest(given, wanted):
            return 401, "This server needs its token."
        return _TOO_LARGE if int(headers.get("content-length", 0)) > MAX_BODY else None
