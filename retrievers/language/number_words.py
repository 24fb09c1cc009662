"""Numbers that are spelt out, in Turkish or English."""

import re
from collections.abc import Sequence
from decimal import Decimal

from sorgu.retrievers.language.suffixes import ending_after
from sorgu.retrievers.language.text import lower
from sorgu.retrievers.language.words import Word


def _counted(words: str, step: int = 1) -> dict[str, int]:
    return {word: step * place for place, word in enumerate(words.split(), 1)}


_SMALL = {
    "tr": _counted("bir iki uc dort bes alti yedi sekiz dokuz")
    | _counted("on yirmi otuz kirk elli altmis yetmis seksen doksan", 10),
    "en": _counted("ten twenty thirty forty fifty sixty seventy eighty ninety", 10)
    | _counted(
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen"
    ),
}
_MULTIPLIERS = {
    "tr": {"yuz": 100, "bin": 10**3, "milyon": 10**6, "milyar": 10**9, "trilyon": 10**12},
    "en": {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9},
}
_HALF = Decimal("0.5")
_TURKISH_PART = re.compile("|".join([*_SMALL["tr"], *_MULTIPLIERS["tr"], "bucuk"]))
_COMPARED = re.compile("[dt][ae]n")  # üçten fazla
_OTHER_WORDS = {"ön", "uç", "ondan", "önden", "uçtan", "birden", "yüzden", "yüzde", "yuzden"}


def spelt_number(
    words: Sequence[Word], code: str, figure: Decimal | None = None
) -> tuple[Decimal, int] | None:
    """The number that `words` begin with, and how many words it takes.

    After a `figure`, only multipliers are read: the "milyon" of "2,5 milyon".
    """
    if code not in _SMALL:
        return None
    total, group, taken = Decimal(0), figure or Decimal(0), 0
    room = 1 if figure is not None else 100  # the next small number must be less than this
    for word in words:
        parts, is_last = _parts(word, code, within_number=bool(taken or figure))
        if not parts or _SMALL[code].get(parts[0], 0) >= room:
            break
        for part in parts:
            if part in _SMALL[code]:
                group += _SMALL[code][part]
                room = 10 if _SMALL[code][part] % 10 == 0 else 1
            elif part in ("bucuk", "yarim"):
                group, room = group + _HALF, 1
            elif _MULTIPLIERS[code][part] == 100:
                group, room = (group or 1) * Decimal(100), 100
            else:
                total, group = total + (group or 1) * _MULTIPLIERS[code][part], Decimal(0)
                room = 100 if figure is None else 1
        taken += 1
        if is_last:
            break
    return (total + group, taken) if taken else None


def _parts(word: Word, code: str, within_number: bool) -> tuple[list[str], bool]:
    """The number words in `word` ("onbeş" has two), and whether a suffix ends the number."""
    text = word.folded
    if code == "en":
        return ([text] if text in _SMALL[code] or text in _MULTIPLIERS[code] else []), False
    if lower(word.text) in _OTHER_WORDS or text == "yuzde" or text.startswith("bina"):
        return [], False
    if text == "yarim":
        return ([] if within_number else [text]), False
    parts: list[str] = []
    position = 0
    while found := _TURKISH_PART.match(text, position):
        parts.append(found[0])
        position = found.end()
    if not parts or position == len(text):
        return parts, bool(word.ending)
    ending = ending_after(text[:position], text)
    # With most suffixes a small number is another word: "biri", "altında", "onu".
    takes_any = parts[-1].startswith("mil") or (within_number and parts[-1] in ("bin", "yuz"))
    if ending is not None and (takes_any or _COMPARED.fullmatch(ending)):
        return parts, True
    return [], False
