"""Follow secrets through a query, from its tables to the columns of its result.

Where a name or a construct is in doubt, it counts as the most secret thing that it could be.
"""

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp
from sqlglot.tokens import TokenType

from sorgu.database.secrets.expressions import Expressions
from sorgu.database.secrets.relations import (
    Field,
    Relation,
    Scope,
    key,
    side_by_side,
    stacked,
)
from sorgu.database.secrets.taint import CLEAR, Level, Taint, computed, either
from sorgu.database.statement import Statement

_ROUNDS = 40  # a recursive CTE may pass a secret on by one column in each
# The parts of a query that are not among its modifiers, such as WHERE and ORDER BY.
_BODY = "alias expression expressions from_ joins laterals pivots this with_".split()


class Flow(Expressions):
    """After `follow`, `probes` holds the secrets that the query would give away by its rows."""

    def __init__(self, statement: Statement, stored: Callable[[exp.Table], Relation]) -> None:
        super().__init__(statement.rules)
        self._statement = statement
        self._stored = stored
        self._ctes: dict[int, Relation] = {}

    def follow(self) -> Relation:
        """The result's columns. What one round learns of CTEs and joins, the next one uses."""
        for _ in range(_ROUNDS):
            known = dict(self._ctes), dict(self.joined), dict(self.seen)
            self.probes = []
            try:
                result = self.query(self._statement.tree, None)
            except RecursionError:
                break
            if known == (self._ctes, self.joined, self.seen):
                self.probes += self._unparsed()
                return result
        # Too deep or too long to follow.
        anything = computed(self._stored(table).anywhere() for table in self._statement.tables)
        self.condition(anything)
        return Relation(ordered=False, everywhere=anything)

    def query(self, node: exp.Expr, outer: Scope | None) -> Relation:
        definitions = node.args.get("with_") or exp.With()
        for cte in definitions.expressions:
            relation = self.query(cte.this, outer).renamed(cte.alias_column_names)
            self._ctes[id(cte)] = relation
        scope = Scope(outer)
        if isinstance(node, exp.Select):
            result = self._select(node, scope)
        elif isinstance(node, exp.SetOperation):
            result = self._set_operation(node, outer)
            scope.sources.append(("", result))
        elif isinstance(node, exp.Subquery):
            result = self.query(node.this, outer)
            scope.sources.append(("", result))
        elif isinstance(node, exp.Pivot):
            self._add_source(node.this, scope)
            return self._pivoted(scope.star(), node, scope)
        else:  # VALUES, or a bracketed join
            self._add_source(node, scope)
            return scope.star()
        for clause in node.iter_expressions():
            if clause.arg_key not in _BODY:
                self._modifier(clause, result, scope)
        return result

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        if source := node.args.get("from_"):
            self._add_source(source.this, scope)
        self._add_joins(node, scope)
        for lateral in node.args.get("laterals") or ():
            self._add_source(lateral, scope)
        parts = []
        for selected in node.expressions:
            parts.append(self._selected(selected, scope))
            if selected.alias:
                scope.aliases += parts[-1].fields
        return side_by_side(parts)

    def _selected(self, node: exp.Expr, scope: Scope) -> Relation:
        if isinstance(node, exp.Star):
            return self._starred(node, scope.star(), scope)
        if isinstance(node, exp.Column) and node.is_star and scope.aliased(key(node.table)):
            relations = scope.aliased(key(node.table))
            star = side_by_side(relations, ordered=len(relations) == 1)
            return self._starred(node.this, star, scope)
        taint = self.value(node, scope)
        if any(_expands(part) for part in node.walk(prune=lambda n: isinstance(n, exp.Query))):
            return Relation((Field(None, taint),), ordered=False, everywhere=computed([taint]))
        is_named = isinstance(node, exp.Alias | exp.Column)
        return Relation((Field(node.alias_or_name if is_named else None, taint),))

    def _starred(self, star: exp.Expr, relation: Relation, scope: Scope) -> Relation:
        """With DuckDB's EXCLUDE, REPLACE and RENAME, the fields are told by name."""
        changes = list(star.iter_expressions())
        added = [Field(c.alias, self.value(c, scope)) for c in changes if c.alias]
        return side_by_side([relation, Relation(tuple(added))], ordered=not changes)

    def _set_operation(self, node: exp.SetOperation, outer: Scope | None) -> Relation:
        top, bottom = self.query(node.this, outer), self.query(node.expression, outer)
        if node.args.get("by_name"):
            result = replace(stacked(replace(top, ordered=False), bottom), ordered=False)
        else:
            result = stacked(top, bottom)
        if node.args.get("distinct") or not isinstance(node, exp.Union):
            self.arranging(result.taints())
        return result

    def _modifier(self, clause: exp.Expr, result: Relation, scope: Scope) -> None:
        def terms(node: exp.Expr) -> list[Taint]:
            node = node.unnest() if isinstance(node, exp.Paren) else node
            if isinstance(node, exp.Collate | exp.Ordered):
                return terms(node.this)
            if isinstance(node, exp.Cube | exp.GroupingSets | exp.Rollup | exp.Tuple):
                return [taint for part in node.iter_expressions() for taint in terms(part)]
            if isinstance(node, exp.Literal) and node.is_int:
                return [result.by_position(int(node.name) - 1)]
            if isinstance(node, exp.Var | exp.Star):  # ORDER BY ALL
                return result.taints()
            # PostgreSQL names a call after its function.
            is_unknown = isinstance(node, exp.Column) and not scope.bare(key(node.name))
            return [self.value(node, scope), *(result.unnamed() if is_unknown else ())]

        if isinstance(clause, exp.Order | exp.Group | exp.Distinct):
            listed = [taint for part in clause.iter_expressions() for taint in terms(part)]
            self.arranging(listed or result.taints())
        else:
            self.condition(self.value(clause, scope))

    def _add_joins(self, node: exp.Expr, scope: Scope) -> None:
        for join in node.args.get("joins") or ():
            left, known = scope.star(), len(scope.sources)
            self._add_source(join.this, scope)
            right = side_by_side(relation for _, relation in scope.sources[known:])
            names = [key(name.name) for name in join.args.get("using") or ()]
            if join.method == "NATURAL":
                names = [f.name for f in right.fields if f.name and left.named(f.name)]
                self.condition(either(left.unnamed() + right.unnamed()))
            for name in names:
                pair = left.by_name(name), right.by_name(name)
                # An ASOF join compares by size.
                self.condition(either(pair) if join.method == "ASOF" else self.compare(*pair))
            scope.merges_columns |= bool(names) or join.kind in ("SEMI", "ANTI")
            for part in join.iter_expressions():
                if part.arg_key not in ("this", "using"):
                    self.condition(self.value(part, scope))

    def _add_source(self, node: exp.Expr, scope: Scope) -> None:
        if _is_bracketed_join(node) and not node.alias:
            self._add_source(node.this, scope)
        else:
            self._add_named(node, scope)
        self._add_joins(node, scope)

    def _add_named(self, node: exp.Expr, scope: Scope) -> None:
        inner = node.this if isinstance(node, exp.Lateral) else node
        if isinstance(inner, exp.Table) and isinstance(inner.this, exp.Identifier):
            relation = self._table(inner)
            if sample := inner.args.get("sample"):
                self.condition(self.value(sample, scope))
        elif _is_bracketed_join(inner):
            bracketed = Scope(scope)
            self._add_source(inner.this, bracketed)
            relation = bracketed.star()
        elif isinstance(inner, exp.Query):
            relation = self.query(inner, scope)
        else:
            relation = self._table_function(inner, scope)
        relation = relation.renamed(node.alias_column_names)
        alias = key(node.alias or inner.name)
        for pivot in node.args.get("pivots") or ():
            relation = self._pivoted(relation, pivot, Scope(scope, [(alias, relation)]))
            alias = key(pivot.alias) or alias
        self._note(alias, relation)
        scope.sources.append((alias, relation))

    def _table(self, node: exp.Table) -> Relation:
        if cte := self._statement.cte(node):
            return self._ctes.get(id(cte), Relation())
        relation = self._stored(node)
        fields = [Field(field.written, self._spread(field.taint)) for field in relation.fields]
        # Columns that the role may not read are in no catalog, but an alias's list counts them.
        is_ordered = relation.ordered and not node.alias_column_names
        return replace(relation, fields=tuple(fields), ordered=is_ordered)

    def _spread(self, taint: Taint) -> Taint:
        """A column that is joined to a secret holds that secret in the joined rows."""
        joined = [self.joined[place] for place in taint.sources if place in self.joined]
        return either(joined) if joined and not taint.is_secret else taint

    def _table_function(self, node: exp.Expr, scope: Scope) -> Relation:
        taint = self._arguments(node, scope, but=("alias", "joins", "pivots"))
        self.condition(taint)  # how many rows it gives may depend on its arguments
        return Relation((Field(None, taint),), ordered=False, everywhere=taint)

    def _pivoted(self, relation: Relation, pivot: exp.Expr, scope: Scope) -> Relation:
        """A pivot turns cells into names, or names into cells, so no secret may enter it."""
        taint = self._arguments(pivot, scope, but=("alias", "this", "with_"))
        if taint.level > Level.REVEALED:
            self.probes.append(taint)
        self.arranging(relation.taints())
        result = side_by_side([relation, Relation((Field(None, taint),))], ordered=False)
        return result.renamed(pivot.alias_column_names)

    def _arguments(self, node: exp.Expr, scope: Scope, *, but: tuple[str, ...]) -> Taint:
        parts = [part for part in node.iter_expressions() if part.arg_key not in but]
        return computed(self._values(parts, scope))

    def _note(self, alias: str, relation: Relation) -> None:
        fields = [*relation.fields, Field(alias, relation.whole_row())]
        for field in fields:
            if field.name and field.taint.level > Level.CLEAR:
                earlier = self.seen.get(field.name, field.taint)
                self.seen[field.name] = either([earlier, field.taint])

    def _unparsed(self) -> list[Taint]:
        """The secrets that are named in arguments which sqlglot dropped."""
        statement = self._statement
        return [
            taint
            for token in statement.tokens
            if token.token_type in (TokenType.VAR, TokenType.IDENTIFIER)
            and token.start not in statement.parsed_positions
            and (taint := self.seen.get(key(token.text), CLEAR)).is_secret
            and not statement.source[token.end + 1 :].lstrip().startswith("(")
        ]


def _is_bracketed_join(node: exp.Expr) -> bool:
    if not isinstance(node, exp.Subquery) or node.args.get("pivots"):
        return False
    inner = node.this
    if isinstance(inner, exp.Subquery):
        return bool(inner.alias or inner.args.get("joins")) or _is_bracketed_join(inner)
    return not isinstance(inner, exp.Query | exp.Pivot)


def _expands(node: exp.Expr) -> bool:
    """Whether it may stand for any number of columns."""
    if isinstance(node, exp.Star):
        return isinstance(node.find_ancestor(exp.Func, exp.Select), exp.Select)
    return isinstance(node, exp.Columns | exp.Explode)
