"""Write learnt entries into a glossary file, around whatever a person has done to it.

The file ends with a fingerprint of each entry that was ever learnt. An entry that no longer has
its fingerprint was edited, and one that is gone was deleted; both stay as they are.
"""

import hashlib
import json
import re
import textwrap
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array, InlineTable, Item, String

from sorgu.errors import InputError
from sorgu.knowledge.entries import VERSION, read_entries
from sorgu.knowledge.learn.draft import (
    IDENTITY,
    TABLE_PARTS,
    EntryPath,
    Fields,
    as_fields,
    flattened,
    origins,
)
from sorgu.retrievers.language.text import fold
from sorgu.textfile import read_text

HEADING = """\
# A glossary for sorgu, written by `sorgu learn`. Please review it: edit, delete and comment
# freely, and learning again will keep what you did.
"""
_SECTIONS = ["instructions", "metrics", "filters", "terms", "tables", "examples"]
_FIELDS = "question text keep on description synonyms tables sql where".split()


@dataclass
class Changes:
    added: int = 0
    updated: int = 0
    removed: int = 0
    edits_kept: int = 0


class GlossaryDocument:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() == ".json":
            raise InputError("A learnt glossary is TOML: name a .toml file.")
        self._path = path
        text = HEADING
        if path.exists():
            read_entries(path)  # it names any mistake
            text = read_text(path).replace("\r\n", "\n")
        self._document = tomlkit.parse(text)
        content = tomllib.loads(text)
        self._present = dict(flattened(content))
        prints = content.get("learnt", {}).get("fingerprints", "").split()
        self._learnt = {pair[: len(pair) // 2]: pair[len(pair) // 2 :] for pair in prints}

    def merge(
        self,
        entries: Mapping[EntryPath, Fields],
        read_now: Collection[str],
        fits: Callable[[EntryPath, Fields], bool],
    ) -> Changes:
        """An untouched entry gives way if its sources were `read_now`, or it no longer `fits`."""
        changes = Changes()
        entries = self._as_spelt_here(entries)
        self._document["version"] = VERSION
        for path, old in self._present.items():
            if not old:
                continue
            if self._learnt.get(_print(path)) != _print(old):
                changes.edits_kept += 1
            elif origins(old.get("source", "")) <= set(read_now) or not fits(path, old):
                if path not in entries:
                    changes.removed += self._remove(path)
                elif entries[path] != old:
                    self._put(path, entries[path])
                    changes.updated += 1
        headings = {path[:2] for path in entries} - set(self._present)
        deleted = {path for path in headings if _print(path) in self._learnt}
        for path in sorted(entries, key=_place_in_file):
            was_deleted = _print(path) in self._learnt or path[:2] in deleted
            if not self._present.get(path) and not was_deleted:
                self._put(path, entries[path])
                changes.added += 1
        return changes

    def save(self) -> None:
        prints = " ".join(sorted(path + value for path, value in self._learnt.items()))
        if "learnt" not in self._document:
            self._document["learnt"] = tomlkit.table()
            self._document["learnt"].comment("How sorgu tells your edits from its own. Leave it.")
        lines = "\n".join(["", *textwrap.wrap(prints, 4000), ""])
        self._document["learnt"]["fingerprints"] = tomlkit.string(lines, multiline=True)
        text = tomlkit.dumps(self._document)
        read_entries(tomllib.loads(text))
        target = self._path.resolve()
        unfinished = target.with_name(f"{target.name}.part")
        unfinished.write_text(text, "utf-8")
        if target.exists():
            unfinished.chmod(target.stat().st_mode)
        unfinished.replace(target)

    def _as_spelt_here(self, entries: Mapping[EntryPath, Fields]) -> dict[EntryPath, Fields]:
        """A person's "Ciro" is the learnt "ciro", and must not get a rival."""
        spellings = {tuple(map(fold, path)): path for path in self._present}

        def spelt(path: EntryPath) -> EntryPath:
            if path in self._present or path[-2] in IDENTITY:
                known = path
            else:
                known = spellings.get(tuple(map(fold, path)), path)
            return (*spelt(path[:2]), *known[2:]) if len(path) > 2 else known

        return {spelt(path): fields for path, fields in entries.items()}

    def _put(self, path: EntryPath, fields: Fields) -> None:
        self._learnt[_print(path)] = _print(fields)
        section, name = path[-2:]
        holder = self._holder(path)
        if section in IDENTITY:
            position = _position(holder, path)
            if position is None:
                holder.append(_filled(_new_member(holder), fields))
            else:
                _filled(holder[position], fields)
        elif name in holder:
            _filled(holder[name], fields)
        else:
            is_inline = section == "columns" or isinstance(holder, InlineTable)
            holder[name] = _filled(tomlkit.inline_table() if is_inline else tomlkit.table(), fields)

    def _remove(self, path: EntryPath) -> bool:
        holder = self._holder(path)
        place = _position(holder, path) if path[-2] in IDENTITY else path[-1]
        entry = holder[place]
        if _has_comment(entry, holder):
            return False
        del self._learnt[_print(path)]
        if path[-2] == "tables" and any(entry.get(part) for part in TABLE_PARTS):
            _filled(entry, {})
        else:
            del holder[place]
        return True

    def _holder(self, path: EntryPath) -> Any:
        """The table or array that holds an entry. Whatever is missing on the way is made."""
        node: Any = self._document
        for depth, key in enumerate(path[:-1]):
            is_section = depth % 2 == 0
            if key not in node:
                node[key] = _new_holder(key if is_section else "", node)
            elif is_section and key in IDENTITY and not isinstance(node[key], list):
                node[key] = _listed(node[key].unwrap())
            elif isinstance(node[key], str):
                node[key] = _spelt_out(node[key])
            node = node[key]
        return node


def _new_holder(section: str, parent: Any) -> Item:
    if section == "examples":
        return tomlkit.aot()
    if section in IDENTITY:
        return tomlkit.array().multiline(True)
    if isinstance(parent, InlineTable):
        return tomlkit.inline_table()
    return tomlkit.table(is_super_table=section in _SECTIONS)


def _spelt_out(description: String) -> InlineTable:
    """An entry that was a bare string, in a form that can take more."""
    entry = tomlkit.inline_table()
    entry["description"] = str(description)
    return entry


def _listed(entry: Any) -> Array:
    listed = tomlkit.array().multiline(True)
    listed.append(_value(entry, is_inline=True))
    return listed


def _new_member(holder: Any) -> Item:
    return tomlkit.table() if isinstance(holder, AoT) else tomlkit.inline_table()


def _filled(entry: Any, fields: Fields) -> Any:
    """Give an entry these fields and no others. Comments on those that stay are kept."""
    for name in [name for name in entry if name not in fields and name not in TABLE_PARTS]:
        del entry[name]
    for name in sorted(fields, key=lambda name: _FIELDS.index(name) if name in _FIELDS else 99):
        if entry.get(name) != fields[name]:
            entry[name] = _value(fields[name], is_inline=isinstance(entry, InlineTable))
    return entry


def _value(value: Any, *, is_inline: bool) -> Any:
    if isinstance(value, dict):
        labels = tomlkit.inline_table()
        labels.update(value)
        return labels
    if isinstance(value, str) and "\n" in value and not is_inline:
        return tomlkit.string(value, multiline=True)
    return value


def _position(holder: Any, path: EntryPath) -> int | None:
    section, name = path[-2:]
    names = [as_fields(section, entry).get(IDENTITY[section]) for entry in holder]
    return names.index(name) if name in names else None


def _has_comment(entry: Item, holder: Any) -> bool:
    """Whether removing the entry could take a person's comment with it."""
    around = holder if isinstance(holder, Array) else entry
    unquoted = re.sub(r'""".*?"""|"(?:\\.|[^"\\])*"', "", around.as_string(), flags=re.DOTALL)
    return "#" in unquoted or bool(entry.trivia.comment)


def _place_in_file(path: EntryPath) -> tuple[int, str, int]:
    if path[0] != "tables":
        return _SECTIONS.index(path[0]), "", 0
    return _SECTIONS.index("tables"), path[1], TABLE_PARTS.index(path[2]) + 1 if path[2:] else 0


def _print(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:8]
