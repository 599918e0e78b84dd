"""Quick values of expressions at points, in any number of variables.

Every function is the checker's own, so one that the checker learns needs no line here.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from operator import add, mul

from flint import arb, arb_poly, fmpq, fmpq_poly

from polycert.numerics.rounding import as_rational, exponent
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Rejected, Undecided
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Node

# Common operations that are defined everywhere skip the checker's tests of the domain.
_TOTAL: dict[str, Callable[[list[arb]], arb]] = {
    "+": partial(reduce, add),
    "*": partial(reduce, mul),
    "neg": lambda xs: -xs[0],
    "abs": lambda xs: abs(xs[0]),
    "exp": lambda xs: value if (value := xs[0].exp()).is_finite() else balls.apply("exp", xs),
}
_EXACT_BITS = 2**12  # of a polynomial's value; past that, balls are quicker
_LEAST_BITS = 128
_NEGLIGIBLE = 2.0**-1000


def _polynomial(poly: fmpq_poly) -> Callable[[fmpq | arb], arb]:
    """Exact where that is cheap, so that kinks and jumps at rational points are met exactly."""
    if poly.is_gen():
        return balls.ball
    most_height = _EXACT_BITS // poly.degree()
    rounded = cache(lambda bits: arb_poly(poly))

    def at(x: fmpq | arb) -> arb:
        if isinstance(x, fmpq) and x.height_bits() <= most_height:
            return arb(poly(x))
        return rounded(balls.bits())(balls.ball(x))

    return at


class Evaluator:
    """Some terms and all their parts, each worked out once at a point.

    The first of the `variables` is the one that `Terms` multiplies polynomials out in.
    """

    def __init__(self, terms: Iterable[Term], variables: Sequence[Term]) -> None:
        self._others = variables[1:]
        self._constants: list[Term] = []
        self._rounded: dict[int, dict[Term, arb]] = {}  # the constants, by precision
        self._polynomials: list[tuple[Term, Callable[[fmpq | arb], arb]]] = []
        self._operations: list[tuple[Term, Callable[[list[arb]], arb]]] = []
        self._listed = set(self._others)
        for term in terms:
            self._list(term)

    def _list(self, term: Term) -> None:
        if term in self._listed:
            return
        self._listed.add(term)
        if term.constant is not None:
            self._constants.append(term)
        elif term.poly is not None:
            self._polynomials.append((term, _polynomial(term.poly)))
        else:
            for argument in term.args:
                self._list(argument)
            self._operations.append((term, _TOTAL.get(term.head, partial(balls.apply, term.head))))

    def values(self, x: fmpq | arb, *others: fmpq | arb) -> dict[Term, arb]:
        """Balls at the working precision. Raises Rejected unless every part is seen defined."""
        if (bits := balls.bits()) not in self._rounded:
            self._rounded[bits] = {term: balls.ball(term.value()) for term in self._constants}
        known = self._rounded[bits].copy()
        if others:
            known.update(zip(self._others, map(balls.ball, others), strict=True))
        for term, polynomial in self._polynomials:
            known[term] = polynomial(x)
        for term, operation in self._operations:
            known[term] = operation([*map(known.__getitem__, term.args)])
        return known


class Function:
    """An expression as a function of rationals, one for each variable.

    `term` is None if the expression has no fixed shape, as a sum up to a variable has none.
    """

    def __init__(self, expression: Node, *variables: str) -> None:
        self._expression, self._variables = expression, variables
        terms = Terms()
        symbols = [terms.variable, *(Term("variable") for _ in variables[1:])]
        self.term: Term | None = None
        with suppress(Rejected):
            self.term = terms.read(expression, dict(zip(variables, symbols, strict=True)))
        self._evaluator = Evaluator(filter(None, [self.term]), symbols)

    def __call__(self, *point: fmpq) -> arb:
        """A ball at the working precision. Raises Undefined or Undecided where there is none."""
        if self.term is not None:
            try:
                return self._evaluator.values(*point)[self.term]
            except Undecided:
                pass  # exact arithmetic may place an argument on the edge of its domain
        return balls.ball(self._by_checker(point))

    def _by_checker(self, point: Sequence[fmpq]) -> fmpq | arb:
        return constants.value(self._expression, dict(zip(self._variables, point, strict=True)))

    def rational(self, *point: fmpq, bits: int) -> fmpq:
        """The value itself if it is rational, and else one that is worked out with `bits` bits."""
        if self.term is not None and self.term.poly is not None:
            return self.term.poly(point[0])
        with balls.precision(bits):
            return as_rational(self._by_checker(point))

    def accurately(self, *point: fmpq, bits: int) -> arb | None:
        """The value, good to `bits` bits, with more precision where terms cancel; or else None."""
        least, found = max(_LEAST_BITS, 2 * bits), None
        least += max(0, *map(exponent, point)) // 64 * 128
        for working in (least, 2 * least, 8 * least, 32 * least):
            with balls.precision(working):
                try:
                    found = self(*point)
                except Rejected as reason:
                    is_final = isinstance(reason, balls.TooLarge) or working > 2 * least
                    if is_final or not isinstance(reason, Undecided):
                        break
                    continue
            if found.rel_accuracy_bits() >= bits:
                return found.mid()
        return arb(0) if found is not None and abs(found) < _NEGLIGIBLE else None
