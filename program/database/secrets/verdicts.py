"""Decide from a table's names and some of its rows which of its cells are secret."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sorgu.database.cells import BINARY, Row, by_column
from sorgu.database.secrets.contacts import contact_form, names_phone
from sorgu.database.secrets.documents import NAME_WORDS, VALUE_WORDS, scrub_cell, secret_paths
from sorgu.database.secrets.names import Hint, hint, is_secret, names_secret
from sorgu.database.secrets.patterns import MASK, are_secrets, as_text, hold_secret_numbers, most
from sorgu.database.secrets.taint import CLEAR, Level, Taint
from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.language.text import fold, name_words

_NEVER_SECRET = re.compile(r"(?i)bool|date|time|bit\(1\)|tinyint\(1\)")
_SETTING = re.compile(r"[^\W\d]\w*(?:[_.:-]\w+)+|[A-Za-z][a-z]+(?:[A-Z][a-z]+)+")  # smtp_password
_LABEL_WORDS = 5  # at most, as in `e-Devlet giriş şifresi`
_PASSWORD_OR_NUMBER = re.compile(r"\S{4,}|\w*\d[\d\s]+")
_NARROW = 6  # columns; a wider table is a table of settings only if its names say so


@dataclass(frozen=True)
class KeyValues:
    """A table of settings, where one column names a row's value and so says if it is secret."""

    key: str
    values: tuple[str, ...]
    secret_keys: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Verdict:
    taints: Mapping[str, Taint] = field(default_factory=dict)  # by column; clear ones are left out
    key_values: KeyValues | None = None

    def is_setting(self, column: str) -> bool:
        """Whether it is secret in some rows, by what another column says."""
        return self.key_values is not None and column in self.key_values.values

    def hides(self, column: str) -> bool:
        return self.taints.get(column, CLEAR).is_masked

    def shown_to_model(self, column: str, cells: Sequence[object]) -> list[object]:
        """Cells with a mask for each secret in them, and a form for each address and number."""
        taint, is_phone = self.taints.get(column, CLEAR), names_phone(column)
        shown: dict[object, object] = {}
        for cell in dict.fromkeys(cells):
            if isinstance(cell, str):
                scrubbed = scrub_cell(cell, taint.paths, numbers=taint.numbers)
                form = contact_form(scrubbed, is_phone=is_phone)
            else:
                form = contact_form(cell, is_phone=True) if is_phone else cell
            if form != cell and cell == cell:
                shown[cell] = form
        return [shown.get(cell, cell) for cell in cells] if shown else list(cells)

    def screened(self, columns: Sequence[Column], rows: Sequence[Row]) -> dict[str, list[object]]:
        """By column, the cells as a model may see them. Wholly secret columns are left out."""
        cells: dict[str, Sequence[object]] = dict(by_column(columns, rows))
        for name in filter(self.is_setting, list(cells)):
            assert self.key_values
            if self.key_values.key not in cells:  # so no row is known to be harmless
                cells[name] = [MASK] * len(rows)
                continue
            pairs = zip(cells[self.key_values.key], cells[name], strict=True)
            cells[name] = [MASK if is_secret_setting(key) else cell for key, cell in pairs]
        return {n: self.shown_to_model(n, cells[n]) for n in cells if not self.hides(n)}


def is_named_secret(column: Column) -> bool:
    """Such a column is never read, not even to judge it."""
    return hint(column.name) == Hint.SURE and not _NEVER_SECRET.match(column.type)


def is_secret_setting(key: object) -> bool:
    return isinstance(key, str) and is_secret(key)


def judge(
    table: Table, columns: Sequence[Column], cells: Mapping[str, Sequence[object]]
) -> Verdict:
    key_values = _key_values(table, cells)
    taints = {}
    for column in columns:
        if _NEVER_SECRET.match(column.type):
            continue
        found = cells[column.name]
        if key_values and column.name in key_values.values:  # its secret rows are masked anyway
            keys = cells[key_values.key]
            found = tuple(c for k, c in zip(keys, found, strict=True) if not is_secret_setting(k))
        taint = judge_cells(column.name, found)
        if taint.level > Level.CLEAR and not _is_plain_key(table, column, taint):
            sources = frozenset({(table.name, column.name)})
            taints[column.name] = Taint(taint.level, sources, taint.paths, taint.numbers)
    return Verdict(taints=taints, key_values=key_values)


def judge_cells(name: str, cells: Sequence[object]) -> Taint:
    distinct = {cell for cell in cells if cell not in (None, "", BINARY)}
    texts = {cell for cell in distinct if isinstance(cell, str)}
    if names_secret(name, list(distinct)) or _are_whole_secrets(distinct, texts):
        return Taint(Level.WHOLE)
    numbers = hold_secret_numbers(texts)
    if paths := secret_paths(texts):
        return Taint(Level.DOCUMENT, paths=paths, numbers=numbers)
    if numbers or any(scrub_cell(text) != text for text in texts):
        return Taint(Level.PROSE, numbers=numbers)
    return CLEAR


def _are_whole_secrets(cells: set[object], texts: set[str]) -> bool:
    # One long id in ten ends in a card's check digit, so one number alone proves nothing.
    if len(cells) == 1 and not texts and len(as_text(*cells)) > len("10000000146"):
        return False
    return are_secrets({as_text(cell) for cell in cells})


def _is_plain_key(table: Table, column: Column, taint: Taint) -> bool:
    """A column such as `customer_key`, which refers to a row however random it looks."""
    is_key = column.primary or any(column.name in key.columns for key in table.keys)
    return is_key and hint(column.name) == Hint.KEY and taint.level == Level.WHOLE


def _key_values(table: Table, cells: Mapping[str, Sequence[object]]) -> KeyValues | None:
    """By the columns' names, or by a narrow table's cells: a setting is named once."""
    values = tuple(name for name in table.column_names if _last_word(name) in VALUE_WORDS)
    named = [name for name in cells if _last_word(name) in NAME_WORDS and name not in values]
    for name in dict.fromkeys([*named, *cells]):
        keys = [cell for cell in cells[name] if isinstance(cell, str)]
        if name in values or not (secret := {key for key in keys if is_secret_setting(key)}):
            continue
        is_setting = any(map(_SETTING.fullmatch, secret))
        if values and (is_setting or name in named or _secret_pairs(cells, name, values)):
            return KeyValues(name, values)
        if len(set(keys)) < len(keys) or len(table.columns) > _NARROW:
            continue
        beside = table.column_names[table.column_names.index(name) + 1 :][:1]
        if is_setting and most(keys, lambda key: " " not in key):
            return KeyValues(name, beside)
        if any(_is_filled_form(*pair) for pair in _secret_pairs(cells, name, beside)):
            return KeyValues(name, beside)
    return KeyValues(named[0], values) if named and values else None


def _secret_pairs(
    cells: Mapping[str, Sequence[object]], key_column: str, value_columns: Sequence[str]
) -> list[tuple[str, str]]:
    """The labels that name a secret, each with a value that does not speak against it."""
    return [
        (key, as_text(value))
        for column in value_columns
        for key, value in zip(cells[key_column], cells.get(column, ()), strict=False)
        if isinstance(key, str)
        and value not in (None, "")
        and len(name_words(key)) <= _LABEL_WORDS
        and is_secret(key)
        and names_secret(key, [value])
    ]


def _is_filled_form(label: str, value: str) -> bool:
    """Where no header tells: `SGK Şifresi` is a field, `Şifre sıfırlama` and `Top Secret` not."""
    *earlier, last = name_words(label)
    ends_in_secret = is_secret(last) or not is_secret(" ".join(earlier)) or fold(last) == "no"
    is_title = fold(last) == "secret" and value.isalpha()
    return ends_in_secret and not is_title and bool(_PASSWORD_OR_NUMBER.fullmatch(value))


def _last_word(name: str) -> str:
    """`meta_key` names a key, and `value_date` no value."""
    return fold(name_words(name)[-1])
