"""Write learnt entries into a glossary file, around whatever a person has done to it.

The file ends with a fingerprint of each entry that was ever learnt. An entry that no longer has
its fingerprint was edited, and one that is gone was deleted; both stay as they are.
"""

import hashlib
import json
import textwrap
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from sorgu.errors import InputError
from sorgu.knowledge.entries import VERSION, read_entries
from sorgu.knowledge.learn.draft import IDENTITY, TABLE_PARTS, EntryPath, Fields, flattened, origins
from sorgu.knowledge.learn.toml_entries import SECTIONS, put_entry, remove_entry
from sorgu.retrievers.language.text import fold
from sorgu.textfile import read_text

HEADING = """\
# A glossary for sorgu, written by `sorgu learn`. Please review it: edit, delete and comment
# freely, and learning again will keep what you did.
"""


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
            if self._learnt.get(_fingerprint(path)) != _fingerprint(old):
                changes.edits_kept += 1
            elif origins(old.get("source", "")) <= set(read_now) or not fits(path, old):
                if path not in entries:
                    changes.removed += self._remove(path)
                elif entries[path] != old:
                    self._put(path, entries[path])
                    changes.updated += 1
        headings = {path[:2] for path in entries} - set(self._present)
        deleted = {path for path in headings if _fingerprint(path) in self._learnt}
        for path in sorted(entries, key=_place_in_file):
            was_deleted = _fingerprint(path) in self._learnt or path[:2] in deleted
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
        self._learnt[_fingerprint(path)] = _fingerprint(fields)
        put_entry(self._document, path, fields)

    def _remove(self, path: EntryPath) -> bool:
        is_removed = remove_entry(self._document, path)
        if is_removed:
            del self._learnt[_fingerprint(path)]
        return is_removed


def _place_in_file(path: EntryPath) -> tuple[int, str, int]:
    if path[0] != "tables":
        return SECTIONS.index(path[0]), "", 0
    return SECTIONS.index("tables"), path[1], TABLE_PARTS.index(path[2]) + 1 if path[2:] else 0


def _fingerprint(value: object) -> str:
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:8]
