"""The solver for a claim's demands, and the number that its optimum is held against."""

from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from flint import fmpq

from polycert.numerics.rounding import approximate
from polycert.provers.duality.brackets import Solver, is_number
from polycert.provers.logic import as_forall
from polycert.provers.quantities import estimates
from polycert.search import Unproved
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.products import is_constant, split_constant
from polycert_checker.formulas import quantities
from polycert_checker.numbers import constants
from polycert_checker.rules.duality import demands
from polycert_checker.rules.duality.demands import ABSOLUTE, SIGNED, SQUARED, Demand
from polycert_grammar.tree import HOLE, Bind, Node, minus, node, op, replace, walk


class Problem(NamedTuple):
    """A polynomial meets the demands if the optimum is below `allowed`, which may hold a hole."""

    degree: int
    asked: tuple[Demand, ...]  # without that bound
    allowed: Node
    side: int  # if not 0, a mean of abs(u) was read as one of side·u

    @property
    def solver(self) -> Solver:
        return _solver(self.degree, self.asked)

    def allowance(self, bits: int) -> fmpq:
        """`allowed`, with about so many good bits in each of its parts."""
        allowed = self.allowed
        for quantity in filterfalse(is_number, quantities(allowed)):
            low, high = estimates.value(quantity, 3 * bits // 10)
            if low is None or high is None:
                raise Unproved("the bound, or the mean of the function, is not shown to be finite")
            allowed = replace(allowed, quantity, node((low + high) / 2))
        return approximate(allowed, 2 * bits)


def read(claim: Bind) -> Problem:
    """Raises Unsupported unless some solver suits the claim, and any hole is in one bound."""
    degree, asked = demands.read(as_forall(claim))
    means = [each for each in asked if each.head != "forall"]
    allowed: Node = node(0)
    side = 0
    if means:
        mean = demands.only_mean(asked, means[0].kind)
        place = asked.index(mean)
        if mean.kind == ABSOLUTE and len(asked) > 1:
            mean = demands.signed(mean, side := _side(mean, asked[place == 0]))
        has_shift = mean.kind == SIGNED
        allowed = minus(mean.bound, mean.total(mean.shift)) if has_shift else mean.bound
        asked[place] = mean._replace(bound=node(0), strict=False)
    elif len(asked) == 1 and asked[0].kind == ABSOLUTE:
        allowed, shape = split_constant(asked[0].bound, asked[0].variable)
        # The signs of the two factors may both be turned, as in -(-c).
        allowed = allowed if shape == node(1) else op("abs", allowed)
        asked = [asked[0]._replace(bound=shape, strict=False)]
    if any(HOLE in walk(part) for each in asked for part in each if isinstance(part, Node)):
        raise Unsupported("the hole is not in the bound")
    return Problem(degree, tuple(asked), allowed, side)


def _side(mean: Demand, pointwise: Demand) -> int:
    """The sign of the mean's u, if the other demand keeps q on one side of the same function."""
    slopes = op("*", mean.slope, pointwise.slope)
    if pointwise.kind != SIGNED or not is_constant(slopes):
        raise Unsupported(demands.FORM)
    return -constants.sign(slopes)


@lru_cache(maxsize=32)
def _solver(degree: int, asked: tuple[Demand, ...]) -> Solver:
    mean = next((each for each in asked if each.head != "forall"), None)
    if any(each.kind == SQUARED and each is not mean for each in asked):
        raise Unsupported("write a bound at each point with abs, not with a square")
    if mean is None and len(asked) == 1 and asked[0].kind == ABSOLUTE:
        from polycert.provers.duality.remez import Remez

        return Remez(degree, asked[0])
    if (mean is None or mean.kind == SIGNED) and asked != (mean,):
        from polycert.provers.duality.exchange import Exchange

        return Exchange(degree, asked, mean)
    if mean is not None and mean.kind == SQUARED:
        from polycert.provers.duality.least_squares import LeastSquares

        return LeastSquares(degree, mean)
    if mean is not None and mean.kind == ABSOLUTE and laws.is_discrete(mean.domain):
        from polycert.provers.duality.least_deviations import LeastDeviations

        return LeastDeviations(degree, mean)
    raise Unsupported(demands.FORM)
