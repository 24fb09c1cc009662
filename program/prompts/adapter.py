"""Prompts that a small model can follow: labelled inputs, and one bare output."""

import re
from typing import Any

import dspy
from dspy.adapters.base import Prompt
from dspy.lm15 import Message, Response

from sorgu.models.choose import is_local, model_errors, window
from sorgu.models.local import MAX_TOKENS
from sorgu.sql.extract import extract_sql, without_reasoning
from sorgu.sql.names import dialect_title

_TOKEN = re.compile(r"[A-Za-z]{1,4}|[^ ]")


def estimate_tokens(text: str) -> int:
    """A high estimate, for any tokenizer: digits, marks and bytes past ASCII count one each."""
    return len(_TOKEN.findall(text)) + len(text.encode(errors="replace")) - len(text)


class CompactAdapter(dspy.Adapter):
    """For signatures with one output.

    Each completion also says whether it is `complete`, and a beam gives its `logprob`.
    """

    def __init__(self, dialect: str = "sqlite") -> None:
        super().__init__()
        self.dialect = dialect

    def __call__(
        self,
        lm: dspy.BaseLM,
        lm_kwargs: dict[str, Any],
        signature: type[dspy.Signature],
        demos: list[dict[str, Any]],
        inputs: dict[str, Any],
    ) -> list[dict[str, Any]]:
        [output] = signature.output_fields
        options = dict(lm_kwargs)
        if "max_completion_tokens" in lm.kwargs:  # DSPy's mark of a model with fixed temperature
            options.pop("temperature", None)
        elif lm.kwargs.get("temperature") is None:
            options.setdefault("temperature", 0.0)
        if is_local(lm):
            options["topic"] = signature.instructions
            options["stop"] = [";\n", "```"] if output == "sql" else ["\n"]
            if output == "sql":  # left alone, a small model carries on with the schema
                options["openings"] = ["SELECT", "WITH"]
        room = window(lm) - MAX_TOKENS - estimate_tokens(signature.instructions)
        room -= estimate_tokens(_inputs(signature, inputs))
        fitting = []
        for demo in reversed(demos):  # the last demos are the most relevant
            if output in demo and all(map(demo.get, _required(signature))):
                room -= estimate_tokens(_inputs(signature, demo) + str(demo[output])) + 10
                fitting += [demo] * (room > 0)
        with model_errors(lm):
            return super().__call__(lm, options, signature, fitting[::-1], inputs)

    def format(
        self, signature: type[dspy.Signature], demos: list[dict[str, Any]], inputs: dict[str, Any]
    ) -> Prompt:
        [output] = signature.output_fields
        messages = []
        for demo in demos:
            messages += [Message.user(_inputs(signature, demo)), Message.assistant(demo[output])]
        messages.append(Message.user(_inputs(signature, inputs)))
        system = " ".join(signature.instructions.split())
        if output == "sql" and self.dialect != "sqlite":  # so one compiled program serves all
            title = dialect_title(self.dialect)
            system = system.replace("SQLite", title)
            system += f" Write {title}'s SQL." * (title not in system)
        return Prompt(system=system, messages=tuple(messages))

    def parse(self, signature: type[dspy.Signature], completion: str) -> dict[str, Any]:
        [output] = signature.output_fields
        if output == "sql":
            return {output: extract_sql(completion, self.dialect)}
        text = re.sub(rf"(?i)^{output}:|</?{output}>", "", without_reasoning(completion))
        return {output: " ".join(text.split())}

    def _call_postprocess(
        self,
        processed_signature: type[dspy.Signature],
        original_signature: type[dspy.Signature],
        responses: list[Response],
    ) -> list[dict[str, Any]]:
        # The one place where DSPy shows an adapter why a reply ended.
        return [
            self.parse(original_signature, text)
            | {"complete": response.finish_reason != "length", "logprob": logprob}
            for response in responses
            for text, logprob in (response.provider_data or {}).get("beams")
            or [(response.text or "", None)]
        ]


def _required(signature: type[dspy.Signature]) -> list[str]:
    return [name for name, field in signature.input_fields.items() if field.is_required()]


def _inputs(signature: type[dspy.Signature], values: dict[str, Any]) -> str:
    lines = []
    for name in signature.input_fields:
        if text := str(values.get(name) or ""):
            lines.append(_label(name) + ("\n" if "\n" in text else " ") + text)
    return "\n".join([*lines, *map(_label, signature.output_fields)])


def _label(name: str) -> str:
    return "SQL:" if name == "sql" else f"{name.replace('_', ' ').capitalize()}:"
