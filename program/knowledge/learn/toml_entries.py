"""Put entries into a TOML document and take them out, keeping its comments and its style."""

import re
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import AoT, Array, InlineTable, Item, String

from sorgu.knowledge.learn.draft import IDENTITY, TABLE_PARTS, EntryPath, Fields, as_fields

SECTIONS = ["instructions", "metrics", "filters", "terms", "tables", "examples"]
_LEADING_FIELDS = "question text keep on description synonyms tables sql where".split()


def put_entry(document: TOMLDocument, path: EntryPath, fields: Fields) -> None:
    section, name = path[-2:]
    holder = _holder(document, path)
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


def remove_entry(document: TOMLDocument, path: EntryPath) -> bool:
    """Returns whether it went. An entry with a person's comment stays."""
    holder = _holder(document, path)
    place = _position(holder, path) if path[-2] in IDENTITY else path[-1]
    entry = holder[place]
    if _has_comment(entry, holder):
        return False
    if path[-2] == "tables" and any(entry.get(part) for part in TABLE_PARTS):
        _filled(entry, {})
    else:
        del holder[place]
    return True


def _holder(document: TOMLDocument, path: EntryPath) -> Any:
    """The table or array that holds an entry. Whatever is missing on the way is made."""
    node: Any = document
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
    return tomlkit.table(is_super_table=section in SECTIONS)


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
    leading = [name for name in _LEADING_FIELDS if name in fields]
    for name in dict.fromkeys([*leading, *fields]):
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
