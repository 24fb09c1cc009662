"""A table or a value that is not the one that holds the data."""

from collections.abc import Iterator

from sorgu.message import Message
from sorgu.retrievers.catalog import Column
from sorgu.retrievers.language.text import fold, tokens
from sorgu.sql.findings.query import Examined
from sorgu.sql.names import literal, physical_tables, stored
from sorgu.sql.spellings import equated_texts

_ASKS_FOR_A_COPY = ("yedek", "yedeg", "kopya", "arsiv", "test", "backup", "copy", "archiv")


def copied_table(query: Examined) -> Iterator[Message]:
    if any(word.startswith(_ASKS_FOR_A_COPY) for word in tokens(query.question)):
        return
    tables = [stored(node, query.catalog) for node in physical_tables(query.tree)]
    read = {table.name: table for table in tables if table}
    for name, table in read.items():
        if table.copy_of and table.copy_of not in read and fold(name) not in fold(query.question):
            yield Message(
                f"{name} looks like a backup or a test copy; the live table is {table.copy_of}.",
                f"{name} bir yedek ya da deneme kopyasına benziyor; güncel tablo: {table.copy_of}.",
                "copied_table",
            )


def unstored_text(query: Examined) -> Iterator[Message]:
    """A text that matches nothing, where the column has it as a code or in several spellings."""
    for tested, node in equated_texts(query.tree):
        column = query.column(tested)
        if not column or column.partial or node.name in column.values:
            continue
        cells = _stored_as(node.name, column)
        also_sought = {text.name for _, text in equated_texts(query.tree)} if cells else set()
        if cells and not also_sought.issuperset(cells):
            listed = ", ".join(literal(cell) for cell in cells)
            yield Message(
                f"{column.name} does not hold {literal(node.name)}; it has that as {listed}.",
                f"{column.name} sütununda “{node.name}” yok; kayıtlardaki karşılığı: {listed}.",
                "unstored_text",
            )


def _stored_as(text: str, column: Column) -> list[object]:
    if any(str(code) == text for code, _ in column.labels):
        return []
    codes = [code for code, label in column.labels if fold(text) in _wordings(label)]
    spellings = [value for value in column.values if fold(value) == fold(text)]
    return codes or [*spellings]


def _wordings(label: str) -> list[str]:
    """A label may list several: "mont, kaban, palto"."""
    return [fold(wording) for wording in (label, *label.split(", "))]
