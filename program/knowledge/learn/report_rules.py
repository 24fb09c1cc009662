"""Learn standing rules, and what codes mean, from the filters of saved queries."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sorgu.knowledge.entries import MAX_DESCRIPTION
from sorgu.knowledge.learn.draft import Draft
from sorgu.knowledge.learn.probe import Probe
from sorgu.knowledge.learn.reports import CodeTest, Report
from sorgu.knowledge.rules import is_lookup, tested_columns
from sorgu.knowledge.scopes import is_outer_joined, reads
from sorgu.retrievers.language.text import lower, name_words

MIN_USES = 3  # over all tables, since a firm marks cancelled rows the same way in each
MIN_SHARE = 0.75  # of the queries on a table
MAX_CONTRARY = 0.15  # queries that ask for other codes: many, for a kind; few, for a rule
MIN_ROWS_KEPT = 0.5
NEARLY_ALL_ROWS = 0.9  # a condition that keeps so many needs one use fewer
MAX_NOTES = 5
TOPICS_A_NOTE = 2


@dataclass(frozen=True, kw_only=True)
class Use:
    """One query's use of a table."""

    report: Report
    table: str
    tests: tuple[CodeTest, ...]
    told_apart: frozenset[str]  # the columns that it tests or groups by in any way
    is_lookup: bool
    is_optional: bool

    def has(self, sql: str) -> bool:
        return any(test.sql == sql for test in self.tests)


def learn_rules(reports: Sequence[Report], probe: Probe, draft: Draft) -> None:
    uses = _in_one_spelling([use for report in reports for use in _uses(report)], probe)
    habits = _habits(uses, probe)
    for table in dict.fromkeys(use.table for use in uses):
        table_uses = [use for use in uses if use.table == table]
        tests = {test.sql: test for use in table_uses for test in use.tests}
        rules = set()
        for sql, test in tests.items():
            if sql not in habits:
                continue
            is_usual = _is_usual(test, table_uses)
            # Lists are mostly of one kind of row, such as customers, and that is no rule.
            least_kept = MIN_ROWS_KEPT if is_usual else NEARLY_ALL_ROWS
            if probe.share_kept(test.read.table, sql) < least_kept:
                continue
            if is_usual or _is_usual_in_lists(test, uses, habits):
                source = next(use.report.source for use in table_uses if use.has(sql))
                _add_rule(test, source, draft, except_lookups=not is_usual)
                rules.add(sql)
        _note_other_filters(table_uses, rules, draft)


def _uses(report: Report) -> list[Use]:
    told_apart = set(tested_columns(report.scopes, report.catalog))
    return [
        Use(
            report=report,
            table=read.table.name,
            tests=tuple(test for test in report.code_tests if test.read == read),
            told_apart=frozenset(column for tested, column in told_apart if tested == read),
            is_lookup=is_lookup(read, scope, report.catalog),
            is_optional=is_outer_joined(read, scope),
        )
        for scope in report.scopes
        for read in reads(scope, report.catalog)
    ]


def _in_one_spelling(uses: list[Use], probe: Probe) -> list[Use]:
    """Authors write one test in several ways: void = 0, void <> 1, NOT void. The rows tell."""
    counts = Counter(test.sql for use in uses for test in use.tests)
    spellings: dict[tuple[str, str], set[str]] = defaultdict(set)
    for use in uses:
        for test in use.tests:
            spellings[use.table, test.column].add(test.sql)

    def usual_spelling(test: CodeTest) -> CodeTest:
        table = test.read.table
        for sql in sorted(spellings[table.name, test.column], key=lambda sql: (-counts[sql], sql)):
            forms = sql, test.sql, f"({sql}) AND ({test.sql})"
            if sql == test.sql or _are_equal([probe.share_kept(table, form) for form in forms]):
                return replace(test, sql=sql)
        return test

    return [replace(use, tests=tuple(map(usual_spelling, use.tests))) for use in uses]


def _are_equal(shares: Sequence[float]) -> bool:
    return all(share == shares[0] > 0 for share in shares)


def _habits(uses: Sequence[Use], probe: Probe) -> set[str]:
    """The conditions that are repeated, and that hardly any query contradicts.

    They are counted in each table, and over all columns whose names end alike: inv_void, ord_void.
    """
    groups: dict[tuple[str, str], list[CodeTest]] = defaultdict(list)
    for use in uses:
        for test in use.tests:
            groups[use.table, test.column].append(test)
            groups["", name_words(test.column)[-1]].append(test)
    habits = set()
    for tests in groups.values():
        forms = Counter(test.sql.replace(test.column, "") for test in tests)
        for test in tests:
            count = forms[test.sql.replace(test.column, "")]
            if count < max(MIN_USES - 1, (1 - MAX_CONTRARY) * len(tests)):
                continue
            if count >= MIN_USES or probe.share_kept(test.read.table, test.sql) >= NEARLY_ALL_ROWS:
                habits.add(test.sql)
    return habits


def _is_usual(test: CodeTest, uses: Sequence[Use]) -> bool:
    """Whether nearly every query on the table has the condition, unless it shows that column."""
    silent = [use for use in uses if test.column not in use.told_apart and not use.is_optional]
    having = [use for use in uses if use.has(test.sql)]
    return len(having) >= MIN_SHARE * (len(having) + len(silent))


def _is_usual_in_lists(test: CodeTest, uses: Sequence[Use], habits: set[str]) -> bool:
    """Whether every query has it that takes any care over which rows of such a table it gets."""
    tables = {use.table for use in uses if use.has(test.sql)}
    careful = [use for use in uses if use.table in tables and any(map(use.has, habits))]
    return all(use.has(test.sql) for use in careful) and any(not use.is_lookup for use in careful)


def _add_rule(test: CodeTest, source: str, draft: Draft, *, except_lookups: bool) -> None:
    table = test.read.table.name
    labels = draft.entries.get(("tables", table, "columns", test.column), {}).get("labels", {})
    kept = test.sql.rpartition(" ")[2].strip("'")
    left_out = [label for code, label in labels.items() if test.is_equality and code != kept]
    draft.add(
        ("tables", table, "rules", test.sql),
        source,
        unless=[lower(label) for label in left_out],
        except_lookups=except_lookups,
    )


def _note_other_filters(uses: Sequence[Use], rules: set[str], draft: Draft) -> None:
    """The titles of the reports that ask for a code are often the only clue to its meaning."""
    users: dict[str, dict[str, list[Report]]] = defaultdict(lambda: defaultdict(list))
    for use in uses:
        for test in use.tests:
            if test.sql not in rules and use.report.title:
                users[test.column][test.sql].append(use.report)
    for column, tests in users.items():
        notes = []
        for sql in sorted(tests, key=lambda sql: -len(tests[sql]))[:MAX_NOTES]:
            topics = list(dict.fromkeys(report.topic for report in tests[sql]))[:TOPICS_A_NOTE]
            notes.append(f"{sql.removeprefix(f'{column} ')} in “{'”, “'.join(topics)}”")
        source = next(iter(tests.values()))[0].source
        description = "; ".join(notes)[:MAX_DESCRIPTION]
        draft.add(("tables", uses[0].table, "columns", column), source, description=description)
