"""Cut one table out of its rows: name its columns, and leave out its totals and notes."""

from dataclasses import dataclass

from sorgu.database.files.grids import Grid
from sorgu.database.files.lines import Line, is_data, is_labels, is_login, is_note, is_units
from sorgu.database.files.names import distinct_names
from sorgu.database.files.parents import find_parents
from sorgu.database.files.readings import Cell, cell_text, read_cell
from sorgu.database.files.totals import find_totals
from sorgu.errors import InputError

MAX_COLUMNS = 2_000

_ROWS_GLANCED = 50


@dataclass(frozen=True, kw_only=True)
class Block:
    """One table, with its cells still as they were written."""

    columns: dict[str, tuple[Cell, ...]]
    row_numbers: list[int]
    left_out: list[int]  # the numbers of the rows that were totals or notes


def cut_block(lines: list[Line], top: int, grid: Grid) -> Block:
    header, body = lines[top], lines[top + 1 :]
    width = len(header.cells)
    if is_login(header) or (body and is_data(header, body[0])):
        labels, body = [""] * width, lines[top:]
    else:
        labels = _labels(header, lines[top - 1] if top and not header.follows_gap else None)
        body = [line for line in body if line.cells != header.cells]  # repeated on each page
        if len(body) > 1 and is_units(body[0]) and not is_labels(body[1]):
            body = body[1:]
    for line in body:
        line.cells[:] = grid.fitted(line.cells, width, line.number)
    parents = find_parents(labels, body, grid.place)
    body = [line for line in body if line.number not in parents]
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
        left_out=sorted(parents | {body[n].number for n in totals.union(range(end, len(body)))}),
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
    firsts = [line.cells[0] for line in body[:-1][:_ROWS_GLANCED] if line.cells[0] != ""]
    starts_with_values = bool(firsts) and all(map(read_cell, firsts))
    for position in reversed(range(len(body))):
        line = body[position]
        is_apart = line.follows_gap or position - 1 in totals
        is_sentence = len(line.filled) == 1 and " " in str(line.filled[0]) and is_labels(line)
        is_under_values = starts_with_values and line.cells[0] != ""
        if position in totals:
            end = position
        elif not is_sentence and not (is_note(line) and is_labels(line)):
            break
        elif is_apart or (len(line.filled) == 1 and (is_note(line) or is_under_values)):
            end = position
    return end
