"""Compile the program from gold SQL, with no model call."""

from collections.abc import Sequence
from dataclasses import replace

import dspy

from sorgu import methods
from sorgu.compiled import predictor_of
from sorgu.evals.compiling.demos import reply_for, with_tables
from sorgu.pipeline import TextToSQL

_TRANSLATIONS = 6  # demos; translating is one skill, while each query's shape needs its own


def compile_labelled(program: TextToSQL, examples: Sequence[dspy.Example]) -> TextToSQL:
    """Make each example a demo, with the very inputs that the program would build for it."""
    compiled, model = program.deepcopy(), program.current_model()
    method = methods.choose(program.method, program.settings, model)
    translations, queries = [], []
    for example in examples:
        question = program.read(**example.inputs())
        if example.get("english") and question.language != "en":
            translations.append(dspy.Example(question=question.text, english=example.english))
            if program.settings.translate:
                question = replace(question, english=example.english)
        inputs = with_tables(method.inputs(question, model), question, example.query)
        queries.append(dspy.Example(**inputs, sql=reply_for(example.query, bool(question.history))))
    if translations:
        predictor_of(compiled, "translate").demos = translations[:_TRANSLATIONS]
    predictor_of(compiled, "generate").demos = queries
    return compiled
