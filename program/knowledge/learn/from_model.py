"""Have a model read the schema, the saved queries and the prose, and propose entries."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any

import dspy
import json_repair

from sorgu.errors import ModelError
from sorgu.knowledge.describing import tables_named
from sorgu.knowledge.learn.draft import Draft, flattened
from sorgu.knowledge.learn.material import batches, outline, table_text, within
from sorgu.knowledge.learn.reports import Report
from sorgu.retrievers.catalog import Catalog, Table
from sorgu.signatures.learn import DefineTerms, DescribeTables

CHARACTERS_A_TOKEN = 3
PROMPT_SHARE = 0.65  # of the window; the replies are long
MAX_PROMPT = 200_000
MAX_COLUMNS_A_REPLY = 160
CALLS_AT_ONCE = 4


@dataclass(frozen=True, kw_only=True)
class Teacher:
    call: Callable[[Callable[[dspy.BaseLM], str]], str]  # lends its model to a function
    window: int  # in tokens
    language: str = "Turkish"  # in which staff ask


@dataclass(frozen=True, kw_only=True)
class Request:
    signature: type[dspy.Signature]
    inputs: dict[str, str]
    source: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    request: Request
    content: Mapping[str, Any]
    is_whole: bool


def model_source(document: str) -> str:
    return f"{document or 'schema'} (model)"


def requests_for(
    catalog: Catalog,
    used: Collection[str],
    reports: Sequence[Report],
    prose: Mapping[str, str],
    window: int,
) -> Iterator[Request]:
    """Every request of the one round. None waits for another's reply, so batch files work."""
    room = min(MAX_PROMPT, int(window * PROMPT_SHARE * CHARACTERS_A_TOKEN))
    words = set(re.findall(r"\w+", " ".join(prose.values())))
    known = {table.name for table in catalog.tables if table.name in used or table.local in words}
    tables = [table for table in catalog.tables if table.name in known or table.is_live]
    tables.sort(key=lambda table: table.name not in known)
    queries = [f"-- {r.title}\n{r.sql};" for r in reports if r.is_shareable]
    note_parts = [
        (name, "\n\n".join(part))
        for name, text in prose.items()
        for part in batches(_paragraphs(text, room // 4), len, room // 4)
    ]

    for name, notes in note_parts or [("", "")]:
        saved = within(queries, room // 3)
        shown = _tables_text(tables, catalog, room - len(notes) - len(saved))
        inputs = {"tables": shown, "saved_queries": saved, "notes": notes}
        yield Request(signature=DefineTerms, inputs=inputs, source=model_source(name))

    columns_a_reply = min(MAX_COLUMNS_A_REPLY, room // 300)
    paragraphs = [part for text in prose.values() for part in _paragraphs(text, room // 4)]
    for wanted in batches(tables, _used_columns, columns_a_reply):
        notes = within(_relevant_first(paragraphs, wanted), room // 4)
        saved = within(_relevant_first(queries, wanted), room // 3)
        ordered = wanted + [table for table in tables if table not in wanted]
        inputs = {
            "tables": _tables_text(ordered, catalog, room - len(notes) - len(saved)),
            "saved_queries": saved,
            "notes": notes,
            "wanted": ", ".join(table.name for table in wanted),
        }
        source = "; ".join(map(model_source, prose or [""]))
        yield Request(signature=DescribeTables, inputs=inputs, source=source)


def ask_model(requests: Sequence[Request], teacher: Teacher, dialect_title: str) -> list[Reply]:
    """The replies, in order. Every request is made before any failure is raised."""

    def reply_to(request: Request, lm: dspy.BaseLM) -> str:
        inputs = {name: text or "(none)" for name, text in request.inputs.items()}
        predict = dspy.Predict(request.signature)
        with dspy.context(lm=lm, adapter=dspy.XMLAdapter(use_json_adapter_fallback=False)):
            try:
                return predict(dialect=dialect_title, language=teacher.language, **inputs).glossary
            except dspy.AdapterParseError as error:
                return error.lm_response  # JSON without the tags around it will do

    def ask(request: Request) -> Reply:
        return _read(request, teacher.call(partial(reply_to, request)))

    with ThreadPoolExecutor(CALLS_AT_ONCE) as pool:
        futures = [pool.submit(copy_context().run, ask, request) for request in requests]
    replies = [future.result() for future in futures]
    if not any(reply.is_whole or reply.content for reply in replies):
        raise ModelError("The model's replies hold no glossary: use a stronger model.")
    return replies


def _read(request: Request, text: str) -> Reply:
    # Ending at a brace drops an entry that was cut off, whose SQL might run and yet be wrong.
    text = text[text.find("{") : text.rfind("}") + 1]
    content = json_repair.loads(text)
    content = content[0] if isinstance(content, list) and content else content
    if not isinstance(content, dict):
        return Reply(request=request, content={}, is_whole=False)
    return Reply(request=request, content=content, is_whole=text.count("{") <= text.count("}"))


def proposals(reply: Reply) -> Draft:
    """A reply's entries, as yet unchecked."""
    draft = Draft()
    for path, fields in flattened(reply.content):
        if path[0] != "examples":
            given = {name: value for name, value in fields.items() if value and name != "ignore"}
            draft.entries[path] = given | {"source": reply.request.source}
    return draft


def learn_ignored(reply: Reply, catalog: Catalog, used: Collection[str], draft: Draft) -> None:
    if not reply.request.inputs["notes"]:
        return  # a guess is no reason to hide a table
    source, patterns = reply.request.source, reply.content.get("ignore")
    for pattern in map(str, patterns if isinstance(patterns, list) else []):
        names = tables_named(pattern, catalog)
        if needed := [name for name in names if name in used]:
            draft.skip(f"{source}, ignoring {pattern}", f"{needed[0]} is in use")
        elif names:
            draft.add(("tables", pattern), source, ignore=True)


def _tables_text(tables: Sequence[Table], catalog: Catalog, room: int) -> str:
    """As many tables in full as fit, then the names of the rest."""
    detailed = within([table_text(table) for table in tables], int(room * 0.9))
    return f"{detailed}\n\n{outline(catalog, detailed, room - len(detailed))}".strip()


def _used_columns(table: Table) -> int:
    return len(table_text(table).splitlines())


def _relevant_first(texts: Sequence[str], tables: Sequence[Table]) -> list[str]:
    return sorted(texts, key=lambda text: not any(table.local in text for table in tables))


def _paragraphs(text: str, longest: int) -> list[str]:
    found = re.split(r"\n\s*\n", text)
    return ["\n".join(part) for p in found for part in batches(_lines(p, longest), len, longest)]


def _lines(paragraph: str, longest: int) -> list[str]:
    lines = paragraph.splitlines()
    return [
        line[start : start + longest] for line in lines for start in range(0, len(line), longest)
    ]
