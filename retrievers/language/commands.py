"""Tell, by rule, whether a Turkish or English sentence orders a change to the data."""

import re

from sorgu.retrievers.language.detect import language
from sorgu.retrievers.language.text import fold

# The imperative and the polite request: sil, silin, silelim, siler misin, silebilir misiniz.
_MOOD = (
    r"(?:y?[iu]n(?:[iu]z)?|y?[ae]lim|s[ae]n[ae]|y?[iu]ver|[iu]?[ln]s[iu]n|m[ae]k istiyor\w+"
    r"|(?:[aeiu]?r|y?[ae]bilir) ?m[iu](?:s[iu]n(?:[iu]z)?|y[iu]z))?"
)
_ONLY_WRITES = re.compile(
    rf"\b(?:sil|guncelle|sifirla|bosalt|kayde[td]|iptal e[td]|yok e[td]|onayla"
    rf"|(?:pasife|aktife|arsive) (?:al|cek)|arsivle|pasiflestir|aktiflestir"
    rf"|(?:zam|indirim|iskonto) (?:yap|uygula)|olarak (?:isaretle|ayarla|degistir|ata)"
    rf"|(?:pasif|aktif) (?:yap|e[td])){_MOOD}$"
)
# These verbs also reshape an answer ("şehri de ekle"), so they need an object that is stored.
_WRITES_WITH_AN_OBJECT = re.compile(
    rf"(?:\b(?:yeni|adinda|adli|isimli|diye|tablosuna|sisteme|veritabanina)\b.* ekle"
    rf"|\byeni (?:bir )?\w+ (?:olustur|ac|gir|tanimla)"
    rf"|\b(?:tablosunu|kaydini|kayitlarini|sistemden|veritabanindan|veritabanini)\b.*"
    rf"\b(?:kaldir|temizle|ucur)"
    rf"|\w{{3,}}[iu]n[iu] (?:\S+ ){{0,2}}(?:degistir|duzelt)"
    rf"|\w{{4,}}[iu] (?:\S*\d\S* |yuzde \S+ )(?:tl |lira |dolar |euro )?"
    rf"(?:yap|art?tir|yukselt|dusur|azalt|indir|cek)){_MOOD}$"
)
_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:sutun|kolon|liste|rapor|sonuc|sorgu|grafi[kg]|siralama|filtre|limit[i]?\b|basli[kg]"
    r"|column|list\b|report|result|query|chart|order by|sort|filter|output)"
)
_COURTESY = re.compile(
    r"\b(?:lutfen|hemen|artik|please|now|(?:can|could|would|will) you|i (?:want|need) to)\b"
)
# "Deleted orders", "add up" and "change in price" only read.
_ENGLISH_WRITE = re.compile(
    r"(?:delete|erase|remove|drop|truncate|purge|wipe|get rid of|update|modify|rename|insert"
    r"|alter|cancel|deactivate|(?:add|create) (?:an? )?new|add an? \w+ (?:named|called)"
    r"|(?:set|change) .+ to|mark .+ as|(?:raise|increase|decrease|reduce|lower) .+ by \S*\d\S*)"
    r"(?!\S)(?! (?:in|of|me|rates?|counts?|dates?|times?|history|reasons?|duplicates)\b)"
)
_SENTENCE_END = re.compile(r"[.?!;]+(?:\s+|$)")


def asks_for_write(question: str) -> bool:
    """Whether `question` orders rows or tables to be added, changed or deleted.

    "Müşterileri sil" does. "Stok durumunu çıkar" and "silinen müşteriler" do not. A miss is
    safe, since the database refuses every write; this only gives the refusal its true reason.
    """
    is_english = language(question) == "en"
    for sentence in _SENTENCE_END.split(fold(question)):
        sentence = " ".join(_COURTESY.sub("", sentence).split()).strip(", ")
        if _ABOUT_THE_ANSWER.search(sentence.replace("liste fiyat", "fiyat")):
            continue
        if _ENGLISH_WRITE.match(sentence) or _ONLY_WRITES.search(sentence):
            return True
        if not is_english and _WRITES_WITH_AN_OBJECT.search(sentence):
            return True
    return False
