"""Apply `exclude=` and `include=` to a schema."""

from collections.abc import Callable
from dataclasses import replace

from sorgu.database.policy import Policy
from sorgu.database.schema import Place, Schema
from sorgu.database.server.calls import own_names
from sorgu.database.views import ANYTHING, view_reads
from sorgu.retrievers.catalog import Catalog, Key, Table


class Visibility:
    """What is left of a schema under a policy.

    An excluded column is read by nothing, not even by a view. What is merely not included can
    still lie behind a view that is.
    """

    def __init__(self, schema: Schema, policy: Policy, earlier: "Visibility | None" = None) -> None:
        self.schema = schema
        self.policy = policy
        self.functions = schema.functions | own_names(policy.functions)
        self._excluded: set[Place] = set()
        self._named: set[Place] = set()  # the same, without the views that merely read them
        self.readable = schema.catalog  # all but what is excluded
        if policy.exclude:
            self._exclude(earlier)
            self.readable = _kept(self.readable, lambda t, c: (t.name, c) not in self._excluded)
        self.catalog = _kept(self.readable, policy.offers) if policy.includes else self.readable

    def may_read(self, table: str, column: str) -> bool:
        """For SQLite's authorizer, which sees through views. `column` is empty for a count."""
        if not self.policy.hides:
            return True
        # SQLite's own tables would give away the hidden names.
        if table.lower().startswith("sqlite_"):
            return False
        return not self._is_excluded(table, column)

    def _exclude(self, earlier: "Visibility | None") -> None:
        catalog = self.schema.catalog
        self._excluded = {
            (table.name, column)
            for table in catalog.tables
            for column in table.column_names
            if self.policy.excludes(table, column)
        }
        if earlier:
            self._excluded |= earlier._still_excluded(catalog)
        while inherited := self._inherited() - self._excluded:
            self._excluded |= inherited
        self._named = set(self._excluded)
        for view, reads in view_reads(self.schema, self.functions).items():
            if ANYTHING in reads or any(self._is_excluded(*read) for read in reads):
                self._excluded |= {(view, column) for column in catalog[view].column_names}

    def _is_excluded(self, name: str, column: str) -> bool:
        table = self.schema.catalog.table(name) or Table(name, ())
        if found := table.column(column):
            return (table.name, found.name) in self._excluded
        places = [(table.name, other) for other in table.column_names]
        return self._excluded.issuperset(places) if places else self.policy.excludes(table, column)

    def _inherited(self) -> set[Place]:
        """A parent table shows its children's rows, so each gives away the other's columns."""
        found = set()
        for pair in self.schema.inherits:
            for one, other in (pair, pair[::-1]):
                columns = self.schema.catalog[other].column_names
                found |= {(other, c) for c in columns if (one, c) in self._excluded}
        return found

    def _still_excluded(self, later: Catalog) -> set[Place]:
        """What was excluded here, under whatever name it has in a later catalog."""
        before = self.schema.catalog
        old_names = {table.name for table in before.tables}
        now = {table.name: table for table in later.tables}
        new_tables = [table for table in later.tables if table.name not in old_names]
        found = set()
        for name, column in self._named:
            old = before[name]
            renamed = [t for t in new_tables if t.column_names == old.column_names]
            for table in [now[name]] if name in now else renamed:
                if column in table.column_names:
                    found.add((table.name, column))
                elif name in now:  # any new column may be the old one
                    found |= {(name, c) for c in table.column_names if c not in old.column_names}
        return found


def _kept(catalog: Catalog, keeps: Callable[[Table, str], bool]) -> Catalog:
    tables = [
        replace(table, columns=tuple(c for c in table.columns if keeps(table, c.name)))
        for table in catalog.tables
    ]
    kept = Catalog(tuple(table for table in tables if table.columns))
    return Catalog(
        tuple(replace(t, keys=tuple(k for k in t.keys if _joins(k, kept))) for t in kept.tables)
    )


def _joins(key: Key, catalog: Catalog) -> bool:
    table, target = catalog.table(key.table), catalog.table(key.target)
    if not table or not target:
        return False
    return all(table.column(start) and target.column(end) for start, end in key.pairs)
