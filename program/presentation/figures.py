"""Draw a chosen chart as a plotly figure: plain data, which the page and a notebook both show."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from sorgu.presentation.axes import label_axis, lay_flat, value_axis
from sorgu.presentation.charts import Axis, Chart, ChartKind, height_of
from sorgu.presentation.fields import Field, Records
from sorgu.presentation.labels import MONTHS, affixes, label, safe, wrapped, written

Figure: TypeAlias = dict[str, Any]

# Each stands out against both a light and a dark page.
COLORS = ["#12918a", "#e08a1e", "#5b7fd6", "#cf5c7e", "#7aa53a", "#9a6fd0", "#8a94a0", "#b5653a"]

_HEIGHT = 280  # pixels
_CHARACTER_WIDTH = 7
_MARGIN = {"l": 4, "r": 16, "t": 8, "b": 8}
_LEGEND = {"orientation": "h", "traceorder": "normal", "x": 0, "y": 1, "yanchor": "top"}
_LEGEND |= {"xref": "container", "yref": "container"}
_SHORT_LABEL = 14  # characters; as many as a phone has room for beside a bar
_LONG_LABEL = 48  # and above one
_MAX_MARKERS = 40
_MAX_WRITTEN_VALUES = 30
_SHARE = Field(title="", kind="percent", decimals=1)


class Series(NamedTuple):
    name: str
    measure: int  # a column's position
    rows: list[int]


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    fields: list[Field]
    records: Records
    language: str

    @property
    def title(self) -> str:
        """What is measured. It is no part of the figure, as the page shows it as a caption."""
        return ", ".join(self.fields[position].title for position in self.chart.measures)

    def figure(self, kind: ChartKind) -> Figure:
        layout: Figure = {
            "colorway": COLORS,
            "height": _HEIGHT,
            "margin": dict(_MARGIN),
            "separators": ",." if self.language == "tr" else ".,",
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "legend": _LEGEND,
            "dragmode": False,
        }
        axis = self.chart.axis
        if axis is None:
            data = self._single_figures()
            layout |= {"grid": {"rows": 1, "columns": len(data)}, "height": _HEIGHT // 2}
        elif kind == "pie":
            data = [self._pie(axis)]
        else:
            data = self._on_axes(axis, kind, layout)
        months = {"format": {"shortMonths": MONTHS.text(self.language).split()}}
        config = {"displayModeBar": False, "locale": "local", "locales": {"local": months}}
        return {"data": data, "layout": layout, "config": config}

    def _single_figures(self) -> list[Figure]:
        data = []
        for column, position in enumerate(self.chart.measures):
            field = self.fields[position]
            prefix, suffix = affixes(field, self.language)
            number = {"prefix": prefix, "suffix": suffix, "valueformat": f",.{field.decimals}f"}
            data.append(
                {
                    "type": "indicator",
                    "value": self._heights(position)[0],
                    "title": {"text": safe(field.title)},
                    "number": number | {"font": {"size": 36}},
                    "domain": {"column": column},
                }
            )
        return data

    def _pie(self, axis: Axis) -> Figure:
        heights = [height or 0 for height in self._heights(self.chart.measures[0])]
        whole = sum(heights) or 1
        return {
            "type": "pie",
            "labels": wrapped(self._labels(axis), _LONG_LABEL),
            "values": heights,
            "text": [written(100 * height / whole, _SHARE, self.language) for height in heights],
            "textinfo": "text",
            "textposition": "inside",
            "hovertext": self._written(self.chart.measures[0]),
            "hovertemplate": "%{label}<br><b>%{hovertext}</b><extra></extra>",
            "hole": 0.55,
            "sort": False,
            "direction": "clockwise",
        }

    def _on_axes(self, axis: Axis, kind: ChartKind, layout: Figure) -> list[Figure]:
        """The traces. Their axes are added to `layout`."""
        is_flat = kind == "bar" or (kind == "stacked" and axis.scale == "category")
        along, across = ("y", "x") if is_flat else ("x", "y")
        labels_above = is_flat and max(map(len, self._labels(axis))) > _SHORT_LABEL
        places = self._places(axis, _LONG_LABEL if labels_above else _SHORT_LABEL)
        data = []
        for name, measure, rows in self._series(axis):
            heights, texts = self._heights(measure), self._written(measure)
            trace = {
                "name": safe(name),
                along: [places[row] for row in rows],
                across: [heights[row] for row in rows],
                "hovertext": [texts[row] for row in rows],
                "hovertemplate": f"%{{{along}}}<br>%{{data.name}}: <b>%{{hovertext}}</b>"
                "<extra></extra>",
            }
            data.append(trace | _marks(kind, is_flat, len(rows)))

        measure_field = self.fields[self.chart.measures[0]]
        layout |= {
            f"{along}axis": label_axis(axis, self.fields[axis.position], places),
            f"{across}axis": value_axis(measure_field, self.language),
            "barmode": "stack" if kind == "stacked" else "group",
            "barcornerradius": 3,
            "bargap": 0.28,
            "showlegend": len(data) > 1,
        }
        if kind == "scatter":
            layout["yaxis"]["title"] = {"text": safe(measure_field.title)}
        if kind == "bar":
            _write_values(data, layout)
        if is_flat:
            lay_flat(layout, 1 if kind == "stacked" else len(data), labels_above)
        return data

    def _series(self, axis: Axis) -> list[Series]:
        split, rows = self.chart.split, list(range(len(self.records)))
        if axis.scale != "category":
            rows.sort(key=lambda row: axis.values[row] or 0)
        if split is None:
            return [Series(self.fields[p].title, p, rows) for p in self.chart.measures]
        names = dict(zip(split.values, self._labels(split), strict=True))
        return [
            Series(name, self.chart.measures[0], [r for r in rows if split.values[r] == value])
            for value, name in names.items()
        ]

    def _places(self, axis: Axis, width: int) -> list[Any]:
        if axis.scale == "time":
            return [moment.isoformat() for moment in axis.values]
        return axis.values if axis.scale == "number" else wrapped(self._labels(axis), width)

    def _labels(self, axis: Axis) -> list[str]:
        field = self.fields[axis.position]
        return [label(value, axis, field, self.language) for value in axis.values]

    def _heights(self, position: int) -> list[float | None]:
        scale = 100 if self.fields[position].kind == "fraction" else 1
        heights = [height_of(record[position]) for record in self.records]
        return [height and height * scale for height in heights]

    def _written(self, position: int) -> list[str]:
        field = self.fields[position]
        return [written(height, field, self.language) for height in self._heights(position)]


def _marks(kind: ChartKind, is_flat: bool, count: int) -> Figure:
    if kind == "scatter":
        return {"type": "scatter", "mode": "markers"}
    if kind == "line":
        return {"type": "scatter", "mode": "lines+markers" if count <= _MAX_MARKERS else "lines"}
    return {"type": "bar", "orientation": "h" if is_flat else "v"}


def _write_values(bars: list[Figure], layout: Figure) -> None:
    """At the end of each flat bar, in place of an axis; unless they would run into the labels."""
    texts = [text for trace in bars for text in trace["hovertext"]]
    if len(texts) > _MAX_WRITTEN_VALUES or any(text.startswith("-") for text in texts):
        return
    for trace in bars:
        trace |= {"text": trace["hovertext"], "textposition": "outside"}
        trace |= {"cliponaxis": False, "constraintext": "none"}
    layout["xaxis"]["visible"] = False
    layout["margin"]["r"] = _CHARACTER_WIDTH * (1 + max(map(len, texts)))
