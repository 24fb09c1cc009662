"""Show in a notebook the chart that the page would show."""

from collections.abc import Mapping

import pandas as pd

from sorgu.presentation.charts import MAX_POINTS, choose_chart
from sorgu.presentation.fields import fields_of
from sorgu.presentation.figures import Drawing, Figure
from sorgu.retrievers.catalog import Catalog

_PLOTLY = "application/vnd.plotly.v1+json"


def chart_figure(
    rows: pd.DataFrame,
    sql: str,
    catalog: Catalog,
    dialect: str,
    language: str,
    units: Mapping[str, str] | None = None,
) -> Figure | None:
    """The best chart of `rows` as plotly's `data`, `layout` and `config`, if one suits them."""
    records = list(rows.head(MAX_POINTS + 1).itertuples(index=False, name=None))
    fields = fields_of(list(rows.columns), records, sql, catalog, dialect, language, units)
    chart = choose_chart(fields, records)
    return Drawing(chart, fields, records, language).figure(chart.kinds[0]) if chart else None


def display_answer(text: str, html: str, figure: Figure | None) -> None:
    """For `_ipython_display_`. The notebook's own plotly draws the figure, with no download."""
    from IPython.display import display  # there whenever IPython is the caller

    display({"text/plain": text, "text/html": html}, raw=True)
    if figure:
        display({_PLOTLY: figure}, raw=True)
