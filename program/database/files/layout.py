"""Find the tables in a grid: their headers, and their rows without titles, totals and notes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from sorgu.database.files.grids import Grid, Row
from sorgu.database.files.names import distinct_names
from sorgu.database.files.readings import Cell, cell_text, is_missing, read_cell
from sorgu.database.files.totals import MEASURE_WORDS, find_totals
from sorgu.database.secrets.names import is_secret
from sorgu.errors import InputError
from sorgu.retrievers.language.text import fold, tokens

TITLE_ROWS = 50  # a header is sought among this many rows that are not empty
MAX_COLUMNS = 2_000

_YEAR = re.compile(r"(19|20)\d\d")
_NOTE = re.compile(r"[*#]|[^\d:]+:|\(?\d+ (kayit|satir|rows?|records?)\b|(sayfa|page) \d")
_STATISTIC = re.compile(r"(genel )?ortalama:?|average:?")
_UNIT = re.compile(r"(?i)[(\[]\D+[)\]]|adet|kg|ton|lt|m[23²³]?|km|gün|saat|pcs|=+")
_PASSWORD = re.compile(r"(?=.*\d)(?!(19|20)\d\d$)\S{4,}")
_ROWS_COMPARED = 50  # on each side of what may be a second header
_FEWEST_NUMBERED = 3  # columns headed 1, 2, 3


class Line(NamedTuple):
    number: int  # as a spreadsheet counts rows
    cells: Row
    follows_gap: bool

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]


@dataclass(frozen=True, kw_only=True)
class Block:
    """One table, with its cells still as they were written."""

    columns: dict[str, tuple[Cell, ...]]
    row_numbers: list[int]
    left_out: list[int]  # the numbers of the rows that were totals or notes


def find_blocks(grid: Grid) -> Iterator[Block]:
    """The tables of a grid, which may have several, one under another."""
    lines, previous = [], 0
    for number, row in enumerate(grid.rows, 1):
        if row.count("") < len(row):
            lines.append(Line(number, row, number > previous + 1))
            previous = number
    while lines:
        top = _header_position(lines[:TITLE_ROWS])
        end = _next_table(lines, top)
        yield _block(lines[:end], top, grid)
        lines = lines[end:]


def _header_position(lines: list[Line]) -> int:
    """The first wide row, unless a better row of labels comes before the data."""
    widest = max(len(line.filled) for line in lines)
    top = next(position for position, line in enumerate(lines) if len(line.filled) > widest / 2)
    has_values = any(not _is_labels(line) for line in lines[top + 1 :])
    widest_data = 0
    for position in range(top + 1, len(lines) - 1):
        line, header = lines[position], lines[top]
        extra = len(line.filled) - len(header.filled)
        is_title = _is_note(header) or not _is_labels(header)
        if not _is_labels(line):
            if extra < 0 or _is_note(line):
                continue
            if not is_title:
                break
            widest_data = max(widest_data, len(line.filled))
        elif len(line.filled) <= widest_data:
            continue
        elif has_values and not _is_labels(lines[position + 1]):
            if extra > 0 or (extra == 0 and (line.follows_gap or is_title)):
                top = position
        elif line.follows_gap and position == top + 1 and (extra > 0 or is_title):
            top = position
    return top


def _next_table(lines: list[Line], top: int) -> int:
    """Where another table starts: after a gap, with a new label over each column of values."""
    header = lines[top]
    first_rows = lines[top + 1 : top + 2]
    valued = [n for line in first_rows for n, cell in enumerate(line.cells) if read_cell(cell)]
    for start in range(top + 2, len(lines) - 1):
        if not lines[start].follows_gap:
            continue
        position = start + 1 if len(lines[start].filled) == 1 else start  # it may have a title
        if position + 1 == len(lines):
            break
        line, below = lines[position : position + 2]
        if line.filled == header.filled or not _is_labels(line) or _is_labels(below):
            continue
        over_values = [line.cells[n] for n in valued if n < len(line.cells) and line.cells[n]]
        if not over_values or len(line.filled) < max(len(below.filled), 2):
            continue
        earlier = lines[max(top + 1, start - _ROWS_COMPARED) : start]
        later = lines[position + 1 : position + 1 + _ROWS_COMPARED]
        if _repeats_a_cell(line, header, earlier):
            continue
        # One word among amounts, such as `bekliyor`, does not make a header.
        has_labels = len(set(over_values)) > 1 or _has_header_words(line, header)
        if position > start or has_labels or _differ_in_shape(earlier, later):
            return start
    return len(lines)


def _repeats_a_cell(line: Line, header: Line, rows: list[Line]) -> bool:
    """Whether a row has what the data has in the same column, as no header would."""
    return any(
        cell == other and cell != "" and cell not in header.cells
        for row in rows
        for cell, other in zip(line.cells, row.cells, strict=False)
    )


def _has_header_words(line: Line, header: Line) -> bool:
    return any(
        cell in header.cells or read_cell(cell) or MEASURE_WORDS.issuperset(tokens(str(cell)))
        for cell in line.filled
    )


def _differ_in_shape(earlier: list[Line], later: list[Line]) -> bool:
    """Whether two runs of rows fill other columns, or fill one with another sort of cell."""

    def sorts(rows: list[Line]) -> dict[int, set[object]]:
        found: dict[int, set[object]] = defaultdict(set)
        for row in rows:
            for column, cell in enumerate(row.cells):
                if not is_missing(cell):
                    reading = read_cell(cell)
                    found[column].add(reading and reading.sort)
        return dict(found)

    above, below = sorts(earlier), sorts(later)
    return above.keys() != below.keys() or any(above[n].isdisjoint(below[n]) for n in above)


def _block(lines: list[Line], top: int, grid: Grid) -> Block:
    header, body = lines[top], lines[top + 1 :]
    width = len(header.cells)
    if _is_login(header) or (body and _is_data(header, body[0])):
        labels, body = [""] * width, lines[top:]
    else:
        labels = _labels(header, lines[top - 1] if top and not header.follows_gap else None)
        body = [line for line in body if line.cells != header.cells]  # repeated on each page
        if len(body) > 1 and _is_units(body[0]) and not _is_labels(body[1]):
            body = body[1:]
    for line in body:
        line.cells[:] = grid.fitted(line.cells, width, line.number)
    totals = find_totals([line.cells for line in body])
    end = _footer_start(body, totals) if len(header.filled) > 1 else len(body)
    kept = [line for position, line in enumerate(body[:end]) if position not in totals]
    columns = list(zip(*(line.cells for line in kept), strict=True)) or [()] * width
    used = [n for n in range(width) if labels[n] or columns[n].count("") < len(kept)]
    if len(used) > MAX_COLUMNS:
        raise InputError(f"{grid.place} has more than {MAX_COLUMNS:,} columns.")
    names = distinct_names([labels[n] or f"column_{n + 1}" for n in used])
    return Block(
        columns={name: columns[n] for name, n in zip(names, used, strict=True)},
        row_numbers=[line.number for line in kept],
        left_out=[body[n].number for n in sorted(totals.union(range(end, len(body))))],
    )


def _labels(header: Line, above: Line | None) -> list[str]:
    """A header of two rows gives names such as `2025 Borç`, where one row would repeat `Borç`."""
    labels = [" ".join(cell_text(cell).split()) for cell in header.cells]
    if not above or len(above.filled) < 2:
        return labels
    names, group = [], ""
    for position, label in enumerate(labels):
        upper = cell_text(above.cells[position]) if position < len(above.cells) else ""
        group = upper or group
        if label and labels.count(label) > 1:
            names.append(f"{group} {label}".strip())
        else:
            names.append(label or upper)
    return names


def _footer_start(body: list[Line], totals: set[int]) -> int:
    """Where the notes under a table begin. A row with an amount is never taken for one."""
    end = len(body)
    firsts = [line.cells[0] for line in body[:-1][:TITLE_ROWS] if line.cells[0] != ""]
    starts_with_values = bool(firsts) and all(map(read_cell, firsts))
    for position in reversed(range(len(body))):
        line = body[position]
        is_apart = line.follows_gap or position - 1 in totals
        is_sentence = len(line.filled) == 1 and " " in str(line.filled[0]) and _is_labels(line)
        is_under_values = starts_with_values and line.cells[0] != ""
        is_statistic = bool(_STATISTIC.fullmatch(fold(str(line.filled[0]))))
        if position in totals or (is_statistic and totals):
            end = position
        elif not is_sentence and not (_is_note(line) and _is_labels(line)):
            break
        elif is_apart or (len(line.filled) == 1 and (_is_note(line) or is_under_values)):
            end = position
    return end


def _is_note(line: Line) -> bool:
    """Such as `Hazırlayan: Ayşe` or `120 kayıt`, above a table or below it."""
    first = fold(str(line.filled[0]))
    return first.endswith(":") or (len(line.filled) <= 2 and bool(_NOTE.match(first)))


def _is_units(line: Line) -> bool:
    """Whether a row under the header only gives units, or underlines it."""
    return all(is_missing(cell) or _UNIT.fullmatch(str(cell)) for cell in line.filled)


def _is_labels(line: Line) -> bool:
    """Whether a row could be a header: it holds words, years, or numbers that count up."""
    if any(is_missing(cell) and cell != "" for cell in line.cells[1:]):
        return False
    values = [cell_text(cell) for cell in line.filled if read_cell(cell)]
    if not values:
        return True
    if not all(map(str.isdecimal, values)):
        return False
    counts_up = all(int(after) == int(before) + 1 for before, after in pairwise(values))
    if all(map(_YEAR.fullmatch, values)):
        return len(values) > 1 and len(set(values)) == len(values)
    return counts_up and len(values) >= _FEWEST_NUMBERED


def _is_login(line: Line) -> bool:
    """Such as `SGK Şifresi;Gizli1`. As a header, it would put a password in a column's name."""
    if len(line.filled) != 2:
        return False
    label, value = map(cell_text, line.filled)
    return is_secret(label) and not is_secret(value) and bool(_PASSWORD.fullmatch(value))


def _is_data(first: Line, second: Line) -> bool:
    """Whether a table has no header: its first row has numbers and dates where its second has."""

    def sorts(line: Line) -> list[object]:
        return [reading and reading.sort for reading in map(read_cell, line.cells)]

    values = [cell_text(cell) for cell in first.filled if read_cell(cell)]
    if _is_labels(first) or all(map(_YEAR.fullmatch, values)):
        return False
    return sorts(first) == sorts(second)
