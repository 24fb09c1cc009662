"""A conversation in a terminal: questions, follow-ups, and picks among an answer's choices."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from sorgu.answer import Answer
from sorgu.errors import InputError, SorguError
from sorgu.message import Message
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.language.detect import language

_EXIT = ("exit", "quit")
_REMEMBER = ("remember", "hatırla")
_ANSWERED = ("answered", "empty")
_KEPT_ANSWERS = 10
_YES = ("y", "yes", "e", "evet")

_PICK = Message(
    "Pick 1-{last}, or press Enter for none: ",
    "1-{last} arasından seçin ya da geçmek için Enter'a basın: ",
)
_REMEMBER_IT = Message("Remember it? [y/N] ", "Hatırlansın mı? [e/H] ")
_REMEMBERED = Message("Remembered.", "Hatırlanacak.")
_NOTHING_TO_REMEMBER = Message(
    "There is no answer to remember: ask a question, or pick a choice.",
    "Hatırlanacak bir yanıt yok: bir soru sorun ya da seçeneklerden birini seçin.",
)


@dataclass
class Dialogue:
    program: TextToSQL
    show: Callable[[Answer], None]
    hint: str = ""
    today: str | None = None
    _answers: list[Answer] = field(default_factory=list)

    def ask_once(self, question: str, *, may_prompt: bool) -> bool:
        """Whether the question was answered. A person at a terminal is offered its choices."""
        self._ask(question)
        choices = self._answers[-1].choices
        if choices and may_prompt and sys.stdin.isatty():
            line = _read_line(self._worded(_PICK).format(last=len(choices)))
            if line and self._pick(line):
                reply = _read_line(self._worded(_REMEMBER_IT)) or ""
                if reply.lower() in _YES:
                    self._remember()
        return self._answers[-1].status in _ANSWERED

    def run(self) -> None:
        """Answer each line until `exit` or the end of the input."""
        self.program.prepare()
        while (line := _read_line("? ")) is not None and line not in _EXIT:
            try:
                if line in _REMEMBER:
                    self._remember()
                elif line and not self._pick(line):
                    self._ask(line)
            except SorguError as error:
                print(error, file=sys.stderr)

    def _ask(self, question: str) -> None:
        answer = self.program(question, hint=self.hint, history=self._answers, today=self.today)
        self._answers = [*self._answers[-_KEPT_ANSWERS:], answer]
        self.show(answer)

    def _pick(self, line: str) -> bool:
        """Whether `line` was the number of one of the last answer's choices."""
        choices = self._answers[-1].choices if self._answers else []
        if not line.isdecimal() or not 1 <= int(line) <= len(choices):
            return False
        self._answers[-1] = self._answers[-1].choose(int(line) - 1)
        self.show(self._answers[-1])
        return True

    def _remember(self) -> None:
        if not self._answers or self._answers[-1].status not in _ANSWERED:
            raise InputError(self._worded(_NOTHING_TO_REMEMBER))
        *earlier, last = self._answers
        history = earlier if last.follows_up else None
        self.program.remember(last.question, last.sql, today=self.today, history=history)
        print(self._worded(_REMEMBERED), file=sys.stderr)

    def _worded(self, message: Message) -> str:
        """In the language of the last question."""
        return message.text(language(self._answers[-1].question) if self._answers else "en")


def _read_line(prompt: str) -> str | None:
    """The next line, or None at the end. The prompt keeps off standard output."""
    if sys.stdin.isatty():
        print(prompt, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None
