import json
from datetime import date
from decimal import Decimal

import plotly.graph_objects as plotly
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorgu.database import Result
from sorgu.presentation.charts import choose_chart
from sorgu.presentation.fields import fields_of
from sorgu.presentation.figures import Drawing
from sorgu.presentation.notebook import chart_figure
from sorgu.retrievers.catalog import Catalog

BY_MONTH = [(2026, 1, 5), (2026, 2, 6), (2025, 11, 3), (2025, 12, 4)]
CROSSED = [("a", "x", 1), ("a", "y", 2), ("b", "x", 3)]


def figures(projections, rows):
    sql = f"SELECT {projections} FROM t"
    fields = fields_of(projections.split(", "), rows, sql, language="tr")
    chart = choose_chart(fields, rows)
    return {k: Drawing(chart, fields, rows, "tr").figure(k) for k in chart.kinds} if chart else {}


@pytest.mark.parametrize(
    ("projections", "rows", "kinds"),
    [
        ("SUM(x)", [(5,)], "figure"),
        ("city, SUM(x)", [("a", 1), ("b", 2)], "bar column pie"),
        ("city, AVG(x)", [("a", 1), ("b", 2)], "bar column"),
        ("city, SUM(x)", [("a", -1), ("b", 2)], "bar column"),
        ("total, id, city", [(1, 1, "a"), (1, 2, "b")], "bar column pie"),
        ("year, total", [(2023, 1), (2024, 2)], "column line"),
        ("yil, ay, SUM(x)", BY_MONTH, "line column"),
        ("yil, ay, SUM(x)", [*BY_MONTH, (2026, 7, 1)], "column line"),
        ("city, channel, SUM(x)", CROSSED, "bar column stacked"),
        ("city, channel, AVG(x)", CROSSED, "bar column"),
        ("stars, COUNT(*)", [(5, 1), (1, 2), (3, 2)], "column line"),
        ("weight, price", [(1.5, 1), (2, 2)], "scatter"),
        ("customer_id, city", [(1, "a"), (2, "b")], ""),
        ("city, total", [("a", 1), ("a", 2)], ""),
        ("city, total", [(f"c{number}", number) for number in range(31)], ""),
    ],
)
def test_the_chart_follows_the_shape_and_plotly_accepts_it(projections, rows, kinds):
    found = figures(projections, rows)
    assert list(found) == kinds.split()
    for figure in found.values():
        plotly.Figure(data=figure["data"], layout=figure["layout"])  # raises on a wrong property


def test_years_and_months_make_one_time_axis_in_order():
    (trace,) = figures("yil, ay, SUM(x)", BY_MONTH)["line"]["data"]
    assert [day[:7] for day in trace["x"]] == ["2025-11", "2025-12", "2026-01", "2026-02"]
    assert trace["y"] == [3, 4, 5, 6]


def test_a_second_dimension_makes_a_series_of_each_value():
    traces = figures("city, channel, SUM(x)", CROSSED)["stacked"]["data"]
    assert [(trace["name"], trace["y"], trace["x"]) for trace in traces] == [
        ("x", ["a", "b"], [1, 3]),
        ("y", ["a"], [2]),
    ]


def test_labels_stay_text_and_stay_apart():
    rows = [('<a href="x">a</a>', 1234.5), ("uzun " * 60 + "1", 2), ("uzun " * 60 + "2", 3)]
    (trace,) = figures("city, tutar_tl", rows)["bar"]["data"]
    assert (trace["y"][0], trace["text"][0]) == ('&lt;a href="x"&gt;a&lt;/a&gt;', "₺1.234,50")
    assert len(set(trace["y"])) == 3


def test_a_notebook_gets_the_page_s_figure():
    rows = Result(["yil", "ay", "SUM(x)"], BY_MONTH).rows
    figure = chart_figure(rows, "SELECT yil, ay, SUM(x) FROM t", Catalog(()), "sqlite", "tr")
    assert json.loads(json.dumps(figure)) == figures("yil, ay, SUM(x)", BY_MONTH)["line"]


POOLS = [
    [2025, "2026", 2026.0],
    [1, "02", 12.0, 0],
    ["a", "", "<b>", True, b"x"],
    [date(1, 1, 1), "2026-02-03", "2026-02-03 09:00+03:00"],
    ["2026-01", "2026-02"],
    [0, -1.5, 1e300, 1e-300, float("nan"), float("inf"), Decimal("1e-9"), 10**30],
]
NAMES = ["yil", "ay", "x", "x_id", "SUM(x)", "100*x/y"]


@given(st.data())
def test_any_result_gives_json_figures_or_none(data):
    names = data.draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4))
    columns = [st.sampled_from([*data.draw(st.sampled_from(POOLS)), None]) for _ in names]
    rows = data.draw(st.lists(st.tuples(*columns), max_size=5))
    json.dumps(figures(", ".join(names), rows), allow_nan=False)
