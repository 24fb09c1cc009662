"""Recognise a secret by the name of its column, its JSON key or its setting."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import lru_cache

from sorgu.database.files.readings import read_number
from sorgu.database.secrets.patterns import as_text, most
from sorgu.retrievers.language.text import fold, name_words


class Hint(Enum):
    """What a name suggests. All but SURE also name ordinary things, so the cells decide."""

    NONE = auto()
    SURE = auto()
    IDENTITY = auto()  # `tax_id` may be the key of a table of taxes
    CARD = auto()  # `kart_no` may number a stock card
    IBAN = auto()  # a till's `IBAN` holds what was paid by transfer
    PIN = auto()  # `pass` may be a flag
    TOKEN = auto()  # `tokens` may be a count
    KEY = auto()  # most keys are ids


# Unmistakable even inside a longer word, such as `userpassword`.
_SURE = re.compile(
    r"passw(or)?d|pswd|psswd|passphrase|passcode|parola|sifre(?!li|leme)|secret(?!ar)|credential|"
    r"(api|access|private|auth|aws|license|licence|encryption|signing|ssh|master)key|"
    r"(access|refresh|auth|api|bearer|session|reset)token|"
    r"(api|gizli|ozel|erisim|lisans|oturum)anahtar|"
    r"(security|recovery|verification)(code|answer)|(guvenlik|dogrulama)kod|gizli(cevap|yanit)|"
    r"socialsec|nationalinsurance|tckimlik|vatandaslik(no|numara)|^(tckno?|tcno|ibanno)$"
)
_SURE_WORDS = frozenset("cvc cvv jwt pwd ssn tckn tckno tcno totp vkn".split())
_IDENTITY = re.compile(
    r"nationalid(?!ea)|(identity|citizen(ship)?)(no|num)|kimlik(no|numara)|tax(id$|no|num|nr)|"
    r"vergi(no|numara)|passport(no|num|id|$)|pasaport(no|numara|$)"
)
_CARD = re.compile(r"(credit|debit)card|card(no$|num)|^cc(no|num)|kredikart|kart(no$|numara)")
_HEADS = {
    "tc": Hint.IDENTITY,
    **dict.fromkeys(("kk", "pan"), Hint.CARD),
    **dict.fromkeys(("otp", "pass", "pin", "pincode", "psw", "pw"), Hint.PIN),
    **dict.fromkeys(("cookie", "hash", "jeton", "salt", "token", "tokens"), Hint.TOKEN),
    **dict.fromkeys(("anahtar", "anahtari", "key"), Hint.KEY),
}
_TAILS = frozenset("code enc encrypted hash kod kodu no num numarasi number plain value".split())
# A name that starts or ends so tells something about a secret, and holds none.
_ABOUT_FIRST = frozenset("count has is max min must needs num require requires total use".split())
_ABOUT_LAST = frozenset(
    "amount at attempts bakiye bakiyesi balance bank banka bankasi borcu brand changed cost count "
    "country date days durum durumu enabled expiration expired expires expiry fee flag komisyonu "
    "len length limit limiti method on oran orani policy price rate required sayi sayisi status "
    "suresi tarih tarihi time timeout tip tipi total ttl tur turu tutar tutari type ulke updated "
    "usage used uzunlugu verified zaman zamani".split()
)
_DIGESTS = frozenset("block commit content diff file git image row sha tx".split())

_FLAGS = frozenset("0 1 e evet f fail false h hayir n no pass t true y yes".split())
_FRACTION = re.compile(r"-?\d+[.,]\d+")
_UUID = r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}"
_SHORT_CODE = r"[A-Z]{0,4}[-. ]?(\d[-.]?){1,11}"
_BRAND = r"[A-ZÇĞİÖŞÜ]([^\W\d_]|[ &.]){1,30}"
_LOOKS_ORDINARY: dict[Hint, Callable[[str], object]] = {
    Hint.IDENTITY: re.compile(rf"-?\d{{1,6}}|\D{{1,3}}|{_UUID}").fullmatch,
    Hint.CARD: re.compile(rf"{_SHORT_CODE}|{_BRAND}|{_UUID}").fullmatch,
    Hint.PIN: re.compile(r".{1,3}|\D+ .*").fullmatch,
    Hint.TOKEN: re.compile(r".{1,4}|\d{1,11}|[^=]+ .*").fullmatch,
}
_AMOUNT_DIGITS = 9  # before the decimal mark; a longer number may name an account
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w+/=-]{0,40}[A-Za-z\d]{16}\S*")


@lru_cache(maxsize=100_000)
def hint(name: str) -> Hint:
    words = [fold(word) for word in name_words(name) if not word.isdigit()]
    if not words or words[0] in _ABOUT_FIRST or words[-1] in _ABOUT_LAST:
        return Hint.NONE
    joined = "".join(words)
    if _SURE.search(joined) or not _SURE_WORDS.isdisjoint(words):
        return Hint.IDENTITY if words[-1] == "id" else Hint.SURE
    if "iban" in words:
        return Hint.IDENTITY if words[-1] == "id" else Hint.IBAN
    if _IDENTITY.search(joined):
        return Hint.IDENTITY
    if _CARD.search(joined):
        return Hint.CARD
    if words[-1] == "hash" and not _DIGESTS.isdisjoint(words):
        return Hint.NONE
    heads = [word for word in words if word not in _TAILS][-1:]
    return next((_HEADS[word] for word in (*heads, words[-1]) if word in _HEADS), Hint.NONE)


def is_secret(name: str) -> bool:
    """Whether a name suggests a secret, where no cell is known."""
    return hint(name) not in (Hint.NONE, Hint.KEY)


def names_secret(name: str, cells: Sequence[object]) -> bool:
    """Whether a name suggests a secret that its cells do not speak against."""
    kind = hint(name)
    if kind == Hint.NONE:
        return False
    texts = {as_text(cell) for cell in cells if cell not in (None, "")}
    if kind == Hint.KEY:
        return most(texts, _RANDOM.fullmatch)
    if kind == Hint.SURE or not texts:
        return True
    if kind == Hint.IBAN:
        others = [text for text in texts if not _is_amount(text)]
        has_account = any(sum(map(str.isdigit, text)) > _AMOUNT_DIGITS for text in others)
        return has_account or not most(texts, _is_amount)
    return not most(texts, lambda text: _looks_ordinary(kind, text))


def _looks_ordinary(kind: Hint, text: str) -> bool:
    if fold(text) in _FLAGS or _FRACTION.fullmatch(text) or _LOOKS_ORDINARY[kind](text):
        return True
    return kind == Hint.CARD and _is_amount(text)


def _is_amount(text: str) -> bool:
    reading = read_number(text)
    if not reading:
        return False
    whole, _, _ = (reading.american or reading.turkish or "").lstrip("-").partition(".")
    return len(whole) <= _AMOUNT_DIGITS
