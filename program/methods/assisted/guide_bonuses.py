"""Turn a question's links into the plan that guides the embedded model's search."""

import math
from collections import defaultdict
from typing import Any

from sorgu.models.guide import name_key
from sorgu.retrievers.language.text import fold
from sorgu.settings import Settings
from sorgu.task import Task

_TRUST = 0.8  # how much the links count against the model's own log-probabilities
_KEYWORDS = {
    "at_least": [">="],
    "greater": [">"],
    "less": ["<", "<="],
    "not": ["not", "except", "!=", "<>"],
    "or": ["or", "union"],
}
_AS_SPELT = (
    "count avg sum max min distinct where group having order limit between like and intersect desc"
)


def odds(chance: float) -> float:
    """The log-odds of a chance, bounded because the links are sometimes badly wrong."""
    return math.log((chance + 0.005) / (1.02 - chance))


def plan(task: Task, settings: Settings) -> dict[str, Any]:
    """Bonuses for words, texts and numbers. With the guide off, they only say what exists."""
    links, trust = task.links, _TRUST * settings.guide
    shown: dict[str, float] = defaultdict(float)
    elsewhere: dict[str, float] = defaultdict(float)
    for pair, chance in links.columns.items():
        shown[name_key(pair[1])] += links.selected[pair]
        elsewhere[name_key(pair[1])] += max(chance - 0.8 * links.selected[pair], 0.2 * chance)
    for score in task.found.scores:
        table = task.catalog[score.table]
        name = name_key(table.local)
        elsewhere |= {fold(table.schema): 0.5} if table.qualified else {}
        # No bonus for a table: mending joins the ones that the columns need.
        elsewhere[name] = max(elsewhere[name], min(score.score, 0.5))
        if name in shown:  # a column of the same name cannot be told from the table here
            shown[name] = max(shown[name], 0.15)
    operations = links.operations
    for operation, words in ({word: [word] for word in _AS_SPELT.split()} | _KEYWORDS).items():
        for word in words:
            elsewhere[word] = max(elsewhere[word], operations[operation])  # it may name a column
            if word in shown:
                shown[word] = max(shown[word], operations[operation])
    shown["count"] = max(shown["count"], operations["shows_count"])
    shown["*"] = operations["star"]

    def bonuses(chances: dict[str, float], credit: float) -> dict[str, float]:
        # Every word costs log-probability, so without credit the search would leave too much out.
        return {word: round(trust * (odds(min(c, 1)) + credit), 2) for word, c in chances.items()}

    texts = {fold(v.value): max(1 + odds(v.score), -2) for v in reversed(task.found.values)}
    texts |= {quantity.standard: 1 for quantity in task.quantities}
    numbers = dict.fromkeys([0.0, 1.0, *task.allowed_numbers], 0.0)
    numbers |= dict.fromkeys(task.numbers, 3 * trust)
    return {
        "width": settings.candidates,
        "question": fold(f"{task.question} {task.context}"),
        "outputs": bonuses(shown, 1.2),
        "words": bonuses(elsewhere, 0.5)
        | {"asc": 0.0}
        | dict.fromkeys(["on", "inner"], -3.0 * settings.mend),
        "widths": [
            round(trust * math.log(operations[n] + 0.02) / 2, 2) for n in ("one", "two", "many")
        ],
        "texts": {text: round(trust * bonus, 2) for text, bonus in texts.items()},
        "numbers": {f"{abs(number):.15g}": bonus for number, bonus in numbers.items()},
    }
