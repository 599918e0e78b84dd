"""Prove one comparison, or find a polynomial that breaks it."""

from collections.abc import Iterator
from contextlib import suppress
from math import prod

from flint import arb, fmpq, fmpq_poly

from polycert.provers.norms import cells, cover, curves
from polycert.provers.norms.cover import Cover
from polycert.provers.norms.problem import NoConstant
from polycert.search import Unproved, step
from polycert_checker import limits
from polycert_checker.errors import Rejected, Undecided
from polycert_checker.forms.products import ONE
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.norms import classical
from polycert_checker.rules.norms.domination import image
from polycert_checker.rules.norms.statement import Comparison, simplest
from polycert_grammar.tree import Node, Step, minus, node, op

# The largest degree at which the extremal polynomial is sought, by the kind of the right-hand norm.
REACH = {"sup": 200, "integral": 120, "sum": 120}


def is_in_reach(comparison: Comparison) -> bool:
    return isinstance(comparison.degree, int) and comparison.degree <= REACH[comparison.right.kind]


def accuracies(bits: int) -> Iterator[int]:
    """The accuracies at which a search is run and remembered, up to the first that has `bits`."""
    yield (accuracy := 48)
    while accuracy < bits:
        yield (accuracy := 2 * accuracy + 16)


def accuracy_for(digits: int) -> int:
    return max(accuracies(digits * 10 // 3 + 8))


def _chebyshev(comparison: Comparison) -> tuple[Step, Node]:
    low, high = comparison.right.pieces[0][:2]
    images = [image(comparison, piece) for piece in comparison.left.pieces]
    ends = [end for piece in images for end in (piece.low, piece.high) if end is not None]
    if low is None or high is None or not ends:
        raise Rejected("a set is unbounded")
    reach: Node = ONE
    for end in ends:
        far = op("abs", op("/", minus(op("*", 2, end), op("+", low, high)), minus(high, low)))
        reach = simplest(far) if constants.sign(minus(far, reach)) > 0 else reach
    return step("chebyshev", reach=reach), classical.chebyshev_bound(comparison, reach)


def classical_bound(comparison: Comparison) -> tuple[Step, Node] | None:
    """A proof in one step, and the least constant for which it works."""
    with suppress(Rejected):
        if not comparison.right.pieces[0].integers:
            return _chebyshev(comparison)
        degree, gaps = comparison.inner_degree(), classical.count_gaps(comparison)
        if (bound := cells.ehlich_zeller_bound(degree, gaps)) is not None:
            return step("ehlich_zeller"), node(bound)
        angle = classical.half_angle(degree, gaps, 0)
        if constants.sign(minus(op("pi"), op("*", 2, angle)), max_bits=256) > 0:
            by = cover.pointwise(classical.near_the_start(comparison, 0)._replace(constant=ONE))
            return step("riesz", margin=0, by=by), op("/", 1, op("cos", angle))
    return None


def _by_a_classic(comparison: Comparison) -> Step | None:
    with suppress(Undecided):
        found = classical_bound(comparison)
        if found and constants.sign(minus(comparison.constant, found[1]), max_bits=8192) >= 0:
            return found[0]
    return None


def without_constant(comparison: Comparison, reason: NoConstant) -> fmpq_poly:
    """The q that the right-hand norm sees as the reason's polynomial, if that can be written."""
    if (poly := reason.poly) is None:
        return fmpq_poly([1])
    slope, shift = map(exact.rational, comparison.right.argument)
    if slope is not None and shift is not None:
        poly = poly(fmpq_poly([-shift, 1]) / slope)
    return poly.integral() if comparison.right.order else poly


def counterexample(comparison: Comparison, found: Cover) -> fmpq_poly | None:
    with balls.precision(found.problem.bits):
        margin = found.lower / curves.number(comparison.constant) - 1
        if found.witness is None or not margin > 2 * found.problem.tolerance:
            return None
        tolerance = (margin / 4).min(arb(fmpq(1, 1000))).mid()
        return found.problem.polynomial(found.witness.extremal, found.witness.x, tolerance)


def _search(comparison: Comparison) -> Step | fmpq_poly:
    constant = exact.rational(comparison.constant)
    digits = 100 if constant is None else min(constant.p.bit_length(), constant.q.bit_length()) + 8
    for accuracy in accuracies(min(max(digits, 100), 2000)):
        found = cover.explore(comparison, accuracy)
        if (poly := counterexample(comparison, found)) is not None:
            return poly
        with balls.precision(found.problem.bits):
            enough = found.upper <= curves.number(comparison.constant)
            tie = found.upper < found.lower * (1 + 64 * found.problem.tolerance)
        if enough and not tie:
            return cover.proof(comparison, found)
        if not tie:
            break
        with suppress(Rejected, Unproved):
            return cover.proof(comparison, found, tie=not enough)
    shown = [balls.show(each, 17) for each in (found.lower, found.upper)]
    raise Unproved(
        f"the best constant is between {shown[0]} and {shown[1]}, as is the claim's; "
        "leave some room, or ask for a constant with `?`"
    )


def _vanishing(comparison: Comparison) -> NoConstant | None:
    """A polynomial of the degree that is 0 on the right-hand set, if that is a short range."""
    (piece, *others), degree = comparison.right.pieces, comparison.degree
    if others or not piece.integers or piece.low is None or piece.high is None:
        return None
    first, last = int(constants.floor(piece.low)), int(constants.floor(piece.high))
    if last - first >= (REACH["sup"] if degree is None else comparison.inner_degree()):
        return None
    limits.spend(limits.cap("degree", last - first) ** 2)
    zeros = (fmpq_poly([-j, 1]) for j in range(first, last + 1))
    return NoConstant(prod(zeros, start=fmpq_poly([1])), infinite=False)


def _smaller_degrees(comparison: Comparison) -> fmpq_poly:
    reach = REACH[comparison.right.kind]
    degrees = [1, 4, 16, 48] + [reach] * (comparison.right.kind == "sup")
    for degree in degrees:
        smaller = comparison._replace(degree=degree)
        if (poly := counterexample(smaller, cover.explore(smaller, 48))) is not None:
            return poly
    raise Unproved(
        f"no classical bound gives this constant, and no polynomial of degree {degrees[-1]} breaks "
        f"it; state it for poly(d) with d at most {reach}, where the best constant is found"
    )


def decide(comparison: Comparison) -> Step | fmpq_poly:
    """A proof, or a polynomial for which the comparison fails."""
    degree, left, constant, right = comparison
    if left.order < right.order:
        return fmpq_poly([1])
    plain = all(each.kind == "sup" and each.weight == ONE for each in (left, right))
    alike = plain and left.order == right.order <= (degree not in (None, 0))
    if alike and constants.sign(minus(constant, 1)) < 0:
        return fmpq_poly([0, 1]) ** left.order
    if (proof := _by_a_classic(comparison)) is not None:
        return proof
    with suppress(Rejected, Unproved):
        return cover.pointwise(comparison)
    try:
        if is_in_reach(comparison):
            return _search(comparison)
        if (vanishing := _vanishing(comparison)) is not None:
            raise vanishing
        return _smaller_degrees(comparison)
    except NoConstant as reason:
        return without_constant(comparison, reason)


def numerically(comparison: Comparison) -> bool | None:
    """Whether `decide` is expected to find a proof, or None if it would find nothing."""
    with suppress(Rejected, Unproved, NoConstant):
        if _by_a_classic(comparison):
            return True
        if is_in_reach(comparison):
            found = cover.explore(comparison, 48)
            with balls.precision(found.problem.bits):
                constant = curves.number(comparison.constant)
                return (
                    True if found.upper <= constant else False if found.lower > constant else None
                )
    return None
