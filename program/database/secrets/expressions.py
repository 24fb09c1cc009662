"""The taint of an expression, and the uses of a secret that would give it away."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from sqlglot import exp

from sorgu.database.engines import Rules
from sorgu.database.schema import Place
from sorgu.database.secrets.extraction import extracted, extraction
from sorgu.database.secrets.relations import Relation, Scope, key, tainted
from sorgu.database.secrets.taint import CLEAR, Level, Taint, computed, either

_WRAPPERS = (exp.Alias, exp.Collate, exp.Filter, exp.IgnoreNulls, exp.Paren, exp.Window)
_ONE_OF_ITS_ROWS = (exp.AnyValue, exp.First, exp.FirstValue, exp.LastValue, exp.Max, exp.Min)
_EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
_KEEP_PROSE = (exp.ArrayAgg, exp.Case, exp.Concat, exp.ConcatWs, exp.DPipe, exp.GroupConcat, exp.If)
_MAKE_ROWS = (exp.Explode, exp.GenerateSeries, exp.Unnest)
_LONG_NUMBER = re.compile(r"\d{10,19}|[A-Z]{2}\d\d[A-Z\d]{11,30}")
_WHOLE_TYPES = {"BIGINT", "JSON", "JSONB", "NVARCHAR", "TEXT", "VARCHAR"}


class Expressions(ABC):
    """A secret may be counted, tested for emptiness, joined by, or looked up by a long number."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.probes: list[Taint] = []  # secrets on which the choice or order of rows depends
        self.joined: dict[Place, Taint] = {}  # clear columns that are compared with a secret
        self.seen: dict[str, Taint] = {}  # by name, every field with a taint

    @abstractmethod
    def query(self, node: exp.Expr, outer: Scope | None) -> Relation: ...

    def condition(self, taint: Taint) -> None:
        if taint.is_secret:
            self.probes.append(taint)

    def arranging(self, taints: Iterable[Taint]) -> None:
        """Grouped with a guess, a secret is confirmed; sorted among guesses, it is bisected."""
        self.probes += [taint for taint in taints if not taint.is_comparable]

    def compare(self, one: Taint, other: Taint) -> Taint:
        """An equality, in which a secret may meet a stored column but no value that was chosen."""
        if not other.is_secret:
            one, other = other, one
        if not other.is_secret:
            return CLEAR
        is_chosen = not one.is_secret and not one.sources
        if is_chosen or not one.is_comparable or not other.is_comparable:
            return computed([one, other])
        if not one.is_secret and one.level != Level.REVEALED:
            self.joined |= dict.fromkeys(one.sources, other.at(Level.WHOLE))
        return CLEAR

    def value(self, node: exp.Expr, scope: Scope) -> Taint:
        if isinstance(node, exp.Column):
            return self._column(node, scope)
        if isinstance(node, exp.Identifier | exp.Var):  # sqlglot takes some columns for keywords
            return either(tainted(self._bare(node.name, scope)))
        if isinstance(node, exp.Star | exp.Columns | exp.PositionalColumn):
            return computed(
                [scope.star().anywhere(), *self._values(node.iter_expressions(), scope)]
            )
        if isinstance(node, exp.Query):
            relation = self.query(node, scope)
            return relation.by_position(0) if len(relation.fields) == 1 else relation.whole_row()
        if isinstance(node, (exp.Where, exp.Order, exp.Exists)):
            return self._clause(node, scope)
        if isinstance(node, _WRAPPERS):
            return self._wrapped(node, scope)
        if isinstance(node, exp.Count):
            return self._counted(node, scope)
        if path := extraction(node):
            document, keys = path
            return extracted(self.value(document, scope), keys)
        if isinstance(node, exp.Predicate):
            return self._tested(node, scope)
        return self._called(node, scope)

    def _values(self, nodes: Iterable[exp.Expr], scope: Scope) -> list[Taint]:
        return [self.value(node, scope) for node in nodes]

    def _column(self, node: exp.Column, scope: Scope) -> Taint:
        *qualifiers, name = (key(part.name) for part in node.parts)
        relations = scope.aliased(qualifiers[-1]) if qualifiers else []
        if node.is_star:
            found = [relation.whole_row() for relation in relations]
        elif qualifiers:
            # In PostgreSQL, `t.f` is f(t) where t has no such column.
            found = [r.by_name(name) if r.named(name) else r.whole_row() for r in relations]
        else:
            found = self._bare(node.name, scope)
        if qualifiers and not relations:  # a field of a structure, or a table out of sight
            around = computed(t for part in node.parts[:-1] for t in self._bare(part.name, scope))
            found = tainted([extracted(around, [name]), self.seen.get(name, CLEAR)])
            if node.is_star:
                found += tainted([self.seen.get(qualifiers[-1], CLEAR)])
        # In SQLite, a CTE may name a column of the query that uses it.
        return either(found) if found else self.seen.get(name, CLEAR)

    def _bare(self, name: str, scope: Scope) -> list[Taint]:
        """A name that is no column's may be a table's, and stand for its whole row."""
        found = scope.bare(key(name))
        relations = scope.aliased(key(name))
        if relations and not scope.has_column(name, exactly=self._rules.has_row_values):
            found += [relation.whole_row() for relation in relations]
        return found

    def _clause(self, node: exp.Expr, scope: Scope) -> Taint:
        if isinstance(node, exp.Where):
            self.condition(self.value(node.this, scope))
        elif isinstance(node, exp.Exists):
            self.value(node.this, scope)
        else:
            terms = self._values((ordered.this for ordered in node.expressions), scope)
            self.arranging(terms)
            if not isinstance(node.parent, exp.Window):  # an aggregate may return what it sorts by
                subject = [self.value(node.this, scope)] if node.this else []
                return either([*subject, *tainted([computed(terms)])])
        return CLEAR

    def _wrapped(self, node: exp.Expr, scope: Scope) -> Taint:
        for part in node.iter_expressions():
            if part.arg_key == "partition_by":
                self.arranging([self.value(part, scope)])
            elif part.arg_key not in ("this", "alias"):
                self.condition(self.value(part, scope))
        return self.value(node.this, scope)

    def _counted(self, node: exp.Count, scope: Scope) -> Taint:
        parts = [
            part
            for argument in node.iter_expressions()
            for part in (argument.expressions if isinstance(argument, exp.Distinct) else [argument])
            if not isinstance(part.this if isinstance(part, exp.Column) else part, exp.Star)
        ]
        taints = self._values(parts, scope)
        if isinstance(node.this, exp.Distinct):
            return computed(taint for taint in taints if not taint.is_comparable)
        return _emptiness(either(taints))

    def _tested(self, node: exp.Expr, scope: Scope) -> Taint:
        subject, *others = parts = list(node.iter_expressions())
        if isinstance(subject, exp.Length) and all(map(_is_constant, others)):
            return _emptiness(self.value(subject.this, scope))  # a search for malformed numbers
        taints = self._values(parts, scope)
        if isinstance(node, (*_EQUALITIES, exp.In)) or isinstance(node.expression, exp.Null):
            first, outcomes = taints[0], []
            for other, taint in zip(others, taints[1:], strict=True):
                if any(_is_blank(side) or _is_known_number(side) for side in (subject, other)):
                    outcomes.append(_emptiness(either([first, taint])))
                else:
                    outcomes.append(self.compare(first, taint))
            taints = outcomes or taints
        taint = computed(taints)
        return taint if taint.is_secret else CLEAR

    def _called(self, node: exp.Expr, scope: Scope) -> Taint:
        # A long chain of ORs is too deep to recurse into.
        is_chain = isinstance(node, exp.Connector | exp.Add)
        children = node.flatten(unnest=False) if is_chain else node.iter_expressions()
        parts = [part for part in children if not isinstance(part, exp.DataType)]
        taints = self._values(parts, scope)
        taint = either(taints)
        if isinstance(node, _MAKE_ROWS):
            self.condition(taint)
        if len(parts) == 1 and _keeps_value(node, taint):
            return taint
        if isinstance(node, exp.Coalesce) and taint.level != Level.CLEAR:
            return either(t for part, t in zip(parts, taints, strict=True) if not _is_blank(part))
        if isinstance(node, exp.Nullif) and _is_constant(node.expression):
            is_guess = taint.is_secret and not _is_blank(node.expression)
            return computed(taints) if is_guess else taints[0]
        if taint.level == Level.PROSE and isinstance(node, _KEEP_PROSE):
            return taint
        if not taint.is_secret and isinstance(node, exp.Length):
            return CLEAR
        return computed(taints)


def _keeps_value(node: exp.Expr, taint: Taint) -> bool:
    """Whether a function of one argument leaves it whole, so that it can still join."""
    if isinstance(node, exp.Cast):
        return node.to.this.name in _WHOLE_TYPES and not node.to.expressions
    if isinstance(node, _ONE_OF_ITS_ROWS):
        return not taint.is_mixed
    if isinstance(node, exp.Lower | exp.Upper):  # a key in another case would escape its pattern
        return taint.level in (Level.CLEAR, Level.WHOLE)
    is_unquote = isinstance(node, exp.Anonymous) and node.name.lower() == "json_unquote"
    return is_unquote or isinstance(node, exp.Distinct | exp.Trim)


def _emptiness(taint: Taint) -> Taint:
    """Whether a secret is missing, or how long it is, is no secret. Of a part of one, it is."""
    return taint if taint.level == Level.DERIVED else CLEAR


def _is_constant(node: exp.Expr) -> bool:
    return isinstance(_uncast(node), exp.Literal | exp.National | exp.Null)


def _is_blank(node: exp.Expr) -> bool:
    """NULL or an empty text, which is a guess at nothing."""
    constant = _uncast(node)
    return isinstance(constant, exp.Null) or (_is_constant(constant) and not constant.name.strip())


def _is_known_number(node: exp.Expr) -> bool:
    """A whole tax, identity or account number is too long to guess, and staff look people up so."""
    constant = _uncast(node)
    return _is_constant(constant) and bool(_LONG_NUMBER.fullmatch(constant.name.replace(" ", "")))


def _uncast(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Cast | exp.Paren):
        node = node.this
    return node
