"""Find which tables, fields and stored values the words of a question may name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sorgu.plans.fields import NUMERIC, Field, Role
from sorgu.plans.guessing import Guesser
from sorgu.plans.lexicon import CONCEPT, CUE, Sense, lexicon
from sorgu.plans.names import Name
from sorgu.plans.schema import Cell, Schema, Target
from sorgu.plans.sentence import NOWHERE, Sentence, Span, distance
from sorgu.retrievers.found import Value
from sorgu.retrievers.language.text import lower
from sorgu.retrievers.language.words import split_words

WELL_NAMED = 0.7
WHOLE = 0.85
_NEAR_CONCEPT = 0.55
_WEAKEST = 0.2
_WEAKEST_PROPER = 0.3
_WEAKEST_GUESS = 0.4
_GUESSED_VALUE = 0.8
_PLACES = {"#city", "#province", "#district", "#region", "#location"}
_VAGUE_CUES = {"more", "less", "filler"}  # such a word is a name's head only if it stands alone
_CLOSE = 0.02
_VARIANT = 0.17  # how much worse another spelling of one value may fit
_SAME_VALUE = 0.6
_COGNATE = _OPPOSITE = 0.85
_WEAKEST_TERM = 0.6
_ADDED_UP = NUMERIC | {Role.METRIC}
_REACH = 4  # tokens between two words of one name
_FAR_WORD = 0.5  # what a word of the name counts for when it stands further off
_MOST_VALUES = 6  # that one word may stand for


@dataclass(frozen=True, kw_only=True)
class Mention:
    """`field` is None for a table, and `values` is empty unless stored values are named."""

    table: str
    field: Field | None = None
    values: tuple[object, ...] = ()
    head: Span  # the tokens of the most telling word
    words: Span  # those, and the tokens of the name's other words nearby
    fit: float  # how much of the name is said, and how surely
    strength: float = 1.0  # of the head alone
    guessed: bool = False
    negated: bool = False
    proper: bool = False
    names_last_word: bool = False  # which says what the thing is: a sale price is a price

    @property
    def target(self) -> str | Field:
        return self.field or self.table


@dataclass(frozen=True)
class _Hit:
    tokens: Span
    name_words: Span
    strength: float
    guessed: bool
    negated: bool
    is_cue: bool


def find_mentions(
    sentence: Sentence, schema: Schema, named: Iterable[Value], guess: Guesser | None
) -> list[Mention]:
    """`named` are the stored values that the question spells out whole."""
    senses = [sense for sense in sentence.senses if not sense.key.startswith(CUE)]
    in_periods = NOWHERE.union(*(span for _, span in sentence.periods if len(span) > 1))
    denials = sentence.all_of("not") if sentence.english else NOWHERE  # "no" is then no number
    senses = [sense for sense in senses if not sense.positions <= in_periods | denials]
    senses += [near for sense in senses for near in _near_senses(sense)]
    spelt = list(_spelt_out(sentence, schema, named))
    senses += _cognates(sentence, schema)
    mentions = _matches(senses, sentence, schema)
    if guess:
        settled = in_periods.union(*(m.words for m in mentions + spelt if m.fit >= WELL_NAMED))
        guesses = _guessed_senses(sentence, settled, guess)
        mentions = _matches(senses + guesses, sentence, schema) if guesses else mentions
    mentions = _merged(mentions + spelt)
    whole = [mention for mention in mentions if _is_beyond_doubt(mention, sentence)]
    mentions = [m for m in mentions if not any(_is_outdone(m, other) for other in whole)]
    mentions = [_with_count_word(mention, sentence) for mention in mentions]
    # "Satış faturası" as a named filter also names the rows of its table.
    conditions = [
        m for m in mentions if m.field and m.field.role == Role.CONDITION and m.field.is_term
    ]
    conditions = [mention for mention in conditions if mention.fit >= WELL_NAMED]
    return _merged(mentions + [replace(mention, field=None) for mention in conditions])


def _near_senses(sense: Sense) -> Iterator[Sense]:
    for key, is_opposite in lexicon().near.get(sense.key, {}).items():
        if is_opposite:
            yield replace(
                sense, key=key, strength=sense.strength * _OPPOSITE, negated=not sense.negated
            )
        else:
            yield replace(sense, key=key, strength=sense.strength * _NEAR_CONCEPT, guessed=True)


def _matches(senses: Iterable[Sense], sentence: Sentence, schema: Schema) -> list[Mention]:
    hits: dict[Name[Target], list[_Hit]] = defaultdict(list)
    for asked in senses:
        for name, stored in schema.names.by_sense.get(asked.key, ()):
            is_plain_value = (
                isinstance(name.target, Cell) and "#status" not in name.target.field.concepts
            )
            if is_plain_value and asked.guessed and asked.key.startswith(CONCEPT):
                continue  # "ciro" is near sale, but is no Sales Manager
            if (
                asked.guessed
                and isinstance(name.target, Field)
                and name.target.is_term
                and len(name.weights) > 1
            ):
                continue
            strength = asked.strength * stored.strength
            if is_plain_value and asked.guessed:
                strength *= _GUESSED_VALUE
            is_cue = bool(sentence.cues_at(min(asked.positions)) & _VAGUE_CUES)
            hit = _Hit(
                asked.positions, stored.positions, strength, asked.guessed, asked.negated, is_cue
            )
            hits[name].append(hit)
    mentions = [mention for name, found in hits.items() for mention in _of_name(name, found)]
    return [mention for mention in mentions if _is_plausible(mention, sentence)]


def _of_name(name: Name[Target], hits: list[_Hit]) -> Iterator[Mention]:
    def worth(hit: _Hit) -> float:
        return hit.strength * sum(name.weights[word] for word in hit.name_words)

    major = [word for word, weight in enumerate(name.weights) if weight == 1]
    hits.sort(key=lambda hit: (hit.is_cue, -worth(hit), -len(hit.tokens)))
    taken = NOWHERE
    for head in hits:
        if not taken.isdisjoint(head.tokens):
            continue
        said, words, total = head.name_words, head.tokens, worth(head)
        is_negated = head.negated
        for hit in sorted(
            hits,
            key=lambda h: (
                distance(h.tokens, head.tokens) > _REACH,
                -worth(h),
                distance(h.tokens, head.tokens),
            ),
        ):
            if said.isdisjoint(hit.name_words) and words.isdisjoint(hit.tokens):
                said |= hit.name_words
                if distance(hit.tokens, words) <= _REACH:
                    words |= hit.tokens
                    is_negated |= hit.negated and distance(hit.tokens, head.tokens) == 1
                    total += worth(hit)
                else:
                    total += worth(hit) * _FAR_WORD
        taken |= words
        is_whole = said.issuperset(major)
        if isinstance(name.target, Field) and not name.target.column and not is_whole:
            continue  # "müşteri cirosu" is not "müşteri başına ciro"
        is_denied = name.is_negative and is_negated
        if is_denied:
            total += name.weights[0]
        elif name.is_negative and 0 not in said:
            continue
        mention = Mention(
            table="",
            head=head.tokens,
            words=words,
            fit=name.trust * total / sum(name.weights),
            strength=head.strength,
            guessed=head.guessed,
            negated=is_negated and not is_denied,
            names_last_word=max(major, default=0) in said,
        )
        yield _aimed(mention, name.target)


def _aimed(mention: Mention, target: Target) -> Mention:
    if isinstance(target, str):
        return replace(mention, table=target)
    if isinstance(target, Field):
        return replace(mention, table=target.table, field=target)
    field, values = target.field, (target.value,)
    return replace(mention, table=field.table, field=field, values=values, proper=target.proper)


def _is_plausible(mention: Mention, sentence: Sentence) -> bool:
    if sentence.is_inside_a_phrase(mention.words):
        return False
    if mention.field and mention.values and mention.guessed:
        is_name = sentence.tokens[min(mention.head)].proper or mention.field.concepts & _PLACES
        if is_name or mention.fit < _WEAKEST_GUESS:
            return False  # to an embedder, every city is near every other
    if mention.field and mention.field.is_term:
        gaps = set(range(min(mention.words), max(mention.words))) - mention.words
        is_split = not gaps.isdisjoint(
            sentence.all_of("and")
        )  # "hedef ve ciro" is no "ciro hedefi"
        return mention.fit >= _WEAKEST_TERM and not is_split
    tokens = [sentence.tokens[position] for position in mention.words]
    if mention.fit < 1 and all("filler" in token.cues for token in tokens):
        return mention.fit >= WELL_NAMED and not mention.values
    if not mention.proper:
        return mention.fit >= (_WEAKEST_PROPER if mention.values else _WEAKEST)
    if all(token.word.folded.isdigit() for token in tokens):
        return False
    if mention.guessed or all(token.cues and not token.proper for token in tokens):
        return False
    looks_like_a_name = len(tokens) > 1 or tokens[0].proper or not tokens[0].common
    return mention.fit >= WELL_NAMED or (looks_like_a_name and mention.fit >= _WEAKEST_PROPER)


def _spelt_out(sentence: Sentence, schema: Schema, named: Iterable[Value]) -> Iterator[Mention]:
    spelling = [token.word.folded for token in sentence.tokens]
    for value in named:
        field = schema.field(value.table, value.column)
        words = [word.folded for word in split_words(value.words)]
        for start in range(len(spelling) - len(words) + 1):
            if field and words and all(map(str.startswith, spelling[start:], words)):
                span = frozenset(range(start, start + len(words)))
                mention = Mention(table="", head=frozenset([start]), words=span, fit=value.score)
                yield _aimed(mention, Cell(field, value.value, proper=field.role != Role.CATEGORY))


def _guessed_senses(sentence: Sentence, settled: Span, guess: Guesser) -> list[Sense]:
    open_tokens = {
        position: lower(token.word.text)
        for position, token in enumerate(sentence.tokens)
        if position not in settled and not token.cues and token.word.folded.isalpha()
    }
    if not open_tokens:
        return []
    nearest = guess(list(open_tokens.values()), sentence.language)
    return [
        Sense(word, frozenset([position]), strength, sentence.tokens[position].negative, True)
        for position, words in zip(open_tokens, nearest, strict=True)
        for word, strength in words.items()
    ]


def _cognates(sentence: Sentence, schema: Schema) -> list[Sense]:
    """Words that Turkish has borrowed: stüdyo, enzim, organizasyon."""
    return [
        Sense(word, frozenset([position]), _COGNATE)
        for position, token in enumerate(sentence.tokens)
        if not token.known and not sentence.english
        for word in schema.names.sounding_like(token.word.folded)
    ]


def _with_count_word(mention: Mention, sentence: Sentence) -> Mention:
    """Where a column holds the passengers, "yolcu sayısı" names it and counts nothing."""
    if not mention.field or mention.field.role not in (Role.NUMBER, Role.QUANTITY):
        return mention
    cue = (
        sentence.before(mention.words, "count")
        if sentence.english
        else sentence.after(mention.words, "count")
    )
    if not cue or sentence.tokens[min(cue)].word.folded.startswith(("kac", "how")):
        return mention
    return replace(mention, words=mention.words | cue)


def _is_beyond_doubt(mention: Mention, sentence: Sentence) -> bool:
    if mention.field and mention.field.role == Role.METRIC:
        is_scattered = max(mention.words) - min(mention.words) > len(mention.words)
        counts_unasked = mention.field.sql.startswith("COUNT") and not asks_for_a_count(sentence)
        if is_scattered or counts_unasked:
            return False
    return mention.fit >= WHOLE


def asks_for_a_count(sentence: Sentence) -> bool:
    return bool(sentence.cues("count", "breakdown"))


def _is_outdone(mention: Mention, whole: Mention) -> bool:
    """Whether the words of `mention` surely mean `whole` instead."""
    if not mention.head <= whole.words:
        return False
    if not mention.field:  # where the firm has defined "ciro", it is no loose word for invoices
        return mention.guessed and bool(whole.field and whole.field.role == Role.METRIC)
    term = whole.field if whole.field and whole.field.is_term else None
    if (
        term
        and mention.values
        and mention.words <= whole.words
        and mention.field.reads <= term.reads
    ):
        return True  # the term already says which codes it means
    if term and term.role != Role.NUMBER and mention.field.role == Role.CONDITION:
        return mention.words < whole.words
    if mention.values:  # a part of some value, where the words name something else whole
        if mention.fit < (WELL_NAMED if mention.proper else _SAME_VALUE):
            return mention.words <= whole.words
        return bool(whole.values) and mention.words < whole.words and mention.fit < WHOLE
    # What the firm has defined is never added up in another way.
    if not whole.field or whole.field.role != Role.METRIC:
        return False
    is_weaker = mention.fit < whole.fit - _CLOSE
    if mention.field.role in _ADDED_UP and not mention.field.concepts & {"#percent", "#rate"}:
        is_made_up = not mention.field.column and not mention.field.is_term
        return mention.words < whole.words or is_weaker or (is_made_up and mention.fit <= whole.fit)
    return mention.field.role == Role.DATE and mention.words <= whole.words and is_weaker


def _fits_alike(mention: Mention, better: Mention) -> bool:
    if (mention.words, mention.negated) != (better.words, better.negated):
        return False
    column = mention.field.column if mention.field else None
    if column and column.labels and len(column.labels) == 2:  # both would be no filter at all
        return False
    is_variant = mention.strength >= WELL_NAMED and not mention.proper
    return mention.fit > better.fit - (_VARIANT if is_variant else _CLOSE)


def _merged(mentions: Iterable[Mention]) -> list[Mention]:
    """The best for each target and word. Values that fit alike go together: Turkey, Türkiye."""
    kept: dict[tuple[object, ...], list[Mention]] = defaultdict(list)
    for mention in sorted(mentions, key=lambda m: (-round(m.fit, 2), -len(m.words))):
        rivals = kept[mention.target, bool(mention.values)]
        rival = next((other for other in rivals if mention.head <= other.words), None)
        if not rival:
            rivals.append(mention)
        elif mention.values and _fits_alike(mention, rival):
            values = tuple(dict.fromkeys(rival.values + mention.values))
            rivals[rivals.index(rival)] = replace(rival, values=values)
    return [m for rivals in kept.values() for m in rivals if len(m.values) <= _MOST_VALUES]
