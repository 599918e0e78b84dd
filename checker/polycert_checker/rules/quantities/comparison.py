"""The rule `enclosures`: find a range for each quantity by a named method, and then compare."""

from collections.abc import Callable, Mapping
from typing import cast

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.definedness import scaled_quantity
from polycert_checker.forms.products import NO_VARIABLE, split_constant
from polycert_checker.formulas import INFINITIES, SIGNS, quantities
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.quantities import closed_integrals, quadrature, statement, sums, suprema
from polycert_checker.rules.quantities.antiderivatives import antiderivative
from polycert_checker.rules.quantities.statement import Range, compare
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Node, Op, Step, free_names, node, replace

COMBINING_BITS = 512
METHODS: dict[str, dict[str, Callable[[Bind, Fields, Context], Range]]] = {
    "sup": {"extremes": suprema.extremes},
    "E": {"binomial_sum": sums.binomial_sum},
    "integral": {
        "closed_form": closed_integrals.closed_form,
        "quadrature": quadrature.quadrature,
        "antiderivative": antiderivative,
    },
}


def measure(quantity: Bind, step: Step, context: Context) -> Range:
    quantity = statement.on_line(quantity)
    if not laws.is_discrete(quantity.domain):
        quantity = statement.as_integral(quantity)
    if (method := METHODS[quantity.head].get(step.rule)) is None:
        raise Rejected(f"{shorten(step.rule)} is no method for this {quantity.head}")
    fields = Fields(step.fields)
    found = method(quantity, fields, context)
    fields.finish()
    return found


def _finite_range(side: Node, known: Mapping[Node, Range]) -> Range:
    """Put each quantity's range in its place. Unless all are single values, work in balls."""
    ranges = [known[quantity] for quantity in quantities(side)]
    if any(end in INFINITIES for pair in ranges for end in pair):
        raise Rejected("a quantity that is not shown finite may only be scaled and compared")

    def exactly(tree: Node) -> Node:
        if isinstance(tree, Op):
            return Op(tree.head, tuple(map(exactly, tree.args)))
        return known[tree][0] if tree in known else tree

    def enclose(tree: Node) -> balls.Ball:
        if tree in known:
            return balls.between(*(constants.enclose(end, balls.bits()) for end in known[tree]))
        if isinstance(tree, Op) and quantities(tree):
            return balls.apply(tree.head, [enclose(argument) for argument in tree.args])
        return constants.enclose(tree, balls.bits())

    if all(low == high for low, high in ranges):
        return exactly(side), exactly(side)
    with balls.precision(COMBINING_BITS):
        ball = enclose(side)
        return node(balls.lower(ball)), node(balls.upper(ball))


def side_range(side: Node, known: Mapping[Node, Range]) -> Range:
    scales, quantity = scaled_quantity(side) or ([], None)
    factor, rest = split_constant(side, NO_VARIABLE)
    # A sup with an upper bound is finite, so it may be scaled in any spelling, as in -(-Q).
    if quantity is None and rest in known and known[rest][1] not in INFINITIES:
        scales, quantity = [factor], cast(Bind, rest)
    if quantity is None or any(constants.sign(scale) <= 0 for scale in scales):
        return _finite_range(side, known)
    low, high = (
        end if end in INFINITIES else replace(side, quantity, end) for end in known[quantity]
    )
    return low, high


def possible_signs(left: Range, right: Range) -> set[int]:
    """The signs that left - right may have."""
    return set(range(compare(left[0], right[1]), compare(left[1], right[0]) + 1))


def describe(ends: Range) -> str:
    low, high = (
        show(e) if e in INFINITIES else balls.show(constants.enclose(e, 64), 16) for e in ends
    )
    return f"is {low}" if low == high else f"lies in [{low}, {high}]"


def distinct_quantities(claim: Node) -> list[Bind]:
    found = list(dict.fromkeys(quantities(claim)))
    if not (isinstance(claim, Op) and claim.head in SIGNS) or any(map(free_names, found)):
        raise Unsupported("expected one comparison, whose sups, integrals and means are numbers")
    return found


def enclosures(claim: Node, fields: Fields, context: Context) -> str:
    """A comparison holds if it does for all values of its quantities in the ranges found."""
    found, steps = distinct_quantities(claim), fields.steps("each")
    if len(steps) != len(found) or not isinstance(claim, Op):
        raise Rejected(f"each needs a method for each of {len(found)} quantities")
    known: dict[Node, Range] = {
        quantity: measure(quantity, step, context)
        for quantity, step in zip(found, steps, strict=True)
    }
    left, right = (side_range(side, known) for side in claim.args)
    signs = possible_signs(left, right)
    note = f"the left side {describe(left)}, and the right {describe(right)}"
    if not (signs and signs <= SIGNS[claim.head]):
        raise Rejected(f"{note}, which does not show {claim.head}")
    return note
