"""Learn names, labels, dates and examples from saved queries."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from sorgu.database.secrets import screened_text
from sorgu.knowledge.learn.draft import Draft
from sorgu.knowledge.learn.reports import Report, is_date, readable
from sorgu.knowledge.rules import is_lookup
from sorgu.knowledge.scopes import Origin, column_of, origin, reads
from sorgu.retrievers.keys import is_numeric
from sorgu.retrievers.language.text import fold

MAX_SYNONYMS = 5
MAX_TOPICS = 3
MAX_EXAMPLE = 3000
_KEEPS_MEANING = (exp.Round, exp.Coalesce, exp.Cast, exp.Paren, exp.Trim, exp.Upper, exp.Lower)


def learn_words(reports: Sequence[Report], draft: Draft) -> None:
    aliases: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for report in reports:
        for scope in report.scopes:
            _learn_labels(report, scope, draft)
            _learn_comments(report, scope, draft)
            for (read, column), alias in _aliases(report, scope):
                aliases[read.table.name, column].append((alias, report.source))
        if report.is_shareable and not report.has_parameters and len(report.sql) <= MAX_EXAMPLE:
            draft.add(("examples", report.sql), report.source, question=report.title)
    for (table, column), uses in aliases.items():
        names = _commonest([alias for alias, _ in uses if fold(alias) != fold(column)])
        draft.add(("tables", table, "columns", column), uses[0][1], synonyms=names)
    _learn_tables(reports, draft)
    # A ledger's rows of the kind "invoice" are not what staff mean by an invoice.
    tables = [fields for path, fields in draft.entries.items() if path[-2] == "tables"]
    for name in {name for fields in tables for name in fields.get("synonyms", [])}:
        draft.entries.pop(("filters", name), None)


def _aliases(report: Report, scope: Scope) -> list[tuple[Origin, str]]:
    """The columns that a SELECT shows under another name."""
    found = []
    for selected in scope.expression.expressions:
        shown = selected.unalias()
        while isinstance(shown, _KEEPS_MEANING):
            shown = shown.this
        origins = report.origins(shown, scope)
        is_decoded = isinstance(shown, exp.Case) and _label_of(shown.args["ifs"][0])
        if readable(selected.alias) and (isinstance(shown, exp.Column) or is_decoded) and origins:
            column = Counter(origins).most_common(1)[0][0]
            if column:
                found.append((column, readable(selected.alias)))
    return found


def _learn_labels(report: Report, scope: Scope, draft: Draft) -> None:
    """CASE kind WHEN 1 THEN 'Cash' labels a code; a test of several codes names a filter."""
    for branch in scope.find_all(exp.If):
        label, test = _label_of(branch), branch.this
        if isinstance(branch.parent, exp.Case) and branch.parent.this:
            subject, code = branch.parent.this, test
        elif isinstance(test, exp.EQ):
            subject, code = test.this, test.expression
        else:
            codes = report.code_test(test, scope)
            if label and codes and isinstance(test, exp.In | exp.Between) and readable(label):
                tables = [codes.read.table.name]
                draft.replace(
                    ("filters", readable(label)), report.source, tables=tables, sql=codes.sql
                )
            continue
        found = origin(subject, scope, report.catalog) if isinstance(subject, exp.Column) else None
        is_constant = isinstance(code, exp.Literal) or code.is_number
        if label and found and is_constant and not column_of(found).secret:
            written = code.name if code.is_string else code.sql()
            if screened_text(written) == written:
                path = "tables", found[0].table.name, "columns", found[1]
                draft.add(path, report.source, labels={written: label})


def _label_of(branch: exp.Expr) -> str:
    result = branch.args.get("true")
    return screened_text(result.name) if result and result.is_string else ""


def _learn_comments(report: Report, scope: Scope, draft: Draft) -> None:
    """A comment describes the column that it names, else the one that it stands beside."""
    if not report.is_shareable:
        return
    tables = [read.table for read in reads(scope, report.catalog)]
    for node in scope.walk():
        for comment in filter(None, map(str.strip, node.comments or [])):
            words = set(re.findall(r"\w+", comment))
            places = [(t.name, name) for t in tables for name in t.column_names if name in words]
            shown = node.unalias()
            is_selected = node.parent is scope.expression and isinstance(shown, exp.Column)
            if is_selected and (found := report.origins(shown, scope)[0]):
                places = [(found[0].table.name, found[1])]
            for table, column in places[:1]:
                path = "tables", table, "columns", column
                if is_selected and len(words) <= 3:
                    draft.add(path, report.source, synonyms=[comment])
                else:
                    draft.add(path, report.source, description=comment[:200])


def _learn_tables(reports: Sequence[Report], draft: Draft) -> None:
    """A table is known by the reports that are about it, or by the name that it lends to others."""
    first_use: dict[str, str] = {}
    topics: dict[str, list[str]] = defaultdict(list)
    dates: dict[str, Counter[str]] = defaultdict(Counter)
    lent_names: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for report in reports:
        for scope in report.scopes:
            table_reads = reads(scope, report.catalog)
            for position, read in enumerate(table_reads):
                first_use.setdefault(read.table.name, report.source)
                if report.topic and (position == 0 or not is_lookup(read, scope, report.catalog)):
                    topics[read.table.name].append(report.topic)
            for column in scope.find_all(exp.Column):
                found = origin(column, scope, report.catalog)
                if found and is_date(column_of(found)):
                    dates[found[0].table.name][found[1]] += 1
                    if column.find_ancestor(exp.Where, exp.Group):
                        dates[found[0].table.name][found[1]] += 2
            for found, alias in _aliases(report, scope):
                is_text = not is_numeric(column_of(found)) and not is_date(column_of(found))
                if is_text and is_lookup(found[0], scope, report.catalog):
                    lent_names[found[0].table.name][found[1]].append(alias)
    for table, source in first_use.items():
        about = "; ".join(list(dict.fromkeys(topics[table]))[:MAX_TOPICS])
        names = max(lent_names[table].values(), key=len, default=[])
        draft.add(
            ("tables", table),
            source,
            description=f"Used for: {about}" if about else "",
            synonyms=[name for name in _commonest(names) if not name.endswith(" no")],
            main_date=max(dates[table], key=dates[table].__getitem__, default=""),
        )


def _commonest(names: list[str]) -> list[str]:
    """Each name once, in the spelling with the most Turkish letters."""
    spellings = {fold(name): name for name in sorted(names, key=lambda name: len(name.encode()))}
    counts = Counter(map(fold, names))
    return [spellings[name] for name, _ in counts.most_common(MAX_SYNONYMS)]
