"""The report's words and numbers in Turkish and English."""

import math

LANGUAGES = ("en", "tr")

_TURKISH = {
    "sorgu report": "sorgu raporu",
    "Right": "Doğru",
    "Wrong, with no warning": "Uyarı vermeden yanlış",
    "Unsure, and said so": "Emin değil, bunu belirtti",
    "Not answered": "Yanıtlanmadı",
    "Seconds a question": "Soru başına saniye",
    "Tokens a question": "Soru başına token",
    "likely between": "olası aralık",
    "Measures": "Ölçümler",
    "EX is the share of right results, counting an unsure answer by its best guess. "
    "Brackets and black lines are 95% bootstrap intervals.": "EX doğru sonuçların oranıdır; emin "
    "olunmayan yanıtta en iyi tahmin sayılır. Parantezler ve siyah çizgiler %95 güven aralığıdır.",
    "Ablations": "Bileşen denemeleri",
    "By database": "Veritabanına göre",
    "By number of gold tables": "Gereken tablo sayısına göre",
    "Clusters": "Kümeler",
    "Each table's score and Ward cluster. Gold tables are bold.": "Her tablonun puanı ve Ward "
    "kümesi. Gereken tablolar kalın yazılmıştır.",
    "Failures": "Doğru yanıtlanmayan sorular",
    "Expected": "Beklenen",
    "Actual": "Gelen",
    "The question should be declined.": "Soru reddedilmeliydi.",
    "No rows.": "Kayıt yok.",
    "The first rows only.": "Yalnızca ilk satırlar.",
    "run": "deneme",
    "questions": "soru",
    "database": "veritabanı",
    "gold tables": "gereken tablo",
    "right": "doğru",
    "wrong": "yanlış",
    "unsure": "emin değil",
    "declined": "reddedildi",
    "failed": "başarısız",
    "runs": "çalışan",
    "complete": "tablolar tam",
    "context size": "gösterilen tablo",
    "calls": "çağrı",
    "prompt tokens": "girdi token",
    "output tokens": "çıktı token",
    "seconds": "saniye",
}
_TURKISH_MARKS = str.maketrans(",.", ".,")


def say(english: str, language: str) -> str:
    return _TURKISH.get(english, english) if language == "tr" else english


def number(value: float, decimals: int, language: str) -> str:
    if math.isnan(value):
        return "—"
    text = f"{value:,.{decimals}f}"
    return text.translate(_TURKISH_MARKS) if language == "tr" else text


def percent(share: float, language: str) -> str:
    return f"%{100 * share:.0f}" if language == "tr" else f"{share:.0%}"
