"""The baseline to beat: one prompt with the schema, three rows a table, the day and history."""

import re
from collections.abc import Callable, Sequence
from datetime import date

import dspy
from dspy.lm15 import Message

from sorgu.evals.datasets import shown_database
from sorgu.evals.peers.base import Peer
from sorgu.prompts.definitions import as_definitions
from sorgu.sql.extract import extract_sql
from sorgu.sql.names import dialect_title

_ROWS = 3
_INSTRUCTIONS = (
    "You are a {dialect} expert. Write one {dialect} query that answers the user's question from "
    "the database below. Select only what is asked for. Reply with the SQL alone. If the data "
    "cannot answer the question, or it asks for a change, reply NONE."
)


class Plain(Peer):
    """What a person would paste into a chat. `handbook` is prose to paste along."""

    def set_up(self, database: str) -> Callable[[str], str]:
        opened = shown_database(database)
        catalog = opened.catalog(_ROWS)
        parts = [
            _INSTRUCTIONS.format(dialect=dialect_title(opened.dialect)),
            as_definitions(catalog.tables, catalog, opened.dialect),
            self.handbook,
        ]
        system = "\n\n".join(filter(None, parts))
        return lambda asked: extract_sql(
            self.complete(system, [Message.user(asked)]), opened.dialect
        )

    def __call__(
        self,
        *,
        question: str,
        database: str,
        hint: str = "",
        history: Sequence[tuple[str, str]] = (),
        today: str | None = None,
    ) -> dspy.Prediction:
        lines = [f"Today is {today or date.today()}."]
        lines += [f"Earlier question: {asked}\nIts query: {sql}" for asked, sql in history]
        lines += [hint, f"Question: {question}"]
        sql = self.writer(database)("\n".join(filter(None, lines)))
        if re.match(r"\W*NONE\b", sql):
            return dspy.Prediction(sql=None, status="declined")
        return dspy.Prediction(sql=sql)
