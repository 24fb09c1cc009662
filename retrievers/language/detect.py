"""Tell a question's language, and cut the endings off its words."""

import re
from functools import lru_cache

import snowballstemmer

from sorgu.retrievers.language.suffixes import ending_after
from sorgu.retrievers.language.words import Word, split_words

_NAMES = re.compile(r"""["“«].*?["”»]|(?<!\w)'.*?'(?!\w)|(?<=[\w,] )\w*[A-ZÇĞİÖŞÜ][\w'’]*""")

# In log-likelihood. Three words often tie several languages, and the identifier has seen little
# Turkish that was typed without Turkish letters.
_ENGLISH_HEAD_START = 5.0
_WORTH_OF_A_TURKISH_WORD = 12.0

_TURKISH_WORDS = frozenset(
    "kac kactir kacti kaci kacar kim kimler kimin kime nedir neydi neler nelerdir nasil nerede "
    "kadar icin gore ile veya peki sadece yalniz haric dahil olan olanlar olarak yok hic cok "
    "gecen onceki gelecek dun bugun yarin misin misiniz goster listele getir bul sirala bol sil "
    "guncelle lazim bazinda ilk tum butun acik yeni eski ay ayin ayki ayda aylik aylara".split()
)
_TURKISH_NOUNS = (
    "hangi toplam ortalama sayi adet tane tutar oran yuzde yil hafta ceyrek tarih musteri urun "
    "satis siparis fatura ciro fiyat stok odeme tahsilat borc alacak bakiye gelir gider maas "
    "calisan ogrenci sube sehir ulke bolge kayit durum iade iptal tedarikci subat nisan mayis "
    "haziran temmuz agustos eylul ekim kasim aralik ocak"
).split()
_TURKISH_ENDING = re.compile(
    r"\w{2,}(?:l[ae]r(?:i|in|ini|inin|imiz|d[ae]n?)|[iu]m[iu]z\w*|[iu]yor\w*|[dt][ae]ki\w*)"
)
_AFTER_APOSTROPHE = re.compile(r"n?[dt][ae]n?(?:ki\w*)?|n?[iu]n|y[aeiu]")
_ENGLISH_WORDS = frozenset(
    "the of what which who how many much is are was were and for with from by show list".split()
)

_STEMMERS = dict(
    pair.split(":")
    for pair in "ar:arabic ca:catalan da:danish de:german el:greek en:english es:spanish "
    "et:estonian eu:basque fi:finnish fr:french hi:hindi hu:hungarian id:indonesian it:italian "
    "lt:lithuanian nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian ru:russian "
    "sr:serbian sv:swedish tr:turkish az:turkish crh:turkish".split()
)
_SHORTEST_STEM = 3


@lru_cache(maxsize=1024)
def language(question: str) -> str:
    """An ISO 639 code. Names and quotations are passed over: they are in any language."""
    words = split_words(question)
    turkish = sum(map(_is_turkish, words))
    english = sum(word.folded in _ENGLISH_WORDS for word in words)
    is_azerbaijani = "ə" in question.lower()
    if not english and not is_azerbaijani and (turkish > 1 or 2 * turkish >= len(words) > 0):
        return "tr"
    import py3langid  # its model takes longer to load than a direct answer takes to prepare

    unnamed = _NAMES.sub("", question)
    scores = dict(py3langid.rank(unnamed if len(unnamed.split()) > 1 else question.lower()))
    scores["en"] += _ENGLISH_HEAD_START
    if not is_azerbaijani:
        scores["tr"] += _WORTH_OF_A_TURKISH_WORD * max(turkish - english, 0)
    return max(scores, key=scores.__getitem__)


def stems(words: list[str], code: str) -> list[str]:
    # English is left alone: the embedder reads its endings, but not stems such as "compani".
    if code == "en" or code not in _STEMMERS:
        return words
    found = snowballstemmer.stemmer(_STEMMERS[code]).stemWords(words)
    pairs = zip(words, found, strict=True)
    return [stem if len(stem) >= _SHORTEST_STEM else word for word, stem in pairs]


def _is_turkish(word: Word) -> bool:
    if word.folded in _TURKISH_WORDS or _TURKISH_ENDING.fullmatch(word.folded):
        return True
    if _AFTER_APOSTROPHE.fullmatch(word.ending):
        return True
    if word.text.islower() and re.search("[ığ]", word.text):
        return True
    return any(ending_after(noun, word.folded) is not None for noun in _TURKISH_NOUNS)
