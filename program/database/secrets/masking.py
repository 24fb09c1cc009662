"""Decide how each column of a query's result is shown, and refuse a query that probes a secret."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain, islice

from sqlglot import exp

from sorgu.database.hiding import Visibility
from sorgu.database.result import Stream
from sorgu.database.secrets.documents import scrub_cell
from sorgu.database.secrets.flow import Flow
from sorgu.database.secrets.keeper import Examined
from sorgu.database.secrets.lineage import as_fields
from sorgu.database.secrets.patterns import MASK
from sorgu.database.secrets.relations import Relation, key, tainted
from sorgu.database.secrets.taint import Level, Taint, either
from sorgu.database.secrets.verdicts import judge_cells
from sorgu.database.statement import Statement
from sorgu.errors import RefusedError
from sorgu.message import Message
from sorgu.retrievers.catalog import Column, Table
from sorgu.sql.dialects import engine
from sorgu.sql.names import identifier, literal, stored

_ROWS_JUDGED = 200  # of a result from a table whose own rows could not be read
_TEXT_TYPE = re.compile(r"(?i)\w*(char|clob|text)")


class SecretUseError(RefusedError):
    """A query tests a guess at a secret, or uses a part of one. Another may manage without."""

    final = False


class Masks:
    def __init__(
        self, statement: Statement, visible: Visibility, examined: Mapping[str, Examined]
    ) -> None:
        self._statement, self._visible, self._examined = statement, visible, examined
        self._result = Relation()
        has_secrets = any(table.verdict.taints for table in examined.values())
        if has_secrets or statement.tree.find(exp.JSONPath, exp.Lambda, exp.JSONBExtractScalar):
            flow = Flow(statement, self._stored)
            self._result = flow.follow()
            if flow.probes:
                raise SecretUseError(_refusal(flow.probes[0]), statement.sql)

    def replacements(self, table: Table) -> dict[str, str]:
        """SQL for the values of a key-value table, with the secret ones masked at the source."""
        pairs, dialect = self._examined[table.name].verdict.key_values, self._statement.dialect
        if not pairs or not pairs.secret_keys:
            return {}
        prefix = engine(dialect).unicode_prefix
        keys = ", ".join(prefix + literal(name) for name in pairs.secret_keys)
        is_secret = f"{identifier(pairs.key, dialect)} IN ({keys})"
        return {
            column.name: self._masked_where(is_secret, column)
            for column in table.columns
            if column.name in pairs.values and not self._visible.policy.reveals(table, column.name)
        }

    def _masked_where(self, condition: str, column: Column) -> str:
        is_text = _TEXT_TYPE.match(column.type)
        mask = literal(MASK if is_text or not column.type else None)
        name = identifier(column.name, self._statement.dialect)
        case = f"CASE WHEN {condition} THEN {mask} ELSE {name} END"
        return self._statement.rules.retyped_text.format(case) if is_text else case

    def apply(self, stream: Stream) -> None:
        columns, records = stream.columns, stream.records
        result = self._result
        if result.ordered and len(result.fields) == len(columns):
            taints = [result.by_position(position) for position in range(len(columns))]
        else:
            taints = [result.by_name(key(name)) for name in columns]
        if not all(table.is_complete for table in self._examined.values()):
            head = list(islice(records, _ROWS_JUDGED))
            for position, cells in enumerate(zip(*head, strict=True)):
                if taints[position].level == Level.CLEAR:
                    taints[position] = judge_cells("", cells)
            records = chain(head, records)
        shows = [_shower(taint) for taint in taints]
        stream.masked = tuple(name for name, t in zip(columns, taints, strict=True) if t.is_masked)
        stream.records = (
            tuple([show(cell) for show, cell in zip(shows, record, strict=True)])
            for record in records
        )

    def _stored(self, node: exp.Table) -> Relation:
        table = stored(node, self._visible.catalog)
        if not table:  # a system table
            return Relation(ordered=False)
        taints = dict(self._examined[table.name].verdict.taints)
        for name in table.column_names:
            if self._is_revealed(table, name, taints.get(name)):
                taints[name] = Taint(Level.REVEALED, frozenset({(table.name, name)}))
        fields = as_fields(table, taints)
        # A row id may be another name for the primary key.
        pairs = zip(fields, table.columns, strict=True)
        row_id = either(tainted(f.taint for f, c in pairs if c.primary and "int" in c.type.lower()))
        unstarred = dict.fromkeys(self._statement.rules.row_ids, row_id)
        return Relation(tuple(fields), unstarred=unstarred)

    def _is_revealed(self, table: Table, column: str, taint: Taint | None) -> bool:
        """Revealing a column reveals it in the views that pass it on."""
        policy, catalog = self._visible.policy, self._visible.schema.catalog
        if not policy.reveal:
            return False
        behind = [policy.reveals(catalog[name], c) for name, c in (taint.sources if taint else ())]
        return policy.reveals(table, column) or (bool(behind) and all(behind))


def _shower(taint: Taint) -> Callable[[object], object]:
    if taint.level == Level.REVEALED:
        return lambda cell: cell
    if taint.level == Level.WHOLE and not taint.is_mixed:  # that a secret is missing is no secret
        return lambda cell: cell if cell in (None, "") else MASK
    if taint.is_masked:
        return lambda cell: MASK
    scrubbed = partial(scrub_cell, paths=taint.paths, numbers=taint.numbers)
    return lambda cell: scrubbed(cell) if isinstance(cell, str) else cell


def _refusal(taint: Taint) -> Message:
    name = ".".join(min(taint.sources)) if taint.sources else "JSON"
    return Message(
        f"{name} is secret: a query may show it masked, count it, test it for NULL, join by it "
        "and look up a whole identity, tax or account number, but may not compare it with any "
        "other value, or filter, group or sort by a part of it, unless its owner reveals it.",
        f"{name} gizli bir alan: maskeli gösterilebilir ve sayılabilir, ancak veritabanının sahibi "
        "açmadıkça yalnızca tam bir kimlik, vergi ya da hesap numarasıyla aranabilir; bir "
        "parçasına göre süzülemez, gruplanamaz veya sıralanamaz.",
        "secret_use",
    )
