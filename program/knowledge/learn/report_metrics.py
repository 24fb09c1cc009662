"""Learn metrics, formulas and named filters from what saved queries compute."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from sorgu.knowledge.fragments import MisfitError
from sorgu.knowledge.learn.draft import Draft, Fields
from sorgu.knowledge.learn.flat_query import FlatQuery, flatten, is_aggregate, is_summary
from sorgu.knowledge.learn.probe import Probe
from sorgu.knowledge.learn.reports import Report, readable
from sorgu.retrievers.language.text import fold, lower

MAX_FILTER_WORDS = 3  # a longer title is a sentence, not a name
DIGITS_COMPARED = 6


@dataclass(frozen=True, kw_only=True)
class Candidate:
    name: str
    report: Report
    fields: Fields
    total: object  # over all rows; two ways to write one metric agree in it


def learn_metrics(reports: Sequence[Report], probe: Probe, draft: Draft) -> None:
    candidates: dict[str, list[Candidate]] = defaultdict(list)
    for report in (report for report in reports if report.is_shareable):
        for scope in report.scopes:
            query = flatten(report, scope, draft)
            for candidate in (
                _candidates(query, probe, draft, is_shown=scope.is_root) if query else ()
            ):
                candidates[fold(candidate.name)].append(candidate)
            if query and scope.is_root:
                _learn_filter(query, draft)
    for same_name in candidates.values():
        _add_metric(same_name, draft)


def _candidates(
    query: FlatQuery, probe: Probe, draft: Draft, *, is_shown: bool
) -> Iterator[Candidate]:
    """The query's metrics. A formula that is no metric is a term, if the report shows it."""
    for alias, formula in query.outputs:
        name = readable(alias)
        if not name or isinstance(formula, exp.Column) or not query.is_general(formula):
            continue
        fields = query.definition(formula)
        if is_summary(formula):
            try:
                total = probe.total(fields)
            except MisfitError:
                continue  # its tables are joined in a way that no key describes
            if isinstance(total, float):
                total = f"{total:.{DIGITS_COMPARED}g}"
            yield Candidate(name=name, report=query.report, fields=fields, total=str(total))
        elif is_shown and formula.find(exp.Add, exp.Sub, exp.Mul, exp.Div):
            where = f" WHERE {fields['where']}" if fields["where"] else ""
            text = f"{fields['sql']} FROM {', '.join(fields['tables'])}{where}"
            draft.replace(("terms", name), query.report.source, description=text)


def _add_metric(candidates: list[Candidate], draft: Draft) -> None:
    """A name that reports use for different things is told apart by each report's title."""
    by_total: dict[object, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_total[candidate.total].append(candidate)
    groups = sorted(by_total.values(), key=len, reverse=True)
    is_agreed = len(groups) == 1 or len(groups[0]) > len(groups[1])
    for group in groups[:1] if is_agreed else groups:
        first = group[0]
        name, topic = first.name, first.report.topic
        if not is_agreed or _names_another_column(first, draft):
            if not topic:
                continue
            name = f"{name} ({lower(topic)})"
        # What only one report computes may be narrower than its name.
        description = f"As in “{topic}”" if topic and len(group) == 1 and name == first.name else ""
        draft.replace(
            ("metrics", name), first.report.source, **first.fields, description=description
        )


def _names_another_column(candidate: Candidate, draft: Draft) -> bool:
    return any(
        path[2:3] == ("columns",)
        and path[1] not in candidate.fields["tables"]
        and fold(candidate.name) in map(fold, fields.get("synonyms", []))
        for path, fields in draft.entries.items()
    )


def _learn_filter(query: FlatQuery, draft: Draft) -> None:
    """A short title of a plain list names the rows in it."""
    name = lower(query.report.topic)
    is_list = not any(is_aggregate(node) for node in query.report.tree.walk())
    if is_list and not query.has_parameters and 0 < len(name.split()) <= MAX_FILTER_WORDS:
        fields = query.definition(exp.true())
        if fields["where"]:
            source, title = query.report.source, query.report.title
            draft.replace(
                ("filters", name),
                source,
                tables=fields["tables"],
                sql=fields["where"],
                description=title if lower(title) != name else "",
            )
