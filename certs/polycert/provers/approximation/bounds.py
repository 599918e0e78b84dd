"""What the searches return: floors with their witnesses, and ceilings with their polynomials."""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from polycert.numerics.rounding import to_digits
from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.errors import Unsupported
from polycert_checker.forms.piecewise import PolynomialPiece, stretches
from polycert_checker.forms.products import is_constant
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.approximation.statement import Distance, exponential, pieces
from polycert_grammar.tree import Node, Step, map_children, node


class LowerBound(NamedTuple):
    """No polynomial has an error below `value`. `proof` may be slow, so it is run when needed."""

    value: Node
    proof: Callable[[], Step]
    strict: bool = False  # every error is even above `value`


class UpperBound(NamedTuple):
    """The polynomial's error is about `value`, to a relative `doubt`. This is not yet a proof."""

    value: fmpq
    doubt: fmpq
    polynomial: Callable[[], fmpq_poly]
    method: Step | None = None  # a way to integrate the error, if its sign changes are known


def ball(constant: Node) -> arb:
    return constants.enclose(constant, balls.bits())


def depth(weight: Weight, offset: fmpq) -> float:
    """u = rate·|offset|^power, where the weight has fallen to exp(-u) of its peak."""
    if offset == 0:
        return 0.0
    return min(float(ball(weight.rate) * arb(abs(offset)) ** arb(weight.power)), 1e300)


@lru_cache(maxsize=64)
def weight_of(distance: Distance) -> Weight:
    return exponential(distance)


@lru_cache(maxsize=64)
def target_of(distance: Distance) -> list[PolynomialPiece]:
    return pieces(distance)


def jumps(distance: Distance) -> dict[fmpq, fmpq_poly]:
    """By how much the target's piece changes at each cut, all in y = x - centre."""
    centre = weight_of(distance).centre
    shift = fmpq_poly([centre, 1])
    return {
        right.low - centre: fmpq_poly((right.poly - left.poly)(shift))
        for left, right in pairwise(target_of(distance))
        if right.low is not None and right.poly != left.poly
    }


def parity(distance: Distance) -> int:
    """-1 or 1 if, but for a polynomial, the target is odd or even about the weight's centre."""
    changes = jumps(distance)
    mirrored = {-cut: change(fmpq_poly([0, -1])) for cut, change in changes.items()}
    for sign in -1, 1:
        if changes and changes == {cut: -sign * change for cut, change in mirrored.items()}:
            return sign
    return 0


def lost_bits(distance: Distance) -> int:
    """About how many bits cancel in ∫f·g, when every cut of f is far out in a tail."""
    weight = weight_of(distance)
    return int(1.5 * min((depth(weight, cut) for cut in jumps(distance)), default=0))


def is_exponential(distance: Distance) -> bool:
    """Whether the weight is c·exp(-a·|x - s|^γ)."""
    try:
        return weight_of(distance).power > 0
    except Unsupported:
        return False


def rationalised(distance: Distance) -> Distance | None:
    """The distance with decimals for the target's irrational constants, if that leaves pieces."""

    def visit(tree: Node) -> Node:
        if is_constant(tree) and exact.rational(tree) is None:
            return node(to_digits(constants.enclose(tree, 64), 12))
        return map_children(tree, visit)

    target = visit(distance.target)
    if target == distance.target or stretches(target, distance.variable) is None:
        return None
    return distance._replace(target=target)
