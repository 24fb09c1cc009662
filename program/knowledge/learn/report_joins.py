"""Learn joins from saved queries. The data tells which side a join refers to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from sorgu.knowledge.fragments import join_text
from sorgu.knowledge.learn.draft import Draft
from sorgu.knowledge.learn.probe import Probe
from sorgu.knowledge.learn.reports import Report
from sorgu.knowledge.scopes import Read, equalities
from sorgu.retrievers.catalog import Key


@dataclass(frozen=True, kw_only=True)
class Use:
    """One query's use of a key."""

    key: Key
    source: str
    target_tests: tuple[str, ...]  # without which the target's columns are not unique
    referrer_tests: frozenset[tuple[str, str]]  # each column and its equality with a constant


def learn_joins(reports: Sequence[Report], probe: Probe, draft: Draft) -> None:
    uses: dict[Key, list[Use]] = defaultdict(list)
    for report in reports:
        for use in _uses(report, probe):
            uses[use.key].append(use)
    usual = {key: _undisputed_tests(key_uses) for key, key_uses in uses.items()}
    for key, key_uses in uses.items():
        # Where one column refers to several tables, another column's code says to which.
        rivals = [k for k in uses if (k.table, k.columns) == (key.table, key.columns) and k != key]
        rival_tests = {test for rival in rivals for test in usual[rival]}
        rival_columns = {column for column, _ in rival_tests}
        telling = sorted(sql for name, sql in usual[key] - rival_tests if name in rival_columns)
        for use in key_uses:
            on = join_text(key, probe.catalog, probe.dialect, telling, use.target_tests)
            draft.add(("tables", key.table, "joins", on), use.source)


def _undisputed_tests(uses: Sequence[Use]) -> set[tuple[str, str]]:
    tests = {test for use in uses for test in use.referrer_tests}
    counts = Counter(column for column, _ in tests)
    return {test for test in tests if counts[test[0]] == 1}


def _uses(report: Report, probe: Probe) -> Iterator[Use]:
    for scope in report.scopes:
        pairs: dict[tuple[Read, Read], list[tuple[str, str]]] = defaultdict(list)
        for sides in equalities(scope, report.catalog):
            (one, column), (other, other_column) = sorted(sides, key=lambda side: side[0].identity)
            pairs[one, other].append((column, other_column))
        for (one, other), columns in pairs.items():
            directions = [(one, other, columns), (other, one, [pair[::-1] for pair in columns])]
            uses = [use for way in directions if (use := _use(report, probe, *way))]
            if uses:
                yield min(uses, key=lambda use: _doubt(use, probe))


def _use(
    report: Report, probe: Probe, referrer: Read, target: Read, pairs: list[tuple[str, str]]
) -> Use | None:
    columns, target_columns = zip(*sorted(pairs), strict=True)
    equal = [test for test in report.code_tests if test.is_equality]
    on_target = [test.sql for test in equal if test.read == target]
    for tests in [(), *combinations(on_target, 1), *combinations(on_target, 2)]:
        if probe.is_unique(target.table, target_columns, tests):
            return Use(
                key=Key(referrer.table.name, columns, target.table.name, target_columns),
                source=report.source,
                target_tests=tests,
                referrer_tests=frozenset((t.column, t.sql) for t in equal if t.read == referrer),
            )
    return None


def _doubt(use: Use, probe: Probe) -> tuple[bool, int, str]:
    """Of two unique sides, the primary key is the one referred to."""
    target = probe.catalog[use.key.target]
    primary = {column.name for column in target.columns if column.primary}
    return primary != set(use.key.target_columns), len(use.target_tests), use.key.table
