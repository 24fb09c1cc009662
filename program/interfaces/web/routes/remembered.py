"""The team's remembered queries: askers propose them, and curators look after them."""

from datetime import date
from typing import Literal, Self

from fastapi import APIRouter
from pydantic import BaseModel, Field

from sorgu.interfaces.web import messages
from sorgu.interfaces.web.desk import Desk, UsersDesk
from sorgu.knowledge.remembered import Change, Entry
from sorgu.question import checked_text, checked_turns, explain_query

LISTED_CHANGES = 200

router = APIRouter()


class Solved(messages.Question):
    sql: messages.SqlText


class Remember(Solved):
    today: date | None = Field(default=None, description="The day as of which the SQL is right.")
    history: list[messages.Turn] = Field(default=[], max_length=messages.MAX_HISTORY)


class Kept(BaseModel):
    question: str
    sql: str


class Remembered(Kept):
    id: int
    state: str
    author: str
    time: str
    continues: str  # the question that it follows up
    explanation: str


class Changed(Kept):
    id: int
    entry: int
    action: str
    author: str
    time: str
    earlier: list[Kept]  # what it altered or replaced

    @classmethod
    def of(cls, change: Change) -> Self:
        entry = change.entry
        earlier = [
            Kept(question=old.question, sql=old.sql)
            for old in change.before
            if old.state != "removed" and (old.question, old.sql) != (entry.question, entry.sql)
        ]
        facts = {"entry": entry.id, "question": entry.question, "sql": entry.sql}
        return cls.model_validate(vars(change) | facts | {"earlier": earlier})


@router.post("/remember", status_code=204)
def remember(body: Remember, desk: UsersDesk) -> None:
    """Keep a query as the right answer to a question. An asker's is only proposed."""
    add(body, desk)


@router.post("/forget", status_code=204)
def forget(body: messages.Question, desk: UsersDesk) -> None:
    """Remove a remembered question."""
    with desk.recording("forget", question=body.question):
        desk.require_curator()
        desk.memory.forget(body.question, desk.user.name)


@router.get("/remembered")
def entries(
    desk: UsersDesk,
    state: Literal["approved", "proposed"] | None = None,
    language: messages.Language | None = None,
) -> list[Remembered]:
    """The newest first. An asker sees only their own proposals. A language adds explanations."""
    return [
        Remembered(
            id=entry.id,
            question=entry.question,
            sql=entry.sql,
            state=entry.state,
            author=entry.author,
            time=entry.time,
            continues=entry.history[-1][0] if entry.history else "",
            explanation=explain_query(entry.sql, desk.index, language) if language else "",
        )
        for entry in reversed(desk.memory.entries(state))
        if desk.user.is_curator or _is_for_asker(entry, desk)
    ]


@router.post("/remembered")
def add(body: Remember, desk: UsersDesk) -> Changed:
    """As /remember, but replies with the change, which can be undone."""
    turns = checked_turns([turn.model_dump() for turn in body.history])
    is_proposal = not desk.user.is_curator
    action = "propose" if is_proposal else "remember"
    with desk.recording(action, question=body.question, sql=body.sql):
        change = desk.memory.add(
            checked_text(body.question),
            body.sql,
            today=body.today,
            history=[(turn.question, turn.sql) for turn in turns if turn.sql],
            author=desk.user.name,
            proposed=is_proposal,
        )
    return Changed.of(change)


@router.get("/remembered/changes")
def changes(desk: UsersDesk) -> list[Changed]:
    """Who added, approved, edited or removed what; the newest first."""
    desk.require_curator()
    return [Changed.of(change) for change in desk.memory.changes()[:LISTED_CHANGES]]


@router.post("/remembered/changes/{change_id}/undo")
def undo(change_id: int, desk: UsersDesk) -> Changed:
    """Take a change back; whatever it replaced returns. An asker can undo only proposals."""
    with desk.recording("undo", change=change_id):
        theirs = [change.id for change in desk.memory.changes() if _is_own_proposal(change, desk)]
        if change_id not in theirs:
            desk.require_curator()
        return Changed.of(desk.memory.undo(change_id, desk.user.name))


@router.post("/remembered/{entry_id}")
def edit(entry_id: int, body: Solved, desk: UsersDesk) -> Changed:
    with desk.recording("edit", entry=entry_id, question=body.question, sql=body.sql):
        desk.require_curator()
        question = checked_text(body.question)
        return Changed.of(desk.memory.edit(entry_id, question, body.sql, desk.user.name))


@router.post("/remembered/{entry_id}/approve")
def approve(entry_id: int, desk: UsersDesk) -> Changed:
    with desk.recording("approve", entry=entry_id):
        desk.require_curator()
        return Changed.of(desk.memory.approve(entry_id, desk.user.name))


@router.delete("/remembered/{entry_id}")
def remove(entry_id: int, desk: UsersDesk) -> Changed:
    """Remove an entry or reject a proposal. An asker can only withdraw their own proposal."""
    with desk.recording("remove", entry=entry_id):
        authors = {entry.id: entry.author for entry in desk.memory.entries("proposed")}
        if authors.get(entry_id) != desk.user.name:
            desk.require_curator()
        return Changed.of(desk.memory.remove(entry_id, desk.user.name))


def _is_own_proposal(change: Change, desk: Desk) -> bool:
    states = {entry.state for entry in (*change.before, *change.after)}
    return change.author == desk.user.name and "approved" not in states


def _is_for_asker(entry: Entry, desk: Desk) -> bool:
    """An entry that no longer runs may name what has since been hidden."""
    is_theirs = entry.state == "approved" or entry.author == desk.user.name
    return is_theirs and not desk.database.compile_error(entry.sql)
