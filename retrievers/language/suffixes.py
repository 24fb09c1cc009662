"""Turkish and English endings, as they look once a word is folded: ı is i, ü is u, ş is s."""

import re
from functools import lru_cache

_VOWELS = "aeiou"
_SOFTENED = {"k": "g", "p": "b", "t": "d"}  # kitap, kitabı
_HARDENED = {soft: hard for hard, soft in _SOFTENED.items()}
_SHORTEST_STEM = 3


def _either(after_vowel: str, after_consonant: str) -> str:
    """A buffer letter keeps two vowels apart. Heeding it is what tells `aynı` from `ay`."""
    return f"(?:(?<=[{_VOWELS}])(?:{after_vowel})|(?<![{_VOWELS}])(?:{after_consonant}))"


_DERIVED = "(?:c[iu])?(?:l[iu]|s[iu]z|l[iu][kg])?"
_PLURAL = "(?:l[ae]r)?"
_POSSESSIVE = _either("s[iu]|[mn][iu]z|m|n", "[iu]|[iu][mn][iu]z|[iu][mn]") + "?"
_CASE = _either(
    "[yn][aeiu]|n?d[ae]n?|n[iu]n|yl[ae]",
    "[aeiu]|[dt][ae]n?|[iu]n|l[ae]",
)
_RELATIVE = f"(?:k[iu]{_PLURAL}{_CASE}?)?"  # Ankara'dakiler, dünkü
_COPULA = "(?:[dt][iu]r|y?[dt][iu]|y?m[iu]s|y?s[ae])?"
_NOUN_ENDING = re.compile(f"{_DERIVED}{_PLURAL}{_POSSESSIVE}{_CASE}?{_RELATIVE}{_COPULA}")

# A negative stays on the stem, so that `ödenmemiş` never meets `ödenmiş`.
_VERB_ENDING = re.compile(
    "(?:y?[ae]n|m[iu]s|[dt][iu]g[iu]|[dt][iu]k?|y?[ae]c[ae][kg]|[iu]?yor)"
    "(?:l[ae]r)?(?:[iu]?[mn][iu]z|[iu])?(?:n?[dt][ae]n?|n?[iu]n?|n?[ae])?"
)
_OWN_ENDING = re.compile(f"l[ae]r[iu]?|{_either('s[iu]', '[iu]')}")


def ending_after(base: str, word: str) -> str | None:
    """What `word` adds to `base`, if it is `base` with a noun's endings or with none."""
    for stem in _stems_before_an_ending(base):
        if word.startswith(stem) and (word != stem or stem == base):
            ending = word[len(stem) :]
            needs_vowel = stem != base
            if needs_vowel and ending[0] not in _VOWELS:
                continue
            if _NOUN_ENDING.fullmatch(word, len(stem)):
                return ending
    return None


def inflects(word: str, base: str) -> bool:
    """Whether `word` is `base`, with Turkish endings, an English plural or nothing added."""
    if word[:1] != base[:1]:
        return False
    if ending_after(base, word) is not None:
        return True
    return is_english_plural(word, base)


def is_english_plural(word: str, base: str) -> bool:
    if len(base) < _SHORTEST_STEM:
        return False
    return word in (f"{base}s", f"{base}es", f"{base.removesuffix('y')}ies")


def is_ending(text: str) -> bool:
    """Whether `text` could follow some noun."""
    return any(_NOUN_ENDING.fullmatch(last + text, 1) for last in "at")


@lru_cache(maxsize=50_000)
def bare_nouns(word: str) -> tuple[str, ...]:
    """`word` without a Turkish plural or possessive: `iade` of `iadesi`, `stok` of `stoğu`."""
    stems = _stems(word, _OWN_ENDING)
    return (*stems, *(stem[:-1] + _HARDENED[stem[-1]] for stem in stems if stem[-1] in _HARDENED))


def hardened(word: str) -> list[str]:
    """The nouns whose last letter an ending has softened into `word`: `matkap` of `matkabı`."""
    places = range(_SHORTEST_STEM, len(word) - 1)
    nouns = [word[:place] + _HARDENED[word[place]] for place in places if word[place] in _HARDENED]
    return [noun for noun in nouns if ending_after(noun, word)]


@lru_cache(maxsize=50_000)
def verb_stems(word: str) -> tuple[str, ...]:
    """What is left without a tense or a participle: `geçen`, `geçmiş` and `geçtiği` share one."""
    return _stems(word, _VERB_ENDING)


def _stems(word: str, ending: re.Pattern[str]) -> tuple[str, ...]:
    cuts = range(_SHORTEST_STEM, len(word))
    return tuple(word[:cut] for cut in cuts if ending.fullmatch(word, cut))


@lru_cache(maxsize=50_000)
def _stems_before_an_ending(base: str) -> tuple[str, ...]:
    """`base`, and the forms that it takes before a vowel."""
    stems = [base]
    if len(base) > _SHORTEST_STEM and base[-1] in _SOFTENED:
        stems.append(base[:-1] + _SOFTENED[base[-1]])
    if re.search(f"[{_VOWELS}][hsyk][iu][rmtl]$", base):  # şehir, şehri; kayıt, kaydı
        stems += [stem[:-2] + stem[-1] for stem in stems]
    return tuple(stems)
