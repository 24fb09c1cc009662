"""The glossary's rules and terms in lines for a model, and the budget that they leave."""

from collections.abc import Collection

from sorgu.knowledge.glossary import Glossary
from sorgu.prompts.budget import estimate_tokens
from sorgu.question import Question

_TERMS_SHARE = 0.35  # of the budget
_NEAREST_TERMS = 10


def business_rules(question: Question, shown: Collection[str], budget: int) -> list[str]:
    """The glossary's rules for the tables `shown`, and its terms.

    Every term is given if they are few, since a model knows a paraphrase where matching does not.
    """
    terms = _all_terms(question, budget)
    if not terms:
        # A follow-up such as "Aylara böl" names no term of its own.
        text = " ".join([question.text, *(turn.question for turn in question.history[-1:])])
        near = question.glossary.terms_near(text, question.today)
        terms = [term.line for term in near[:_NEAREST_TERMS]]
    return list(dict.fromkeys(_rules(question.glossary, shown) + terms))


def budget_for_tables(question: Question, budget: int) -> int:
    """What the glossary leaves of `budget`, and at least half. It is the same for any question."""
    glossary = question.glossary
    lines = _rules(glossary, glossary.known_columns) + _all_terms(question, budget)
    return max(budget // 2, budget - estimate_tokens("\n".join(lines)))


def _rules(glossary: Glossary, tables: Collection[str]) -> list[str]:
    lines = [*glossary.instructions, *(rule.line for rule in glossary.rules_for(tables))]
    return lines + [
        f"Join {join.key.table} to {join.key.target} only where {join.condition}"
        for join in glossary.joins
        if join.condition and join.key.table in tables and join.key.target in tables
    ]


def _all_terms(question: Question, budget: int) -> list[str]:
    lines = [term.line for term in question.glossary.terms(question.today)]
    return lines if estimate_tokens("\n".join(lines)) <= budget * _TERMS_SHARE else []
