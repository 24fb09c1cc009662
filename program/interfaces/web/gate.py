"""Turn away a request before the application sees it: wrong host, origin, user, size or load."""

from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sorgu.errors import SorguError
from sorgu.interfaces.web.problems import Problem, unavailable
from sorgu.interfaces.web.sign_in import SignIn

MAX_BODY = 100_000
MAX_WAITING = 64

# Plotly fills an empty <style> element through the object model. This hash admits only that,
# so a browser's console notes that it refused the styles of plotly's maps, which are not used.
_EMPTY = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
_HEADERS = {
    "Content-Security-Policy": f"default-src 'self'; style-src 'self' {_EMPTY}; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_WRONG_HOST = Problem(400, "host", "Without a token, this server answers only to a loopback name.")
_NO_USER = Problem(401, "token", "This server needs its token.")
_WRONG_ORIGIN = Problem(403, "origin", "A page on another site may not use this server.")
_TOO_LARGE = Problem(413, "too_long", f"The request is larger than {MAX_BODY:,} bytes.")
_BUSY = Problem(429, "busy", "Too many questions are waiting: ask again in a moment.")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


class Gate:
    """Also puts the `User` of each request under /api/ in `request.user`."""

    def __init__(self, app: ASGIApp, sign_in: SignIn) -> None:
        self._app, self._sign_in = app, sign_in
        self._waiting = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_api = scope["path"].startswith("/api/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if is_api else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        async def replay() -> Message:
            return unread.pop(0) if unread else await receive()

        problem = self._wrong_address(Headers(scope=scope))
        if not problem and is_api:
            problem = self._identify(scope)
        unread = None if problem else await _whole_body(scope, receive)
        if unread is None:
            return await (problem or _TOO_LARGE).response()(scope, receive, send_with_headers)
        if not is_api:
            return await self._app(scope, replay, send_with_headers)
        if self._waiting >= MAX_WAITING:
            return await _BUSY.response()(scope, receive, send_with_headers)
        self._waiting += 1
        try:
            return await self._app(scope, replay, send_with_headers)
        finally:
            self._waiting -= 1

    def _wrong_address(self, headers: Headers) -> Problem | None:
        host = headers.get("host", "")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        # Another site can point its own name at 127.0.0.1, but it cannot know the token.
        if not self._sign_in.is_required and not is_loopback(name):
            return _WRONG_HOST
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return _WRONG_ORIGIN
        return None

    def _identify(self, scope: Scope) -> Problem | None:
        address, _ = scope.get("client") or ("", 0)
        try:
            scope["user"] = self._sign_in.user(Headers(scope=scope), address)
        except SorguError as error:  # a users file that is now faulty lets nobody in
            return unavailable(error)
        return None if scope["user"] else _NO_USER


async def _whole_body(scope: Scope, receive: Receive) -> list[Message] | None:
    """The request's messages, or None as soon as they are known to be too large."""
    if int(Headers(scope=scope).get("content-length", 0)) > MAX_BODY:
        return None
    messages: list[Message] = []
    size = 0
    while not messages or messages[-1].get("more_body"):
        messages.append(await receive())
        size += len(messages[-1].get("body", b""))
        if size > MAX_BODY:
            return None
    return messages
