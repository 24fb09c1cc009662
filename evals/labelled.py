"""Compile the program from gold SQL, with no model call. This is how the default is made."""

from collections.abc import Sequence

import dspy

from sorgu import prompt
from sorgu.models.choose import is_local
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.language.detect import language
from sorgu.signatures import MAY_DECLINE, GenerateSQL, LinkSchema, RepairSQL, Translate

_TRANSLATIONS = 6  # demos; translating is one skill, while each query's shape needs its own


def compile_labelled(program: TextToSQL, examples: Sequence[dspy.Example]) -> TextToSQL:
    """Make each example a demo, with the very inputs that the pipeline would build for it."""
    compiled = program.reset_copy()
    signatures: list[type[dspy.Signature]] = [Translate, LinkSchema, GenerateSQL, RepairSQL]
    for predictor, signature in zip(compiled.predictors(), signatures, strict=True):
        predictor.signature = signature
        if "sql" in signature.output_fields and compiled.settings.link_words:
            instructions = f"{signature.instructions} {MAY_DECLINE}"
            predictor.signature = signature.with_instructions(instructions)
    lm = compiled.model.lm()
    for example in examples:
        case = compiled.case(**example.inputs())
        if example.get("english") and language(case.question) != "en":
            words = case.task.links.gloss if case.task else ""
            demo = dspy.Example(question=case.question, words=words, english=example.english)
            compiled.translate.demos = [*compiled.translate.demos, demo][:_TRANSLATIONS]
            if compiled.settings.translate:
                case = case.translated(example.english, search=not is_local(lm))
        tables = [case.index.catalog[name] for name in case.found.context]
        inputs = prompt.inputs(case, tables, lm, without=example.query)
        inputs["question"] = prompt.bilingual(case, lm)  # shorthand halves it again
        compiled.generate.demos.append(dspy.Example(**inputs, sql=example.query))
    return compiled
