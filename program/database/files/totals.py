"""Find the rows that sum up other rows. Left in a table, they would double every sum."""

import re
from collections.abc import Sequence

from sorgu.database.files.grids import Row
from sorgu.database.files.readings import Cell, is_missing
from sorgu.database.files.sums import RunningSums, Statistic, amounts
from sorgu.retrievers.language.text import tokens

# A quick test that every label below passes, since each text of a table is put to it.
_MENTION = re.compile(
    r"t *o *(p *l *a|t *a *l)|y *e *k *[uüû]\W*n|sum\b|t(op|opl|ot|pl)\.|kay[ıi]|sat[ıi]\W*r"
    r"|say[ıi]|aded|count|record|row|ort(\b|alama)|av(era)?g|en [açcdkyb]|m(i\W*n|aks|ax)"
)
# Total is also a fuel company, and a firm may be called Toplam Gıda: such words need evidence.
_WORDS = frozenset("toplam toplami toplamlar total totals subtotal yekun yekunu sum".split())
_SHORT_FORM = re.compile(r"(?i)\b(topl?|tot|tpl)\.(?=[\s:]|$)")  # with no dot, a top is a ball
# Of a label without its spaces, since reports print GENELTOPLAM and T O P L A M.
_CERTAIN = re.compile(
    r"(genel|gen|gnl|g|umumi|ara|alt|sayfa|nakli|nakil|devreden)?(toplam(i|lar)?|yekunu?)"
    r"|(grand|sub)total|totals"
)
# A sheet of indicators has `Şube Sayısı` as data, so such labels too need evidence.
_STATISTICS = {
    Statistic.COUNT: re.compile(r"(\w+ ){0,2}(sayisi|adedi|count)"),
    Statistic.MEAN: re.compile(r"(\w+ ){0,2}(ortalama(si)?|average)|ort|avg"),
    Statistic.LEAST: re.compile(r"en (az|dusuk|kucuk)|min(imum)?"),
    Statistic.GREATEST: re.compile(r"en (cok|yuksek|buyuk)|ma(x|ks)(imum)?"),
}
_ROW_COUNT = re.compile(
    r"(toplam |total |number of )?(\d+ )?(kayit|satir|records?|rows?)"
    r"( sayisi| adedi| count| listelendi)?( \d+)?"
)
# Words that say what is counted, and name no firm.
MEASURE_WORDS = frozenset(
    "adet alacak amount bakiye balance bedel borc count dahil fiyat haric kdv miktar net price "
    "quantity tl tutar tutari ucret".split()
)
_FEWEST_ADDED = 2
_ROWS_COMPARED = 50


def find_totals(rows: Sequence[Row]) -> set[int]:
    """The positions of totals, subtotals, counts and averages among rows of one length."""
    texts = {cell for row in rows for cell in row if isinstance(cell, str)}
    mentions = {text for text in texts if _MENTION.search(text.lower()) and _may_sum_up(text)}
    suspects = [position for position, row in enumerate(rows) if not mentions.isdisjoint(row)]
    naming = _naming_columns(rows, suspects)
    sums = RunningSums(rows)
    doubtful = []
    for order, position in enumerate(suspects):
        row = rows[position]
        labels = [_label_words(cell) for cell in row if not is_missing(cell) and not amounts(cell)]
        is_unnamed = any(row[column] == "" for column in naming)
        is_total = _is_total(rows, position, labels, sums, is_unnamed=is_unnamed)
        if not is_total and len(labels) == 1:
            is_at_foot = len(rows) - position == len(suspects) - order  # only suspects follow
            is_total = _is_statistic(
                position, labels[0], sums, is_unnamed=is_unnamed, is_at_foot=is_at_foot
            )
        if is_total:
            sums.totals.append(position)
        elif is_unnamed and len(labels) == 1 and not _WORDS.isdisjoint(labels[0]):
            doubtful.append(position)
    last = len(rows) - 1
    # With no label, one column is too little: row 3 follows rows 1 and 2.
    is_unlabelled = bool(naming) and last >= _FEWEST_ADDED and _has_only_amounts(rows[last])
    if is_unlabelled and sums.share(last) > 1 / 2:
        sums.totals.append(last)
    totals = set(sums.totals)
    return totals | _totals_on_top(rows, doubtful, totals)


def _may_sum_up(text: str) -> bool:
    label = _label_words(text)
    return _is_certain(label) or not _WORDS.isdisjoint(label) or bool(_statistic(label))


def _naming_columns(rows: Sequence[Row], suspects: list[int]) -> list[int]:
    """The columns that a total leaves empty. So may any row, if one of them holds notes."""
    ordinary = set(range(len(rows) - 1)).difference(suspects)
    compared = [rows[position] for position in sorted(ordinary)[:_ROWS_COMPARED]]
    return [
        column
        for column, cells in enumerate(zip(*compared, strict=True))
        if "" not in cells and not all(map(amounts, cells))
    ]


def _is_total(
    rows: Sequence[Row],
    position: int,
    labels: list[list[str]],
    sums: RunningSums,
    *,
    is_unnamed: bool,
) -> bool:
    is_certain = any(map(_is_certain, labels))
    if not is_certain and all(map(_WORDS.isdisjoint, labels)):
        return False
    is_worded = any(map(_is_worded_as_total, labels))
    if len(labels) == 1:
        closes = position - 1 in sums.totals[-1:] and position == len(rows) - 1
        is_uncalculated = labels == [["total"]] and not any(map(amounts, rows[position]))
        if is_certain or (is_worded and is_unnamed) or closes or is_uncalculated:
            return True
    elif not is_certain and not is_unnamed:
        return False
    return (is_worded or position >= _FEWEST_ADDED) and sums.share(position) > 0


def _is_statistic(
    position: int, label: list[str], sums: RunningSums, *, is_unnamed: bool, is_at_foot: bool
) -> bool:
    """Such as `Kayıt Sayısı` or `Ortalama`, under the rows that it tells of."""
    if not (statistic := _statistic(label)):
        return False
    if is_at_foot and position - 1 in sums.totals[-1:]:
        return True
    counts_rows = bool(_ROW_COUNT.fullmatch(" ".join(label)))
    if is_unnamed and (counts_rows or sums.has(statistic, position)):
        return True
    is_right = sums.has(statistic, position) or (counts_rows and sums.share(position) > 0)
    return is_right and position >= _FEWEST_ADDED and (counts_rows or is_at_foot)


def _label_words(cell: Cell) -> list[str]:
    words = list(tokens(_SHORT_FORM.sub("toplam", str(cell))))
    is_spaced_out = all(len(word) == 1 for word in words)
    return ["".join(words)] if is_spaced_out else words


def _is_certain(label: list[str]) -> bool:
    return bool(_CERTAIN.fullmatch("".join(label)))


def _statistic(label: list[str]) -> Statistic | None:
    text = " ".join(label)
    if _ROW_COUNT.fullmatch(text):
        return Statistic.COUNT
    return next((kind for kind, words in _STATISTICS.items() if words.fullmatch(text)), None)


def _is_worded_as_total(label: list[str]) -> bool:
    """`Van Toplamı` and `Toplam Tutar` are. `Total` and `Toplam Gıda` may be firms."""
    return len(label) > 1 and (label[-1] in _WORDS or MEASURE_WORDS.issuperset(label[1:]))


def _totals_on_top(rows: Sequence[Row], doubtful: list[int], totals: set[int]) -> set[int]:
    """Those of the doubtful rows that add up the rows below them."""
    if not doubtful:
        return set()
    last = len(rows) - 1
    sums = RunningSums(rows[::-1])
    for position in sorted(totals.union(doubtful), reverse=True):
        rows_below = last - position
        if position in totals or (rows_below >= _FEWEST_ADDED and sums.share(rows_below) > 0):
            sums.totals.append(rows_below)
    return {last - position for position in sums.totals}


def _has_only_amounts(row: Row) -> bool:
    return all(cell == "" or amounts(cell) for cell in row)
