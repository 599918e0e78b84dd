"""Exact closed forms, to see that constants such as sin(pi) or sqrt(12) - 2*sqrt(3) are zero.

A closed form is a sum of rationals times products of atoms to rational powers. Every rewriting is
an identity wherever the operation is defined, so equal forms have equal values; unequal forms may
too. The specification lists the identities, in rules/reals.md.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq, fmpz

from polycert_checker import limits
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls, exact, patterns
from polycert_checker.numbers.branches import kept_branch
from polycert_checker.numbers.functions import TABLE


class Atom(NamedTuple):
    """An operation left as it is. With the head "+" it is its one argument, unexpanded."""

    head: str
    arguments: "tuple[ClosedForm, ...]" = ()

    def __hash__(self) -> int:
        """A string's hash differs from run to run, and with it the order of a set and the work."""
        return hash((*self.head.encode(), *self.arguments))


# Python's own numbers, which hash far faster than FLINT's. An int is the faster of the two.
Exponent: TypeAlias = int | Fraction
# Only a positive atom has a fractional power.
Product: TypeAlias = frozenset[tuple[Atom, Exponent]]
_EMPTY: Product = frozenset()
_MAX_TERMS = 400
_MAX_MULTIPLIED_POWER = 16
_MAX_RECURRENCES = 16
_MAX_CLEARINGS = 8


class ClosedForm:
    def __init__(self, terms: Iterable[tuple[Product, fmpq]]) -> None:
        totals: dict[Product, fmpq] = {}
        for product, factor in terms:
            limits.spend(5 + limits.cap("bits", factor.height_bits()) // 200)
            totals[product] = totals[product] + factor if product in totals else factor
        self.terms = {product: factor for product, factor in totals.items() if factor != 0}
        self._hash: int | None = None
        self._ball = 0, arb(0)  # a precision, and the ball that was found with it

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ClosedForm) and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset((p, c.p, c.q) for p, c in self.terms.items()))
        return self._hash

    def __add__(self, other: "ClosedForm") -> "ClosedForm":
        return ClosedForm([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> "ClosedForm":
        return ClosedForm((product, -factor) for product, factor in self.terms.items())

    def __sub__(self, other: "ClosedForm") -> "ClosedForm":
        return self + -other

    def __mul__(self, other: "ClosedForm") -> "ClosedForm":
        if len(self.terms) * len(other.terms) > _MAX_TERMS:
            return opaque("*", self, other)
        return ClosedForm(
            _term([*mine, *theirs], a * b) if mine and theirs else (mine or theirs, a * b)
            for mine, a in self.terms.items()
            for theirs, b in other.terms.items()
        )

    def rational(self) -> fmpq | None:
        return self.terms.get(_EMPTY, fmpq(0)) if self.terms.keys() <= {_EMPTY} else None

    def is_zero(self) -> bool:
        """Whether the form is zero once multiplied by its nonzero divisors and conjugates."""
        form = self
        for _ in range(_MAX_CLEARINGS):
            if (cleared := form._cleared()) is None:
                break
            form = cleared
        return not form.terms

    def _cleared(self) -> "ClosedForm | None":
        """A nonzero multiple with a sum less in its divisors, or else with a square root less."""
        sums = [(atom, k) for product in self.terms for atom, k in product if atom.head == "+"]
        if not all(0 < k < 1 for _, k in sums):
            atom, least = min(sums, key=lambda power: power[1])
            lift = atom, max(-least, 0)
            terms = [_term([*product, lift], factor) for product, factor in self.terms.items()]
            return apply("+", [_expanded(list(product), factor) for product, factor in terms])
        roots = [(atom, k) for atom, k in sums if 2 * k == 1 and len(atom.arguments[0].terms) > 1]
        if not roots:
            return None
        # (a + b*sqrt(s))*(a - b*sqrt(s)) = a^2 - b^2*s
        conjugate = ClosedForm((p, -c if roots[0] in p else c) for p, c in self.terms.items())
        return self * conjugate if abs(conjugate.ball()) > 0 else None

    def ball(self) -> arb:
        if (value := self.rational()) is not None:
            return arb(value)
        if self._ball[0] != balls.bits():
            parts = [_product_ball(product) * factor for product, factor in self.terms.items()]
            self._ball = balls.bits(), sum(parts, arb(0))
        return self._ball[1]

    def sign(self) -> int:
        if not self.terms:
            return 0
        if self.ball() > 0 or self.ball() < 0:
            return 1 if self.ball() > 0 else -1
        raise Undecided("a constant cannot be told from zero")


def number(value: fmpq | fmpz | int) -> ClosedForm:
    return ClosedForm([(_EMPTY, fmpq(value))])


def opaque(head: str, *arguments: ClosedForm) -> ClosedForm:
    """The operation as one atom, with no identity applied."""
    return ClosedForm([(frozenset([(Atom(head, arguments), 1)]), fmpq(1))])


def pi() -> ClosedForm:
    """A new one each time: a shared one would keep its ball, and so spare a later claim work."""
    return opaque("pi")


ZERO, ONE, HALF = number(0), number(1), number(fmpq(1, 2))


def to_fraction(value: fmpq) -> Exponent:
    limits.cap("precision", value.height_bits())
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def from_fraction(value: Exponent) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _product_ball(product: Product) -> arb:
    factors = []
    for atom, exponent in product:
        base = balls.apply(atom.head, [argument.ball() for argument in atom.arguments])
        factors.append(balls.apply("^", [base, arb(from_fraction(exponent))]))
    return balls.apply("*", [arb(1), *factors])


def _term(powers: Iterable[tuple[Atom, Exponent]], factor: fmpq) -> tuple[Product, fmpq]:
    """Collect like atoms, and move the whole powers of integers into the factor."""
    totals: dict[Atom, Exponent] = {}
    for atom, exponent in powers:
        limits.spend(10)
        totals[atom] = totals.get(atom, 0) + exponent
    for atom, exponent in totals.items():
        if atom.head == "+" and (base := atom.arguments[0].rational()) is not None:
            whole = exact.apply("^", [base, fmpq(exponent // 1)])
            if whole is not None:
                factor, totals[atom] = factor * whole, exponent % 1
    return frozenset(item for item in totals.items() if item[1]), factor


def _positive_factors(x: ClosedForm) -> list[tuple[Atom, Exponent]]:
    """Positive atoms and their powers, whose product is x > 0."""
    (product, factor), *others = x.terms.items()
    if others:
        return [(Atom("+", (x,)), 1)]
    powers = []
    for atom, exponent in product:
        alone = opaque(atom.head, *atom.arguments)
        powers.append((atom if alone.sign() > 0 else Atom("+", (-alone,)), exponent))
    for integer, side in ((abs(factor.p), 1), (factor.q, -1)):
        primes = integer.factor() if integer.bit_length() <= 64 else [(integer, 1)]
        powers += [(Atom("+", (number(p),)), side * int(k)) for p, k in primes]
    return powers


def power(base: ClosedForm, exponent: fmpq) -> ClosedForm:
    """(a*b)^r = a^r * b^r and (a^k)^r = a^(k*r), where r is an integer or a and b are positive."""
    value = base.rational()
    if value is not None and (result := exact.apply("^", [value, exponent])) is not None:
        return number(result)
    if exponent.q == 1 and len(base.terms) > 1 and 0 <= exponent <= _MAX_MULTIPLIED_POWER:
        return apply("*", [ONE, *[base] * int(exponent.p)])
    if exponent.q == 1 and len(base.terms) == 1:
        ((product, factor),) = base.terms.items()
        if (whole := exact.apply("^", [factor, exponent])) is not None:
            return _expanded([(atom, k * to_fraction(exponent)) for atom, k in product], whole)
    if base.sign() > 0:
        powers = [(atom, k * to_fraction(exponent)) for atom, k in _positive_factors(base)]
        return _expanded(powers, fmpq(1))
    if exponent.q != 1:
        raise Undecided("a fractional power of a negative number")
    return power(-base, exponent) * number(-1 if exponent.p % 2 == 1 else 1)


def _expanded(powers: list[tuple[Atom, Exponent]], factor: fmpq) -> ClosedForm:
    """A product, with small whole powers of sums multiplied out, as in sqrt(1 + pi)^3."""
    sums, rest = [], []
    for atom, exponent in powers:
        whole = exponent // 1 if atom.head == "+" and 1 <= exponent <= _MAX_MULTIPLIED_POWER else 0
        sums += [*atom.arguments] * whole
        rest.append((atom, exponent - whole))
    return apply("*", [ClosedForm([_term(rest, factor)]), *sums])


def _argument_of(head: str, x: ClosedForm) -> ClosedForm | None:
    """The u for which x is head(u), if it is."""
    for atom, _ in next(iter(x.terms), _EMPTY):
        if atom.head == head and x == opaque(head, *atom.arguments):
            return atom.arguments[0]
    return None


def _exp(x: ClosedForm) -> ClosedForm:
    """exp(a + b) = exp(a)*exp(b), and exp(r*a) = exp(a)^r."""
    result = ONE
    for product, factor in x.terms.items():
        result *= power(_exp_of_product(ClosedForm([(product, fmpq(1))])), factor)
    return result


def _exp_of_product(x: ClosedForm) -> ClosedForm:
    """exp(log(u)) = u, and exp(W(u)) = u/W(u) unless that is 0/0."""
    if (u := _argument_of("lambertw", x)) is not None and abs(x.ball()) > 0:
        return u * power(x, fmpq(-1))
    return _argument_of("log", x) or opaque("exp", x)


def _log(x: ClosedForm) -> ClosedForm:
    """log(a*b) = log(a) + log(b) and log(a^r) = r*log(a) for a, b > 0, and log(exp(a)) = a."""
    if x.sign() <= 0:
        raise Undecided("the logarithm of a number that is not positive")
    total = ZERO
    for atom, exponent in _positive_factors(x):
        base = atom.arguments[0] if atom.head == "+" else opaque(atom.head, *atom.arguments)
        logarithm = atom.arguments[0] if atom.head == "exp" else opaque("log", base)
        total += logarithm * number(from_fraction(exponent))
    return total


# sin(k*pi/12)^2 for the k at which it is rational.
_SQUARED_SINES = {0: fmpq(0), 2: fmpq(1, 4), 3: fmpq(1, 2), 4: fmpq(3, 4), 6: fmpq(1)}


def _at_known_angle(head: str, x: ClosedForm) -> ClosedForm | None:
    """sin or cos at a multiple of pi/6 or pi/4."""
    twelfths = (x * power(pi(), fmpq(-1)) * number(12)).rational()
    if twelfths is None or twelfths.q != 1:
        return None
    k = int((twelfths.p + (6 if head == "cos" else 0)) % 24)  # cos(x) = sin(x + pi/2)
    square = _SQUARED_SINES.get(min(k % 12, 12 - k % 12))
    if square is None:
        return None
    return power(number(square), fmpq(1, 2)) * number(1 if k < 12 else -1)


def _of_angle_sum(head: str, a: ClosedForm, b: ClosedForm) -> ClosedForm:
    sin_a, cos_a, sin_b, cos_b = (_circular(f, angle) for angle in (a, b) for f in ("sin", "cos"))
    return sin_a * cos_b + cos_a * sin_b if head == "sin" else cos_a * cos_b - sin_a * sin_b


def _circular(head: str, x: ClosedForm) -> ClosedForm:
    """sin or cos, in terms of the sines of the simplest angles."""
    if (known := _at_known_angle(head, x)) is not None:
        return known
    (product, factor), *others = x.terms.items()
    if not others and factor < 0:
        return _circular(head, -x) * number(-1 if head == "sin" else 1)
    if (u := _argument_of("asin", x)) is not None:
        return u if head == "sin" else power(ONE - u * u, fmpq(1, 2))
    if (u := _argument_of("atan", x)) is not None:
        return (u if head == "sin" else ONE) * power(ONE + u * u, fmpq(-1, 2))
    if 0 < len(others) < 3:
        first = ClosedForm([(product, factor)])
        return _of_angle_sum(head, first, x - first)
    if not others and 1 < factor.p <= 8:
        about_half = ClosedForm([(product, fmpq(factor.p // 2, factor.q))])
        return _of_angle_sum(head, about_half, x - about_half)
    if head == "cos" and abs(opaque(head, x).ball()) > fmpq(1, 2**20):
        size = power(ONE - power(opaque("sin", x), fmpq(2)), fmpq(1, 2))
        return size * number(opaque(head, x).sign())
    return opaque(head, x)


def _can_step_down(x: ClosedForm) -> bool:
    return 1 <= x.terms.get(_EMPTY, 0) <= _MAX_RECURRENCES and (x - ONE).ball() > 0


def _lambertw(x: ClosedForm) -> ClosedForm:
    """W(w*exp(w)) = w for w >= -1. The w that is tried is x without its exponentials."""
    w = ClosedForm(
        (frozenset(power for power in product if power[0].head != "exp"), factor)
        for product, factor in x.terms.items()
    )
    return w if w * _exp(w) == x and (w + ONE).sign() >= 0 else opaque("lambertw", x)


def _gamma(x: ClosedForm) -> ClosedForm:
    """gamma(x) = (x - 1)*gamma(x - 1) for x > 1, and gamma(1/2) = sqrt(pi)."""
    if _can_step_down(x):
        return (x - ONE) * apply("gamma", [x - ONE])
    return power(pi(), fmpq(1, 2)) if x == HALF else opaque("gamma", x)


def _inverse_circular(head: str, x: ClosedForm) -> ClosedForm:
    """asin or atan of x >= 0, which is known if x is the sine or tangent of a known angle."""
    for twelfths in (2, 3, 4, 6) if head == "asin" else (2, 3):
        angle = pi() * number(fmpq(twelfths, 12))
        if apply(head.removeprefix("a"), [angle]) == x:
            return angle
    return opaque(head, x)


def apply(head: str, arguments: Sequence[ClosedForm]) -> ClosedForm:
    """One operation of the language. The caller has shown that it is defined."""
    if not arguments:
        return _exp(ONE) if head == "e" else opaque(head)
    if head == "+":
        return ClosedForm(term for argument in arguments for term in argument.terms.items())
    known = [value for argument in arguments if (value := argument.rational()) is not None]
    if len(known) == len(arguments) and (result := exact.apply(head, known)) is not None:
        return number(result)
    x, y = arguments[0], arguments[-1]
    match head:
        case "*":
            return reduce(mul, arguments)
        case "neg":
            return -x
        case "/":
            return ONE if x == y else x * power(y, fmpq(-1))
        case "^" if (exponent := y.rational()) is not None:
            return power(x, exponent)
        case "^" if x == ZERO:
            return ZERO if y.sign() else ONE
        case "^" if x.sign() > 0:
            return _exp(y * _log(x))
        case "sqrt":  # its definition, but quicker
            return power(x, fmpq(1, 2))
        case "exp":
            return _exp(x)
        case "log":
            return _log(x)
        case "tanh":
            return apply("/", [apply("sinh", [x]), apply("cosh", [x])])
        case "sin" | "cos":
            return _circular(head, x)
        case _ if TABLE[head].is_odd and x.ball() < 0:
            return -apply(head, [-x])
        case "atan" if x.ball() > 1:
            return pi() * HALF - apply(head, [power(x, fmpq(-1))])
        case "asin" | "atan":
            return _inverse_circular(head, x)
        case "gamma":
            return _gamma(x)
        case "digamma" if _can_step_down(x):
            return apply(head, [x - ONE]) + power(x - ONE, fmpq(-1))
        case "lambertw":
            return _lambertw(x)
        case "xlogy":
            return ZERO if x == ZERO else x * _log(y)
        case "lgamma":
            return _log(apply("gamma", [x]))
        case "abs" | "sgn" | "min" | "max":
            return kept_branch(head, arguments, lambda form: {form.sign()}, apply, number)
        case "floor" | "ceil" if (whole := balls.apply(head, [x.ball()])).is_exact():
            return number(balls.midpoint(whole))
    if definition := TABLE[head].definition:
        return patterns.evaluate(patterns.expression(definition), arguments, apply, number)
    return opaque(head, *arguments)
