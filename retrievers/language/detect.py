"""Tell a question's language, and cut the endings off its words."""

import re
from functools import lru_cache

import py3langid
import snowballstemmer

_NAMES = re.compile(r"""["“«].*?["”»]|(?<!\w)'.*?'(?!\w)|(?<=[\w,] )\w*[A-ZÇĞİÖŞÜ][\w'’]*""")
_ENGLISH_HEAD_START = 5.0  # in log-likelihood; three words often tie several languages

_STEMMERS = dict(
    pair.split(":")
    for pair in "ar:arabic ca:catalan da:danish de:german el:greek en:english es:spanish "
    "et:estonian eu:basque fi:finnish fr:french hi:hindi hu:hungarian id:indonesian it:italian "
    "lt:lithuanian nl:dutch no:norwegian pl:polish pt:portuguese ro:romanian ru:russian "
    "sr:serbian sv:swedish tr:turkish az:turkish crh:turkish".split()
)


@lru_cache(maxsize=1024)
def language(question: str) -> str:
    """An ISO 639 code. Names and quotations are passed over: they are in any language."""
    own = _NAMES.sub("", question)
    scores = dict(py3langid.rank(own if len(own.split()) > 1 else question.lower()))
    scores["en"] += _ENGLISH_HEAD_START
    return max(scores, key=scores.__getitem__)


def stems(words: list[str], code: str) -> list[str]:
    # English is left alone: the embedder reads its endings, but not stems such as "compani".
    if code == "en" or code not in _STEMMERS:
        return words
    found = snowballstemmer.stemmer(_STEMMERS[code]).stemWords(words)
    return [stem if len(stem) > 2 else word for word, stem in zip(words, found, strict=True)]
