"""Words and spellings, in any language."""

import re
import unicodedata
from functools import lru_cache

# Letters that Unicode does not decompose into a base letter and an accent.
_PLAIN = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "’": "'", "‘": "'"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_RUN = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Remove letter case and accents, so that İzmir, IZMIR and ızmır are equal."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_PLAIN)


def lower(text: str) -> str:
    """Lower-case without the stray dot that `str.lower` leaves on İ."""
    return text.replace("İ", "i").lower()


def tokens(text: str) -> list[str]:
    """The folded runs of letters and digits."""
    return _RUN.findall(fold(text))


@lru_cache(maxsize=50_000)
def squeeze(text: str) -> str:
    """What is left without case, accents, spaces and marks: `BILIM_KURGU` is `bilim kurgu`."""
    return "".join(tokens(text))


@lru_cache(maxsize=100_000)
def name_words(name: str) -> tuple[str, ...]:
    """Split an identifier: `CustomerID`, `customer_id` and `customer id` give the same words."""
    spaced = ""
    for before, letter, after in zip(f" {name}", name, f"{name[1:]} ", strict=False):
        hump = letter.isupper() and (before.islower() or (before.isupper() and after.islower()))
        spaced += f" {letter}" if hump or letter.isdigit() != before.isdigit() else letter
    return tuple(_RUN.findall(lower(spaced))) or (name,)


@lru_cache(maxsize=100_000)
def local_name(table: str) -> str:
    """Warehouses write `source__table` or `schema.table`; the last part says what it holds."""
    return re.split(r"__|\.", table)[-1] or table
