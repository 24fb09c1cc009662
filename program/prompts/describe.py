"""Write tables down for a model, within a budget of tokens."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from sorgu.prompts.adapter import estimate_tokens
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.sql.names import identifier, literal, table_identifier

Writer = Callable[[Sequence[Table]], str]


def as_definitions(tables: Sequence[Table], catalog: Catalog, dialect: str) -> str:
    """The published form: CREATE statements, each followed by its sample rows."""

    def names(own: Iterable[str]) -> str:
        return ", ".join(identifier(name, dialect) for name in own)

    lines = []
    for table in tables:
        primary = [column.name for column in table.columns if column.primary]
        parts = [
            f"{names([column.name])} {column.type}".strip() + remark(column.description)
            for column in table.columns
        ]
        parts += [f"PRIMARY KEY ({names(primary)})"] * bool(primary)
        parts += [
            f"FOREIGN KEY ({names(key.columns)}) REFERENCES "
            f"{table_identifier(catalog[key.target], dialect)} ({names(key.target_columns)})"
            for key in table.keys
        ]
        name = table_identifier(table, dialect)
        lines.append(f"CREATE TABLE {name} ({', '.join(parts)});{remark(table.description)}")
        rows = [
            ", ".join(literal(row[c.name]) if c.name in row else "?" for c in table.columns)
            for row in table.samples
        ]
        lines += [f"-- Sample rows: ({'), ('.join(rows)})"] * bool(rows)
    return "\n".join(lines)


def fit(
    tables: Sequence[Table], write: Writer, budget: int, need: Mapping[tuple[str, str], float]
) -> str:
    """Write `tables`, giving up sample rows, then the least needed columns, then whole tables."""
    text = write(tables)
    if estimate_tokens(text) <= budget:
        return text
    tables = [replace(table, samples=()) for table in tables]
    width = max(len(table.columns) for table in tables)
    while estimate_tokens(text := write(tables)) > budget:
        if width > 12:
            width = width * 3 // 4
            tables = [narrow(table, width, need) for table in tables]
        elif len(tables) > 1:
            tables = tables[: len(tables) * 3 // 4]
        else:
            return text[: budget // 3]  # names or descriptions of absurd length
    return text


def narrow(table: Table, width: int, need: Mapping[tuple[str, str], float]) -> Table:
    """Keep the `width` most needed columns, in their own order."""
    ranked = sorted(table.columns, key=lambda c: -need.get((table.name, c.name), c.primary))
    kept = {column.name for column in ranked[:width]}
    return replace(
        table,
        columns=tuple(column for column in table.columns if column.name in kept),
        keys=tuple(key for key in table.keys if kept.issuperset(key.columns)),
    )


def remark(description: str) -> str:
    return f" /* {' '.join(description.split())[:200]} */" if description else ""
