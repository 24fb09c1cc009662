"""Choose a chart from the shape of a result alone. The page draws it."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from sorgu.retrievers.language.text import fold, name_words

_BARS = 30
_POINTS = 2000
_NUMBERS = ("integer", "number", "decimal")
_LABELS = {"id", "no", "code", "kod", "kodu", "key"}
_PERIODS = {"year", "yil", "month", "ay", "week", "hafta", "day", "gun"}
_DAY = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d.*)?)?|(19|20)\d\d")


class Chart(BaseModel):
    kind: Literal["bar", "line", "scatter"]
    x: int  # column positions
    y: int


def choose_chart(
    columns: Sequence[str], types: Sequence[str], rows: Sequence[Sequence[Any]]
) -> Chart | None:
    if not 2 <= len(rows) <= _POINTS or not 2 <= len(columns) <= 4:
        return None
    words = [fold(name_words(name or "?")[-1]) for name in columns]
    cells = list(zip(*rows, strict=True))
    dated = [all(_DAY.fullmatch(str(cell)) for cell in own) for own in cells]
    times = [
        at
        for at, kind in enumerate(types)
        if (kind == "integer" and words[at] in _PERIODS) or (dated[at] and kind not in _NUMBERS)
    ]
    numbers = [at for at, kind in enumerate(types) if kind in _NUMBERS and at not in times]
    measures = [at for at in numbers if words[at] not in _LABELS]
    # One mark for each label, or the chart would hide some rows.
    labels = [
        at for at, own in enumerate(cells) if len(set(own)) == len(rows) and at not in measures
    ]
    labels.sort(key=lambda at: at in numbers)
    if not measures:
        return None
    if labels and labels[0] in times and None not in cells[labels[0]]:
        return Chart(kind="line", x=labels[0], y=measures[0])
    if labels and len(rows) <= _BARS:
        return Chart(kind="bar", x=labels[0], y=measures[0])
    return Chart(kind="scatter", x=measures[0], y=measures[1]) if len(measures) > 1 else None
