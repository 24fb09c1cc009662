"""Amounts that no column holds: a line's total, its cost and profit, the worth of stock."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sorgu.plans.fields import NUMERIC, SIDE_AMOUNTS, Computed, Field, Role, made_of

_WHOLE_PERCENT = 100
_TOTAL_NAMES = ("amount", "revenue", "sale amount", "total amount")
_DISCOUNTED_NAMES = ("after discount amount", "net amount")
_GROSS_NAMES = ("gross amount", "gross revenue", "before discount amount")
_ASIDE = "amount"
_MOST_PRICES = 3


def computed_amounts(
    fields: Sequence[Field], of_parents: Sequence[Field], *, sells: bool
) -> Iterator[Computed]:
    """`of_parents` are the columns of the tables that this one refers to.

    Only a table that `sells` takes a price from them.
    """
    quantity = _quantity(fields)
    price = _price(fields) or (_price(of_parents) if quantity and sells else None)
    own = [f for f in fields if f.role == Role.AMOUNT and not f.concepts & SIDE_AMOUNTS]
    own = [field for field in own if "qualified" not in field.traits]
    totals = list(_totals(fields, quantity, price, is_stored=bool(own))) if price else []
    yield from totals
    revenue = own[0] if own else next((total.field for total in totals), None)
    cost = _cost(fields) or _cost(of_parents)
    if quantity and cost:
        spent = made_of([quantity, cost], "cost", f"{quantity.sql} * {cost.sql}", Role.AMOUNT)
        spent = replace(spent, traits=frozenset(["qualified"]))
        yield Computed(spent, ("cost amount", *(() if revenue else _TOTAL_NAMES[:1])), _ASIDE)
        if revenue and revenue.role == Role.AMOUNT:
            sql = f"({revenue.sql} - {spent.sql})"
            profit = made_of([revenue, quantity, cost], "profit", sql, Role.NUMBER)
            yield Computed(profit, ("profit", "gross profit"))
    elif price and cost and cost in fields and price is not cost:
        profit = made_of([price, cost], "profit", f"({price.sql} - {cost.sql})", Role.PRICE)
        yield Computed(profit, ("profit",))
    yield from _stock_values(fields, of_parents)
    yield from _balance(fields)


def _balance(fields: Sequence[Field]) -> Iterator[Computed]:
    """In a ledger with a debit and a credit column, what is owed is their difference."""
    numbers = [field for field in fields if field.role in NUMERIC]
    debit = next((f for f in numbers if "#debt" in f.concepts), None)
    credit = next((f for f in numbers if f.concepts & {"#receivable", "#credit"}), None)
    if debit and credit and debit is not credit and credit.role != Role.PRICE:
        is_ledger = all(f.column and {0, None} & set(f.column.pool) for f in (debit, credit))
        sql = f"({or_zero(debit)} - {or_zero(credit)})"
        if is_ledger:
            balance = made_of([debit, credit], "balance", sql, Role.AMOUNT)
            yield Computed(replace(balance, traits=frozenset(["balance"])), ("balance", "debt"))


def _totals(
    fields: Sequence[Field], quantity: Field | None, price: Field, *, is_stored: bool
) -> Iterator[Computed]:
    """A row's amount with its discount taken off, the discount, and the amount before it."""
    factors = [field for field in (quantity, price) if field]
    whole = " * ".join(field.sql for field in factors)
    discount = next((f for f in fields if "#discount" in f.concepts and f.role in NUMERIC), None)
    rate = _as_fraction(discount) if discount else ""
    if discount and not is_stored:
        net = f"{whole} * (1 - {rate})" if rate else f"({whole} - {or_zero(discount)})"
        names = (*_TOTAL_NAMES, *_DISCOUNTED_NAMES)
        yield Computed(made_of(factors, "amount", net, Role.AMOUNT), names, _ASIDE)
    if rate:
        cut = made_of(factors, "discount", f"{whole} * {rate}", Role.NUMBER)
        yield Computed(cut, ("discount amount",), _ASIDE)
    if quantity and discount:
        yield Computed(made_of(factors, "gross", whole, Role.AMOUNT), _GROSS_NAMES, _ASIDE)
    elif quantity and not is_stored:
        yield Computed(made_of(factors, "amount", whole, Role.AMOUNT), _TOTAL_NAMES)


def _stock_values(fields: Sequence[Field], of_parents: Sequence[Field]) -> Iterator[Computed]:
    stock = next((f for f in fields if is_stock(f)), None)
    prices = [f for f in (*fields, *of_parents) if f.role == Role.PRICE]
    for price in prices[:_MOST_PRICES] if stock else ():
        assert stock
        worth = made_of([stock, price], "stock_value", f"{stock.sql} * {price.sql}", Role.NUMBER)
        names = (f"stock value {price.name}", f"product value {price.name}")
        yield Computed(worth, names, price.name)


def is_stock(field: Field) -> bool:
    is_a_level = bool(field.concepts & {"#reorder", "#minimum"})
    return field.role == Role.QUANTITY and "#stock" in field.concepts and not is_a_level


def or_zero(field: Field) -> str:
    return f"COALESCE({field.sql}, 0)" if field.has_nulls else field.sql


def _quantity(fields: Sequence[Field]) -> Field | None:
    others = {"#stock", "#reorder", "#minimum"}
    return next((f for f in fields if f.role == Role.QUANTITY and not f.concepts & others), None)


def _price(fields: Sequence[Field]) -> Field | None:
    prices = [field for field in fields if field.role == Role.PRICE and "#price" in field.concepts]
    return min(prices, key=lambda f: bool(f.concepts & {"#purchase", "#cost"}), default=None)


def _cost(fields: Sequence[Field]) -> Field | None:
    prices = (f for f in fields if f.role == Role.PRICE and not f.concepts & {"#freight"})
    return next((f for f in prices if f.concepts & {"#purchase", "#cost"}), None)


def _as_fraction(discount: Field) -> str:
    """The discount as a share of the price, if it is a fraction or a percent."""
    high = discount.column.profile.high if discount.column else None
    if not isinstance(high, int | float):
        return ""
    if high <= 1:
        return or_zero(discount)
    if high <= _WHOLE_PERCENT and discount.concepts & {"#percent", "#rate"}:
        return f"{or_zero(discount)} / 100.0"
    return ""
