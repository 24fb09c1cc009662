"""Make a query that runs match text as the database spells it."""

from collections.abc import Callable, Iterable, Iterator

from sqlglot import exp

from sorgu.errors import QueryError
from sorgu.message import Message
from sorgu.retrievers.catalog import Catalog
from sorgu.sql.edits import Edit, apply_edits, leaf_span
from sorgu.sql.letter_case import letter_case_edits
from sorgu.sql.lineage import origin, traced
from sorgu.sql.names import literal
from sorgu.sql.parse import parse_query

# Given a text, a table and a column: the (table, column, cell) of each of its stored spellings.
Spellings = Callable[[str, str, str], Iterable[tuple[str, str, str]]]


def match_stored(
    sql: str, catalog: Catalog, dialect: str, spellings: Spellings
) -> tuple[str, list[Message]]:
    """`sql` with the only two changes that a query that runs may get, and a list of those made.

    A text that is not stored becomes its one stored spelling, and a match that ignores case does
    so for Turkish letters too. Where a column is only partly indexed, `spellings` must ask the
    database, as `StoredValues.spellings` does.
    """
    try:
        tree = parse_query(sql, dialect)
    except QueryError:
        return sql, []
    edits = list(_spelling_edits(tree, catalog, dialect, spellings))
    return apply_edits(sql, [*edits, *letter_case_edits(tree, sql, catalog, dialect)])


def equated_texts(tree: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    """Each text that something is tested for being, after that something."""
    for node in tree.find_all(exp.Literal, exp.National):
        test = node.parent
        if node.is_number or isinstance(test, exp.National):
            continue
        if isinstance(test, exp.EQ | exp.NEQ | exp.NullSafeEQ | exp.NullSafeNEQ):
            yield (test.left if node is test.right else test.right), node
        elif isinstance(test, exp.In) and node is not test.this:
            yield test.this, node
        elif isinstance(test, exp.If) and node is test.this and test.parent and test.parent.this:
            yield test.parent.this, node  # CASE city WHEN 'Ankara'


def _spelling_edits(
    tree: exp.Query, catalog: Catalog, dialect: str, spellings: Spellings
) -> Iterator[Edit]:
    for tested, node in equated_texts(tree):
        found, text = origin(traced(tested, catalog), catalog), node.name
        if not found or not found.table or not found.column or not text.strip():
            continue
        if text in found.column.values or not found.column.values:
            continue
        cells = {cell for *_, cell in spellings(text, found.table.name, found.column.name)}
        if len(cells) != 1 or text in cells:
            continue
        [cell] = cells
        change = Message(
            f"“{text}” is stored as “{cell}”, so that was sought.",
            f"“{text}” yerine, kayıtlardaki yazımı olan “{cell}” arandı.",
            "spelling",
        )
        if span := leaf_span(node):
            yield Edit(span=span, text=literal(cell, dialect), change=change)
