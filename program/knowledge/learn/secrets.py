"""Take secrets out of a firm's documents before a model or the glossary gets them."""

import re

from sorgu.database.secrets import is_secret

HIDDEN = "…"

_URL_PASSWORD = re.compile(r"(?<=://)([^\s/:@]+):[^\s@]+(?=@)")
_ASSIGNMENT = re.compile(r"""(?<!\w)((?:\w+ )?\w+)([`*'"]*[ \t]*[:=][ \t`*'"]*)([^\s`'";,]{4,})""")


def scrubbed(text: str) -> str:
    text = _URL_PASSWORD.sub(rf"\1:{HIDDEN}", text)
    return _ASSIGNMENT.sub(_without_value, text)


def _without_value(found: re.Match[str]) -> str:
    return f"{found[1]}{found[2]}{HIDDEN}" if is_secret(found[1]) else found[0]
