"""Short prompts that any model can follow: labelled inputs, and one bare output."""

from collections.abc import Mapping
from typing import Any

import dspy
from dspy.adapters.base import Prompt
from dspy.lm15 import Message


class CompactAdapter(dspy.Adapter):
    """For signatures with one output, which is the whole reply. Empty inputs are left out."""

    def format(
        self, signature: type[dspy.Signature], demos: list[dict[str, Any]], inputs: dict[str, Any]
    ) -> Prompt:
        [output] = signature.output_fields
        if demos and not any(demo.get("tables") for demo in demos):
            # One description serves them all, and at the start a provider can cache it.
            demos = [{**demos[0], "tables": inputs.get("tables")}, *demos[1:]]
            inputs = {**inputs, "tables": ""}
        messages = []
        for demo in demos:
            messages += [Message.user(labelled(signature, demo)), Message.assistant(demo[output])]
        messages.append(Message.user(labelled(signature, inputs)))
        return Prompt(system=" ".join(signature.instructions.split()), messages=tuple(messages))

    def parse(self, signature: type[dspy.Signature], completion: str) -> dict[str, Any]:
        [output] = signature.output_fields
        return {output: completion.strip()}

    def format_field_with_value(self, fields_with_values: Mapping[Any, Any]) -> str:
        """A reply in this adapter's form. DSPy's DummyLM, with which users test, asks for it."""
        return str([*fields_with_values.values()][-1])


def labelled(signature: type[dspy.Signature], values: Mapping[str, Any]) -> str:
    """Each input after its label, and then the label of the output."""
    lines = []
    for name in signature.input_fields:
        text = str(values.get(name) or "")
        if text:
            gap = "\n" if "\n" in text else " "
            lines.append(f"{_label(name)}{gap}{text}")
    return "\n".join([*lines, *map(_label, signature.output_fields)])


def _label(name: str) -> str:
    return "SQL:" if name == "sql" else f"{name.replace('_', ' ').capitalize()}:"
