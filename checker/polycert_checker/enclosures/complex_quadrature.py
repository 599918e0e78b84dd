"""FLINT's rigorous integrator, on the analytic continuation of an integrand.

The integrator evaluates on real balls, and on complex boxes that hold a stretch of the path. Each
function here has a value only off its cuts and poles, and so only inside its real domain. A finite
result therefore shows that the integrand is defined along the path, and is the real one.
"""

from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

from flint import acb, arb

from polycert_checker import limits
from polycert_checker.enclosures.intervals import End
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Undecided, Unsupported
from polycert_checker.numbers import balls, constants, patterns
from polycert_checker.numbers.functions import EVERYWHERE, TABLE

# The value on a box. The flag asks for one that is analytic there, and else the box is real.
Continuation: TypeAlias = Callable[[acb, bool], acb]
LARGEST_SPECIAL = 2**20  # special functions of larger arguments may take any time
GUARD_BITS = 12
SPECIAL_COST = 100  # in elementary operations


class Integrand:
    """A term as a function of a complex ball. `cost` is the operations in one evaluation."""

    def __init__(self, terms: Terms, term: Term) -> None:
        self._terms, self.cost = terms, 0
        self.evaluate = self._continued(term)

    def integral(self, low: End, high: End, tolerance: int) -> arb:
        """A ball that holds the integral. It aims at an error of 2^-tolerance, or of rounding."""
        words = balls.bits() // 64
        units, evaluate, nan = 2 + self.cost * (2 + words * words) // 2, self.evaluate, acb("nan")
        errors: list[BaseException] = []

        def at(box: acb, analytic: bool) -> acb:
            try:
                if not errors:
                    limits.spend(units)
                    return evaluate(box, analytic)
            except Undecided:
                pass
            except BaseException as error:  # python-flint would lose it, and return a wrong ball
                errors.append(error)
            return nan

        limits.cap("bits", abs(tolerance))
        absolute, relative = arb((1, -tolerance)), arb((1, GUARD_BITS - balls.bits()))
        found = acb.integral(at, acb(low), acb(high), abs_tol=absolute, rel_tol=relative)
        if errors:
            raise errors[0]
        return balls.finite(found.real, "the integral")

    def _continued(self, term: Term) -> Continuation:
        limits.spend(5)
        if term.head == "variable":
            return lambda box, _: box
        if term.head == "constant":
            value = acb(term.value())
            return lambda *_: value
        self.cost += len(term.args)
        function, exponent = TABLE[term.head], term.args[-1].rational()
        if term.head == "^" and exponent is not None and exponent.q == 1:
            base, power = self._continued(term.args[0]), int(exponent.p)
            self.cost += limits.cap("precision", power.bit_length())
            return lambda box, analytic: _finite(base(box, analytic) ** power)
        if term.head == "/" and term.args[1].head == "cosh":
            # On a wide box cosh seems to vanish, while sech is known to be small.
            top, inner = self._continued(term.args[0]), self._continued(term.args[1].args[0])
            return lambda box, analytic: top(box, analytic) * _finite(inner(box, analytic).sech())
        if term.head in ("+", "*", "neg", "/"):
            return _arithmetic(term.head, [self._continued(each) for each in term.args])
        if function.is_piecewise:
            return _piecewise(term.head, [self._continued(each) for each in term.args])
        if function.analytic_where:
            self.cost += SPECIAL_COST if function.is_special else 2
            return _analytic(term.head, self._continued(term.args[0]))
        if pattern := function.definition or function.rewriting:
            return self._continued(self._terms.fill(pattern, term))
        raise Unsupported(f"{term.head} has no analytic continuation here")


def _finite(value: acb) -> acb:
    if not value.is_finite():
        raise Undecided("a pole may be near")
    return value


def _arithmetic(head: str, parts: list[Continuation]) -> Continuation:
    def joined(left: Continuation, right: Continuation) -> Continuation:
        if head == "+":
            return lambda box, analytic: left(box, analytic) + right(box, analytic)
        return lambda box, analytic: left(box, analytic) * right(box, analytic)

    first, last = parts[0], parts[-1]
    if head == "neg":
        return lambda box, analytic: -first(box, analytic)
    if head == "/":
        return lambda box, analytic: _finite(first(box, analytic) / last(box, analytic))
    while len(parts) > 1:  # in pairs, so that a long sum does not nest deeply
        parts = [reduce(joined, parts[i : i + 2]) for i in range(0, len(parts), 2)]
    return parts[0]


def _analytic(head: str, argument: Continuation) -> Continuation:
    function, method = TABLE[head], getattr(acb, head)
    is_off_cuts = patterns.test(function.analytic_where, True)
    has_cuts = function.analytic_where != EVERYWHERE
    if not (has_cuts or function.is_special):
        return lambda box, analytic: _finite(method(argument(box, analytic)))

    def evaluate(box: acb, analytic: bool) -> acb:
        value = argument(box, analytic)
        if has_cuts and not is_off_cuts((value.real, value.imag), constants.apply):
            raise Undecided("a branch cut may be near")
        if function.is_special and not value.abs_upper() < LARGEST_SPECIAL:
            raise Undecided("the argument is too large")
        return _finite(method(value))

    return evaluate


def _piecewise(head: str, arguments: list[Continuation]) -> Continuation:
    """FLINT's `real_` functions are analytic off their kinks. Its sgn(0) is not ours."""
    method = getattr(acb, f"real_{head}")

    def extreme(left: Continuation, right: Continuation) -> Continuation:
        return lambda box, analytic: _finite(
            method(_finite(left(box, analytic)), _finite(right(box, analytic)), analytic)
        )

    def evaluate(box: acb, analytic: bool) -> acb:
        value = _finite(arguments[0](box, analytic))
        if head == "sgn" and not analytic:
            return acb(balls.apply(head, [value.real]))
        return _finite(method(value, analytic))

    return reduce(extreme, arguments) if head in ("min", "max") else evaluate
