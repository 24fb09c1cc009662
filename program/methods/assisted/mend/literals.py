"""Replace a query's constants by what the question means and the database stores."""

from sqlglot import exp

from sorgu.retrievers.catalog import Column, Table
from sorgu.retrievers.language.text import fold
from sorgu.retrievers.linker.values import squeeze
from sorgu.sql.letter_case import small_letters
from sorgu.sql.usage import comparisons, text_of
from sorgu.task import Task


def mend_numbers(tree: exp.Query, task: Task) -> None:
    """`1.500` in a Turkish question is fifteen hundred, however the model copied it."""
    present = {node.to_py() for node in tree.find_all(exp.Literal) if node.is_number}
    for quantity in task.quantities:
        if not isinstance(quantity.value, float) or quantity.written == quantity.standard:
            continue
        for node in list(tree.find_all(exp.Literal)):
            if not isinstance(node.parent, exp.Predicate):  # as the 1.0 that keeps a fraction
                continue
            shortened = quantity.written.rstrip("0") == node.name.rstrip("0")
            misread = node.is_number and shortened and quantity.value not in present
            known = node.is_number and float(node.name) in task.allowed_numbers
            stored = node.is_string and task.linker.values.stored(node.name)
            if (misread or node.name == quantity.written) and not known and not stored:
                node.replace(exp.Literal.number(quantity.standard))


def mend_texts(tree: exp.Query, task: Task) -> None:
    """Compare with every stored spelling. A text that names nothing stored stays as it is."""
    for table, column, node in comparisons(tree, task.catalog):
        test, text = node.parent, text_of(node, task.catalog)
        if text is None or not isinstance(test, exp.EQ | exp.NEQ | exp.In):
            continue
        spellings = _spellings(text, table, column, task)
        if spellings in ([], [text]):
            continue
        cells = [exp.Literal.string(spelling) for spelling in spellings]
        if isinstance(test, exp.In):
            others = [each for each in test.expressions if each is not node]
            test.set("expressions", list(dict.fromkeys(others + cells)))
        elif len(cells) == 1:
            node.replace(cells[0])
        else:
            among = test.this.isin(*cells)
            test.replace(among if isinstance(test, exp.EQ) else exp.not_(among))


def _spellings(text: str, table: Table, column: Column, task: Task) -> list[str]:
    here = table.name, column.name
    stored = [value for *place, value in task.linker.values.stored(text) if tuple(place) == here]
    linked = [v for v in task.values(0.2) if (v.table, v.column) == here and v.words]
    stored += [v.value for v in linked if squeeze(v.value) == squeeze(text)]
    alike = [value for value in dict.fromkeys(stored) if fold(value).strip() == fold(text).strip()]
    if text in stored or (column.partial and task.database.find_values(*here, [text])):
        return [text, *(value for value in alike if _is_other_case(text, value))]
    if alike or (len(set(stored)) == 1 and _marks(text) == _marks(stored[0])):
        return alike or stored[:1]
    # The question's own word, as in Almanya or İzmir'de, where retrieval found what it names.
    for value in linked:
        said = squeeze(text).startswith(squeeze(value.words)) and value.score > 0.5
        if said and len(text) - len(value.words) < 5:
            return [other.value for other in linked if fold(other.value) == fold(value.value)]
    return []


def _is_other_case(text: str, other: str) -> bool:
    """Iğdır and IĞDIR are one word. Gülşen and Gülsen are not, nor are codes like aB or aBcD."""
    are_words = all(word.isupper() or word.islower() or word.istitle() for word in (text, other))
    same_letters = small_letters(text).strip() == small_letters(other).strip()
    return other != text and len(text) > 2 and are_words and same_letters


def _marks(text: str) -> list[str]:
    return [letter for letter in text.strip() if letter in "+#." or text.rstrip().endswith("-")]
