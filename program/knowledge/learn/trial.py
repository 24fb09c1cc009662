"""Run each proposed join, rule, filter and metric before it is kept."""

import pydantic
from sqlglot import exp

from sorgu.database.secrets import screened_text
from sorgu.knowledge.checking import Checker
from sorgu.knowledge.entries import FilterEntry, GlossaryFile, RuleEntry
from sorgu.knowledge.fragments import (
    Join,
    MisfitError,
    find_column,
    find_table,
    join_text,
    outer_columns,
    parse_fragment,
    resolve_join,
)
from sorgu.knowledge.learn.draft import IDENTITY, EntryPath, Fields, flattened, nested
from sorgu.knowledge.learn.probe import Probe
from sorgu.knowledge.rules import rules_of
from sorgu.knowledge.terms import sql_term
from sorgu.retrievers.catalog import Table
from sorgu.retrievers.keys import is_numeric
from sorgu.sql.lineage import conjuncts
from sorgu.sql.names import identifier
from sorgu.sql.parse import parse_query, write_query

ROWS_TRIED = 1000
MIN_MATCHED = 0.5  # of the rows that a join should find a partner for


def fits(path: EntryPath, fields: Fields, probe: Probe) -> bool:
    """Whether a glossary with this entry would load."""
    try:
        _checked(path, fields, probe)
    except MisfitError:
        return False
    return True


def verified(path: EntryPath, fields: Fields, probe: Probe) -> tuple[EntryPath, Fields]:
    """The entry in standard spelling, if it fits the database and runs."""
    fields = _checked(path, fields, probe)
    sql = [fields[name] for name in ("sql", "where", "keep", "on") if name in fields]
    if any(screened_text(text) != text for text in sql):
        raise MisfitError("its SQL holds a secret")
    section = path[-2]
    if section == "metrics":
        probe.total(fields)
    elif section == "filters":
        term = sql_term("", FilterEntry(**fields), probe.catalog, probe.dialect)
        probe.first_row(f"SELECT 1 FROM {probe.joined(term.joined)} WHERE {term.sql}")
    elif path[0] == "tables":
        return _verified_in_table(path, fields, probe)
    return path, fields


def _checked(path: EntryPath, fields: Fields, probe: Probe) -> Fields:
    try:
        entries = GlossaryFile.model_validate(nested({path: fields}))
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        raise MisfitError(f"{fault['loc'][-1]}: {fault['msg']}") from None
    checker = Checker(probe.catalog, probe.dialect, probe.compile_error)
    for _, cause in checker.faults(entries):
        raise MisfitError(cause)
    return dict(flattened(entries.model_dump(exclude_defaults=True))).get(path, {})


def _verified_in_table(path: EntryPath, fields: Fields, probe: Probe) -> tuple[EntryPath, Fields]:
    """One spelling for each entry lets two sources that say the same share it."""
    table = find_table(path[1], probe.catalog)
    if len(path) == 2:
        return ("tables", table.name), fields
    section, name = path[2:]
    if section == "joins":
        join = resolve_join(name, table, probe.catalog, probe.dialect)
        _verify_join(join, probe)
        near, far = _tests_by_side(join, probe)
        name = join_text(join.key, probe.catalog, probe.dialect, near, far)
    elif section == "rules":
        _verify_rule(RuleEntry(**fields), table, probe)
        name = write_query(parse_fragment(name, probe.dialect), probe.dialect)
    else:
        name = find_column(table, name)
        if any(column.secret for column in table.columns if column.name == name):
            fields.pop("labels", None)
    fields.pop(IDENTITY.get(section, ""), None)
    return ("tables", table.name, section, name), fields


def _verify_rule(entry: RuleEntry, table: Table, probe: Probe) -> None:
    for rule in rules_of(entry, table, probe.catalog, probe.dialect):
        kept = f"COUNT(CASE WHEN {rule.sql} THEN 1 END)"
        row = probe.first_row(f"SELECT COUNT(*), {kept} FROM {probe.joined(rule.tables)}")
        if row and row[0] and not row[1]:
            raise MisfitError("it leaves out every row")


def _verify_join(join: Join, probe: Probe) -> None:
    key, table, target = join.key, probe.catalog[join.key.table], probe.catalog[join.key.target]
    near_tests, far_tests = _tests_by_side(join, probe)
    if not probe.is_unique(target, key.target_columns, far_tests):
        raise MisfitError(f"several rows of {key.target} have one value, so it repeats rows")
    near = [identifier(name, probe.dialect) for name in key.columns]
    far = [identifier(name, probe.dialect) for name in key.target_columns]
    near_tests.append(f"{near[0]} IS NOT NULL")
    first = table.column(key.columns[0])
    if first and is_numeric(first):
        near_tests.append(f"{near[0]} <> 0")  # older systems write 0 for "none"
    where = " AND ".join(near_tests)
    rows = f"SELECT {', '.join(near)} FROM {probe.written(key.table)} WHERE {where}"
    sample = write_query(parse_query(rows, probe.dialect).limit(ROWS_TRIED), probe.dialect)
    where = " AND ".join(far_tests) or "1 = 1"
    partners = f"SELECT {', '.join(far)} FROM {probe.written(key.target)} WHERE {where}"
    on = " AND ".join(f"a.{one} = b.{other}" for one, other in zip(near, far, strict=True))
    row = probe.first_row(
        f"SELECT COUNT(*), COUNT(b.{far[0]}) FROM ({sample}) a LEFT JOIN ({partners}) b ON {on}"
    )
    if row and row[1] < MIN_MATCHED * row[0]:
        raise MisfitError(f"only {row[1]} of {row[0]} rows find a partner in {key.target}")


def _tests_by_side(join: Join, probe: Probe) -> tuple[list[str], list[str]]:
    near: list[str] = []
    far: list[str] = []
    condition = parse_fragment(join.condition, probe.dialect) if join.condition else None
    for part in conjuncts(condition):
        tables = {column.table for column in outer_columns(part)}
        side = near if probe.catalog[join.key.table].local in tables else far
        for column in outer_columns(part):
            column.set("table", None)
            column.set("db", None)
        is_either = isinstance(part, exp.Or)
        side.append(write_query(exp.paren(part) if is_either else part, probe.dialect))
    return near, far
