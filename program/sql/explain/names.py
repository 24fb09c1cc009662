"""What a reader calls a table or a column."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.language.text import fold, local_name, name_words

_SHORT_DESCRIPTION = 40  # characters; a longer one is a sentence, not a name
# As names of columns these mean something else than in a question, or are not in the word list.
_AS_NAMES = {
    "id": "numara",
    "no": "numara",
    "number": "numara",
    "total": "tutar",
    "first name": "ad",
    "last name": "soyad",
    "full name": "ad soyad",
    "unit price": "birim fiyat",
    "postal code": "posta kodu",
    "item": "kalem",
    "title": "başlık",
    "subtotal": "ara toplam",
    "paid": "ödeme",
    "cancel": "iptal",
    "billing": "fatura",
    "created": "oluşturma",
    "updated": "güncelleme",
    "deleted": "silinme",
    "issued": "düzenleme",
    "ordered": "sipariş",
    "shipped": "gönderim",
    "delivered": "teslim",
    "promised": "söz verilen",
    "staff": "personel",
    "started": "başlangıç",
    "ended": "bitiş",
    "resolved": "çözüm",
    "canceled": "iptal",
    "cancelled": "iptal",
}
_ADJECTIVES = frozenset(
    ["söz verilen", *"net brüt ilk son aylık yıllık günlük aktif toplam ortalama".split()]
)
_IRREGULAR_POSSESSIVES = dict(
    pair.split(":")
    for pair in "şehir:şehri isim:ismi saat:saati adet:adedi kayıt:kaydı rol:rolü metin:metni "
    "renk:rengi kontrol:kontrolü resim:resmi izin:izni su:suyu nakit:nakdi no:no".split()
)
_HARMONY = dict(zip("aâıeiîouûöü", "ıııiiiuuuüü", strict=True))
_ENGLISH_PLURALS = {"ies": "y", "s": "", "es": ""}
_TURKISH_PLURALS = {"ler": "", "lar": ""}
_SOFTENED = {"k": "ğ", "p": "b", "ç": "c"}


def table_name(table: Table, turkish: bool) -> str:
    words = list(name_words(local_name(table.name)))
    if not table.synonyms and not table.description and any(map(str.isdigit, words)):
        return table.local  # a code, which is no easier to read in pieces
    words[-1] = _singular(words[-1], _ENGLISH_PLURALS | _TURKISH_PLURALS)
    return _name(table, words, turkish)


def column_name(column: Column, turkish: bool) -> str:
    if column.name.isdigit() and not column.synonyms:  # it would read as a number
        return f"“{column.name}” sütunu" if turkish else f"column “{column.name}”"
    return _name(column, _column_words(column.name), turkish)


def role_name(column: Column, turkish: bool) -> str:
    """What a key's row is to the row that cites it: the manager, not the manager's id."""
    words = _column_words(column.name)
    return _name(column, words[:-1] if len(words) > 1 and words[-1] == "id" else words, turkish)


def alias_name(alias: str, turkish: bool) -> str:
    return alias if " " in alias else _spoken(list(name_words(alias)), turkish)


def owned(owner: str, name: str, turkish: bool) -> str:
    """The name of a column with its table's, as in "müşteri adı"."""
    if fold(owner) in fold(name):
        return name
    if not turkish:
        return f"{owner} {name}"
    if name in _turkish_nouns():
        return f"{owner} {_possessive(name)}"
    return f"{name} ({owner})"


def _name(part: Table | Column, words: list[str], turkish: bool) -> str:
    """The glossary's word, which is seldom English, else the name made readable."""
    is_plain_english = not turkish and all(word in _translations() for word in words)
    description = part.description.strip().rstrip(".")
    if part.synonyms and not is_plain_english:
        return part.synonyms[0]
    if 0 < len(description) <= _SHORT_DESCRIPTION and not is_plain_english:
        return description
    return _spoken(words, turkish)


def _column_words(name: str) -> list[str]:
    words = list(name_words(name))
    if len(words) > 1 and words[-1] in ("at", "on") and words[-2].endswith(("ed", "paid", "sent")):
        words[-1] = "date"
    return words


def _spoken(words: list[str], turkish: bool) -> str:
    if not turkish:
        return " ".join(words)
    if len(words) > 1 and words[-1] == "cents":
        return f"{_spoken(words[:-1], turkish)} (sent)"
    spellings, translations = _turkish_spellings(), _translations()
    words = [word if word in spellings else _singular(word, _ENGLISH_PLURALS) for word in words]
    if " ".join(words) in translations:
        return translations[" ".join(words)]
    if all(word in translations for word in words):
        *first, last = (translations[word] for word in words)
        is_compound = first[-1] not in _ADJECTIVES and " " not in last
        return " ".join([*first, _possessive(last) if is_compound else last])
    if any(word in translations and word not in spellings for word in words if word != "id"):
        return " ".join(words)  # half a translation reads worse than none
    return " ".join("no" if word == "id" else spellings.get(word, word) for word in words)


def _singular(word: str, endings: dict[str, str]) -> str:
    """Only where the singular is a known word: "status" and "dolar" are no plurals."""
    forms = [
        word.removesuffix(end) + instead for end, instead in endings.items() if word.endswith(end)
    ]
    for form in (word, *forms):
        if form in _translations() or form in _turkish_spellings():
            return form
    return word


def _possessive(noun: str) -> str:
    """The last word of a compound: tarih, fatura tarihi."""
    vowels = [letter for letter in noun if letter in _HARMONY]
    if noun in _IRREGULAR_POSSESSIVES or not vowels:
        return _IRREGULAR_POSSESSIVES.get(noun, noun)
    ending = _HARMONY[vowels[-1]]
    if noun[-1] in _HARMONY:
        return f"{noun}s{ending}"
    if len(vowels) > 1 or noun in ("borç", "grup"):
        return noun[:-1] + _SOFTENED.get(noun[-1], noun[-1]) + ending
    return noun + ending


@cache
def _word_list() -> dict[str, list[str]]:
    """Each English concept of the shared word list, and its Turkish words other than verbs."""
    sections = tomllib.loads((files("sorgu") / "data" / "business_words.toml").read_text("utf-8"))
    found = {}
    for section in sections.values():
        for concept, line in section.items():
            words = [word.strip(" .") for word in re.split("[|>]", line)[0].split(",")]
            found[concept.replace("_", " ")] = [w for w in words if w and not w.endswith("-")]
    return found


@cache
def _translations() -> dict[str, str]:
    return {concept: words[0] for concept, words in _word_list().items() if words} | _AS_NAMES


@cache
def _turkish_nouns() -> tuple[str, ...]:
    words = [*_translations().values(), *(w for words in _word_list().values() for w in words)]
    return tuple(word for word in dict.fromkeys(words) if " " not in word)


@cache
def _turkish_spellings() -> dict[str, str]:
    """Names are often typed without Turkish letters: ogrenci, odeme_turu."""
    forms = [*_turkish_nouns(), *map(_possessive, _turkish_nouns())]
    return {fold(form): form for form in reversed(forms)}
