"""Asking a question."""

import json
from collections.abc import AsyncIterator
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from sorgu.interfaces.web import messages
from sorgu.interfaces.web.desk import Desk, UsersDesk
from sorgu.interfaces.web.problems import problem_of
from sorgu.interfaces.web.replies import answer_reply
from sorgu.interfaces.web.workers import stages

router = APIRouter()


@router.post("/ask")
async def ask(body: messages.Ask, desk: UsersDesk, request: Request) -> messages.Reply:
    """Answer a question."""
    return await desk.office.questions.result(partial(_answer, desk, body), request)


@router.post("/ask/stream", response_class=StreamingResponse)
async def stream(body: messages.Ask, desk: UsersDesk, request: Request) -> Response:
    """Lines of JSON: each `stage`, then `answer` or `error`. Disconnect to cancel."""

    async def lines() -> AsyncIterator[str]:
        try:
            with desk.office.questions.start(partial(_answer, desk, body)) as job:
                async for stage in stages(job, request):
                    yield json.dumps({"stage": stage}) + "\n"
                yield f'{{"answer": {job.result().model_dump_json()}}}\n'
        except Exception as error:  # the status has been sent, so no handler could report it
            yield json.dumps(problem_of(error).body()) + "\n"

    # Without this header, nginx holds the stages back until the answer.
    return StreamingResponse(lines(), 200, {"X-Accel-Buffering": "no"}, "application/x-ndjson")


@router.post("/tables")
def tables(body: messages.Question, desk: UsersDesk) -> messages.Why:
    """The tables, joins and values that a question needs, with no call to the model."""
    with desk.recording("tables", question=body.question):
        found = desk.program.retrieve(body.question, desk.source)
    return messages.Why.model_validate(found.to_json())


def _answer(desk: Desk, ask: messages.Ask) -> messages.Reply:
    history = [turn.model_dump() for turn in ask.history]
    with desk.recording("ask", question=ask.question, hint=ask.hint) as line:
        answer = desk.program(
            ask.question, database=desk.source, hint=ask.hint, history=history, today=ask.today
        )
        tried = dict.fromkeys(query.sql for query in [*answer.attempts, *answer.choices])
        line |= {"status": answer.status, "sql": answer.sql, "rows": len(answer.rows)}
        line["also_tried"] = [sql for sql in tried if sql != answer.sql]
    return answer_reply(desk, answer, ask)
