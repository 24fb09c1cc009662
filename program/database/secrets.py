"""Recognise columns whose cells must never be sampled or indexed."""

import re

from sorgu.retrievers.language.text import fold, name_words

# Unmistakable even inside a longer word, such as `userpassword`.
_ANYWHERE = re.compile(
    r"passw(or)?d|passphrase|passcode|parola|sifre|secret(?!ar)|credential|"
    r"(api|access|private|auth|license|licence|encryption|signing|session|ssh|master)key|"
    r"(access|refresh|auth|api|session|reset)token|(api|gizli|ozel|erisim|lisans|oturum)anahtar|"
    r"(credit|debit)card(?!type|brand)|card(no|num)|cc(no|num)|kredikart|kart(no|numara)|"
    r"(security|recovery|verification)(code|answer)|(guvenlik|dogrulama)kod|gizli(cevap|yanit)|"
    r"socialsec|national(id(?!ea)|insurance)|identity(no|num)|tckimlik|kimlik(no|numara)|"
    r"tax(id$|no|num)|vergi(no|numara)|passport(no|num|id)|pasaport(no|numara)"
)
_WORDS = frozenset(
    "pass pwd pw token tokens jeton salt hash otp totp pin cvv cvc iban ssn tckn tcno tc vkn "
    "passport pasaport jwt cookie".split()
)


def is_secret(column: str) -> bool:
    words = [fold(word) for word in name_words(column)]
    joined = "".join(words)
    return (
        bool(_ANYWHERE.search(joined))
        or not _WORDS.isdisjoint(words)
        or joined in {"key", "anahtar", "ibanno", "pincode"}
    )
