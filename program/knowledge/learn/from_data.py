"""Learn what the schema and the cells show by themselves."""

import re
from collections.abc import Collection

from sorgu.knowledge.fragments import join_text
from sorgu.knowledge.learn.draft import Draft
from sorgu.knowledge.learn.reports import is_date
from sorgu.retrievers.catalog import Catalog, Column
from sorgu.retrievers.keys import is_numeric
from sorgu.retrievers.language.text import fold, name_words
from sorgu.sql.names import identifier

SOURCE = "data"

_DELETED = re.compile(r"(is )?(deleted|silindi|silinmis|silinme)( (at|on|date|flag|mi|tarihi))?")
_UNITS = {"cents": "cents", "kurus": "kuruş", "ms": "milliseconds", "kg": "kg", "pct": "percent"}


def learn_from_data(catalog: Catalog, dialect: str, used: Collection[str], draft: Draft) -> None:
    """Where other sources show which tables are `used`, the rest would only lengthen the review."""
    tables = [t for t in catalog.tables if (t.name in used if used else t.is_live)]
    names = {table.name for table in tables}
    for table in tables:
        dates = [column.name for column in table.columns if is_date(column)]
        main_date = table.main_date or (dates[0] if len(dates) == 1 else "")
        draft.add(("tables", table.name), SOURCE, main_date=main_date)
        for key in table.keys:
            if key.inferred and key.target in names:
                draft.add(("tables", table.name, "joins", join_text(key, catalog, dialect)), SOURCE)
        for column in table.columns:
            draft.add(
                ("tables", table.name, "columns", column.name),
                SOURCE,
                labels={str(code): label for code, label in column.labels},
                unit=_UNITS.get(fold(name_words(column.name)[-1]), ""),
            )
            if keep := _not_deleted(column, dialect):
                draft.add(
                    ("tables", table.name, "rules", keep),
                    SOURCE,
                    unless=["silinmiş", "silinen", "deleted"],
                    except_lookups=True,
                )


def _not_deleted(column: Column, dialect: str) -> str:
    """The test for live rows, if this column marks deleted ones."""
    if not _DELETED.fullmatch(fold(" ".join(name_words(column.name)))):
        return ""
    name = identifier(column.name, dialect)
    if is_date(column) or name_words(column.name)[-1] in ("at", "on"):
        return f"{name} IS NULL"
    if column.type.upper().startswith("BOOL") and dialect != "sqlite":
        return f"{name} IS NOT TRUE"
    if is_numeric(column) or column.type.upper().startswith(("BOOL", "BIT")):
        return f"COALESCE({name}, 0) = 0" if None in column.pool else f"{name} = 0"
    return ""
