"""Lay a conversation out as a model's own template does, with its thinking turned off."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import jinja2
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from sorgu.models.failures import ModelFailedError

# A template that has no switch for thinking ends on a key; its value leads on to the answer.
_TO_THE_ANSWER = {
    "<think>": "\n</think>\n\n",
    "<|start|>assistant": "<|channel|>final<|message|>",
}


class Piece(NamedTuple):
    text: str
    is_markup: bool  # only in the template's own text is a control token more than its letters


class ChatTemplate:
    def __init__(self, source: str, *, first_token: str, last_token: str) -> None:
        try:
            self._format = Jinja2ChatFormatter(source, eos_token=last_token, bos_token=first_token)
            self._render(["user"])
        except (jinja2.TemplateError, ValueError) as error:
            raise ModelFailedError(
                f"The model's chat template cannot be used: {error}.", "model_file"
            ) from None
        try:
            self._takes_system = _slot(0) in self._render(["system", "user"])
        except (jinja2.TemplateError, ValueError):
            self._takes_system = False

    def pieces(self, messages: Sequence[tuple[str, str]]) -> list[Piece]:
        """The prompt for (role, text) pairs, up to where the model's answer starts."""
        if messages[0][0] == "system" and not self._takes_system:
            (_, instructions), (role, text), *rest = messages
            messages = [(role, f"{instructions}\n\n{text}"), *rest]
        layout = self._render([role for role, _ in messages])
        for ending, bridge in _TO_THE_ANSWER.items():
            if layout.rstrip().endswith(ending):
                layout += bridge
        # Splitting by a group leaves the markup at even places and the slots at odd ones.
        parts = re.split("\0(\\d+)\0", layout)
        return [
            Piece(messages[int(part)][1], is_markup=False)
            if place % 2
            else Piece(part, is_markup=True)
            for place, part in enumerate(parts)
        ]

    def _render(self, roles: list[str]) -> str:
        """The template's text, with a numbered slot for each message."""
        slots = [{"role": role, "content": _slot(number)} for number, role in enumerate(roles)]
        return self._format(messages=slots, enable_thinking=False).prompt  # type: ignore[arg-type]


def _slot(number: int) -> str:
    return f"\0{number}\0"
