"""Tell whether a question looks back or ahead."""

import re
from enum import Enum, auto

from sorgu.retrievers.language.periods.tokens import Phrase, Tokens

_STILL_TO_COME = re.compile(
    r"\b(?!alaca[kg]|gelecek\b|icece[kg]|yiyece[kg])\w{2,}[ae]c[ae][kg]\w*"
    r"|\bvadesi gelecek|\b(?:will|upcoming|scheduled|planlanan)\b"
)
_EITHER_WAY = re.compile(r"\b(?:vade\w*|due|expir\w+|hedef\w*|butce\w*|targets?|budgets?)\b")
# A participle (yapılan, başlayan, verdiğimiz, kesilmiş), or "için" after a noun.
_END_OF_A_CLAUSE = re.compile(
    r"\b(?:\w{2,}(?:[iu]l|[aeiu][ny])[ae]n|gelen|giden|eden|biten)(?:l[ae]r\w*)?\b"
    r"|\b\w{2,}(?:[dt][iu]g[iu]\w*|m[iu]s\b)| icin\b"
)


class Outlook(Enum):
    """Which way a question looks. Most ask about what has happened."""

    PAST = auto()
    FUTURE = auto()
    EITHER = auto()  # due dates and targets lie on both sides of today


def outlook(folded_question: str) -> Outlook:
    if _STILL_TO_COME.search(folded_question):
        return Outlook.FUTURE
    return Outlook.EITHER if _EITHER_WAY.search(folded_question) else Outlook.PAST


def outlook_of(phrase: Phrase, tokens: Tokens) -> Outlook:
    """A Turkish phrase goes with the first verb after it, which need not be the future one.

    In "ağustosta yapılan dersler için ne ödeyeceğiz" only the paying is surely still to come.
    """
    rest = Tokens(tokens[phrase.stop :]).folded
    future, clause = _STILL_TO_COME.search(rest), _END_OF_A_CLAUSE.search(rest)
    if future and clause and clause.start() < future.start():
        return Outlook.EITHER
    return outlook(tokens.folded)
