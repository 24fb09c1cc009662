"""Tell who sent a request: by the server's token, a user's token, or a sign-in proxy's header."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network
from pathlib import Path

from starlette.datastructures import Headers

from sorgu.errors import InputError
from sorgu.interfaces.web.users import User, UsersFile

_TOKEN = re.compile(r"[!-~]+")  # what a header can hold
_OWNER = User(is_curator=True)


class SignIn:
    """With none of the three ways, everyone is let in, and the gate keeps to loopback names."""

    def __init__(
        self,
        token: str | None = None,
        users: Path | None = None,
        header: str | None = None,
        proxies: Sequence[str] = (),
    ) -> None:
        if token and not _TOKEN.fullmatch(token):
            raise InputError("The token must be ASCII letters, digits and marks, with no spaces.")
        if bool(header) != bool(proxies):
            raise InputError("Give --user-header and --trusted-proxy together.")
        try:
            self._proxies = [ip_network(proxy, strict=False) for proxy in proxies]
        except ValueError as error:
            raise InputError(f"A trusted proxy is an IP address or network: {error}.") from None
        self._token, self._header = token, header
        self._users = UsersFile(users) if users else None
        self.has_names = bool(users or header)
        self.is_required = bool(token) or self.has_names

    def user(self, headers: Headers, address: str) -> User | None:
        if not self.is_required:
            return _OWNER
        if self._header and self._header in headers and self._is_proxy(address):
            return self._vouched_for(headers.getlist(self._header))
        scheme, _, token = headers.get("authorization", "").encode("latin-1").partition(b" ")
        if scheme.lower() != b"bearer" or not token:
            return None
        if self._token and secrets.compare_digest(token, self._token.encode()):
            return _OWNER
        return self._users.with_token(token) if self._users else None

    def _vouched_for(self, names: list[str]) -> User | None:
        # Two values mean that the proxy added its own to one that the client sent.
        if len(names) != 1 or not names[0].strip():
            return None
        name = names[0].strip()
        with suppress(UnicodeDecodeError):  # headers are read as Latin-1, but proxies send UTF-8
            name = name.encode("latin-1").decode()
        return self._users.named(name) if self._users else User(name=name)

    def _is_proxy(self, address: str) -> bool:
        with suppress(ValueError):
            sender = ip_address(address)
            sender = getattr(sender, "ipv4_mapped", None) or sender
            return any(sender in network for network in self._proxies)
        return False
