from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorgu.sql.compare import holds_gold, same_rows, same_set
from sorgu.sql.names import table_names

CASES = {
    "another row order": ([(1,), (2,)], [(2,), (1,)], True),
    "another column order": ([(1, "a"), (2, "b")], [("b", 2), ("a", 1)], True),
    "cells swapped in one row only": ([(1, 2), (3, 4)], [(2, 1), (3, 4)], False),
    "a repeated row": ([(1,), (1,), (2,)], [(1,), (2,), (2,)], False),
    "1 and 1.0": ([(1,)], [(1.0,)], True),
    "1 and '1'": ([(1,)], [("1",)], False),
    "float noise": ([(0.1 + 0.2,)], [(0.3,)], True),
    "noise around a whole number": ([(2.9999999999999996,)], [(3,)], True),
    "a small real difference": ([(0.30001,)], [(0.3,)], False),
    "large neighbouring ids": ([(10**15,)], [(10**15 + 1,)], False),
    "NULLs": ([(None, 1)], [(1, None)], True),
    "NULL and 0": ([(None,)], [(0,)], False),
    "an extra column": ([(1,)], [(1, 1)], False),
    "no rows": ([], [], True),
    "many equal columns": ([(0,) * 60 + (1,)], [(0,) * 60 + (2,)], False),
}


@pytest.mark.parametrize(("first", "second", "same"), CASES.values(), ids=CASES)
def test_spiders_rule(first, second, same):
    assert same_rows(first, second) == same_rows(second, first) == same


def test_order_counts_when_asked():
    assert not same_rows([(1,), (2,)], [(2,), (1,)], ordered=True)
    assert same_rows([(1, "a"), (2, "b")], [("a", 1), ("b", 2)], ordered=True)


def test_birds_rule_ignores_repeats_but_not_column_order():
    assert same_set([(1,), (1,)], [(1.0,)])
    assert not same_set([(1, 2)], [(2, 1)])


GOLD = {
    "more columns, in another order": ([("a", 1), ("b", 2)], [(2, 9, "b"), (1, 9, "a")], True),
    "a missing column": ([("a", 1)], [("a",)], False),
    "one column cannot serve twice": ([(1, 1)], [(1, 2)], False),
    "cells of different rows": ([("a", 1), ("b", 2)], [("a", 2), ("b", 1)], False),
    "repeated rows": ([(1,)], [(1,), (1,)], True),
    "an extra row": ([(1,)], [(1,), (2,)], False),
    "rounded to cents": ([(10.126,)], [(Decimal("10.13"),)], True),
    "rounded to tenths": ([(10.126,)], [(10.1,)], False),
    "two parts in 100,000": ([(1_000_000.5,)], [(1_000_010.5,)], True),
    "whole numbers are exact": ([(1_000_000,)], [(1_000_001,)], False),
    "neighbours that round alike": ([("a", 1.001), ("b", 1.004)], [("a", 1.0), ("b", 1.0)], True),
    "a month and its first day": ([("2026-03",)], [(date(2026, 3, 1),)], True),
    "a day and its midnight": ([("2026-03-02",)], [(datetime(2026, 3, 2),)], True),
    "a month and another day": ([("2026-03",)], [("2026-03-02",)], False),
    "no rows": ([], [(0,)], False),
}


@pytest.mark.parametrize(("gold", "rows", "holds"), GOLD.values(), ids=GOLD)
def test_the_workplace_rule(gold, rows, holds):
    assert holds_gold(gold, rows) == holds


TABLES = st.lists(st.tuples(*[st.sampled_from([0, 1, None])] * 3), min_size=3, max_size=3)


@given(TABLES, st.data())
def test_shuffling_changes_nothing(rows, data):
    order = data.draw(st.permutations(range(3)))
    assert same_rows(
        rows, [[row[place] for place in order] for row in data.draw(st.permutations(rows))]
    )


@given(TABLES, TABLES)
def test_it_agrees_with_trying_every_column_order(first, second):
    expected = any(
        Counter(first) == Counter(tuple(row[place] for place in order) for row in second)
        for order in permutations(range(3))
    )
    assert same_rows(first, second) == expected


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("SELECT * FROM a AS x JOIN b y, c", "a b c"),
        ("SELECT (SELECT 1 FROM a) FROM (SELECT * FROM b) c WHERE 1 IN (SELECT 1 FROM d)", "a b d"),
        ("WITH X AS (SELECT * FROM a) SELECT * FROM x UNION SELECT * FROM A", "a"),
        ("WITH n(i) AS (SELECT 1 FROM a UNION SELECT i FROM n) SELECT * FROM n", "a"),
        ("SELECT 'FROM b' FROM a, json_each(a.x)", "a"),
    ],
)
def test_the_tables_of_a_query(sql, tables):
    assert sorted(name.lower() for name in table_names(sql)) == tables.split()
