"""Names for tables and columns, which must differ by more than letter case and accents."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sorgu.retrievers.language.text import fold

_UNNAMED_SHEET = re.compile(r"(sheet|sayfa|calisma sayfasi|worksheet|tablo|table|tabelle)? ?\d*")


def table_names(places: Sequence[tuple[Path, str]]) -> list[str]:
    """A name for each file and sheet: the shortest of its names that no other one shares."""
    sheets_in = Counter(path for path, _ in set(places))
    choices = {}
    for path, sheet in places:
        files = [path.stem, f"{path.stem}_{path.suffix[1:]}", f"{path.parent.name}_{path.stem}"]
        if sheets_in[path] == 1 and _UNNAMED_SHEET.fullmatch(fold(sheet)):
            choices[path, sheet] = files
        else:
            choices[path, sheet] = [sheet, *(f"{file}_{sheet}" for file in files)]
    uses = Counter(fold(name) for names in choices.values() for name in set(names))
    chosen = {
        place: next((name for name in names if uses[fold(name)] == 1), names[0])
        for place, names in choices.items()
    }
    return distinct_names([chosen[place] for place in places])


def distinct_names(names: Sequence[str]) -> list[str]:
    """A repeated name is numbered: `Tutar`, `Tutar_2`."""
    taken, distinct = set(), []
    for name in names:
        # macOS spells a file's ş as s and a cedilla, which nobody would type.
        stem = candidate = unicodedata.normalize("NFC", name.strip())
        number = 1
        while fold(candidate) in taken:
            number += 1
            candidate = f"{stem}_{number}"
        taken.add(fold(candidate))
        distinct.append(candidate)
    return distinct
