"""The normal form of `combine`: an expression as a quotient of polynomials in atoms.

All that is read must be defined all over the scope. An identity with a further condition is used
only where that is known, and otherwise the part stays an atom. The specification lists them.
"""

from collections.abc import Iterator
from functools import partial, reduce
from math import factorial

from flint import fmpq

from polycert_checker import limits
from polycert_checker.forms import sets
from polycert_checker.forms.evident import ANY_SIGN, Evident
from polycert_checker.forms.scopes import Scope
from polycert_checker.formulas import canonical
from polycert_checker.numbers import exact, patterns
from polycert_checker.numbers.functions import TABLE
from polycert_checker.rules.variables.quotients import Poly, Quotient, Quotients, factored, times
from polycert_grammar.tree import Bind, Node, Number, Op, op, substitute, walk

Signs = frozenset[int]
POSITIVE, NONNEGATIVE, NONZERO = frozenset((1,)), frozenset((0, 1)), frozenset((-1, 1))
LARGEST_POWER = 1024  # that is multiplied out
LONGEST_STEP = 64  # the most multiples of one unit, or shifts by 1, that like atoms may differ by
DEFINED = ("sqrt", "log2", "sinh", "cosh", "tanh", "tan", "erfc")
REWRITTEN = {name: TABLE[name].definition for name in DEFINED} | {
    "e": "exp(1)",
    "gamma": "factorial(u - 1)",
    "lgamma": "log(factorial(u - 1))",
    "max": "(u + v + abs(u - v))/2",
    "min": "(u + v - abs(u - v))/2",
}
BINOMIAL = "factorial(u)/factorial(v)/factorial(u - v)"


def product_signs(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a in first for b in second)


def _sign(value: fmpq) -> Signs:
    return frozenset(((value > 0) - (value < 0),))


class Families:
    """What like atoms are written in terms of. A reading that changes this is done again."""

    def __init__(self) -> None:
        self.changed = False
        self._units: dict[Node, tuple[fmpq, fmpq]] = {}  # with the largest multiple
        self._lowest: dict[Node, int] = {}

    def unit(self, family: Node, multiple: fmpq) -> fmpq:
        """A positive number of which `multiple` is a small whole multiple."""
        old, largest = self._units.get(family, (abs(multiple), abs(multiple)))
        unit, largest = old.gcd(multiple), max(largest, abs(multiple))
        if largest > LONGEST_STEP * unit:
            return abs(multiple)
        self._units[family] = unit, largest
        self.changed |= unit != old
        return unit

    def lowest(self, family: Node, shift: int) -> int:
        """A shift that has been read, so is defined, and is not far below this one."""
        old = self._lowest.setdefault(family, shift)
        if abs(shift - old) > LONGEST_STEP:
            return shift
        self._lowest[family] = min(old, shift)
        self.changed |= shift < old
        return self._lowest[family]


class Ring(Quotients):
    def __init__(self, scope: Scope, room: int, families: Families) -> None:
        super().__init__(room)
        self.scope, self.evident, self.families = scope, Evident(scope), families
        self.known: dict[str, tuple[Poly, Signs]] = {}  # of polynomials that lead with 1
        self.exponents: dict[int, Quotient] = {}  # the atom is exp of this
        self.logarithms: dict[int, Poly] = {}  # the atom is the log of the size of this
        self.roots: dict[int, tuple[Poly, fmpq]] = {}  # the atom is the size of this, to a power
        self.values: dict[int, tuple[Node, Quotient]] = {}  # by id, which holding the tree keeps

    def learn(self, value: Quotient, signs: Signs) -> None:
        poly = value.top
        if len(below := self.signs(value.bottom) - {0}) == 1:
            signs = product_signs(signs, below)
        else:
            poly = self.reduced(times(poly, value.bottom))
        if poly.is_constant() or self.learned(poly) <= signs:
            return
        self._record(poly, signs)
        constant, factors = factored(poly)
        for factor, _ in factors if 0 not in signs else ():
            self._record(factor, NONZERO)
        for place, (factor, count) in enumerate(factors if len(factors) > 1 else ()):
            others = self._signs_of_product(constant, factors[:place] + factors[place + 1 :])
            if count % 2 and 0 not in others:
                self._record(factor, product_signs(signs, others))

    def _record(self, poly: Poly, signs: Signs) -> None:
        lead = poly.leading_coefficient()
        signs = product_signs(signs & self.learned(poly), _sign(lead))
        self.known[str(poly / lead)] = poly / lead, signs

    def learned(self, poly: Poly) -> Signs:
        if poly.is_zero():
            return frozenset((0,))
        lead = poly.leading_coefficient()
        if poly.is_constant():
            return _sign(lead)
        limits.spend(3 * len(poly))
        return product_signs(self.known.get(str(poly / lead), (poly, ANY_SIGN))[1], _sign(lead))

    def signs(self, poly: Poly) -> Signs:
        """What is learned or evident of a polynomial, and of its factors."""
        if len(signs := self.learned(poly)) <= 1:
            return signs
        return signs & self._signs_of_product(*factored(poly))

    def _signs_of_product(self, constant: fmpq, factors: list[tuple[Poly, int]]) -> Signs:
        signs = _sign(constant)
        for factor, count in factors:
            each = self.learned(factor) & self.evident.values(self.tree(factor)).signs
            signs = product_signs(signs, frozenset(sign**count for sign in each))
        return signs

    def signs_of(self, value: Quotient) -> Signs:
        signs = product_signs(self.signs(value.top), self.signs(value.bottom) - {0})
        return signs & self.learned(self.reduced(times(*value)))

    def is_positive(self, value: Quotient) -> bool:
        return self.signs_of(value) <= POSITIVE

    def value(self, tree: Node) -> Quotient:
        if isinstance(tree, Number):
            return self.constant(tree.value)
        if id(tree) not in self.values:
            limits.spend(5)
            if isinstance(tree, Op) and (tree.head in TABLE or tree.head == "e"):
                value = self.apply(tree.head, [self.value(part) for part in tree.args])
            elif isinstance(tree, Bind) and tree.head in ("sum", "prod"):
                value = self._over_range(tree)
            else:
                value = self.atom(tree)
            self.values[id(tree)] = tree, value
        return self.values[id(tree)][1]

    def _rewritten(self, pattern: str, *parts: Quotient) -> Quotient:
        return patterns.evaluate(patterns.expression(pattern), parts, self.apply, self.constant)

    def apply(self, head: str, parts: list[Quotient]) -> Quotient:
        if head in ("+", "*"):
            return reduce(self.add if head == "+" else self.multiply, parts)
        numbers = [number for part in parts if (number := part.rational()) is not None]
        if len(numbers) == len(parts) and (result := exact.apply(head, numbers)) is not None:
            return self.constant(result)
        if head in ("min", "max"):
            return reduce(lambda u, v: self._rewritten(REWRITTEN[head], u, v), parts)
        if head in REWRITTEN:
            return self._rewritten(REWRITTEN[head], *parts)
        u, v = parts[0], parts[-1]
        match head:
            case "neg":
                return self.scaled(u, -1)
            case "/":
                self.learn(v, NONZERO)
                return self.multiply(u, self.raised(v, -1))
            case "^":
                return self._power(u, v)
            case "abs":
                return self._size_to(u, fmpq(1))
            case "exp":
                return self._exp(u)
            case "log":
                self.learn(u, POSITIVE)
                return self._log(u)
            case "xlogy" if u.top.is_zero() or self.is_positive(v):
                return u if u.top.is_zero() else self.multiply(u, self._log(v))
            case "sgn" if (signs := self.signs_of(u)) <= NONNEGATIVE or signs == {-1}:
                return self.constant(-1 if -1 in signs else 1)
            case "floor" | "ceil":
                return self._rounded(head, u)
            case "factorial":
                return self._factorial(u)
            case "binomial" if (found := self._binomial(u, v)) is not None:
                return found
            case "cos":
                sine = self.apply("sin", parts).top
                self.relations[self.index(op(head, self.tree(u)))] = 2, 1 - sine**2
        return self.atom(op(head, *map(self.tree, parts)))

    def _factors(self, value: Quotient) -> Iterator[tuple[Poly, int]]:
        """Powers whose product has the size of the value. Constants are split into small primes."""
        for poly, side in ((value.top, 1), (value.bottom, -1)):
            constant, factors = factored(poly)
            yield from ((factor, side * count) for factor, count in factors)
            for whole, place in ((abs(constant.p), side), (constant.q, -side)):
                limits.spend(50 * (whole > 1))
                primes = whole.factor_smooth(12) if whole.bit_length() <= 256 else [(whole, 1)]
                yield from ((self.one * prime, place * int(count)) for prime, count in primes)

    def _size(self, poly: Poly) -> Poly:
        signs = self.signs(poly)
        if not signs >= NONZERO:
            return -poly if -1 in signs else poly
        index = self.index(op("abs", self.tree(poly)))
        self.relations[index], self.roots[index] = (2, times(poly, poly)), (poly, fmpq(1))
        for side in (poly, -poly):
            self._record(self.context.gen(index) + side, NONNEGATIVE)
        return self.context.gen(index)

    def _size_to(self, value: Quotient, exponent: fmpq) -> Quotient:
        """|value|^exponent. For a negative exponent, the value is not zero."""
        if value.top.is_zero():
            return value
        signs, factors = self.signs_of(value), list(self._factors(value))
        if not signs >= NONZERO:
            if exponent.q == 1:
                return self.raised(self.scaled(value, -1 if -1 in signs else 1), int(exponent.p))
            if any(count % 2 and self.signs(factor) >= NONZERO for factor, count in factors):
                # Apart, the factors would lose the sign that they have together.
                below = [(f, -2 * count) for f, count in self._factors(self.whole(value.bottom))]
                factors = [(self.reduced(times(*value)), 1), *below]
        powers = [self._factor_to(factor, count * exponent) for factor, count in factors]
        return reduce(self.multiply, powers, self.constant(1))

    def _factor_to(self, factor: Poly, exponent: fmpq) -> Quotient:
        if (index := self.lone_atom(factor)) in self.exponents:
            return self._exp(self.scaled(self.exponents[index], exponent))
        if index in self.roots:
            return self._factor_to(self.roots[index][0], self.roots[index][1] * exponent)
        base, count = self._size(factor), int(exponent.floor())
        whole = self.raised(self.whole(base), count)
        if exponent == count:
            return whole
        tree = self.tree(base)
        degree = int(self.families.unit(op("sqrt", tree), fmpq(1, exponent.q)).q)
        index = self.index(op("sqrt", tree) if degree == 2 else op("^", tree, fmpq(1, degree)))
        self.relations[index], self.roots[index] = (degree, base), (factor, fmpq(1, degree))
        root = self.whole(self.context.gen(index))
        self.learn(root, frozenset(map(abs, self.signs(factor))))
        return self.multiply(whole, self.raised(root, int(((exponent - count) * degree).p)))

    def _log(self, value: Quotient) -> Quotient:
        """log |value|, for a value that is not zero."""
        logs = [self.scaled(self._factor_log(f), count) for f, count in self._factors(value)]
        return reduce(self.add, logs, self.constant(0))

    def _factor_log(self, factor: Poly) -> Quotient:
        self.learn(self.whole(factor), NONZERO)
        if (index := self.lone_atom(factor)) in self.exponents:
            return self.exponents[index]
        if index in self.roots:
            return self.scaled(self._log(self.whole(self.roots[index][0])), self.roots[index][1])
        index = self.index(op("log", self.tree(self._size(factor))))
        self.logarithms[index] = factor
        return self.whole(self.context.gen(index))

    def _exp(self, value: Quotient) -> Quotient:
        result = self.constant(1)
        limits.spend(len(value.top) * len(value.bottom) * int(value.top.total_degree() + 1) ** 2)
        for top, bottom in zip(
            divmod(value.top, value.bottom), (self.one, value.bottom), strict=True
        ):
            for exponents, multiple in top.terms():
                term = self.quotient(self.context.term(exp_vec=exponents), bottom)
                result = self.multiply(result, self._term_exp(term, multiple))
        return result

    def _term_exp(self, term: Quotient, multiple: fmpq) -> Quotient:
        index = self.lone_atom(term.top) if term.bottom.is_one() else None
        if index in self.logarithms and _is_small(multiple):
            return self._factor_to(self.logarithms[index], multiple)
        unit = self.families.unit(op("exp", self.tree(term)), multiple)
        index = self.index(op("exp", self.tree(exponent := self.scaled(term, unit))))
        self.exponents[index] = exponent
        return self.raised(self.whole(self.context.gen(index)), int((multiple / unit).p))

    def _power(self, base: Quotient, exponent: Quotient) -> Quotient:
        if (number := exponent.rational()) is not None and _is_small(number):
            if number < 0:
                self.learn(base, NONZERO)
            if number.q == 1:
                return self.raised(base, int(number.p))
            self.learn(base, NONNEGATIVE)
            return self._size_to(base, number)
        if self.is_positive(base):
            return self._exp(self.multiply(exponent, self._log(base)))
        if base.top.is_zero() and self.is_positive(exponent):
            return base
        lowest, steps = self._lowered(self.tree(base), exponent)
        atom = self.atom(op("^", self.tree(base), self.tree(lowest)))
        return self.multiply(atom, self.raised(base, steps))

    def _lowered(self, family: Node, value: Quotient) -> tuple[Quotient, int]:
        """The lowest argument read in this family that is whole steps below, and their number."""
        constant = value.top[(0,) * self.context.nvars()] if value.bottom.is_one() else fmpq(0)
        shift = int(constant.floor())
        rest = self.shifted(value, -shift)
        lowest = self.families.lowest(op("^", family, self.tree(rest)), shift)
        return self.shifted(rest, lowest), shift - lowest

    def _factorial(self, value: Quotient) -> Quotient:
        lowest, steps = self._lowered(Op("factorial"), value)
        atom = self.atom(op("factorial", self.tree(lowest)))
        self.learn(atom, POSITIVE if self.is_positive(self.shifted(lowest, 1)) else NONZERO)
        return reduce(self.multiply, (self.shifted(value, -j) for j in range(steps)), atom)

    def _binomial(self, n: Quotient, k: Quotient) -> Quotient | None:
        rest = self.subtract(n, k)
        for count in (k.rational(), rest.rational()):
            if count is not None and count.q == 1 and 0 <= count <= LONGEST_STEP:
                falling = (self.shifted(n, -j) for j in range(int(count.p)))
                return reduce(self.multiply, falling, self.constant(fmpq(1, factorial(count.p))))
        if all(self._is_above_poles(each) for each in (k, rest)):
            return self._rewritten(BINOMIAL, n, k)
        return None

    def _is_above_poles(self, value: Quotient) -> bool:
        return self.signs_of(value) <= NONNEGATIVE or self.is_positive(self.shifted(value, 1))

    def _over_range(self, tree: Bind) -> Quotient:
        """A sum or a product, with its last terms taken out."""
        [(start, end, *_)] = sets.pieces(tree.domain)
        if start is None or end is None:
            return self.atom(tree)
        join, empty = (self.add, 0) if tree.head == "sum" else (self.multiply, 1)
        before, last = self.shifted(self.value(start), -1), self.value(end)
        count = self.subtract(last, before).rational()
        if count is not None and count <= LONGEST_STEP:
            first, steps = self.constant(empty), int(count.floor())
        else:
            over = partial(Bind, tree.head, tree.variable, body=tree.body)
            lowest, steps = self._lowered(canonical(over(start)), last)
            if not self.signs_of(self.subtract(lowest, before)) <= NONNEGATIVE:
                lowest, steps = last, 0
            first = self.atom(over(op("..", start, self.tree(lowest))))
        limits.spend(max(steps, 0) * sum(2 for _ in walk(tree)))
        indices = (self.tree(self.shifted(last, -j)) for j in range(steps))
        terms = (self.value(substitute(tree.body, tree.variable, index)) for index in indices)
        return reduce(join, terms, first)

    def _rounded(self, head: str, value: Quotient) -> Quotient:
        if self.evident.is_integer(tree := self.tree(value)):
            return value
        atom = self.atom(op(head, tree))
        moved = self.scaled(self.subtract(atom, value), 1 if head == "ceil" else -1)
        self.learn(moved, NONNEGATIVE)
        self.learn(self.subtract(self.constant(1), moved), POSITIVE)
        return atom


def _is_small(exponent: fmpq) -> bool:
    return abs(exponent) <= LARGEST_POWER and exponent.q <= LONGEST_STEP
