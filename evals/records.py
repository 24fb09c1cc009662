"""Question files are read as any other file of records is."""

from sorgu.database.files.records import Record, header, read_records

__all__ = ["Record", "header", "read_records"]
