"""Words for the rows that a SELECT reads, and for the ones that it keeps."""

from sqlglot import exp

from sorgu.sql.explain.joins import absence_test, is_key_join, main_sources
from sorgu.sql.explain.names import alias_name
from sorgu.sql.explain.values import source_name
from sorgu.sql.explain.wording import Wording
from sorgu.sql.lineage import conjuncts, source_table, sources

_OF_SOURCES = ("sample", "pivots", "joins", "when")
_WORDED_CLAUSES = frozenset(
    "with_ expressions distinct from_ joins where group having qualify order limit offset".split()
)


def word_rows(select: exp.Select, words: Wording) -> str:
    return words.listed([source_name(part, words) for part in main_sources(select, words.catalog)])


def word_filters(select: exp.Select, words: Wording, counted: str = "") -> list[str]:
    """`counted` names the groups, where only their number is the result."""
    sentences = []
    if tests := row_conditions(select, words):
        labels = ("Condition", "Koşul") if len(tests) == 1 else ("Conditions", "Koşullar")
        sentences.append(f"{words.say(*labels)}: {'; '.join(tests)}.")
    for join in select.args.get("joins", []):
        if join.side and not absence_test(join, words.catalog):
            sentences += _outer_join(join, select, words)
    later = [test for name in ("having", "qualify") for test in conjuncts(select.args.get(name))]
    if later:
        label = words.say("Only results where", "Sonuçlarda aranan koşul:")
        if counted:
            english = f"Each {counted} is counted only where"
            label = words.say(english, f"Sayılan her {counted} için aranan koşul:")
        sentences.append(f"{label} {'; '.join(words.conditions(later))}.")
    if (distinct := select.args.get("distinct")) and distinct.args.get("on"):
        keys = words.value(distinct.args["on"])
        sentences.append(
            words.say(f"One row is kept for each {keys}.", f"Her {keys} için ilk satır alındı.")
        )
    if (group := select.args.get("group")) and group.find(exp.Rollup):
        sentences.append(words.say("Subtotals are added.", "Ara toplamlar eklendi."))
    return sentences + [f"{words.unworded(clause)}." for clause in _other_clauses(select)]


def row_conditions(select: exp.Select, words: Wording) -> list[str]:
    """The tests of WHERE and of inner joins, other than keys."""
    tests, phrases = conjuncts(select.args.get("where")), []
    for join in select.args.get("joins", []):
        if _is_unusual(join):
            continue
        if not join.side:
            tests += conjuncts(join.args.get("on"))
        elif absence := absence_test(join, words.catalog):
            tests = [test for test in tests if test is not absence]
            rows = words.say("related ", "ilgili ") + source_name(join.this, words)
            phrases.append(word_presence(rows, False, _join_conditions(join, words), words))
        phrases += _shared_columns(join, words)
    return _without_keys(tests, words) + phrases


def _without_keys(tests: list[exp.Expr], words: Wording) -> list[str]:
    said = [test for test in tests if test != exp.true() and not is_key_join(test, words.catalog)]
    return words.conditions(said)


def _join_conditions(join: exp.Join, words: Wording) -> list[str]:
    return _without_keys(conjuncts(join.args.get("on")), words)


def _shared_columns(join: exp.Join, words: Wording) -> list[str]:
    """The columns of USING, other than keys."""
    table, phrases = source_table(join.this, words.catalog), []
    for shared in join.args.get("using") or ():
        column = table.column(shared.name) if table else None
        cites = table and column and any(column.name in key.columns for key in table.keys)
        if not cites and not (column and column.primary):
            name = alias_name(shared.name, words.turkish)
            phrases.append(words.say(f"{name} is the same in both", f"{name} ikisinde de aynı"))
    return phrases


def _outer_join(join: exp.Join, select: exp.Select, words: Wording) -> list[str]:
    name, sentences = source_name(join.this, words), []
    if tests := _join_conditions(join, words):
        label = words.say(f"Matched with {name} where", f"Eşleştirme koşulu ({name}):")
        sentences.append(f"{label} {'; '.join(tests)}.")
    if join.side != "LEFT":
        sentences.append(words.say("Unmatched rows are kept too.", "Eşleşmeyen kayıtlar da dahil."))
    elif any(join.this is source for source in main_sources(select, words.catalog)):
        english = f"Rows with no match in {name} are kept."
        sentences.append(words.say(english, f"Eşleşen {name} kaydı olmayanlar da dahil."))
    return sentences


def _other_clauses(select: exp.Select) -> list[exp.Expr]:
    """What has no wording, but may change the result: sampling, pivots, cubes."""
    clauses: list[exp.Expr] = [
        part for part in select.iter_expressions() if part.arg_key not in _WORDED_CLAUSES
    ]
    for source in sources(select):
        clauses += [part for part in source.iter_expressions() if part.arg_key in _OF_SOURCES]
    clauses += [join for join in select.args.get("joins", []) if _is_unusual(join)]
    group = select.args.get("group")
    if group and (group.args.get("cube") or group.args.get("grouping_sets")):
        clauses.append(group)
    return clauses


def word_presence(rows: str, exists: bool, tests: list[str], words: Wording) -> str:
    if exists:
        text = words.say(f"there is some {rows} record", f"{rows} kaydı var")
    else:
        text = words.say(f"there is no {rows} record", f"{rows} kaydı yok")
    return with_sought(text, tests, words)


def with_sought(text: str, tests: list[str], words: Wording) -> str:
    sought = words.say(" and ", " ve ").join(tests)
    return f"{text} ({words.say('where', 'aranan:')} {sought})" if tests else text


def _is_unusual(join: exp.Join) -> bool:
    return join.kind in ("SEMI", "ANTI") or join.method in ("ASOF", "POSITIONAL")
