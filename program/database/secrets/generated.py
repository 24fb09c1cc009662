"""Find the secrets that a table's generated columns pass on, from their formulas."""

from sqlglot import exp

from sorgu.database.hiding import Visibility
from sorgu.database.secrets.flow import Flow
from sorgu.database.secrets.lineage import as_fields, whole
from sorgu.database.secrets.names import is_secret
from sorgu.database.secrets.relations import Field, Relation
from sorgu.database.secrets.taint import CLEAR, Taint, computed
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
        raised = {}
        for column, formula in pending.items():
            taint = _taint_of(formula, table, known, visible).stored()
            if taint.level > taints.get(column, CLEAR).level:
                raised[column] = taint
        if not raised:
            return taints
        taints |= raised


def _taint_of(formula: str, table: Table, taints: dict[str, Taint], visible: Visibility) -> Taint:
    if not formula:  # the role may not read it, so it may be made from any column
        return computed(taints.values())
    statement = visible.schema.query(f"SELECT {formula} FROM generated_from")
    if not statement:
        return computed(taint for name, taint in taints.items() if fold(name) in fold(formula))
    # A column that the role may not read is in no catalog, and only its name is known.
    used = sorted({column.name for column in statement.tree.find_all(exp.Column)})
    unlisted = [
        Field(name, whole(table, name))
        for name in used
        if is_secret(name) and not table.column(name)
    ]
    relation = Relation((*as_fields(table, taints), *unlisted))
    return Flow(statement, lambda _: relation).follow().by_position(0)
