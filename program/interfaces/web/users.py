"""The people who may use a server, in a TOML file that holds only hashes of their tokens."""

import hashlib
import secrets
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pydantic
import tomlkit

from sorgu.errors import InputError, misshapen
from sorgu.retrievers.language.text import fold
from sorgu.textfile import read_text

ANYONE_ELSE = "*"
_TOKEN_BYTES = 32  # too many to guess, so a fast hash is enough


@dataclass(frozen=True, kw_only=True)
class User:
    name: str = ""  # empty where the server has one token, or none
    is_curator: bool = False
    database: str = field(default="", repr=False)  # a URL, in place of the server's


class _Entry(pydantic.BaseModel, extra="forbid"):
    role: Literal["asker", "curator"] = "asker"
    token_sha256: str = pydantic.Field(default="", pattern="^[0-9a-f]{64}$")
    database: str = pydantic.Field(default="", min_length=1)


class _File(pydantic.BaseModel, extra="forbid"):
    version: Literal[1] = 1
    users: dict[str, _Entry] = {}


class UsersFile:
    """Read again whenever it changes, so that removing someone takes effect at once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._text = read_text(path)
        self._entries = _parsed(self._text, path)

    def with_token(self, token: bytes) -> User | None:
        given = hashlib.sha256(token).hexdigest()
        for name, entry in self._current().items():
            if secrets.compare_digest(given, entry.token_sha256):
                return _user(name, entry)
        return None

    def named(self, name: str) -> User | None:
        entries = self._current()
        if name in entries:
            return _user(name, entries[name])
        # "Ayse" may be "ayse" or someone else, and either guess could give too many rights.
        if ANYONE_ELSE not in entries or fold(name) in map(fold, entries):
            return None
        return _user(name, entries[ANYONE_ELSE])

    def _current(self) -> dict[str, _Entry]:
        text = read_text(self._path)
        if text != self._text:
            self._entries = _parsed(text, self._path)
            self._text = text
        return self._entries


def add_user(path: Path, name: str, role: str | None = None, database: str | None = None) -> str:
    """Give `name` a new token, and return it. What is not given stays as it was."""
    name = name.strip()
    if not name or name == ANYONE_ELSE:
        raise InputError("A user with a token needs a name.")
    text = read_text(path) if path.exists() else "version = 1\n"
    _parsed(text, path)
    document, token = tomlkit.parse(text), secrets.token_urlsafe(_TOKEN_BYTES)
    users = document.setdefault("users", tomlkit.table(is_super_table=True))
    entry = users.setdefault(name, tomlkit.table())
    entry["role"] = role or entry.get("role", "asker")
    entry["token_sha256"] = hashlib.sha256(token.encode()).hexdigest()
    if database:
        entry["database"] = database
    text = tomlkit.dumps(document)
    _parsed(text, path)
    path.touch(mode=0o600)  # a URL may hold a password
    path.write_text(text, "utf-8", newline="")
    return token


def _user(name: str, entry: _Entry) -> User:
    return User(name=name, is_curator=entry.role == "curator", database=entry.database)


def _parsed(text: str, path: Path) -> dict[str, _Entry]:
    try:
        users = _File.model_validate(tomllib.loads(text)).users
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The users file {path} is not valid TOML: {error}.") from None
    except pydantic.ValidationError as error:
        raise misshapen(f"The users file {path}", error) from None
    hashes = [entry.token_sha256 for entry in users.values() if entry.token_sha256]
    if len(set(hashes)) < len(hashes):
        raise InputError(f"The users file {path} gives two users the same token.")
    if not all(users):
        raise InputError(f"The users file {path} has a user with no name.")
    return users
