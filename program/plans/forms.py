"""Every way to cut a Turkish or English word into a base and an ending."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sorgu.retrievers.language.suffixes import ending_after

_HARDENED = {"g": "k", "b": "p", "d": "t"}
_ENGLISH_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
)
_VERB_ENDING = re.compile(
    "(?:[dt][iu]r)?(?:[iu]?l|[iu]?n)?(?:y?[ae]bil)?"
    "(?P<negative>(?:y?[ae])?m(?:[ae](?=y[aei]|d[aeiu]|m[aeiu]|z|s[iu]n|$)|[iu](?=yor)))?"
    "(?:(?:y?[ae]n|m[iu]s|[dt][iu]|y?[ae]c[ae][kg]|[iu]?yor|m[ae]k|y?[ae]r[ae]k|m[ae]s[iu]|m[ae]l[iu]"
    "|d[ae]n|z|s[ae]|s[iu]n|y?[ae]l[iu]m|y?[iu]nc[ae]|ks[iu]z)[a-z]*"
    "|[aeiu]?r(?:s[aeiu][a-z]*|[iu][mz]|l[ae]r|d[iu][a-z]*)?|y?[iu]p|y?[iu]n(?:[iu]z)?)?"
)
_IS_NO_NOUN = re.compile("(?<=m[ae])(?:m[iu]s|d[iu])")  # silinmemiş is no form of silinme
_NEGATIVE_NOUN = re.compile("(?:l[iu][kg])?s[iu]z")


@dataclass(frozen=True)
class Form:
    """One way to cut a word. The base of a verb ends in a hyphen, as in the lexicon's files."""

    base: str
    ending: str = ""
    negated: bool = False


@lru_cache(maxsize=100_000)
def forms(word: str, turkish: bool = True) -> tuple[Form, ...]:
    """Every way to cut a folded word into a base and an ending, whether or not the base exists."""
    found = [Form(word), Form(f"{word}.")]
    for ending, restored in _ENGLISH_ENDINGS:
        stem = word.removesuffix(ending)
        if stem != word and len(stem + restored) > 1:
            found.append(Form(stem + restored, "s" if ending.endswith("s") else ending))
    if turkish and word.isalpha():
        for cut in range(2, len(word) + 1):
            found += _turkish_forms(word, cut)
    return tuple(reversed(found))  # so that, of two with one base, a mapping keeps the plainer


def _turkish_forms(word: str, cut: int) -> Iterator[Form]:
    stem, ending = word[:cut], word[cut:]
    hard = stem[:-1] + _HARDENED.get(stem[-1], stem[-1])
    for base in dict.fromkeys([stem, hard]):
        if ending and ending_after(base, word) is not None and not _IS_NO_NOUN.match(word, cut):
            yield Form(base, ending, negated=bool(_NEGATIVE_NOUN.match(ending)))
    verb = _VERB_ENDING.fullmatch(ending)
    if verb:
        yield Form(f"{stem}-", ending, negated=bool(verb["negative"]))
    if ending.startswith("yor"):  # bekle, bekliyor
        yield from (Form(f"{stem[:-1]}{vowel}-", ending) for vowel in "ae")
