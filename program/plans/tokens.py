"""A question's words, each with what its form and its place tell."""

import re
from dataclasses import dataclass, field

from sorgu.retrievers.language.words import Word, split_words

_BREAK = re.compile(r"[,;:?!()]|\.\s")
_VERB = re.compile(
    r"\w\w(?:m[iu]s(?:[iu]z|l[ae]r|t[iu]r?)?|[dt][iu][kg]\w*|[iu]yor\w*|y?[ae]c[ae][kg]\w*"
    r"|[iu]l[ae]n|y[ae]n|[iu]ld[iu]|m[ae]kt[ae]\w*|[ae]r[ae]k|[iu]p|ed|ing)$"
)
_CASES = {
    "relative": "[dt][ae]ki\\w*",
    "from": "[dt][ae]n",
    "at": "[dt][ae]",
    "with": "y?l[ae]",
    "having": "l[iu]",
    "of": "[iu]n",
    "to": "[ae]",
    "object": "[iu]n[iu]",
    "its": "[iu]",
}


@dataclass
class Token:
    word: Word
    clause: int
    sentence: int
    cues: set[str] = field(default_factory=set)
    ending: str = ""
    known: bool = False  # the lexicon or the database has the word
    common: bool = False  # the lexicon has it
    negative: bool = False
    proper: bool = False  # written as a name is

    @property
    def case(self) -> str:
        matching = (name for name, end in _CASES.items() if re.search(f"{end}$", self.ending))
        return next(matching, "bare")

    @property
    def plural(self) -> bool:
        return self.ending == "s" or bool(re.search("l[ae]r", self.ending))

    @property
    def is_verb(self) -> bool:
        return not self.proper and bool(_VERB.search(self.word.folded))


def split_tokens(text: str) -> list[Token]:
    tokens: list[Token] = []
    clause, sentence, end = 0, -1, 0
    for word in split_words(text):
        gap = text[end : word.span[0]]
        starts_sentence = not tokens or bool(re.search("[.?!]", gap))
        if tokens and _BREAK.search(gap):
            clause += 1
        if starts_sentence:
            sentence += 1
        capital = word.text[0].isupper() and not starts_sentence and not text.isupper()
        tokens.append(Token(word, clause, sentence, proper=capital or bool(word.ending)))
        end = word.span[1]
    return tokens
