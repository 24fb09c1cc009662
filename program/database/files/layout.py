"""Find the tables in a grid: where each one's header is, and where the next one starts."""

from collections import defaultdict
from collections.abc import Iterator

from sorgu.database.files.blocks import Block, cut_block
from sorgu.database.files.grids import Grid
from sorgu.database.files.lines import Line, is_labels, is_note
from sorgu.database.files.readings import is_missing, read_cell
from sorgu.database.files.totals import MEASURE_WORDS
from sorgu.retrievers.language.text import tokens

TITLE_ROWS = 50  # a header is sought among this many rows that are not empty

_ROWS_COMPARED = 50  # on each side of what may be a second header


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
        yield cut_block(lines[:end], top, grid)
        lines = lines[end:]


def _header_position(lines: list[Line]) -> int:
    """The first wide row, unless a better row of labels comes before the data."""
    widest = max(len(line.filled) for line in lines)
    top = next(position for position, line in enumerate(lines) if len(line.filled) > widest / 2)
    has_values = any(not is_labels(line) for line in lines[top + 1 :])
    widest_data = 0
    for position in range(top + 1, len(lines) - 1):
        line, header = lines[position], lines[top]
        extra = len(line.filled) - len(header.filled)
        is_title = is_note(header) or not is_labels(header)
        if not is_labels(line):
            if extra < 0 or is_note(line):
                continue
            if not is_title:
                break
            widest_data = max(widest_data, len(line.filled))
        elif len(line.filled) <= widest_data:
            continue
        elif has_values and not is_labels(lines[position + 1]):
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
        if line.filled == header.filled or not is_labels(line) or is_labels(below):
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
