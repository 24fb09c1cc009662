"""Which files a source stands for."""

from collections.abc import Sequence
from pathlib import Path

from sorgu.errors import DatabaseError, InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_IN_FOLDERS = (".csv", ".tsv", *WORKBOOKS, *PARQUET)
SUFFIXES = (*_IN_FOLDERS, ".txt")  # in a folder, a .txt file is seldom a table
MAX_FILES = 500

_HIDDEN = (".", "~$")  # Excel keeps a ~$ file beside a workbook that is open


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The named files and those directly in the named folders, each once."""
    files = []
    for path in paths:
        if path.is_dir():
            files += _files_in(path)
        elif not path.is_file():
            raise DatabaseError(f"There is no file at {path}.")
        elif path.suffix.lower() in SUFFIXES:
            files.append(path)
        else:
            raise InputError(
                f"{path} cannot be opened beside other files: only spreadsheets, CSV and Parquet "
                "files can."
            )
    if len(files) > MAX_FILES:
        raise InputError(f"There are {len(files):,} files, and at most {MAX_FILES} can be opened.")
    return sorted({file.resolve(): file for file in files}.values())


def _files_in(folder: Path) -> list[Path]:
    try:
        files = [
            file
            for file in folder.iterdir()
            if file.suffix.lower() in _IN_FOLDERS
            and not file.name.startswith(_HIDDEN)
            and file.is_file()
        ]
    except OSError as error:
        raise DatabaseError(f"Cannot read {folder}: {error.strerror}.") from None
    if not files:
        raise DatabaseError(f"The folder {folder} holds no spreadsheet, CSV or Parquet file.")
    return files
