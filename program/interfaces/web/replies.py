"""Turn results and answers into the API's replies."""

from datetime import date
from typing import Any

from sorgu.answer import Answer, Choice
from sorgu.database import Result
from sorgu.database.secrets import MASK
from sorgu.interfaces.web import messages
from sorgu.interfaces.web.desk import Desk
from sorgu.interfaces.web.held import Held
from sorgu.interfaces.web.messages import Words
from sorgu.interfaces.web.problems import without_account
from sorgu.message import Message
from sorgu.presentation.charts import Chart, choose_chart
from sorgu.presentation.fields import Field, Records, fields_of
from sorgu.presentation.figures import Drawing
from sorgu.presentation.origins import tables_read
from sorgu.presentation.titles import title_of
from sorgu.question import explain_query
from sorgu.sql.empty import is_empty
from sorgu.sql.parse import parse_query
from sorgu.tabular import table_json

_REFUSED = Message(
    "This question needs a query that is not allowed.",
    "Bu soru, izin verilmeyen bir sorgu gerektiriyor.",
    "refused",
)


def rows_reply(desk: Desk, held: Held, language: str | None) -> messages.Rows:
    result = held.result
    return messages.Rows(
        **table_json(result.rows), truncated=result.truncated, **_shown(desk, held, language)
    )


def answer_reply(desk: Desk, answer: Answer, ask: messages.Ask) -> messages.Reply:
    today = ask.today or date.today()
    reply: dict[str, Any] = answer.to_json() | {"why": _why(answer, ask.scores)}
    for attempt in reply["attempts"]:
        attempt["problem"] = without_account(attempt["problem"])
    reply["reason"] = without_account(answer.reason)
    if answer.status in ("answered", "empty"):
        records = list(answer.rows.itertuples(index=False, name=None))
        result = Result(list(answer.rows.columns), records, answer.truncated)
        reply |= _shown(desk, Held(sql=answer.sql, result=result, today=today), ask.language)
    if ask.language:
        reply["wording"] = _wording(desk, answer, reply, today)
    return messages.Reply.model_validate(reply)


def shown_fields(
    desk: Desk, sql: str, columns: list[str], records: Records, language: str
) -> list[Field]:
    index = desk.index
    dialect, units = index.database.dialect, index.glossary.units
    return fields_of(columns, records, sql, index.catalog, dialect, language, units)


def _shown(desk: Desk, held: Held, language: str | None) -> dict[str, Any]:
    """The reply's `chart`, and with a language its `view`."""
    result, dialect = held.result, desk.database.dialect
    if language:
        fields = shown_fields(desk, held.sql, result.columns, result.records, language)
    else:  # a plain query need not wait for the index
        fields = fields_of(result.columns, result.records, held.sql, desk.database.schema, dialect)
    chart = None if result.truncated else choose_chart(fields, result.records)
    if not language:
        return {"chart": _simple_chart(chart)}

    desk.hold(held)
    charts = []
    if chart:
        drawing = Drawing(chart, fields, result.records, language)
        charts = [
            messages.Drawn(kind=kind, title=drawing.title, figure=drawing.figure(kind))
            for kind in chart.kinds
        ]
    tables = [
        messages.TableRead(
            name=table.name, title=title_of(table, language), description=table.description
        )
        for table in tables_read(held.sql, desk.index.catalog, dialect)
    ]
    view = messages.View(
        result=held.id,
        ran_at=held.ran_at,
        explanation=explain_query(held.sql, desk.index, language, held.today),
        empty=is_empty(parse_query(held.sql, dialect), result.records),
        masked=[
            field.title
            for position, field in enumerate(fields)
            if any(record[position] == MASK for record in result.records)
        ],
        tables=tables,
        fields=fields,
        charts=charts,
    )
    return {"chart": _simple_chart(chart), "view": view}


def _simple_chart(chart: Chart | None) -> messages.Chart | None:
    """The chart as one column against another, where that says all of it."""
    if not chart or not chart.axis or chart.split or chart.axis.is_merged:
        return None
    x, y = chart.axis.position, chart.measures[0]
    if chart.axis.scale == "number":
        return messages.Chart(kind="scatter", x=x, y=y)
    return messages.Chart(kind="line" if chart.axis.scale == "time" else "bar", x=x, y=y)


def _why(answer: Answer, with_scores: bool) -> dict[str, Any]:
    if with_scores or answer.used_retrieval:
        return answer.found.to_json()
    unscored: dict[str, Any] = {"scores": [], "joins": [], "values": []}
    return {"tables": answer.tables, "context": answer.context} | unscored


def _wording(desk: Desk, answer: Answer, reply: dict[str, Any], today: date) -> messages.Wording:
    return messages.Wording(
        today=today,
        reason=Words.of(_REFUSED if _is_guards_own(answer) else reply["reason"]),
        findings=list(map(Words.of, answer.findings)),
        changes=list(map(Words.of, answer.changes)),
        choices=[_worded_choice(desk, choice, today) for choice in answer.choices],
        unknown_words=answer.unknown_words,
        periods=reply["periods"],
        terms=[term.name for term in desk.index.glossary.terms_in(answer.question)],
        confidence=answer.confidence,
    )


def _is_guards_own(answer: Answer) -> bool:
    """Whether it was declined in the guard's English, and not in a model's words to the user."""
    is_plain = answer.status == "declined" and not isinstance(answer.reason, Message)
    return is_plain and any(attempt.problem == answer.reason for attempt in answer.attempts)


def _worded_choice(desk: Desk, choice: Choice, today: date) -> messages.WordedChoice:
    turkish, english = (explain_query(choice.sql, desk.index, code, today) for code in ("tr", "en"))
    return messages.WordedChoice(
        sql=choice.sql,
        explanation=Words(tr=turkish, en=english),
        findings=list(map(Words.of, choice.findings)),
        changes=list(map(Words.of, choice.changes)),
    )
