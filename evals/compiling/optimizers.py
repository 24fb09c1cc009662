"""Run one of DSPy's optimisers on the program."""

import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import dspy

from sorgu import methods
from sorgu.compiled import predictor_of
from sorgu.database.secrets import screened_text
from sorgu.errors import InputError, MissingExtraError
from sorgu.evals.compiling.demos import demo_metric
from sorgu.evals.compiling.feedback import score_with_feedback
from sorgu.evals.compiling.holdout import Examples, split
from sorgu.evals.compiling.labelled import compile_labelled
from sorgu.evals.compiling.rounds import in_rounds
from sorgu.evals.experiment import threads_for
from sorgu.evals.metrics import check_rule
from sorgu.models.batch import BatchLM
from sorgu.models.failures import model_errors
from sorgu.pipeline import TextToSQL

OPTIMIZERS = ("bootstrap", "mipro", "gepa", "labelled")
_CANDIDATES = 4  # MIPROv2's sets of demos, and its instructions
_CHECKED_SHARE = 0.4  # of the questions, on which MIPROv2 and GEPA compare their candidates
_FEWEST_PASSES = 4  # over those questions, which the budget must allow
_REFLECTED = 6  # questions whose feedback GEPA reads at a time


@dataclass(frozen=True)
class Recipe:
    optimizer: str
    teacher: dspy.BaseLM | None = None
    demos: int = 50
    budget: int = 150  # about how many answers the optimiser may try
    rule: str = "spider"

    def __post_init__(self) -> None:
        check_rule(self.rule)
        if self.optimizer not in OPTIMIZERS:
            raise InputError(
                f"There is no optimizer {self.optimizer!r}: choose from {', '.join(OPTIMIZERS)}."
            )
        if self.optimizer == "mipro" and not find_spec("optuna"):  # DSPy finds out much later
            raise MissingExtraError("optimize", "MIPROv2")

    def expected_calls(self, questions: int) -> int:
        """With one call for each answer; a repair or a translation adds to it."""
        if self.optimizer == "labelled":
            return 0
        if self.optimizer == "bootstrap":
            return min(questions, self.budget)
        return self.budget + _CANDIDATES


def compile_program(program: TextToSQL, examples: Examples, recipe: Recipe) -> TextToSQL:
    """A compiled copy of `program`. Raises `PendingError` while a batch's replies are missing."""
    examples = [example for example in examples if not _holds_secret(example)]
    if recipe.optimizer == "labelled":
        return compile_labelled(program, examples[: recipe.demos])
    student, model = program.deepcopy(), program.current_model()
    # The teacher is asked as the student would be, so that its demos suit the student.
    student.method = methods.method_name(program.method, program.settings, model)
    teacher = recipe.teacher or model.lm
    run = {"bootstrap": _bootstrap, "mipro": _mipro, "gepa": _gepa}[recipe.optimizer]
    with dspy.context(lm=model.lm), model_errors(teacher), in_rounds(), redirect_stdout(sys.stderr):
        compiled = run(student, examples, recipe, teacher)
    for new, old in zip(compiled.predictors(), program.predictors(), strict=True):
        new.demos = new.demos or old.demos  # a stage that never ran keeps what it had
    compiled.method = program.method
    return compiled


def _bootstrap(
    student: TextToSQL, examples: Examples, recipe: Recipe, teacher: dspy.BaseLM
) -> TextToSQL:
    optimizer = dspy.BootstrapFewShot(**_demo_options(student, recipe, teacher, recipe.demos))
    return optimizer.compile(student, trainset=examples[: recipe.budget])


def _mipro(
    student: TextToSQL, examples: Examples, recipe: Recipe, teacher: dspy.BaseLM
) -> TextToSQL:
    train, checks = _train_and_checks(examples, recipe)
    taught = recipe.budget // (2 * _CANDIDATES)  # half of the budget goes on the sets of demos
    optimizer = dspy.MIPROv2(
        **_demo_options(student, recipe, teacher, max(1, min(recipe.demos, taught))),
        prompt_model=teacher,
        auto=None,
        num_candidates=_CANDIDATES,
        num_threads=threads_for(dspy.settings.lm),
    )
    compiled = optimizer.compile(
        _OnlyGenerate(student),
        trainset=train[: 2 * taught + 1],
        valset=checks,
        num_trials=max(2, recipe.budget // 2 // len(checks)),
        minibatch=False,
        # These would show the teacher sorgu's source, and each question's database URL.
        program_aware_proposer=False,
        data_aware_proposer=False,
    )
    compiled.program._compiled = False
    return compiled.program


def _gepa(
    student: TextToSQL, examples: Examples, recipe: Recipe, teacher: dspy.BaseLM
) -> TextToSQL:
    train, checks = _train_and_checks(examples, recipe)
    optimizer = dspy.GEPA(
        partial(score_with_feedback, recipe.rule),
        max_metric_calls=recipe.budget,
        reflection_lm=teacher,
        reflection_minibatch_size=min(len(train), max(_REFLECTED, len(checks))),
        component_selector=lambda *_, **__: [_generate_name(student)],
        num_threads=threads_for(dspy.settings.lm),
    )
    return optimizer.compile(student, trainset=train, valset=checks)


def _train_and_checks(examples: Examples, recipe: Recipe) -> tuple[Examples, Examples]:
    train, checks = split(examples, _CHECKED_SHARE)
    return train, checks[: max(1, recipe.budget // (2 * _FEWEST_PASSES))]


def _demo_options(
    student: TextToSQL, recipe: Recipe, teacher: dspy.BaseLM, demos: int
) -> dict[str, Any]:
    waits = isinstance(teacher, BatchLM) or isinstance(dspy.settings.lm, BatchLM)
    return {
        "metric": demo_metric(student, recipe.rule),
        "metric_threshold": 1.0,
        "teacher_settings": {"lm": teacher},
        "max_bootstrapped_demos": demos,
        "max_labeled_demos": 0,  # an example lacks the predictors' inputs
        # The program raises only when it cannot work at all, or a reply is pending.
        "max_errors": sys.maxsize if waits else 1,
    }


def _holds_secret(example: dspy.Example) -> bool:
    """Such as an identity number that someone typed, which a demo would pass on to everyone."""
    text = f"{example.question} {example.get('hint')} {example.get('history')} {example.query}"
    return screened_text(text) != text


def _generate_name(program: TextToSQL) -> str:
    wanted = predictor_of(program, "generate")
    return next(name for name, predictor in program.named_predictors() if predictor is wanted)


class _OnlyGenerate(dspy.Module):
    """Hides the stages that seldom run, for which MIPROv2 would spend most of its trials."""

    def __init__(self, program: TextToSQL) -> None:
        super().__init__()
        self.program, self.generate = program, program.generate
        program._compiled = True  # DSPy's mark for a module that optimisers must leave alone

    def forward(self, **inputs: Any) -> dspy.Prediction:
        return self.program(**inputs)
