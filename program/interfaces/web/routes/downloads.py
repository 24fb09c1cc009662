"""A query's rows as a file."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import IO, Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from sorgu.errors import InputError
from sorgu.interfaces.spreadsheet import BYTE_ORDER_MARK, write_csv, write_xlsx
from sorgu.interfaces.web import messages
from sorgu.interfaces.web.desk import Desk, UsersDesk
from sorgu.interfaces.web.replies import shown_fields
from sorgu.presentation.fields import Field, Records

MAX_ROWS = 1_000_000  # Excel's own limit is 1,048,576
MAX_SECONDS = 300
_SAMPLE_ROWS = 1000  # from which formats and widths are chosen
_CHUNK_BYTES = 256_000
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

router = APIRouter()


@dataclass(frozen=True, kw_only=True)
class Written:
    rows: int
    is_partial: bool
    ran_again: bool


@router.post("/export", response_class=Response)
async def export(body: messages.Export, desk: UsersDesk, request: Request) -> Response:
    """A query's rows as a file. A result that was cut has `-partial` in its name."""
    # Written to disk first, so that a failure halfway is an error and not a short file.
    file = TemporaryFile()  # noqa: SIM115  (the response closes it)
    try:
        written = await desk.office.downloads.result(partial(_export, desk, body, file), request)
    except BaseException:
        file.close()
        raise
    name = "sorgu-partial" if written.is_partial else "sorgu"
    headers = {
        "Content-Disposition": f'attachment; filename="{name}.{body.format}"',
        "Content-Length": str(file.seek(0, io.SEEK_END)),
        "Sorgu-Rows": str(written.rows),
        "Sorgu-Source": "query" if written.ran_again else "held",
    }
    return StreamingResponse(_chunks(file), 200, headers, _MEDIA_TYPES[body.format])


def _export(desk: Desk, export: messages.Export, file: IO[bytes]) -> Written:
    limit = desk.office.download_rows
    with desk.recording("export", sql=export.sql, format=export.format) as line:
        held = desk.held(export.sql, export.result)
        if held and not held.result.truncated and len(held.result.records) <= limit:
            records = _in_order(held.result.records, export.order)
            count = _write(desk, export, file, held.result.columns, records, held.result.records)
            written = Written(rows=count, is_partial=False, ran_again=False)
        else:
            with desk.database.stream(export.sql, max_rows=limit, timeout=MAX_SECONDS) as stream:
                rest = iter(stream)
                sample = list(islice(rest, _SAMPLE_ROWS))
                count = _write(desk, export, file, stream.columns, chain(sample, rest), sample)
                written = Written(rows=count, is_partial=stream.truncated, ran_again=True)
        line["rows"] = written.rows
    return written


def _write(
    desk: Desk,
    export: messages.Export,
    file: IO[bytes],
    columns: list[str],
    records: Iterable[Sequence[Any]],
    sample: Records,
) -> int:
    fields = shown_fields(desk, export.sql, columns, sample, export.language)
    header = columns
    if export.readable:
        header = [field.title for field in fields]
        records = (list(map(Field.shown, fields, record)) for record in records)
    if export.format == "xlsx":
        return write_xlsx(file, header, fields, records, export.language, sample[:_SAMPLE_ROWS])
    text = io.TextIOWrapper(file, "utf-8", errors="replace", newline="")
    text.write(BYTE_ORDER_MARK)
    count = write_csv(text, header, fields, records, export.language)
    text.detach()  # flushes, and leaves the file open
    return count


def _in_order(records: Records, order: list[int] | None) -> Records:
    if order is None:
        return records
    if sorted(order) != list(range(len(records))):
        raise InputError("`order` must hold the position of each row once.")
    return [records[position] for position in order]


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, _CHUNK_BYTES), b"")
