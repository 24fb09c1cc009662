"""Find the secrets that a table's generated columns pass on, from their formulas."""

from sorgu.database.hiding import Visibility
from sorgu.database.secrets.flow import Flow
from sorgu.database.secrets.lineage import as_fields, whole
from sorgu.database.secrets.relations import Relation
from sorgu.database.secrets.taint import Level, Taint, computed
from sorgu.database.secrets.verdicts import Verdict
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.language.text import fold


def with_generated(verdict: Verdict, name: str, visible: Visibility) -> dict[str, Taint]:
    """A verdict's taints, and those of the columns that are computed from them."""
    taints = dict(verdict.taints)
    formulas = visible.schema.formulas.get(name)
    if not formulas:
        return taints
    table, readable = visible.schema.catalog[name], visible.readable[name]
    # Excluded columns were not judged, and a formula reads a setting whatever its key.
    unjudged = [column for column in table.column_names if not readable.column(column)]
    if verdict.key_values and verdict.key_values.secret_keys:
        unjudged += verdict.key_values.values
    assumed = {column: whole(table, column) for column in unjudged}
    pending = {column: sql for column, sql in formulas.items() if readable.column(column)}
    while True:  # a formula may read another generated column
        known = assumed | taints
        found = {
            column: taint.at(Level.WHOLE) if taint.is_masked else taint
            for column, sql in pending.items()
            if (taint := _taint_of(sql, table, known, visible)).level > Level.CLEAR
        }
        raised = {c: t for c, t in found.items() if c not in taints or t.level > taints[c].level}
        if not raised:
            return taints
        taints |= raised


def _taint_of(formula: str, table: Table, taints: dict[str, Taint], visible: Visibility) -> Taint:
    statement = visible.schema.query(f"SELECT {formula} FROM generated_from")
    if not statement:
        return computed(taint for name, taint in taints.items() if fold(name) in fold(formula))
    relation = Relation(tuple(as_fields(table, taints)))
    return Flow(statement, lambda _: relation).follow().by_position(0)
