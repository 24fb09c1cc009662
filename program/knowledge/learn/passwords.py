"""Withhold what a document says about passwords.

Nothing tells the password "sunshine" from any other word, so the whole sentence goes.
"""

import re
from collections.abc import Sequence

from sorgu.database.secrets import MASK, screened_text

_PASSWORD_WORD = re.compile(
    r"passw(?:or)?d|passphrase|passcode|parola|[sş]ifre|passwort|kennwort|contraseña|mot de passe"
    r"|\b(?:pwd?|pswd|(?-i:PIN)|credentials?|senha|пароль)\b|\b(?:user|login)\s*/\s*pass\b"
    r"|(?:api|access|secret|erişim|gizli)[ _-]?(?:key|token|anahtar)",
    re.IGNORECASE,
)
# A line break ends one too. Each keeps the space that follows it.
_SENTENCE = re.compile(r"(?=\S)(?:[^\n]*?\.[^\S\n]+(?=[A-ZÇĞİÖŞÜ])|[^\n]+\s*)")
# Letters with a digit or a mark among them, or a long number. A suffix's letters do not count.
_LIKE_A_PASSWORD = re.compile(
    r"(?<!\S)(?:(?=\S{6})(?=[^\s'’]*[^\W\d_])(?=\S*(?:\d|[!@#$%&*+?]\w))|\d{5})\S*"
)
_UNDER_A_HEADER = re.compile(r"[|: ]*-{3}[-|: ]*\s*")  # of a Markdown table
_NEW_ITEM = re.compile(r"(?:[-*•]|\d+[.)])\s")
_MAX_TITLE_WORDS = 3


def speaks_of_password(text: str) -> bool:
    return bool(_PASSWORD_WORD.search(" ".join(text.split())))


def screened_prose(text: str) -> tuple[str, list[int]]:
    """The text as a model may see it, and the number of each line that spoke of a password."""
    sentences = _SENTENCE.findall(text)
    shown, lines = list(sentences), []
    line = 1 + text.removesuffix(text.lstrip()).count("\n")
    withheld_until = 0
    for position, sentence in enumerate(sentences):
        if position >= withheld_until and speaks_of_password(sentence):
            lines.append(line)
            withheld_until = _end_of_subject(sentences, position)
            if not sentence.startswith("|"):  # a table's other rows are about other things
                _mask_neighbours(shown, position, withheld_until)
        if position < withheld_until:
            shown[position] = MASK + sentence[len(sentence.rstrip()) :]
        line += sentence.count("\n")
    return screened_text("".join(shown)).strip(), list(dict.fromkeys(lines))


def _end_of_subject(sentences: Sequence[str], position: int) -> int:
    """The position after the sentence, and after whatever it introduces or runs on into."""
    sentence, end = sentences[position].strip(), position + 1
    following = sentences[end] if end < len(sentences) else ""
    if sentence.startswith("#"):
        while end < len(sentences) and _heading_level(sentences[end]) > _heading_level(sentence):
            end += 1
        return end
    if re.match(r"#+\s", following):
        return end
    words = sentence.split()
    is_finished = sentence.endswith((".", "|")) or _LIKE_A_PASSWORD.match(words[-1])
    is_title = not is_finished and len(words) <= _MAX_TITLE_WORDS
    if is_title or sentence.endswith(":") or _UNDER_A_HEADER.fullmatch(following):
        while end < len(sentences) and not _ends_a_paragraph(sentences[end]):
            end += 1
        return end + 1
    return end if is_finished or _NEW_ITEM.match(following) else end + 1


def _ends_a_paragraph(sentence: str) -> bool:
    return sentence.count("\n") > 1


def _heading_level(sentence: str) -> float:
    """Plain text ranks under every heading."""
    return len(sentence) - len(sentence.lstrip("#")) or float("inf")


def _mask_neighbours(shown: list[str], start: int, end: int) -> None:
    """One sentence may say that the password has changed, and the next what it now is."""
    for position in (start - 1, end):
        if 0 <= position < len(shown):
            shown[position] = _LIKE_A_PASSWORD.sub(MASK, shown[position])
