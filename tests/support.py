"""Scripted models and throwaway databases. A scripted model tests control flow, never accuracy."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import dspy
from dspy.lm15 import Message, Response, Usage

DATA = Path(__file__).with_name("data")
BOOKSHOP = [json.loads(line) for line in (DATA / "bookshop.jsonl").read_bytes().splitlines()]

SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE product (id INTEGER PRIMARY KEY, title TEXT);
CREATE TABLE sale (customer_id REFERENCES customer, product_id REFERENCES product, qty INTEGER);
INSERT INTO customer VALUES (1, 'Ada', 'Ankara'), (2, 'Bora', 'İzmir'), (3, 'Can', 'İzmir');
INSERT INTO product VALUES (1, 'nut;bolt'), (2, 'hammer');
INSERT INTO sale VALUES (1, 1, 5), (2, 2, 1), (3, 2, 12);
"""


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def rows(answer):
    return [list(row) for row in answer.rows.itertuples(False, None)]


class Cut(str):
    """A reply that stops for length."""


class Script:
    """Gives `replies` in turn for SQL, repeating the last; or asks a function of the prompt."""

    def __init__(self, *replies, english="A question.", columns="none"):
        self.replies, self.english, self.columns = list(replies), english, columns
        self.requests = []
        self.lm = dspy.LM("test/scripted", engine=self, cache=False, num_retries=0)

    def __deepcopy__(self, memo):
        return self

    def complete(self, request):
        self.requests.append(request)
        prompt = request.messages[-1].text
        if prompt.endswith(("English:", "Columns:")):
            text = self.english if prompt.endswith("English:") else self.columns
        else:
            text = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
            text = text(request) if callable(text) else text
        return Response(
            id=None,
            model=request.model,
            message=Message.assistant(text),
            finish_reason="length" if isinstance(text, Cut) else "stop",
            usage=Usage(input_tokens=10, output_tokens=5),
        )

    def asked(self, label):
        """The requests that asked for `label`: SQL, English or Columns."""
        return [r for r in self.requests if r.messages[-1].text.endswith(f"{label}:")]

    @property
    def prompts(self):
        return [request.messages[-1].text for request in self.asked("SQL")]

    @property
    def everything(self):
        return " ".join(message.text for r in self.requests for message in r.messages)


def question_in(request):
    return re.search(r"^Question: (.*?)( \| .*)?$", request.messages[-1].text, re.MULTILINE)[1]
