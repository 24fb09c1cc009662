"""Call the program's predictors, whichever module, adapter and model the user gave them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import dspy
from dspy.lm15 import Response
from dspy.utils.callback import BaseCallback
from dspy.utils.exceptions import AdapterParseError

from sorgu.compiled import SHIPPED_INSTRUCTIONS, Prompt, predictor_of
from sorgu.methods.demos import chosen_demos
from sorgu.models.calling import call_model
from sorgu.models.profile import ModelProfile, model_profile
from sorgu.prompts.adapter import CompactAdapter
from sorgu.sql.extract import without_reasoning
from sorgu.sql.names import dialect_title

_OUTPUTS = {"translate": "english", "link": "columns", "generate": "sql", "repair": "sql"}


@dataclass(frozen=True)
class Reply:
    text: str  # without reasoning or an adapter's marks
    is_complete: bool = True  # the output limit did not cut it


@dataclass(frozen=True)
class Model:
    """A model as a method sees it. A stage is translate, link, generate or repair."""

    program: dspy.Module  # has a predictor for each stage
    lm: dspy.BaseLM
    window: int | None = None  # the user's, in place of the profile's
    # A method's own instructions and demos, for the stages that nobody has compiled.
    prompts: Mapping[str, Prompt] = field(default_factory=dict)

    @cached_property
    def profile(self) -> ModelProfile:
        """Kept for the question, since a server that did not describe itself is asked anew."""
        return model_profile(self.lm, self.window)

    def prompt(self, stage: str) -> Prompt:
        """The instructions and demos that `stage` would be asked with."""
        predictor = predictor_of(self.program, stage)
        instructions, demos = predictor.signature.instructions, predictor.demos
        if stage in self.prompts:
            demos = demos or self.prompts[stage].demos
            if instructions == SHIPPED_INSTRUCTIONS[stage]:
                instructions = self.prompts[stage].instructions
        return Prompt(instructions, demos)

    def ask(
        self,
        stage: str,
        inputs: Mapping[str, str],
        *,
        dialect: str = "sqlite",
        demos: Sequence[Any] | None = None,
        config: Mapping[str, Any] | None = None,
        engine_options: Mapping[str, Any] | None = None,
        untraced: Sequence[str] = (),
    ) -> Reply:
        """Only an embedded model gets `engine_options`. No demo holds the inputs in `untraced`."""
        predictor, prompt = predictor_of(self.program, stage), self.prompt(stage)
        lm = predictor.lm or self.lm
        profile = model_profile(lm, self.window)
        signature = predictor.signature
        instructions = prompt.instructions
        if _OUTPUTS[stage] == "sql":
            instructions = _for_dialect(instructions, dialect, is_input="dialect" in inputs)
        if instructions != signature.instructions:
            signature = signature.with_instructions(instructions)
        adapter = _adapter(signature)
        options = _options(config or {}, predictor, profile)
        if profile.embedded:
            options["topic"] = instructions
            if isinstance(adapter, CompactAdapter):  # under another, a reply is more than SQL
                options |= engine_options or {}
        demos = chosen_demos(prompt.demos if demos is None else demos, signature, inputs, profile)
        module, listener = getattr(self.program, stage), _LastResponse()

        def call(lm: dspy.BaseLM) -> str:
            callbacks = [*dspy.settings.callbacks, listener]
            with dspy.context(lm=lm, adapter=adapter, callbacks=callbacks):
                try:
                    reply = module(
                        **inputs, signature=signature, demos=demos, config=options, lm=lm
                    )
                except AdapterParseError as error:  # bare SQL is understood under any adapter
                    return error.lm_response
            _leave_out_of_trace(untraced, predictor)
            return str(reply[_OUTPUTS[stage]] or "")

        return _reply(call_model(lm, profile, call), _OUTPUTS[stage], listener.response)


class _LastResponse(BaseCallback):
    """A prediction does not say why its reply ended."""

    response: Response | None = None

    def on_lm_end(self, call_id: str, outputs: Any, exception: Exception | None = None) -> None:
        if isinstance(outputs, Response):
            self.response = outputs


def _adapter(signature: type[dspy.Signature]) -> dspy.Adapter:
    """The user's; DSPy's default where a listener or a second output needs marks; else ours."""
    if dspy.settings.adapter:
        return dspy.settings.adapter
    if dspy.settings.stream_listeners or len(signature.output_fields) > 1:
        return dspy.XMLAdapter(use_json_adapter_fallback=False)  # bare SQL needs no second call
    return CompactAdapter()


def _for_dialect(instructions: str, dialect: str, *, is_input: bool) -> str:
    """Lets a program that was compiled on SQLite serve every engine."""
    if dialect == "sqlite":
        return instructions
    title = dialect_title(dialect)
    instructions = instructions.replace("SQLite", title)
    if is_input or title in instructions:
        return instructions
    return f"{instructions} Write {title}'s SQL."


def _options(
    config: Mapping[str, Any], predictor: dspy.Predict, profile: ModelProfile
) -> dict[str, Any]:
    """The profile's, under the user's, under `config`. A model may refuse any temperature."""
    options = dict(config)
    if not profile.takes_temperature:
        options.pop("temperature", None)
    return {**profile.options, **predictor.config, **options}


def _leave_out_of_trace(names: Sequence[str], predictor: dspy.Predict) -> None:
    """Optimisers make demos of the trace, and show it to the model that rewrites instructions."""
    for traced, inputs, _ in (dspy.settings.trace or [])[-1:]:
        if traced is predictor:
            for name in names:
                inputs.pop(name, None)


def _reply(text: str, output: str, response: Response | None) -> Reply:
    marks = rf"(?i)\A{output}:|</?{output}>|\[\[ ## (?:{output}|completed) ## \]\]"
    is_complete = not response or response.finish_reason != "length"
    return Reply(re.sub(marks, "", without_reasoning(text)).strip(), is_complete)
