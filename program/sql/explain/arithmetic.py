"""Words for sums, products and percentages."""

from sqlglot import exp

from sorgu.sql.explain.wording import Wording

_SIGNS: dict[type[exp.Expr], str] = {exp.Add: "+", exp.Sub: "−", exp.Mul: "×", exp.Div: "÷"}


def word_arithmetic(node: exp.Expr, words: Wording) -> str:
    """Empty if `node` is no such value."""
    if type(node) not in _SIGNS:
        return ""
    if percentage := _percentage(node, words):
        return percentage
    left, right = words.plain(node.this), words.plain(node.expression)
    is_sum = isinstance(node, exp.Add | exp.Sub)
    first = _side(left, is_sum or isinstance(left, exp.Mul | exp.Div), words)
    second = _side(right, is_sum and isinstance(right, exp.Mul | exp.Div), words)
    return f"{first} {_SIGNS[type(node)]} {second}"


def _side(node: exp.Expr, binds_first: bool, words: Wording) -> str:
    """Without brackets where the usual order of operations needs none."""
    if binds_first and not _percentage(node, words):
        return words.value(node)
    return words.operand(node)


def _percentage(node: exp.Expr, words: Wording) -> str:
    """For `100 * a / b` and `100 * (a / b)`."""
    if isinstance(node, exp.Div):
        part, whole = _hundredfold(words.plain(node.left)), node.right
    else:
        factor = _hundredfold(node)
        ratio = words.plain(factor) if factor else None
        if not isinstance(ratio, exp.Div):
            return ""
        if name := words.term_for(ratio):
            return words.say(f"{name} in percent", f"yüzde olarak {name}")
        part, whole = ratio.left, ratio.right
    if not part:
        return ""
    first, second = words.operand(part), words.operand(whole)
    return words.say(f"{first} as a percentage of {second}", f"yüzde olarak {first} ÷ {second}")


def _hundredfold(node: exp.Expr) -> exp.Expr | None:
    """What `node` multiplies by 100."""
    if isinstance(node, exp.Mul):
        for factor, other in ((node.left, node.right), (node.right, node.left)):
            if factor.is_number and factor.to_py() == 100:
                return other
    return None
