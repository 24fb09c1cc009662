"""Write a glossary from what a firm already has: its data, saved SQL, models and prose."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sorgu.database import Database
from sorgu.database.secrets import screened_text
from sorgu.errors import InputError
from sorgu.knowledge.checking import Checker
from sorgu.knowledge.entries import GlossaryFile, read_entries
from sorgu.knowledge.glossary import Glossary
from sorgu.knowledge.learn import from_data, from_model, trial
from sorgu.knowledge.learn.draft import IDENTITY, NAMED_SECTIONS, Draft, nested
from sorgu.knowledge.learn.from_model import Teacher
from sorgu.knowledge.learn.from_ossie import OssieReader
from sorgu.knowledge.learn.from_reports import learn_words
from sorgu.knowledge.learn.probe import Probe
from sorgu.knowledge.learn.report_joins import learn_joins
from sorgu.knowledge.learn.report_metrics import learn_metrics
from sorgu.knowledge.learn.report_rules import learn_rules
from sorgu.knowledge.learn.reports import Report, live_reports
from sorgu.knowledge.learn.sources import Sources, read_sources
from sorgu.knowledge.learn.writing import Changes, GlossaryDocument
from sorgu.retrievers.catalog import Catalog
from sorgu.sql.names import dialect_title

__all__ = ["Learnt", "Teacher", "learn"]


@dataclass(frozen=True, kw_only=True)
class Learnt:
    counts: Counter[str]  # of the entries learnt, by section
    changes: Changes
    skipped: list[str]  # stale reports and proposals that failed, each with its cause
    faults: list[str]  # a person's entries that no longer fit the database


def learn(
    database: Database,
    catalog: Catalog,
    files: Iterable[Path],
    out: Path,
    teacher: Teacher | None = None,
) -> Learnt:
    """Write the glossary `out`, or bring it up to date. `catalog` is the database's, profiled."""
    if not out.resolve().parent.is_dir():
        raise InputError(f"Cannot write {out}: its folder does not exist.")
    document, sources, draft = GlossaryDocument(out), read_sources(files), Draft()
    reports = live_reports(sources.queries, database, catalog, draft)
    probe = Probe(database, catalog)

    learn_joins(reports, probe, draft)
    probe.adopt_joins(draft)
    reports = [replace(report, catalog=probe.catalog) for report in reports]
    learn_words(reports, draft)
    learn_rules(reports, probe, draft)
    # A model names and merges what the reports compute better than their aliases do.
    learn_metrics([] if teacher else reports, probe, draft)
    _drop_failures(draft, probe)

    read_now = [from_data.SOURCE, *sources.names]
    if teacher:
        is_complete = _learn_from_model(teacher, sources, reports, draft, probe)
        if is_complete:  # otherwise what a model taught earlier stays
            read_now += map(from_model.model_source, ["", *sources.prose])
    else:
        for name in sources.prose:
            draft.skip(name, "prose needs a model")
    for name, model in sources.semantic_models:  # last, as a person has already reviewed it
        proposed = Draft(skipped=draft.skipped)
        OssieReader(name, model, catalog, database.dialect).learn(proposed)
        _adopt(proposed, draft, probe)
    _fill_in_from_data(draft, probe)
    _tidy(draft, probe)

    changes = document.merge(draft.entries, read_now, partial(trial.fits, probe=probe))
    document.save()
    checker = Checker(catalog, database.dialect, database.compile_error)
    return Learnt(
        counts=Counter(path[-2] for path in draft.entries),
        changes=changes,
        skipped=draft.skipped,
        faults=[f"{place}: {cause}." for place, cause in checker.faults(read_entries(out))],
    )


def _learn_from_model(
    teacher: Teacher, sources: Sources, reports: list[Report], draft: Draft, probe: Probe
) -> bool:
    """Returns whether every reply could be read to its end."""
    for place in sources.withheld:
        draft.skip(place, "it speaks of a password, so the model is not shown it")
    used = _used_tables(draft, probe)
    requests = list(
        from_model.requests_for(probe.catalog, used, reports, sources.prose, teacher.window)
    )
    replies = from_model.ask_model(requests, teacher, dialect_title(probe.dialect))
    for reply in reversed(replies):  # the tables first: metrics need their joins
        if not reply.is_whole:
            about = reply.request.inputs.get("wanted", "the terms")
            draft.skip(f"some of the reply about {about}", "it was cut off, or is not JSON")
        proposed = from_model.proposals(reply)
        for path in proposed.entries.keys() & draft.entries.keys():
            # The model has read the titles and aliases that these words came from.
            draft.entries[path].pop("description", None)
            if "synonyms" in proposed.entries[path]:
                draft.entries[path].pop("synonyms", None)
        _adopt(proposed, draft, probe)
    used = _used_tables(draft, probe)
    for reply in replies:
        from_model.learn_ignored(reply, probe.catalog, used, draft)
    return all(reply.is_whole for reply in replies)


def _fill_in_from_data(draft: Draft, probe: Probe) -> None:
    """Add what the data shows wherever no other source has spoken."""
    proposed = Draft()
    from_data.learn_from_data(probe.catalog, probe.dialect, _used_tables(draft, probe), proposed)
    for path in proposed.entries.keys() & draft.entries.keys():
        fields, known = proposed.entries[path], draft.entries[path]
        news = {name: value for name, value in fields.items() if name not in known}
        if news and path[-2] not in IDENTITY:
            proposed.entries[path] = news | {"source": from_data.SOURCE}
        else:
            del proposed.entries[path]
    _adopt(proposed, draft, probe)


def _tidy(draft: Draft, probe: Probe) -> None:
    for path, fields in list(draft.entries.items()):
        if path[-2] == "rules" and probe.is_dead_end(path[1], path[3]):
            fields["except_lookups"] = True  # a join never reaches the rows that it leaves out
        elif path[-2] == "joins":
            rivals = [other[3] for other in draft.entries if other[:3] == path[:3]]
            if any(rival.startswith(f"{path[3]} AND ") for rival in rivals):
                del draft.entries[path]  # another source knows its condition


def _adopt(proposed: Draft, draft: Draft, probe: Probe) -> None:
    """Move into `draft` the proposals that pass their trial: joins first, as others use them."""
    joins = {path: fields for path, fields in proposed.entries.items() if path[-2] == "joins"}
    others = {path: fields for path, fields in proposed.entries.items() if path not in joins}
    for group in (joins, others):
        for path, fields in group.items():
            with draft.skipping(screened_text(f"{fields['source']}, {'.'.join(path)}")):
                path, fields = trial.verified(path, fields, probe)
                add = draft.replace if path[0] in NAMED_SECTIONS else draft.add
                add(path, **fields)
        probe.adopt_joins(draft)


def _drop_failures(draft: Draft, probe: Probe) -> None:
    proposed, draft.entries = Draft(draft.entries), {}
    _adopt(proposed, draft, probe)


def _used_tables(draft: Draft, probe: Probe) -> set[str]:
    entries = GlossaryFile.model_validate(nested(draft.entries))
    named = {name for name, entry in entries.tables.items() if not entry.ignore}
    return named | set(Glossary(entries, probe.catalog, probe.dialect).known_columns)
