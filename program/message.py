"""A sentence that both a model and a person may read."""

from typing import Self


class Message(str):
    """English text that also knows its Turkish, and has a `code` for programs to match.

    >>> Message("No rows match.", "Eşleşen kayıt yok.", "no_rows").text("tr")
    'Eşleşen kayıt yok.'
    """

    turkish: str
    code: str

    def __new__(cls, english: str, turkish: str = "", code: str = "") -> Self:
        message = super().__new__(cls, english)
        message.turkish = turkish or english
        message.code = code
        return message

    def text(self, language: str) -> str:
        return self.turkish if language == "tr" else str(self)
