"""A range for one series: by a majorant if its terms fall fast, else by Euler and Maclaurin."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from flint import arb, fmpq

from polycert import search
from polycert.numerics.rounding import as_rational, ball_exponent, simplest, to_bits
from polycert.provers.quantities import quadrature
from polycert.provers.quantities.ranges import Estimate
from polycert.search import Field, Unproved, step
from polycert.side_conditions import completed
from polycert_checker.errors import Rejected, Undecided
from polycert_checker.fields import Fields, as_integer
from polycert_checker.formulas import INFINITIES
from polycert_checker.kernel import Context
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.quantities import series
from polycert_grammar.tree import INFINITY, Bind, Name, Node, children, minus, node, op, walk

MOST_TERMS = 2**14  # that are taken one by one
ROUGH = 3  # bits, for the integral that bounds the error


@lru_cache(maxsize=32)
def estimate(whole: Bind, bits: int) -> Estimate:
    """The step has the fields of `series` that find the range."""
    first = int(as_integer(children(whole.domain)[0], "the first index"))
    reason = "its terms are not smooth, and do not fall fast"
    for method in _by_majorant, _by_formula:
        try:
            for fields in method(whole, first, bits):
                found = step("series", bits=bits + 40, **fields)
                return Estimate(*series.series_range(whole, Fields(found.fields), Context()), found)
        except (Unproved, Rejected) as failure:
            reason = str(failure)
    raise Unproved(f"no range was found for {brief(whole, 120)}: {reason}")


def _term(tail: Bind, index: int, bits: int) -> arb:
    return abs(constants.enclose(tail.body, bits, {tail.variable: fmpq(index)}))


def _majorant(tail: Bind, rest: Node, start: int) -> dict[str, Field]:
    claim = series.majorant_claim(tail, rest)
    return {"start": start, "rest": rest, "falls": completed(claim, search.prove(claim))}


def _by_majorant(whole: Bind, first: int, bits: int) -> Iterator[dict[str, Field]]:
    """A geometric series is its own majorant. Other fast ones end below a tiny c/j^2."""
    tail, j = series.split(whole, first)[1], Name(whole.variable)
    with suppress(Undecided, Unproved), balls.precision(256):
        terms = [_term(tail, first + k, 200) for k in range(3)]
        ratio = balls.finite(terms[1] / terms[0])
        if whole.head == "sum" and ratio < 1 and (terms[2] / terms[1]).overlaps(ratio):
            exact = simplest(balls.lower(ratio), balls.upper(ratio))
            if exact.height_bits() < 64 and _is_positive(tail, first):
                geometric = series.split(whole, start := first + _steps(exact, bits))[1]
                yield _majorant(geometric, op("/", tail.body, 1 - exact), start)
    last, count, largest = children(whole.domain)[1], 8, arb(0)
    while count <= MOST_TERMS:
        start = max(first, 1) + count
        largest = largest.max(_term(tail, first + count // 8 - 1, 16))
        size = arb(0)
        for index in start, start + 1, start + 2, start + 3, start + count // 2:
            size = size.max(_term(tail, index, 16) * index**2)
        # The formula does not suit terms that oscillate or jump, so a rough range must do.
        is_last_hope = count == MOST_TERMS and search.mentions(tail, "sin", "cos", "floor", "ceil")
        is_small = size * 2 ** (bits + 4) <= largest * start
        if (is_small or (is_last_hope and last == INFINITY)) and start - first <= 2 * MOST_TERMS:
            bound = to_bits(4 * as_rational(size.abs_upper()), 4, up=True)
            if last == INFINITY or constants.sign(minus(last, start)) >= 0:
                yield _majorant(series.split(whole, start)[1], op("/", bound, minus(j, 1)), start)
            return
        count *= 2


def _is_positive(tail: Bind, first: int) -> bool:
    return all(constants.sign(tail.body, {tail.variable: fmpq(first + k)}) > 0 for k in (0, 1))


def _steps(ratio: fmpq, bits: int) -> int:
    """How many terms of a geometric series bring it to `bits` bits, if they are not too many."""
    count = ((bits + 2) * arb.const_log2() / -arb(ratio).log()).upper()
    if not count < MOST_TERMS:
        raise Unproved("the terms fall too slowly")
    return int(as_rational(count).ceil())


def _by_formula(whole: Bind, first: int, bits: int) -> Iterator[dict[str, Field]]:
    """More terms are taken one by one until the formula's error is small beside the sum."""
    alternates = any(
        children(part)[:1] in ((node(-1),), (op("neg", 1),)) and getattr(part, "head", "") == "^"
        for part in walk(whole.body)
    )
    stride, order, count = 1 + alternates, 2 if bits <= 64 else 3, 2 ** min(bits // 7, 12)
    last = children(whole.domain)[1]
    while True:
        head, tail = series.split(whole, start := first + count)
        classes = [series.euler_maclaurin(tail, order, stride, each) for each in range(stride)]
        mains = [_integral(each.main, bits + 4, last) for each in classes]
        errors = [_integral(each.error, ROUGH, last) for each in classes]
        with balls.precision(64):
            size = abs(balls.ball(constants.value(head))) if whole.head == "sum" else arb(1)
            size += abs(constants.enclose(mains[0].high, 16)) * (whole.head == "sum")
            error = constants.enclose(errors[0].high, 8) * classes[0].weight
        missing = ball_exponent(error) + bits - 4 - ball_exponent(size)
        if missing <= 0 or count >= MOST_TERMS:
            steps = {"main": [each.step for each in mains], "error": [each.step for each in errors]}
            yield {"start": start, "order": order, **steps}
            return
        count = min(count << max(1, missing // (2 * order)), MOST_TERMS)


def _integral(integral: Bind, bits: int, last: Node) -> Estimate:
    try:
        found = quadrature.estimate(integral, bits)
    except Unproved:
        if last != INFINITY:
            raise
        found = None
    if found is None or found.high in INFINITIES:
        raise Unproved("it may diverge, and it is defined only if it converges absolutely")
    return found
