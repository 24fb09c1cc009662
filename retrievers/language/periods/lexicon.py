"""The words of the calendar in Turkish and English, folded."""

import re

from sorgu.retrievers.language.periods.date_ranges import Unit

Meaning = tuple[str, int]  # a kind, and a number where the kind has one


def _numbered(kind: str, words: str, first: int = 1) -> dict[str, Meaning]:
    """Words that count up from `first`; a slash parts the spellings of one."""
    groups = enumerate(words.split(), first)
    return {word: (kind, number) for number, group in groups for word in group.split("/")}


def _meaning(kind: str, words: str, number: int = 0) -> dict[str, Meaning]:
    return dict.fromkeys(words.split(), (kind, number))


TURKISH_NOUNS = (  # these take suffixes
    _numbered("month", "ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik")
    | _numbered("weekday", "pazartesi sali carsamba persembe cuma cumartesi pazar", 0)
    | _numbered("named_day", "dun bugun yarin", -1)
    | _numbered("unit", "gun hafta ay ceyrek yari yil/sene")
    | _meaning("start", "bas baslangic")
    | _meaning("end", "son bitim")
    | _meaning("period", "donem")
    | _meaning("date_word", "tarih")
    | _meaning("among", "arasi")
    | _meaning("weekend", "haftasonu")
)
TURKISH = (
    _meaning("relative", "gecen gectigimiz gecn gcen gecne", -1)
    | _meaning("relative", "bu bulundugumuz", 0)
    | _meaning("relative", "gelecek onumuzdeki", 1)
    | _meaning("adjacent", "onceki evvelki oncki", -1)
    | _meaning("adjacent", "sonraki ertesi", 1)
    | _meaning("last", "son")
    | _meaning("first", "ilk")
    | _meaning("same", "ayni")
    | _meaning("whole", "tam")
    | _meaning("that", "ondan bundan")
    | _meaning("before", "once evvel oncesi oncesinde oncesindeki oncesine oncesinden")
    | _meaning("after", "sonra sonrasi sonrasinda sonrasindaki sonrasina")
    | _meaning("since", "beri beridir")
    | _meaning("onwards", "itibaren")
    | _meaning("as_of", "itibariyla itibariyle itibari")
    | _meaning("until", "kadar kadarki dek degin")
    | _meaning("and", "ve ile ila veya")
    | _meaning("now", "simdiye gunumuze")
    | _numbered("ordinal", "birinci ikinci ucuncu dorduncu")
)
ENGLISH = (
    _numbered(
        "month",
        "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug "
        "september/sep/sept october/oct november/nov december/dec",
    )
    | _numbered("weekday", "monday tuesday wednesday thursday friday saturday sunday", 0)
    | _numbered("named_day", "yesterday today tomorrow", -1)
    | _numbered("unit", "day/days week/weeks month/months quarter/quarters half year/years")
    | _numbered("ordinal", "first second third fourth")
    | _meaning("relative", "last", -1)
    | _meaning("relative", "this current", 0)
    | _meaning("relative", "next coming", 1)
    | _meaning("adjacent", "previous prior preceding", -1)
    | _meaning("last", "past trailing final")
    | _meaning("whole", "full complete whole")
    | _meaning("start", "start beginning")
    | _meaning("until", "to until till through")
    | _meaning("and", "and or")
    | {
        word: (word, 0)
        for word in "end period weekend same ago before after since from between of now".split()
    }
)
# Words that are written as one but read as two.
COMPOUNDS = {
    "yilbasi": ("yil", "basi"),
    "yilsonu": ("yil", "sonu"),
    "aybasi": ("ay", "basi"),
    "aysonu": ("ay", "sonu"),
    "haftabasi": ("hafta", "basi"),
    "gecenay": ("gecen", "ay"),
    "gecenyil": ("gecen", "yil"),
    "gecensene": ("gecen", "sene"),
    "gecenhafta": ("gecen", "hafta"),
    "buyil": ("bu", "yil"),
    "busene": ("bu", "sene"),
    "buay": ("bu", "ay"),
}
SAID_BY_THE_NEXT = {("up", "to"), ("up", "until"), ("this", "past")}
TO_DATE = {"ytd": Unit.YEAR, "qtd": Unit.QUARTER, "mtd": Unit.MONTH}
LOOK_ALIKES = re.compile(
    r"martin[ae]\w*|ayin[iu]n\w+|basin\b|basina|sonuc\w*|sene(?!de(?:n|ki\w*)?\b)[dt]\w*|dunya\w*|pazarl\w+|ekin\w*"
    r"|kasin\w*|kisim\w*|hazir\b|hazirl\w+|arali\b|arac\w*"
)
