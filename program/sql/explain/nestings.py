"""Recognise a query around a subquery that a reader takes for one step."""

from dataclasses import dataclass

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog
from sorgu.sql.lineage import origin


@dataclass(frozen=True, kw_only=True)
class TopRows:
    """The first rows of each group, as kept by a test of their rank."""

    ranked: exp.Select
    outputs: list[exp.Expr]  # those of `ranked` that are passed on
    rank: exp.Window
    places: exp.Literal


def top_rows(select: exp.Select, catalog: Catalog) -> TopRows | None:
    """For `SELECT a FROM (SELECT a, RANK() OVER (…) AS place …) WHERE place <= 3`."""
    ranked = _subquery(select, {"where", "order", "limit", "offset"})
    test = select.args["where"].this.unnest() if select.args.get("where") else None
    if not ranked or not isinstance(test, exp.LTE | exp.EQ):
        return None
    places, rank = test.right, _definition(test.left, catalog)
    if not isinstance(places, exp.Literal) or not places.is_int:
        return None
    if isinstance(test, exp.EQ) and places.name != "1":
        return None
    if not isinstance(rank, exp.Window) or not _ranks_within_groups(rank):
        return None
    outputs = _passed_on(select, ranked, catalog)
    if not outputs or rank.parent_select is not ranked:
        return None
    return TopRows(ranked=ranked, outputs=outputs, rank=rank, places=places)


def _ranks_within_groups(window: exp.Window) -> bool:
    is_rank = isinstance(window.this, exp.Rank | exp.RowNumber)
    return is_rank and clauses(window) >= {"partition_by", "order"}


def _passed_on(select: exp.Select, inner: exp.Select, catalog: Catalog) -> list[exp.Expr]:
    """The outputs of `inner` that `select` shows; none if it computes or sorts by anything else."""
    outputs = []
    for output in select.selects:
        definition = _definition(output.unalias(), catalog)
        found = [inside for inside in inner.selects if inside.unalias() is definition]
        if not found:
            return []
        outputs += found
    order = select.args.get("order")
    sorted_by = {column.name for column in order.find_all(exp.Column)} if order else set()
    return outputs if sorted_by <= set(select.named_selects) else []


def counted_groups(select: exp.Select) -> exp.Select | None:
    """The inner query of `SELECT COUNT(*) FROM (SELECT … GROUP BY …)`."""
    grouped = _subquery(select, set())
    outputs = [output.unalias() for output in select.selects]
    if not grouped or len(outputs) != 1 or not isinstance(outputs[0], exp.Count):
        return None
    group = grouped.args.get("group")
    if not group or group.find(exp.Rollup, exp.Cube, exp.GroupingSets):
        return None
    return grouped if isinstance(outputs[0].this, exp.Star) else None


def _subquery(select: exp.Select, other_clauses: set[str]) -> exp.Select | None:
    """The one subquery that `select` reads, if neither has a clause that would go unsaid."""
    source = select.args["from_"].this if select.args.get("from_") else None
    if not isinstance(source, exp.Subquery) or not isinstance(source.this, exp.Select):
        return None
    is_plain = (
        clauses(select) <= {"with_", "expressions", "from_", *other_clauses}
        and clauses(source) <= {"this", "alias"}
        and clauses(source.this) <= {"expressions", "from_", "joins", "where", "group", "having"}
    )
    return source.this if is_plain else None


def clauses(query: exp.Expr) -> set[str]:
    return {name for name, clause in query.args.items() if clause}


def _definition(node: exp.Expr, catalog: Catalog) -> exp.Expr | None:
    found = origin(node, catalog)
    return found.definition if found else None
