"""Compile the program from gold SQL, with no model call. This is how the default is made."""

from collections.abc import Sequence
from dataclasses import replace

import dspy

from sorgu import prompt
from sorgu.pipeline import TextToSQL
from sorgu.retrievers.language import language
from sorgu.signatures import MAY_DECLINE, GenerateSQL, LinkSchema, RepairSQL, Translate


def compile_labelled(program: TextToSQL, examples: Sequence[dspy.Example]) -> TextToSQL:
    """Make each example a demo, with the very inputs that the pipeline would build for it."""
    compiled = program.reset_copy()
    signatures: list[type[dspy.Signature]] = [Translate, LinkSchema, GenerateSQL, RepairSQL]
    for predictor, signature in zip(compiled.predictors(), signatures, strict=True):
        predictor.signature = signature
        if "sql" in signature.output_fields and compiled.settings.link_words:
            instructions = f"{signature.instructions} {MAY_DECLINE}"
            predictor.signature = signature.with_instructions(instructions)
    for example in examples:
        case = compiled.case(**example.inputs())
        if example.get("english") and language(case.question) != "en":
            words = case.task.links.gloss if case.task else ""
            demo = dspy.Example(question=case.question, words=words, english=example.english)
            compiled.translate.demos.append(demo)
            case = replace(case, english=example.english * compiled.settings.translate)
        tables = [case.index.catalog[name] for name in case.found.context]
        inputs = prompt.inputs(case, tables, compiled.model.lm(), without=example.query)
        compiled.generate.demos.append(dspy.Example(**inputs, sql=example.query))
    return compiled
