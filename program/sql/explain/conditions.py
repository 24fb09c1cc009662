"""Words for the tests that rows must pass. The Turkish forms need no suffix on a name."""

from collections.abc import Sequence

from sqlglot import exp

from sorgu.sql.explain.joins import follows_key
from sorgu.sql.explain.order import kind_of
from sorgu.sql.explain.periods import Period, joined, period_of, splits_day, word_period
from sorgu.sql.explain.subqueries import word_role
from sorgu.sql.explain.values import word_constant
from sorgu.sql.explain.wording import Forms, Wording
from sorgu.sql.lineage import conjuncts, stored_column, text_of

_EQUALITY: Forms = {exp.EQ: ("{} is {}", "{} {}"), exp.NEQ: ("{} is not {}", "{} {} değil")}
_WITH_CONSTANT: Forms = _EQUALITY | {
    exp.GT: ("{} is over {}", "{} {} üzerinde"),
    exp.GTE: ("{} is at least {}", "{} en az {}"),
    exp.LT: ("{} is under {}", "{} {} altında"),
    exp.LTE: ("{} is at most {}", "{} en çok {}"),
}
_WITH_VALUE: Forms = {
    exp.EQ: ("{} is the same as {}", "{} ile {} aynı"),
    exp.NEQ: ("{} differs from {}", "{} ile {} farklı"),
    exp.GT: ("{} is more than {}", "{}, {} değerinden büyük"),
    exp.GTE: ("{} is at least {}", "{}, {} değerinden küçük değil"),
    exp.LT: ("{} is less than {}", "{}, {} değerinden küçük"),
    exp.LTE: ("{} is at most {}", "{}, {} değerinden büyük değil"),
}
_WITH_DATE: Forms = {
    exp.GT: ("{} is after {}", "{}, {} sonrasında"),
    exp.GTE: ("{} is on or after {}", "{}, {} veya sonrası"),
    exp.LT: ("{} is before {}", "{}, {} öncesinde"),
    exp.LTE: ("{} is on or before {}", "{}, {} veya öncesi"),
}
# By whether a pattern has % at its start and at its end: as it stands, then negated.
_PATTERNS = {
    (True, True): (
        ("{} contains {}", "{} içinde {} geçiyor"),
        ("{} does not contain {}", "{} içinde {} geçmiyor"),
    ),
    (False, True): (
        ("{} starts with {}", "{} {} ile başlıyor"),
        ("{} does not start with {}", "{} {} ile başlamıyor"),
    ),
    (True, False): (
        ("{} ends in {}", "{} {} ile bitiyor"),
        ("{} does not end in {}", "{} {} ile bitmiyor"),
    ),
    (False, False): (_EQUALITY[exp.EQ], _EQUALITY[exp.NEQ]),
}
_FITS = (
    ("{} fits the pattern {}", "{} {} kalıbına uyuyor"),
    ("{} does not fit the pattern {}", "{} {} kalıbına uymuyor"),
)
_CONSTANTS = (exp.Literal, exp.National, exp.Boolean, exp.Null)


def word_conditions(tests: Sequence[exp.Expr], words: Wording) -> list[str]:
    """Tests that make up one of the glossary's filters go together, under its name."""
    phrases, rest = [], list(tests)
    fingerprints = {id(test): words.fingerprint(test) for test in tests if words.terms}
    for name, parts in words.terms.items():
        named = [test for test in rest if fingerprints[id(test)] in parts]
        if len(named) == len(parts):
            rest = [test for test in rest if test not in named]
            phrases.append(f"{name} ({words.listed(_phrases(named, words))})")
    return phrases + _phrases(rest, words)


def _phrases(tests: Sequence[exp.Expr], words: Wording) -> list[str]:
    found: list[str | Period] = []
    for test in tests:
        period = period_of(test, words)
        if not period:
            found.append(_test(test, False, words))
            continue
        for position, earlier in enumerate(found):
            if isinstance(earlier, Period) and (both := joined(earlier, period)):
                found[position] = both
                break
        else:
            found.append(period)
    return [part if isinstance(part, str) else word_period(part, words) for part in found]


def _test(test: exp.Expr, negated: bool, words: Wording) -> str:
    test = test.unnest()
    if isinstance(test, exp.Not):
        return _test(test.this, not negated, words)
    negated = negated != bool(test.args.get("negate"))
    if isinstance(test, exp.Exists):
        return words.existence(test.this, not negated)
    if isinstance(test, exp.In):
        return _membership(test, negated, words)
    if isinstance(test, exp.Like | exp.ILike):
        return _pattern(test, negated, words)
    if isinstance(test, exp.Glob | exp.RegexpLike | exp.RegexpILike | exp.SimilarTo):
        return words.say(*_FITS[negated]).format(*map(words.value, (test.this, test.expression)))
    if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null):
        forms = ("{} is not empty", "{} dolu") if negated else ("{} is empty", "{} boş")
        return words.say(*forms).format(words.value(test.this))
    if isinstance(test, exp.Is) and isinstance(test.expression, exp.Boolean):
        forms = _EQUALITY[exp.NEQ if negated else exp.EQ]
        return words.say(*forms).format(words.value(test.this), words.value(test.expression))
    text = _positive(test, words)
    if negated:
        return words.say(f"it is not so that ({text})", f"şu geçerli değil: ({text})")
    return text


def _positive(test: exp.Expr, words: Wording) -> str:
    if isinstance(test, exp.And):
        return words.condition(test)
    if isinstance(test, exp.Or):
        options = [
            f"({words.condition(part)})" if len(conjuncts(part)) > 1 else words.condition(part)
            for part in test.flatten()
        ]
        text = words.say(" or ", " veya ").join(options)
        return text if isinstance(test.parent, exp.Where | exp.Having) else f"({text})"
    if isinstance(test, exp.Between):
        low, high = (_compared(test.args[end], test, words) for end in ("low", "high"))
        subject = words.value(test.this)
        return words.say(f"{subject} is from {low} to {high}", f"{subject} {low} – {high} arasında")
    if type(test) in _WITH_CONSTANT:
        return _comparison(test, words)
    if isinstance(test, exp.Column):
        return words.say("{} is yes", "{} evet").format(words.value(test))
    return words.unworded(test)


def _comparison(test: exp.Expr, words: Wording) -> str:
    subject, other = words.operand(test.this), _compared(test.expression, test, words)
    constant = words.plain(test.expression)
    if isinstance(test, exp.EQ) and constant.is_number and not other.startswith("“"):
        return words.say(f"{subject} is {other}", f"{subject} = {other}")
    is_text = text_of(constant, words.catalog) is not None
    is_constant = is_text or constant.is_number or isinstance(constant, _CONSTANTS)
    forms = _WITH_CONSTANT if is_constant else _WITH_VALUE
    if kind_of(test.this, words) == "date":
        forms = forms | _WITH_DATE
    return words.say(*forms[type(test)]).format(subject, other)


def _compared(node: exp.Expr, test: exp.Expr, words: Wording) -> str:
    """The other side of a test, read in the light of the column that is tested."""
    text, constant = words.value(node), words.plain(node)
    if splits_day(test, words) and node.arg_key != "low":
        return f"{text} 00:00"
    column = stored_column(words.plain(test.this), words.catalog)
    if column and isinstance(constant, _CONSTANTS) and kind_of(test.this, words) != "date":
        return word_constant(constant, column, words)
    return text


def _membership(test: exp.In, negated: bool, words: Wording) -> str:
    subject = words.value(test.this)
    if query := test.args.get("query"):
        inner = query.unnest()
        is_related = isinstance(inner, exp.Select) and follows_key(
            test.this, inner.selects[0].unalias(), words.catalog
        )
        if is_related:
            return words.existence(inner, not negated)
        if role := word_role(test.this, inner, not negated, words):
            return role
        options = words.subquery(inner)
    elif test.expressions:
        values = [_compared(value, test, words) for value in test.expressions]
        if not negated:
            options = words.say(" or ", " veya ").join(values)
            return words.say(*_EQUALITY[exp.EQ]).format(subject, options)
        options = ", ".join(values)
    else:
        return words.unworded(exp.not_(test) if negated else test)
    if negated:
        return words.say(
            f"{subject} is none of {options}", f"{subject} şunlardan biri değil: {options}"
        )
    return words.say(f"{subject} is one of {options}", f"{subject} şunlardan biri: {options}")


def _pattern(test: exp.Expr, negated: bool, words: Wording) -> str:
    pattern = words.plain(test.expression)
    text = pattern.name.strip("%")
    if pattern.is_string and "%" not in text and "_" not in text:
        forms = _PATTERNS[pattern.name.startswith("%"), pattern.name.endswith("%")]
        return words.say(*forms[negated]).format(words.value(test.this), f"“{text}”")
    return words.say(*_FITS[negated]).format(words.value(test.this), words.value(pattern))
