"""What a database's cells and names tell that its declarations do not."""

from dataclasses import replace

from sorgu.retrievers.catalog import Catalog
from sorgu.retrievers.profiles.columns import profile_column
from sorgu.retrievers.profiles.copies import with_copies
from sorgu.retrievers.profiles.dictionaries import with_labels
from sorgu.retrievers.profiles.families import with_families


def profiled(catalog: Catalog) -> Catalog:
    """Add each column's profile and labels, and each table's `copy_of` and `family`.

    It reads only the cells that the catalog already holds, never the database.
    """
    tables = []
    for table in catalog.tables:
        columns = [replace(c, profile=profile_column(c, table.row_count)) for c in table.columns]
        tables.append(replace(table, columns=tuple(columns)))
    return with_labels(with_families(with_copies(Catalog(tuple(tables)))))
