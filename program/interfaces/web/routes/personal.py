"""Who the user is, and their own conversations and pinned questions."""

from datetime import date

from fastapi import APIRouter
from pydantic import BaseModel

from sorgu.interfaces.web.desk import Desk, UsersDesk
from sorgu.interfaces.web.problems import NotFoundError
from sorgu.interfaces.web.saved import Conversation, Key, Pin, SavedTurn
from sorgu.knowledge.remembered import Entry
from sorgu.knowledge.remembered.patterns import Asked
from sorgu.knowledge.remembered.search import queries_for

router = APIRouter()


class Me(BaseModel):
    name: str
    curator: bool
    download_rows: int


class CurrentPin(Pin):
    sql_today: str | None  # `sql` with its dates moved to today; else the question is asked again


@router.get("/me")
async def me(desk: UsersDesk) -> Me:
    """The caller's name, which is empty under a shared token, and their rights."""
    user = desk.user
    return Me(name=user.name, curator=user.is_curator, download_rows=desk.office.download_rows)


@router.get("/conversations")
def conversations(desk: UsersDesk) -> list[Conversation]:
    return desk.shelf.conversations()


@router.get("/conversations/{key}")
def turns(key: Key, desk: UsersDesk) -> list[SavedTurn]:
    found = desk.shelf.turns(key)
    if not found:
        raise NotFoundError("You have no such conversation.")
    return found


@router.post("/conversations/{key}", status_code=204)
def save_turn(key: Key, body: SavedTurn, desk: UsersDesk) -> None:
    """Add a turn, or replace the one with its id."""
    desk.shelf.save_turn(key, body)


@router.delete("/conversations/{key}", status_code=204)
def delete_conversation(key: Key, desk: UsersDesk) -> None:
    desk.shelf.delete_conversation(key)


@router.get("/pins")
def pins(desk: UsersDesk) -> list[CurrentPin]:
    return [CurrentPin(**dict(pin), sql_today=_sql_today(pin, desk)) for pin in desk.shelf.pins()]


@router.post("/pins", status_code=204)
def save_pin(body: Pin, desk: UsersDesk) -> None:
    desk.shelf.save_pin(body)


@router.delete("/pins/{key}", status_code=204)
def delete_pin(key: Key, desk: UsersDesk) -> None:
    desk.shelf.delete_pin(key)


def _sql_today(pin: Pin, desk: Desk) -> str | None:
    if not pin.sql:
        return None
    words, index = " ".join([*pin.earlier, pin.question]), desk.index
    entry = Entry(question=words, sql=pin.sql, today=pin.day)
    asked = Asked(text=words, today=date.today())
    queries = queries_for(asked, [entry], index.catalog, index.database.dialect, index.values)
    return next(iter(queries), None)
