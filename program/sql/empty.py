"""Tell a result that found nothing from one that is an answer."""

from sqlglot import exp

from sorgu.sql.compare import Rows


def is_empty(tree: exp.Query, records: Rows) -> bool:
    """Whether no row matched. A SUM over no rows gives a row of NULL; a COUNT of 0 is an answer."""
    if len(records) != 1:
        return not records
    if any(cell not in (None, 0) for cell in records[0]) or None not in records[0]:
        return False
    zeros = [position for position, cell in enumerate(records[0]) if cell == 0]
    if zeros:
        # Beside a NULL total, a count of 0 only says again that there were no rows.
        outputs = [output.unalias() for output in tree.selects]
        return not tree.is_star and all(isinstance(outputs[zero], exp.Count) for zero in zeros)
    return any(
        call.parent_select and not call.parent_select.args.get("group")
        for call in tree.find_all(exp.AggFunc)
        if not call.find_ancestor(exp.Where, exp.Having, exp.Window)
    )
