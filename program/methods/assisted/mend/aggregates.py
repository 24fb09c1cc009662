"""Mend aggregates that stand where SQL allows none."""

from sqlglot import exp

from sorgu.retrievers.catalog import Catalog
from sorgu.sql.usage import resolve


def mend_aggregates(tree: exp.Query) -> None:
    for select in list(tree.find_all(exp.Select)):
        if (where := select.args.get("where")) and select.args.get("from_"):
            tests = list(where.this.flatten()) if isinstance(where.this, exp.And) else [where.this]
            late = [test for test in tests if _aggregates(test, select) and _is_count(test)]
            for call in [c for t in tests if t not in late for c in t.find_all(exp.AggFunc)]:
                if _aggregates(call, select):  # `age > AVG(age)` compares a row with all rows
                    whole = exp.select(call.copy()).from_(select.args["from_"].this.copy())
                    whole.set("joins", [join.copy() for join in select.args.get("joins", [])])
                    call.replace(whole.subquery())
            if late:
                rest = [test for test in tests if test not in late]
                select.set("where", exp.Where(this=exp.and_(*rest)) if rest else None)
                select.having(*late, copy=False)
        clauses = [select.args.get(name) for name in ("having", "order")]
        plain = [output.unalias() for output in select.selects]
        keys = [output.copy() for output in plain if isinstance(output, exp.Column)]
        grouped = any(_aggregates(clause, select) for clause in clauses if clause)
        if keys and grouped and not select.args.get("group") and not select.is_star:
            select.group_by(*keys, copy=False)


def mend_groups(tree: exp.Query, catalog: Catalog) -> None:
    """Most servers want every plain column that a grouped query shows or sorts by in GROUP BY."""
    for select in tree.find_all(exp.Select):
        if group := select.args.get("group"):
            order = select.args["order"].expressions if select.args.get("order") else []
            for node in [*(o.unalias() for o in select.selects), *(key.this for key in order)]:
                keys = [resolve(k, catalog) for k in group.expressions if isinstance(k, exp.Column)]
                if isinstance(node, exp.Column) and resolve(node, catalog) not in (None, *keys):
                    group.append("expressions", node.copy())


def _aggregates(node: exp.Expr, select: exp.Select) -> bool:
    return any(
        call.find_ancestor(exp.Select, exp.Window) is select for call in node.find_all(exp.AggFunc)
    )


def _is_count(test: exp.Expr) -> bool:
    """`COUNT(*) > 2` is about groups."""
    return isinstance(test, exp.Binary) and test.right.is_number
