"""NULLs that change a result in silence."""

from collections.abc import Iterator

from sqlglot import exp

from sorgu.message import Message
from sorgu.retrievers.catalog import Column
from sorgu.sql.findings.query import Examined, rows_of
from sorgu.sql.lineage import by_position, conjuncts, row_tests, traced


def nulls_first(query: Examined) -> Iterator[Message]:
    if "NULLS FIRST" in query.sql.upper():
        return
    for select in query.tree.find_all(exp.Select):
        if not select.args.get("limit") or not select.args.get("order"):
            continue
        key = select.args["order"].expressions[0]
        sorted_by = by_position(key.this, select)
        column = query.column(sorted_by)
        if key.args.get("nulls_first") and column and _may_be_null(sorted_by, column, query):
            yield Message(
                f"{column.name} has NULLs and they sort first here, so the first rows may be "
                "ones with no value.",
                f"{column.name} sütununda boş değerler var ve sıralamada başa geliyor; ilk "
                "satırlar değeri olmayan kayıtlar olabilir.",
                "nulls_first",
            )


def not_in_nulls(query: Examined) -> Iterator[Message]:
    for test in query.tree.find_all(exp.In):
        inner = test.args.get("query")
        if not inner or not isinstance(test.parent, exp.Not):
            continue
        if not isinstance(inner.unnest(), exp.Select):
            continue
        listed = inner.selects[0].unalias()
        column = query.column(listed)
        if column and _may_be_null(listed, column, query):
            yield Message(
                f"{column.name} has NULLs, and NOT IN is true of no row once its list holds one. "
                "NOT EXISTS has no such trap.",
                f"{column.name} sütununda boş değerler var; bunlardan biri listeye girerse "
                "“listede olmayanlar” koşulunu hiçbir kayıt sağlamaz.",
                "not_in_nulls",
            )


def equals_null(query: Examined) -> Iterator[Message]:
    for test in query.tree.find_all(exp.EQ, exp.NEQ):
        if isinstance(test.right, exp.Null):
            yield Message(
                f"{query.text(test)} is never true; IS NULL tests for a missing value.",
                "Boş değer arayan koşul yanlış yazıldığı için hiçbir kayıt onu sağlamaz.",
                "equals_null",
            )


def _may_be_null(node: exp.Expr, column: Column, query: Examined) -> bool:
    """Whether the column has NULLs, and no test of it, there or in a subquery, keeps them out."""
    if not column.profile.has_nulls:
        return False
    for select in (node.parent_select, traced(node, query.catalog).parent_select):
        tests = [*row_tests(select), *conjuncts(select.args.get("having"))] if select else []
        for test in tests:
            if any(query.column(other) is column for other in test.find_all(exp.Column)):
                return False
    select = node.parent_select
    return not (select and query.data_rules_out(rows_of(select, [node.is_(exp.null())])))
