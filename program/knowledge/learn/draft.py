"""The entries that have been learnt so far, each under its own path."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sorgu.knowledge.fragments import MisfitError

# ("metrics", name), ("tables", name), ("tables", name, "joins", condition), and so on
EntryPath = tuple[str, ...]
Fields = dict[str, Any]

NAMED_SECTIONS = ("metrics", "filters", "terms")
# The entries of a list have no names, so one field tells them apart.
IDENTITY = {"instructions": "text", "examples": "sql", "joins": "on", "rules": "keep"}
TABLE_PARTS = ("rules", "joins", "columns")


@dataclass
class Draft:
    entries: dict[EntryPath, Fields] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)  # what was left out, and why

    def add(self, path: EntryPath, source: str, **fields: Any) -> None:
        """Add an entry, or add to it. Lists and labels grow; of two texts the later one wins."""
        entry = self.entries.setdefault(path, {})
        if len(path) > 1 and path[-2] in IDENTITY:
            entry[IDENTITY[path[-2]]] = path[-1]
        for name, value in fields.items():
            if isinstance(value, list) and value:
                entry[name] = list(dict.fromkeys([*entry.get(name, []), *value]))
            elif isinstance(value, dict) and value:
                entry[name] = entry.get(name, {}) | value
            elif value:
                entry[name] = value
        sources = entry.pop("source", "")
        if not origins(source) <= origins(sources):
            sources = f"{sources}; {source}" if sources else source
        if entry:
            entry["source"] = sources
        else:
            del self.entries[path]

    def replace(self, path: EntryPath, source: str, **fields: Any) -> None:
        """Add a definition. Two definitions of one name cannot be mixed."""
        self.entries.pop(path, None)
        self.add(path, source, **fields)

    def skip(self, what: str, why: object) -> None:
        self.skipped.append(f"{what}: {str(why).rstrip('.')}.")

    @contextmanager
    def skipping(self, what: str) -> Iterator[None]:
        """Name an entry that does not fit the database, and go on."""
        try:
            yield
        except MisfitError as error:
            self.skip(what, error)


def origins(source: str) -> set[str]:
    """The files in a `source` field, without their line numbers."""
    return {place.partition(":")[0] for place in source.split("; ") if place}


def nested(entries: Mapping[EntryPath, Fields]) -> dict[str, Any]:
    """The entries in the shape of a glossary file."""
    root: dict[str, Any] = {}
    for path, fields in entries.items():
        holder = root if len(path) == 2 else root.setdefault("tables", {}).setdefault(path[1], {})
        section, name = path[-2:]
        if section in IDENTITY:
            holder.setdefault(section, []).append(fields)
        else:
            holder.setdefault(section, {}).setdefault(name, {}).update(fields)
    return root


def flattened(
    glossary: Mapping[str, Any], prefix: EntryPath = ()
) -> Iterator[tuple[EntryPath, Fields]]:
    """The reverse of `nested`. It passes over what has the wrong shape, as a model's reply may."""
    sections = TABLE_PARTS if prefix else ("instructions", *NAMED_SECTIONS, "tables", "examples")
    for section in sections:
        for name, fields in _members(section, glossary.get(section)):
            path = (*prefix, section, name)
            if section == "tables":
                yield path, {key: value for key, value in fields.items() if key not in TABLE_PARTS}
                yield from flattened(fields, path)
            else:
                yield path, fields


def as_fields(section: str, entry: object) -> Fields:
    """An entry that is written as a bare string, in its long form."""
    if isinstance(entry, Mapping):
        return dict(entry)
    main_field = "sql" if section in ("metrics", "filters") else "description"
    return {IDENTITY.get(section, main_field): entry}


def _members(section: str, content: object) -> list[tuple[str, Fields]]:
    if not content:
        return []
    if section in IDENTITY:
        listed = content if isinstance(content, list) else [content]
        entries = [as_fields(section, entry) for entry in listed]
        return [(str(fields.get(IDENTITY[section], "")), fields) for fields in entries]
    if isinstance(content, Mapping):
        return [(name, as_fields(section, entry)) for name, entry in content.items()]
    return []
