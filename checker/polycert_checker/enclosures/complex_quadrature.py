"""FLINT's rigorous integrator, on the analytic continuation of an integrand.

The integrator evaluates on real balls, and on complex boxes that hold a stretch of the path. Each
function here has a value only off its cuts and poles, and so only inside its real domain. A finite
result therefore shows that the integrand is defined along the path, and is the real one.
"""

from collections.abc import Callable
from functools import partial, reduce
from operator import add, mul, neg, truediv

from flint import acb, arb

from polycert_checker import limits
from polycert_checker.enclosures.intervals import End, Ranges
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Undecided, Undefined, Unsupported
from polycert_checker.numbers import balls, constants, patterns
from polycert_checker.numbers.functions import EVERYWHERE, TABLE

GUARD_BITS = 32  # of the precision, beyond the relative error that is aimed at
EVALUATIONS_PER_BIT = 3000  # after which FLINT gives up
_LARGEST_SPECIAL = arb(2**20)  # special functions of larger arguments may take any time
_SPECIAL_COST = 100  # in elementary operations
_NAN = acb("nan")
_ARITHMETIC: dict[str, Callable[..., acb]] = {"+": add, "*": mul, "/": truediv, "neg": neg}


class Integrand:
    """A term on the path from `low` to `high`, as a list of steps on complex balls.

    A step puts into one slot an operation on one or two earlier slots. Slot 0 is the variable.
    """

    def __init__(self, terms: Terms, term: Term, low: End, high: End) -> None:
        self._terms, self._term, self._path = terms, term, (low, high)
        self._values, self._slots = [_NAN], {terms.variable: 0}
        self._steps: list[tuple[int, Callable[..., acb], int, int | None]] = []
        self._cost, self._is_analytic, self._met_cut = 0, False, False
        self._result = self._slot(term)
        self.work = 2 + self._cost * (2 + (balls.bits() // 64) ** 2)  # of one evaluation

    def evaluate(self, box: acb, analytic: bool) -> acb:
        """The value on a box, or nan. The flag asks that it be analytic there; else it is real."""
        values = self._values
        values[0], self._is_analytic, self._met_cut = box, analytic, False
        for slot, operation, first, second in self._steps:
            if second is None:
                values[slot] = operation(values[first])
            else:
                values[slot] = operation(values[first], values[second])
        if all(map(acb.is_finite, values)):  # every one, as nan^0 and 1/inf are finite
            return values[self._result]
        return self._by_intervals(box.real) if self._met_cut and not analytic else _NAN

    def _by_intervals(self, ball: arb) -> acb:
        """A ball reaches past the edge of a domain, as in sqrt(abs(x)). An interval need not."""
        low, high = self._path
        low = ball.lower() if ball.lower() > low else low
        high = ball.upper() if ball.upper() < high else high
        try:
            return acb(Ranges(low, high).range(self._term).ball())
        except (Undecided, Undefined):
            return _NAN

    def integral(self, tolerance: int) -> arb:
        """A ball that holds the integral. It aims at an error of 2^-tolerance, or of rounding."""
        errors: list[BaseException] = []
        finest = balls.bits() - 8  # on a box this narrow, FLINT has nothing left to try

        def at(box: acb, analytic: bool) -> acb:
            try:
                if not errors:
                    limits.spend(self.work)
                    value = self.evaluate(box, analytic)
                    if value is _NAN and not analytic and box.rel_accuracy_bits() > finest:
                        raise Undecided("the integrand has no finite enclosure at some point")
                    return value
            except BaseException as error:  # python-flint would lose it, and return a wrong ball
                errors.append(error)
            return _NAN

        limits.cap("bits", abs(tolerance))
        found = acb.integral(
            at,
            acb(self._path[0]),
            acb(self._path[1]),
            abs_tol=arb((1, -tolerance)),
            rel_tol=arb((1, GUARD_BITS - balls.bits())),
            eval_limit=EVALUATIONS_PER_BIT * balls.bits(),
        )
        if errors:
            raise errors[0]
        return balls.finite(found.real, "the integral")

    def _slot(self, term: Term) -> int:
        if term not in self._slots:
            limits.spend(5)
            self._slots[term] = self._compiled(term)
        return self._slots[term]

    def _step(self, operation: Callable[..., acb], first: int, second: int | None = None) -> int:
        self._cost += 1
        self._steps.append((len(self._values), operation, first, second))
        self._values.append(_NAN)
        return len(self._values) - 1

    def _compiled(self, term: Term) -> int:
        if term.head == "constant":
            self._values.append(acb(term.value()))
            return len(self._values) - 1
        function, exponent = TABLE[term.head], term.args[-1].rational()
        if term.head == "^" and exponent is not None and exponent.q == 1:
            self._cost += limits.cap("precision", exponent.height_bits())
            self._values.append(acb(exponent.p))  # exact, however long
            power = len(self._values) - 1
            return self._step(pow, self._slot(term.args[0]), power)
        if term.head == "/" and term.args[1].head == "cosh":
            # On a wide box cosh seems to vanish, while sech is known to be small.
            sech = self._step(acb.sech, self._slot(term.args[1].args[0]))
            return self._step(mul, self._slot(term.args[0]), sech)
        if (operation := self._operation(term.head)) is not None:
            self._cost += _SPECIAL_COST * function.is_special
            first, *others = map(self._slot, term.args)
            join = partial(self._step, operation)
            return reduce(join, others, first) if others else join(first)
        if pattern := function.definition or function.rewriting:
            return self._slot(self._terms.fill(pattern, term))
        raise Unsupported(f"{term.head} has no analytic continuation here")

    def _operation(self, head: str) -> Callable[..., acb] | None:
        """FLINT's `real_` functions are analytic off their kinks. Its sgn(0) is not ours."""
        function = TABLE[head]
        if head == "sgn":
            return lambda z: z.real_sgn(True) if self._is_analytic else _sign(z.real)
        if function.is_piecewise:
            method = getattr(acb, f"real_{head}")
            return lambda *parts: method(*parts, self._is_analytic)
        if not function.analytic_where:
            return _ARITHMETIC.get(head)
        method, is_off_cuts = getattr(acb, head), patterns.test(function.analytic_where, True)
        has_cuts, is_special = function.analytic_where != EVERYWHERE, function.is_special

        def guarded(z: acb) -> acb:
            if has_cuts and not is_off_cuts((z.real, z.imag), constants.apply):
                self._met_cut = True
                return _NAN
            return method(z) if not is_special or z.abs_upper() < _LARGEST_SPECIAL else _NAN

        return guarded if has_cuts or is_special else method


def _sign(x: arb) -> acb:
    return acb(balls.apply("sgn", [x]))
