"""Plotly's settings for a chart's axes, and for the room that flat bars take."""

from typing import Any, TypeAlias

from sorgu.presentation.charts import Axis
from sorgu.presentation.fields import Field
from sorgu.presentation.labels import affixes, safe

Settings: TypeAlias = dict[str, Any]

_COMMON: Settings = {"automargin": True, "fixedrange": True, "ticklabelstandoff": 6}
_DATE_FORMATS = {"year": "%Y", "month": "%b %Y", "day": "%d %b %Y", "moment": "%d %b %Y %H:%M"}
_TICKS = 5  # as many as a phone has room for
_BAR = 20  # pixels
_GROUPED_BAR = 15
_LINE = 16
_GAP = 12
_LEGEND = 40
_VALUE_TICKS = 30


def label_axis(axis: Axis, field: Field, places: list[Any]) -> Settings:
    settings = _COMMON | {"showgrid": False}
    title = {"title": {"text": safe(field.title)}}
    if axis.scale == "time":
        return settings | _time_ticks(axis)
    if axis.scale == "number":
        return settings | title | {"exponentformat": "none", "separatethousands": True}
    if axis.scale == "ordinal":
        places = [place for _, place in sorted(zip(axis.values, places, strict=True))]
        settings |= title
    return settings | {"type": "category", "categoryarray": list(dict.fromkeys(places))}


def value_axis(field: Field, language: str) -> Settings:
    prefix, suffix = affixes(field, language)
    return _COMMON | {
        "rangemode": "tozero",
        "exponentformat": "none",  # "2B" is two thousand in Turkish
        "separatethousands": True,
        "tickprefix": prefix,
        "ticksuffix": suffix,
        "nticks": _TICKS,
        "gridcolor": "rgba(128,128,128,0.2)",
        "zerolinecolor": "rgba(128,128,128,0.5)",
    }


def lay_flat(layout: Settings, bars_each: int, labels_above: bool) -> None:
    """Give each label its own band. Long labels go above their bars, where a phone has room."""
    labels = layout["yaxis"]["categoryarray"]
    thickness = _BAR if bars_each == 1 else bars_each * _GROUPED_BAR
    band = thickness + _GAP
    layout["yaxis"] |= {"range": [len(labels) - 0.5, -0.5], "dtick": 1}
    if labels_above:
        text_height = _LINE * max(label.count("<br>") + 1 for label in labels)
        band += text_height
        shift = text_height / 2 / band
        layout["yaxis"] |= {"visible": False, "range": [len(labels) - 0.5 - shift, -0.5 - shift]}
        above = {"xref": "paper", "x": 0, "xanchor": "left", "yanchor": "bottom", "align": "left"}
        layout["annotations"] = [
            above | {"text": label, "y": row, "yshift": thickness / 2, "showarrow": False}
            for row, label in enumerate(labels)
        ]
    layout["bargap"] = 1 - thickness / band
    layout["height"] = len(labels) * band + layout["margin"]["t"] + layout["margin"]["b"]
    if layout["showlegend"]:
        layout["height"] += _LEGEND
    if layout["xaxis"].get("visible", True):
        layout["height"] += _VALUE_TICKS


def _time_ticks(axis: Axis) -> Settings:
    settings = {"type": "date", "hoverformat": _DATE_FORMATS[axis.grain], "tickangle": 0}
    if axis.grain == "moment":
        return settings
    if axis.grain == "day":
        return settings | {"tickformat": "%d %b<br>%Y", "nticks": min(axis.size, _TICKS)}
    months_a_step = 12 if axis.grain == "year" else 1
    return settings | {
        "tickformat": _DATE_FORMATS[axis.grain].replace(" ", "<br>"),
        "dtick": f"M{months_a_step * (1 + axis.steps // (_TICKS + 1))}",
        "tick0": min(axis.values).isoformat(),
    }
