"""The published method's way of showing tables: CREATE statements and sample rows."""

from collections.abc import Iterable, Sequence

from sorgu.retrievers.catalog import Catalog, Key, Table
from sorgu.sql.names import identifier, literal, table_identifier

_REMARK_LENGTH = 200


def as_definitions(tables: Sequence[Table], catalog: Catalog, dialect: str) -> str:
    lines = []
    for table in tables:
        parts = [
            f"{identifier(column.name, dialect)} {column.type}".strip() + remark(column.description)
            for column in table.columns
        ]
        primary = [column.name for column in table.columns if column.primary]
        if primary:
            parts.append(f"PRIMARY KEY ({name_list(primary, dialect)})")
        parts += [foreign_key(key, catalog, dialect) for key in table.keys]
        name = table_identifier(table, dialect)
        lines.append(f"CREATE TABLE {name} ({', '.join(parts)});{remark(table.description)}")
        if table.samples:
            lines.append(sample_rows(table))
    return "\n".join(lines)


def foreign_key(key: Key, catalog: Catalog, dialect: str) -> str:
    return f"FOREIGN KEY ({name_list(key.columns, dialect)}) {reference(key, catalog, dialect)}"


def reference(key: Key, catalog: Catalog, dialect: str) -> str:
    target = table_identifier(catalog[key.target], dialect)
    return f"REFERENCES {target} ({name_list(key.target_columns, dialect)})"


def sample_rows(table: Table) -> str:
    """A secret cell, which no sample holds, is a question mark."""
    rows = [
        ", ".join(literal(row[name]) if name in row else "?" for name in table.column_names)
        for row in table.samples
    ]
    return f"-- Sample rows: ({'), ('.join(rows)})"


def name_list(names: Iterable[str], dialect: str) -> str:
    return ", ".join(identifier(name, dialect) for name in names)


def remark(description: str) -> str:
    text = " ".join(description.replace("*/", "* /").split())
    return f" /* {text[:_REMARK_LENGTH]} */" if text else ""
