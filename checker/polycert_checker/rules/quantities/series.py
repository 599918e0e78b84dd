"""Sums and products with too many terms to take one by one, or with infinitely many."""

from math import factorial
from typing import NamedTuple

from flint import arb, fmpq

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_integer
from polycert_checker.forms.derivatives import derivative
from polycert_checker.formulas import INFINITIES
from polycert_checker.kernel import Context, Fields
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.quantities.comparison import describe, measure
from polycert_checker.rules.quantities.statement import Range
from polycert_checker.rules.reals.reductions import residue_class
from polycert_grammar.tree import (
    INFINITY,
    JOINS,
    Bind,
    Name,
    Node,
    Op,
    Step,
    bound_names,
    children,
    free_names,
    fresh_name,
    minus,
    node,
    op,
    replace,
    substitute,
    walk,
)

LARGEST_ORDER = 8


def closed_series(claim: Node) -> list[Bind]:
    """The distinct sums and products without a free variable, from left to right."""
    found = (part for part in walk(claim) if isinstance(part, Bind) and part.head in JOINS)
    return list(dict.fromkeys(each for each in found if not free_names(each)))


def split(whole: Bind, start: int) -> tuple[Bind, Bind]:
    """The terms before `start`, and the sum of the rest; for a product, of their logarithms."""
    if not (isinstance(whole.domain, Op) and whole.domain.head == ".."):
        raise Unsupported(f"a {whole.head} runs over a..b")
    first, last = whole.domain.args
    if start < as_integer(first, "the first index"):
        raise Rejected("start is before the first index")
    if last != INFINITY and start > as_integer(last, "the last index"):
        raise Rejected("start is past the last index")
    term = whole.body if whole.head == "sum" else op("log", whole.body)
    head = Bind(whole.head, whole.variable, op("..", first, start - 1), whole.body)
    return head, Bind("sum", whole.variable, op("..", start, last), term)


def majorant_claim(tail: Bind, rest: Node) -> Bind:
    """Each term is at most the fall of `rest`, which stays at least 0."""
    after = substitute(rest, tail.variable, op("+", Name(tail.variable), 1))
    body = op("and", op("<=", op("abs", tail.body), minus(rest, after)), op(">=", after, 0))
    return Bind("forall", tail.variable, tail.domain, body)


class Summation(NamedTuple):
    """Euler and Maclaurin: the sum is `main` plus `ends`, to within `weight` times `error`."""

    main: Bind
    ends: Node
    weight: fmpq
    error: Bind


def euler_maclaurin(tail: Bind, order: int, stride: int, residue: int) -> Summation:
    """For the terms whose index is `residue` modulo `stride`."""
    part = residue_class(Bind("forall", tail.variable, tail.domain, tail.body), stride, residue)
    (first, last), slopes = children(part.domain), [part.body]
    if last != INFINITY and constants.sign(minus(last, first)) <= 0:
        raise Rejected("each class of indices needs two terms")
    for _ in range(2 * order):
        slopes.append(derivative(slopes[-1], part.variable))
    weights = [fmpq.bernoulli(k) / factorial(k) for k in range(2 * order + 1)]
    ends: list[Node] = []
    for end, side in [(first, -1), (last, 1)][: 1 + (last != INFINITY)]:
        terms = [op("*", side * weights[k], slopes[k - 1]) for k in range(2, 2 * order + 1, 2)]
        ends.append(substitute(op("+", op("/", part.body, 2), *terms), part.variable, end))
    span = op("[)" if last == INFINITY else "[]", first, last)
    # The lower derivatives stand in the integrand so that they are shown to be defined.
    size = op("+", op("abs", slopes[-1]), *(op("*", 0, each) for each in slopes[1:-1]))
    main, error = (Bind("integral", part.variable, span, body) for body in (part.body, size))
    return Summation(main, op("+", 0, *ends), abs(weights[-1]), error)


def _area(integral: Bind, step: Step, context: Context) -> arb:
    if step.rule != "quadrature" or step.fields.get("singular") != []:
        raise Rejected("each integral is by `quadrature`, with no singular point")
    if (ends := measure(integral, step, context))[1] in INFINITIES:
        raise Rejected("the series is not shown to converge absolutely")
    return balls.between(*map(constants.value, ends))


def _smooth_tail(tail: Bind, fields: Fields, context: Context) -> Range:
    order, mains, errors = fields.integer("order"), fields.steps("main"), fields.steps("error")
    if not 1 <= order <= LARGEST_ORDER or not mains or len(mains) != len(errors):
        raise Rejected(f"order is from 1 to {LARGEST_ORDER}, and main and error are equally long")
    total = balls.ball(0)
    for residue, (main, error) in enumerate(zip(mains, errors, strict=True)):
        parts = euler_maclaurin(tail, order, len(mains), residue)
        total += _area(parts.main, main, context) + constants.value(parts.ends)
        total += _area(parts.error, error, context) * parts.weight * balls.between(-1, 1)
    return node(balls.lower(total)), node(balls.upper(total))


def series_range(whole: Bind, fields: Fields, context: Context) -> Range:
    head, tail = split(whole, start := fields.integer("start"))
    with balls.precision(fields.integer("bits")):
        if fields.has("rest"):
            rest = fields.expression("rest", tail.variable)
            context.owe(majorant_claim(tail, rest), fields.step("falls"))
            high = substitute(rest, tail.variable, node(start))
            ends: Range = op("neg", high), high
        else:
            ends = _smooth_tail(tail, fields, context)
        before = constants.value(head)
        if whole.head == "sum" and isinstance(before, fmpq):
            return op("+", before, ends[0]), op("+", before, ends[1])
        after = balls.between(*map(constants.value, ends))
        total = before + after if whole.head == "sum" else before * balls.apply("exp", [after])
        return node(balls.lower(balls.ball(total))), node(balls.upper(balls.ball(total)))


def for_values(claim: Node, whole: Bind, ends: Range) -> Bind:
    name = fresh_name("total", set(bound_names(claim)))
    return Bind("forall", name, op("[]", *ends), replace(claim, whole, Name(name)))


def series(claim: Node, fields: Fields, context: Context) -> str:
    """A claim holds if it does for every value in a range around one of its sums or products."""
    place, found = fields.integer("place"), closed_series(claim)
    if not 1 <= place <= len(found):
        raise Rejected(f"place must be from 1 to {len(found)}")
    ends = series_range(whole := found[place - 1], fields, context)
    if claim != op("<", whole, INFINITY):
        context.owe(for_values(claim, whole, ends), fields.step("by"))
    return f"{brief(whole)} {describe(ends)}"
