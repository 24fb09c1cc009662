"""Read the tables, views, columns and keys of a SQLite database."""

import re
import sqlite3
from dataclasses import replace
from itertools import groupby, pairwise

from sqlglot import TokenType, tokenize

from sorgu.database.schema import Place, Schema
from sorgu.database.sqlite.limits import is_databases_fault, open_virtual_tables, reads_only
from sorgu.retrievers.catalog import Catalog, Column, Key, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.names import quote

_COMMENTED_LINE = re.compile(r"^(.*?)(?:--(.*)|/\*(.*)\*/.*)$", re.MULTILINE)
_GENERATED = "SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden > 1"
_INDEXED = """
    SELECT m.tbl_name, i.name FROM sqlite_master m, pragma_index_info(m.name) i
    WHERE m.type = 'index' AND i.seqno = 0 AND coalesce(m.sql, '') NOT LIKE '% WHERE %'
"""


def read_schema(connection: sqlite3.Connection) -> Schema:
    definitions = dict(connection.execute("SELECT name, sql FROM sqlite_master"))
    listed = connection.execute(
        "SELECT name, type FROM pragma_table_list WHERE schema = 'main' AND type != 'shadow' "
        r"AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
    ).fetchall()
    indexed = set(connection.execute(_INDEXED))
    open_virtual_tables(connection)
    tables, reads, formulas = [], {}, {}
    for name, kind in listed:
        try:
            table = _table(connection, name, definitions[name], indexed)
            if kind == "view":
                table, reads[name] = replace(table, view=True), _view_reads(connection, name)
            elif connection.execute(_GENERATED, (name,)).fetchall():
                formulas[name] = _formulas(definitions[name])
            tables.append(table)
        except sqlite3.OperationalError as error:
            # Else it is a view over a dropped table, or a virtual table whose module is missing.
            if is_databases_fault(error):
                raise
    bare = Catalog(tuple(tables))
    return Schema(
        catalog=Catalog(tuple(replace(t, keys=_keys(connection, t, bare)) for t in tables)),
        dialect="sqlite",
        definitions={name: definitions[name] for name in reads},
        reads=reads,
        formulas=formulas,
    )


def _table(
    connection: sqlite3.Connection, name: str, definition: str, indexed: set[Place]
) -> Table:
    comments = _comments(definition)
    found = connection.execute(
        "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", (name,)
    )
    columns = tuple(
        Column(
            column,
            kind,
            primary=key_position > 0,
            description=comments.get(fold(column), ""),
            indexed=key_position == 1 or (name, column) in indexed,
        )
        for column, kind, key_position in found
    )
    return Table(name, columns, description=comments.get("create", ""), schema="main")


def _comments(definition: str) -> dict[str, str]:
    """Comments by the first word of their line: SQLite keeps them only in the CREATE text."""
    if "--" not in definition and "/*" not in definition:
        return {}
    comments = {}
    for code, dashed, starred in _COMMENTED_LINE.findall(definition):
        first = re.search(r'["`\[](.+?)["`\]]|(\w+)', code)
        if first and code.count("'") % 2 == 0:
            is_name = first[1] is not None and not code.lstrip().upper().startswith("CREATE")
            comments[fold(first[1] if is_name else first[0])] = (dashed or starred).strip()
    return comments


def _formulas(definition: str) -> dict[str, str]:
    """By generated column. Read from tokens, since SQLite takes types that no parser knows."""
    formulas, depth, column, start = {}, 0, "", None
    for token, following in pairwise(tokenize(definition, "sqlite")):
        kind = token.token_type
        if kind == TokenType.L_PAREN:
            depth += 1
        elif kind == TokenType.R_PAREN:
            depth -= 1
        if depth != 1:
            continue
        if kind in (TokenType.L_PAREN, TokenType.COMMA):
            column = following.text
        elif kind == TokenType.ALIAS:
            start = following.start
        elif kind == TokenType.R_PAREN and start:
            formulas[column], start = definition[start : token.end + 1], None
    return formulas


def _view_reads(connection: sqlite3.Connection, view: str) -> set[Place]:
    reads = set()

    def note(table: str, column: str) -> bool:
        if table != view:
            reads.add((table, column))
        return True

    with reads_only(connection, note):
        connection.execute(f"EXPLAIN SELECT * FROM {quote(view)}").close()
    return reads


def _keys(connection: sqlite3.Connection, table: Table, catalog: Catalog) -> tuple[Key, ...]:
    """The declared keys whose tables and columns exist; SQLite does not check that."""
    found = connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq',
        (table.name,),
    ).fetchall()
    keys = []
    for (_, target_name), group in groupby(found, lambda row: row[:2]):
        if not (target := catalog.table(target_name)):
            continue
        *_, starts, ends = zip(*group, strict=True)
        if None in ends:
            primary = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
            ends = tuple(name for (name,) in connection.execute(primary, (target.name,)))
        columns = tuple(c.name for name in starts if (c := table.column(name)))
        other = tuple(c.name for name in ends if (c := target.column(name)))
        if len(columns) == len(other) == len(starts):
            keys.append(Key(table.name, columns, target.name, other))
    return tuple(dict.fromkeys(keys))
