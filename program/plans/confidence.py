"""How likely the best plan is to be right, and which words it did not understand."""

from sorgu.plans.defaults import void_rows
from sorgu.plans.features import shape_of, shows_a_name
from sorgu.plans.fields import Role
from sorgu.plans.mentions import WELL_NAMED
from sorgu.plans.plan import Function, Plan, Test
from sorgu.plans.planner import Query
from sorgu.plans.reading import Features

_UNDERSTOOD = 0.42  # the fit at which a word names something that the plan reads
# Left over, these cues change what is asked. The others only colour it.
_BINDING_CUES = frozenset(
    "average maximum minimum most fewest more less percent share change times running "
    "never not except blank per ascending descending or both day week month quarter year hour "
    "each minute second trend first last same rose fell clock subtract multiply plus".split()
)
_ON_TOPIC, _ON_TOPIC_BY_A_GUESS = 0.4, 0.5
_UNSAID = ("implied", "unsaid", "void", "table sum", "unstored")


def unexplained(query: Query) -> list[int]:
    """The positions of the words that bear on the question and play no part in the plan."""
    tokens = query.reading.sentence.tokens
    plan, positions = query.candidate.plan, []
    binding = set(_BINDING_CUES)
    if not plan.aggregates:
        binding.add("count")
    if query.reading.follows_another and not query.candidate.follows_up:
        binding |= {"those", "continues"}
    if not shows_a_name(plan):
        binding.add("who")
    if not plan.shown:
        binding |= {"which", "when"}
    if not plan.shown and not plan.contrast:
        binding |= {"versus", "by"}
    elif not plan.limit:
        binding.remove("each")
    for position, features in query.candidate.left.items():
        token = tokens[position]
        loose = max(fit for name, fit in features.items() if name.endswith("/loose"))
        if loose >= _UNDERSTOOD and not token.negative:
            continue
        is_colour = token.cues and ("filler" in token.cues or not token.cues & binding)
        if token.negative or not is_colour or "left period/" in features:
            positions.append(position)
    return positions


def unknown_words(query: Query) -> list[str]:
    sentence = query.reading.sentence
    return [sentence.text[slice(*sentence.tokens[p].word.span)] for p in unexplained(query)]


def is_on_topic(query: Query) -> bool:
    """Whether any word names something in the database, or the question continues one that did."""
    names = any(
        m.fit >= (_ON_TOPIC_BY_A_GUESS if m.guessed else _ON_TOPIC) for m in query.reading.mentions
    )
    return names or query.candidate.follows_up


def is_understood(query: Query) -> bool:
    """A verb such as "getiren" may go unexplained. A noun, a number or a negation may not.

    Nor may a stored value be only a guess at what a word means.
    """
    tokens = query.reading.sentence.tokens
    if any(piece.kind == "value" and piece.has("guessed") for piece in query.candidate.pieces):
        return False
    if not all(span for _, span in query.reading.sentence.quotes):  # "%" has no word to leave
        return False
    return all(tokens[p].is_verb and not tokens[p].negative for p in unexplained(query))


def misses_empty_groups(plan: Plan) -> bool:
    """Customers with at most two invoices include those with none, who make no group."""
    is_capped = (t.test in (Test.BELOW, Test.AT_MOST) for t in plan.thresholds)
    return any(is_capped) and any(show.field.table != plan.root for show in plan.shown)


def gist(plan: Plan) -> tuple[object, ...]:
    """What two plans share if they differ only in the columns that they list."""
    grouping = frozenset(show.field.table for show in plan.shown) if plan.aggregates else None
    rows = (
        frozenset(plan.filters + plan.both),
        frozenset(plan.related),
        plan.thresholds,
        plan.portion,
    )
    figures = frozenset(plan.aggregates), plan.arithmetic, plan.contrast, plan.per
    return plan.root, grouping, rows, figures, plan.order, plan.limit


def _adds_void_rows(query: Query) -> bool:
    """Firms differ on whether cancelled and deleted rows count, unless a glossary says."""
    plan, schema = query.candidate.plan, query.reading.schema
    tested = {one.field for one in plan.filters} | plan.waived
    for table in {plan.root, schema.dated_table(plan.root)}:
        is_open = any(void.field not in tested for _, void in void_rows(schema, table))
        if is_open and not schema.glossary.rules_for([table]):
            return any(measure.function == Function.SUM for measure in plan.aggregates)
    return False


def _has_other_amounts(query: Query) -> bool:
    plan, schema = query.candidate.plan, query.reading.schema
    is_money = any(m.field and m.field.role == Role.AMOUNT for m in plan.aggregates)
    return is_money and len(schema.with_role(plan.root, Role.AMOUNT)) > 1


def evidence(query: Query) -> Features:
    """What the plan itself tells of its chance, apart from how its rivals score."""
    candidate, reading = query.candidate, query.reading
    tokens, left = reading.sentence.tokens, unexplained(query)
    said = [piece for piece in candidate.pieces if piece.words]
    verbs = [
        position for position in left if tokens[position].is_verb and not tokens[position].negative
    ]
    weakest = min((piece.fit for piece in said), default=0.0)
    return {
        "all explained": float(not left),
        "words left": min(len(left) - len(verbs), 4),
        "verbs left": min(len(verbs), 3),
        "names left": min(sum(reading.best_fit[p] >= WELL_NAMED for p in left), 2),
        "cues left": min(sum(bool(tokens[p].cues) for p in left), 2),
        "proper left": float(
            any(tokens[p].proper or tokens[p].word.text[0].isdigit() for p in left)
        ),
        "negative left": float(any(tokens[p].negative for p in left)),
        "loosely explained": min(
            sum(not tokens[p].cues for p in candidate.left if p not in left), 4
        ),
        "weakest fit": weakest,
        "guessed": min(sum("guessed" in piece.features for piece in said), 2),
        "unsaid": sum(any(word in piece.kind for word in _UNSAID) for piece in candidate.pieces),
        "pieces": len(said) / 4,
        "length": len(tokens) / 10,
        "sentences": float(tokens[-1].clause > 0),
        "tables": candidate.whole.get("tables", 0.0) / 2,
        "root said": candidate.whole.get("root said", 0.0),
        "word in two senses": candidate.whole.get("word in two senses", 0.0),
        "follows up": float(candidate.follows_up),
        "adds beside a metric": candidate.whole.get("adds beside a metric", 0.0),
        "adds what a metric defines": candidate.whole.get("adds what a metric defines", 0.0),
        "adds void rows": float(_adds_void_rows(query)),
        "other amounts": float(_has_other_amounts(query)),
        "value has other homes": float(
            any("value/in the smallest table" in piece.features for piece in said)
        ),
        "term ignored": candidate.whole.get("term ignored", 0.0),
        "firm's terms": float(any("metric" in piece.kind for piece in candidate.pieces)),
        f"shape {shape_of(candidate.plan)}": 1.0,
    }
