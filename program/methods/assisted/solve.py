"""Write and repair a small model's queries until one answers the question."""

from dataclasses import dataclass, field, replace

from sorgu.errors import RefusedError
from sorgu.methods import steps
from sorgu.methods.assisted import decline, prompt, shorthand
from sorgu.methods.assisted.candidate import Candidate
from sorgu.methods.assisted.guide_bonuses import plan
from sorgu.methods.assisted.run_candidates import Trial
from sorgu.methods.model import Model
from sorgu.methods.published import earlier_lines
from sorgu.outcome import NO_ROWS, OFF_TOPIC, Outcome
from sorgu.question import Question
from sorgu.retrievers.linker.linker import Linker
from sorgu.task import Task

_OFF_TOPIC_IF_FAILED = 0.3
_REPAIRS = 1  # two searches try more queries than four single replies would


def answer(question: Question, model: Model) -> Outcome:
    model = replace(model, prompts=prompt.shipped_prompts())
    question, task = linked(question)
    outcome = decline.before_asking(task)
    if not outcome:
        english = prompt.translation(question, task, model)
        solver = _Solver(question, task, model, prompt.inputs(question, task, model, english))
        outcome = decline.after_asking(task, solver.solve())
        tried = [a for a in solver.attempts if not a.revised or a is outcome.chosen]
        outcome = replace(outcome, attempts=list(tried), english=english)
    found = question.found
    return replace(outcome, found=found, context=found.context, follows_up=question.follows_up)


def inputs(question: Question, model: Model) -> dict[str, str]:
    english = question.english
    question, task = linked(replace(question, english=""))
    return prompt.inputs(question, task, model, english)


def prepare(question: Question, model: Model) -> None:
    linked(question)


def linked(question: Question) -> tuple[Question, Task]:
    """The question's links; with the earlier turns, if it does not seem to stand alone."""
    linker, notes = question.index.retriever, question.notes
    assert isinstance(linker, Linker)
    links = question.found.links
    if earlier_lines(question) and links and not links.stands_alone:
        question, notes = replace(question, follows_up=True), notes + earlier_lines(question)
    return question, Task(
        question.text, "\n".join(notes), question.database, linker, question.found
    )


@dataclass
class _Solver:
    question: Question
    task: Task
    model: Model
    inputs: dict[str, str]
    attempts: list[Candidate] = field(default_factory=list)

    def solve(self) -> Outcome:
        settings = self.question.settings
        trial = Trial(self.question.database, settings, self.task)
        faulty: list[Candidate] = []  # the best of each round
        for _ in range(min(settings.repairs, _REPAIRS) + 1):
            tried = trial.attempts(self._ask(faulty))
            self.attempts += tried
            if tried[0].error and tried[0].error.final:
                return Outcome("declined", tried[0].problem)
            if tried[0].written.startswith("NONE"):
                return Outcome("declined", OFF_TOPIC)
            best = trial.best(tried)
            if not best.problem:
                return Outcome("answered", chosen=best, confidence=best.confidence)
            if best.usage and best.problem == NO_ROWS:
                return Outcome("empty", NO_ROWS, best, confidence=best.confidence)
            faulty.append(best)
        if self.task.links.on_topic < _OFF_TOPIC_IF_FAILED:
            return Outcome("declined", OFF_TOPIC)
        last = faulty[-1]
        refused = isinstance(last.error, RefusedError)
        return Outcome("declined" if refused else "failed", last.problem, last)

    def _ask(self, faulty: list[Candidate]) -> list[Candidate]:
        question, demos = self.question, None
        if question.settings.mend and not faulty:
            demos = [shorthand.demo(demo) for demo in self.model.prompt("generate").demos]
        dialect = prompt.dialect(question)
        options = steps.ONLY_A_QUERY | {"guide": plan(self.task, question.settings)}
        replies = steps.write_sql(
            question,
            self.model,
            self.inputs,
            faulty,
            dialect=dialect,
            demos=demos,
            engine_options=options,
        )
        candidates = [Candidate(**vars(steps.as_attempt(reply, dialect))) for reply in replies]
        if question.settings.mend:
            for candidate in candidates:
                candidate.sql = shorthand.translate(candidate.sql, question.database.dialect)
        return candidates
