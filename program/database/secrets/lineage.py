"""Find the secrets that a view passes on, from its definition."""

from collections.abc import Callable, Mapping

from sqlglot import exp

from sorgu.database.hiding import Visibility
from sorgu.database.secrets.flow import Flow
from sorgu.database.secrets.names import is_secret
from sorgu.database.secrets.relations import Field, Relation, key
from sorgu.database.secrets.taint import CLEAR, Level, Taint
from sorgu.database.secrets.verdicts import Verdict, is_secret_setting
from sorgu.database.server.calls import unknown_calls
from sorgu.retrievers.catalog import Table


class Lineage:
    """Of one view. What its definition filters or sorts by is its owner's business."""

    def __init__(
        self, view: Table, visible: Visibility, verdict_on: Callable[[Table], Verdict]
    ) -> None:
        self.taints: dict[str, Taint] = {}  # by column
        self.bases: dict[str, Verdict] = {}  # the verdicts that these rest on, by table
        self.is_traced = False  # to columns that could all be judged
        self._view, self._visible, self._verdict_on = view, visible, verdict_on
        schema = visible.schema
        if view.name not in schema.definitions or not (definition := schema.definition(view.name)):
            return
        # SQLite has no functions but its own, and the rest may read any table.
        calls = unknown_calls(definition, schema.functions, is_view=True)
        self.is_traced = view.name in schema.reads or not calls
        result = Flow(definition, self._relation).follow()
        names = schema.catalog[view.name].column_names
        for position, name in enumerate(names):
            if result.ordered and len(result.fields) == len(names):
                taint = result.by_position(position)
            else:
                taint = result.by_name(key(name)) if result.named(key(name)) else result.anywhere()
            if taint.level > Level.CLEAR:
                self.taints[name] = taint.stored()

    def _relation(self, node: exp.Table) -> Relation:
        sources = self._visible.schema.sources(node, self._view)
        names = sorted({table.name for table in sources} - {self._view.name})
        tables = [table for name in names if (table := self._visible.readable.table(name))]
        if not tables:  # the role may not read it, so only the names that the view uses are known
            self.is_traced = False
            used = sorted({column.name for column in node.root().find_all(exp.Column)})
            secrets = {name: whole(self._view, name) for name in used if is_secret(name)}
            return Relation(tuple(Field(n, secrets.get(n, CLEAR)) for n in used), ordered=False)
        fields = []
        for table in tables:
            verdict = self.bases[table.name] = self._verdict_on(table)
            taints, pairs = dict(verdict.taints), verdict.key_values
            if pairs and pairs.secret_keys and not _picks_plain_setting(node, pairs.key):
                taints |= {name: whole(table, name) for name in pairs.values}
            fields += as_fields(table, taints)
        return Relation(tuple(fields), ordered=len(tables) == 1)


def as_fields(table: Table, taints: Mapping[str, Taint]) -> list[Field]:
    return [
        Field(name, taints.get(name) or Taint(sources=frozenset({(table.name, name)})))
        for name in table.column_names
    ]


def whole(table: Table, column: str) -> Taint:
    return Taint(Level.WHOLE, frozenset({(table.name, column)}))


def _picks_plain_setting(node: exp.Table, key_column: str) -> bool:
    """Whether a view reads a key-value table only `WHERE key = 'vat_rate'`."""
    select = node.parent_select
    where = select and select.args.get("where")
    tests = [where.this.unnest()] if where else []
    while tests:
        test = tests.pop()
        if isinstance(test, exp.And):
            tests += [test.left.unnest(), test.right.unnest()]
        elif isinstance(test, exp.EQ):
            column, setting = test.left.find(exp.Column), test.right.find(exp.Literal)
            is_key = column and key(column.name) == key(key_column)
            is_ours = column and column.table in ("", node.alias_or_name)
            if is_key and is_ours and setting and not is_secret_setting(setting.name):
                return True
    return False
