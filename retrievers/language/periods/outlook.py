"""Tell whether a question looks back or ahead."""

import re
from enum import Enum, auto

_STILL_TO_COME = re.compile(
    r"\b(?!alaca[kg]|gelecek\b|icece[kg]|yiyece[kg])\w{2,}[ae]c[ae][kg]\w*"
    r"|\bvadesi gelecek|\b(?:will|upcoming|scheduled|planlanan)\b"
)
_EITHER_WAY = re.compile(r"\b(?:vade\w*|due|expir\w+|hedef\w*|butce\w*|targets?|budgets?)\b")


class Outlook(Enum):
    """Which way a question looks. Most ask about what has happened."""

    PAST = auto()
    FUTURE = auto()
    EITHER = auto()  # due dates and targets lie on both sides of today


def outlook(folded_question: str) -> Outlook:
    if _STILL_TO_COME.search(folded_question):
        return Outlook.FUTURE
    return Outlook.EITHER if _EITHER_WAY.search(folded_question) else Outlook.PAST
