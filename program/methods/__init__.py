"""The three ways of answering. Nothing outside this folder asks which one is running."""

from typing import Protocol

from sorgu.compiled import Prompt
from sorgu.errors import InputError
from sorgu.methods import assisted, direct, published
from sorgu.methods.model import Model
from sorgu.methods.recall import recall
from sorgu.outcome import Outcome
from sorgu.question import Question
from sorgu.settings import Settings, preset_settings


class Method(Protocol):
    def answer(self, question: Question, model: Model) -> Outcome: ...

    def inputs(self, question: Question, model: Model) -> dict[str, str]:
        """What the predictor that writes SQL is given, and so the inputs of a demo."""

    def prepare(self, question: Question, model: Model) -> None:
        """Build whatever is kept from one question to the next. Calls no model."""


METHODS: dict[str, Method] = {"published": published, "direct": direct, "assisted": assisted}


def answer(question: Question, model: Model, name: str | None) -> Outcome:
    """A remembered query if one fits, and otherwise the answer of the method for this model."""
    if outcome := recall(question):
        return outcome
    method = choose(name, question.settings, model)
    # A CPU takes many seconds over what a sure plan answers at once.
    may_plan = name is None and method is direct and model.profile.embedded and not question.hint
    outcome = assisted.sure_plan(question) if may_plan else None
    return outcome or method.answer(question, model)


def prepare(question: Question, model: Model, name: str | None) -> None:
    """Do what the first question would wait for: whatever indexing its method needs."""
    if not question.index.warm:
        choose(name, question.settings, model).prepare(question, model)
        question.index.warm = True


def choose(name: str | None, settings: Settings, model: Model) -> Method:
    return METHODS[method_name(name, settings, model)]


def method_name(name: str | None, settings: Settings, model: Model) -> str:
    """The method that the user named, else the one that the settings and the model call for."""
    check_method(name, settings)
    if not settings.link_words:
        return "published"
    return name or ("direct" if model.profile.capable else "assisted")


def check_method(name: str | None, settings: Settings) -> None:
    if name is None:
        return
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}: choose from {', '.join(METHODS)}.")
    if name == "published" and settings.link_words:
        raise InputError("The method 'published' needs a preset's settings, with link_words off.")
    if name != "published" and not settings.link_words:
        raise InputError(f"A preset is the published method, so it cannot take method={name!r}.")


def settings_for(name: str | None, preset: str | None) -> Settings:
    """The published method, named without a preset, is its better variant."""
    return preset_settings(preset or ("enriched" if name == "published" else None))


def starting_prompts(settings: Settings) -> dict[str, Prompt]:
    """Those that replace the signatures' own, so that an optimiser starts from the right text."""
    return {} if settings.link_words else published.PROMPTS
