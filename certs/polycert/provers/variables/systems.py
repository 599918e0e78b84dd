"""A scope as polynomials in atoms, each with an expression whose sign `combine` can see."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple, TypeAlias

from flint import fmpq

from polycert.numerics.rounding import to_digits
from polycert.provers.terms import total
from polycert.search import has_head
from polycert_checker.enclosures import intervals
from polycert_checker.forms.products import ONE, product
from polycert_checker.rules.variables.quotients import Poly
from polycert_checker.rules.variables.ring import NONZERO, Ring
from polycert_grammar.tree import Node, Number, children, free_names, minus, node, op

Monomial: TypeAlias = tuple[int, ...]
ZERO = node(0)
CONSTANT_DIGITS = 8  # of the rational bounds on an atom such as pi


class Fact(NamedTuple):
    """A polynomial that is not negative, or is positive if `strict`."""

    poly: Poly
    tree: Node
    strict: bool = False

    def times(self, other: "Fact") -> "Fact":
        tree = product_of([self.tree, other.tree])
        return Fact(self.poly * other.poly, tree, self.strict and other.strict)


class Identity(NamedTuple):
    """The fields of `combine`: `times` times a polynomial `equals` this, up to the equations."""

    equals: Node
    times: Node = ONE


class _Equation(NamedTuple):
    poly: Poly
    tree: Node | None  # None if the normal form knows it
    solved: int | None  # the atom that it removes


def product_of(factors: Iterable[Node]) -> Node:
    """Flat, and with its numbers multiplied out."""
    parts = [
        part for each in factors for part in (children(each) if has_head(each, "*") else [each])
    ]
    scale = prod((part.value for part in parts if isinstance(part, Number)), start=fmpq(1))
    return (
        product(node(scale), *(part for part in parts if not isinstance(part, Number)))
        if scale != 0
        else ZERO
    )


def sum_of(terms: Iterable[Node]) -> Node:
    """Not flat, since the checker looks up the sign of a sum as a whole."""
    return total([term for term in terms if term != ZERO])


def unbroken(tree: Node) -> Node:
    """A product whose sign is known as a whole, in a form that `product_of` leaves in one piece."""
    return op("^", tree, 1) if has_head(tree, "*") else tree


def power_of(base: Node, count: int) -> Node:
    return ONE if count == 0 or base == ONE else base if count == 1 else op("^", base, count)


def terms_of(poly: Poly) -> dict[Monomial, fmpq]:
    return {tuple(map(int, monomial)): coefficient for monomial, coefficient in poly.terms()}


def atoms_of(poly: Poly) -> set[int]:
    return {index for index, degree in enumerate(poly.degrees()) if degree > 0}


def by_powers(poly: Poly, index: int) -> list[Poly]:
    """The coefficients of the powers of one atom, from the lowest."""
    atom, coefficients = poly.context().gen(index), []
    while not poly.is_zero():
        poly, rest = divmod(poly, atom)
        coefficients.append(rest)
    return coefficients


def substituted(poly: Poly, index: int, value: Poly) -> Poly:
    found = poly * 0
    for coefficient in reversed(by_powers(poly, index)):
        found = found * value + coefficient
    return found


def slope(poly: Poly, index: int) -> fmpq | None:
    """The coefficient of the atom, if the polynomial is linear in it and that is a number."""
    derivative = poly.derivative(index)
    is_linear = derivative.is_constant() and not derivative.is_zero()
    return derivative.leading_coefficient() if is_linear else None


def primitive(poly: Poly) -> Poly:
    """The positive multiple with coprime integer coefficients."""
    content = fmpq(0)
    for coefficient in poly.coeffs():
        content = content.gcd(coefficient)
    return poly / content if content > 0 else poly


class System:
    """What a ring knows about the atoms of a goal, and about those that are tied to them."""

    def __init__(self, ring: Ring, goal: Poly, use_equations: bool = True) -> None:
        self.ring = ring
        known = [*ring.known.values(), *self._ranges()]
        relations = {i: ring.context.gen(i) ** n - base for i, (n, base) in ring.relations.items()}
        ties = [poly for poly, signs in known if not signs >= NONZERO]
        self.atoms = _tied(atoms_of(goal), ties, relations)
        self.all_atoms = self.atoms
        known = [(poly, signs) for poly, signs in known if atoms_of(poly) <= self.atoms]
        self.zeros = [poly for poly, signs in known if signs <= {0}]
        self._equations: list[_Equation] = []
        for index, relation in relations.items():
            if index in self.atoms:
                self._add_equation(relation, None)
        for poly in self.zeros if use_equations else ():
            self._add_equation(poly, ring.tree(poly))
        self.atoms = self.atoms - {equation.solved for equation in self._equations}
        facts: dict[str, Fact] = {}
        for poly, signs in known:
            if len(signs - {0}) == 1:
                poly = primitive(poly if 1 in signs else -poly)
                fact = Fact(self.reduced(poly), unbroken(ring.tree(poly)), 0 not in signs)
                if fact.strict or str(fact.poly) not in facts:
                    facts[str(fact.poly)] = fact
        # The facts that give one atom its sign, and the others.
        self.signed: dict[int, Fact] = {}
        self.facts: list[Fact] = []
        for fact in facts.values():
            if len(fact.poly) == 1 == fact.poly.total_degree():
                self.signed[min(atoms_of(fact.poly))] = fact
            elif not fact.poly.is_zero() and not self._is_plain(fact):
                self.facts.append(fact)

    @staticmethod
    def _is_plain(fact: Fact) -> bool:
        return fact.poly.is_constant() and fact.poly.leading_coefficient() > 0

    def _ranges(self) -> Iterator[tuple[Poly, frozenset[int]]]:
        for index, tree in self.ring.atoms.items():
            atom, values = self.ring.context.gen(index), self.ring.evident.values(tree)
            yield atom, values.signs & self.ring.learned(atom)
            for end, side in zip(values.range, (1, -1), strict=True):
                if not intervals.is_finite(end) or index in self.ring.relations:
                    continue
                if isinstance(end, fmpq):
                    yield atom - end, frozenset((0, side))
                elif 2.0**-200 < abs(end) < 2.0**200:
                    digits = 3 if free_names(tree) else CONSTANT_DIGITS
                    yield atom - to_digits(end, digits, up=side < 0), frozenset((0, side))

    def _add_equation(self, poly: Poly, tree: Node | None) -> None:
        poly, multiples = self._divided(poly)
        if poly.is_constant():
            return
        if multiples:
            tree = minus(tree or ZERO, sum_of(multiples))
        linear = [index for index in sorted(atoms_of(poly)) if slope(poly, index)]
        self._equations.append(_Equation(poly, tree, linear[0] if linear else None))

    def _divided(self, poly: Poly) -> tuple[Poly, list[Node]]:
        """The remainder by the equations, and the multiples of them that were taken away."""
        multiples: list[Node] = []
        for equation in (*self._equations, *reversed(self._equations)):
            divisor, tree, index = equation
            if index is None:
                factor, poly = divmod(poly, divisor)
            else:
                value = self.ring.context.gen(index) - divisor / divisor.derivative(index)
                rest = substituted(poly, index, value)
                factor, poly = (poly - rest) / divisor, rest
            if tree is not None and not factor.is_zero():
                multiples.append(op("*", self.ring.tree(factor), tree))
        return poly, multiples

    def reduced(self, poly: Poly) -> Poly:
        return self._divided(poly)[0] if self._equations else poly

    def balanced(self, goal: Poly, identity: Identity) -> Identity:
        """The identity, with the multiples of hypothetical equations that make it exact."""
        if not self.zeros:
            return identity
        times, equals = (self.ring.value(tree).top for tree in (identity.times, identity.equals))
        _, multiples = self._divided(self.ring.reduced(times * goal - equals))
        return identity._replace(equals=sum_of([identity.equals, *multiples]))

    def one(self) -> Fact:
        return Fact(self.ring.one, ONE, True)

    def product(self, facts: Iterable[Fact]) -> Fact:
        return reduce(Fact.times, facts, self.one())

    @property
    def has_equations(self) -> bool:
        return bool(self._equations)

    def is_homogeneous(self, goal: Poly) -> bool:
        """Whether the goal, each fact and each equation has terms of one degree only."""
        polys = [
            goal,
            *(each.poly for each in self.facts),
            *(each.poly for each in self._equations),
        ]
        return all(len(set(map(sum, terms_of(poly)))) <= 1 for poly in polys)

    def square(self, poly: Poly) -> Fact:
        strict = 0 not in self.ring.learned(poly)
        return Fact(poly**2, power_of(self.ring.tree(poly), 2), strict)

    def monomial_sign(self, monomial: Monomial) -> int:
        """1 or -1, or 0 if it may have either."""
        sign = 1
        for index, count in enumerate(monomial):
            if count % 2:
                if index not in self.signed:
                    return 0
                sign *= 1 if self.signed[index].poly.leading_coefficient() > 0 else -1
        return sign

    def monomial(self, monomial: Monomial) -> Fact:
        """The size of a monomial that has a sign."""
        trees, strict, poly = [], True, self.ring.one
        for index, count in reversed([*enumerate(monomial)]):
            if count:
                atom = self.ring.context.gen(index)
                fact = self.signed.get(index) or Fact(atom, self.ring.atoms[index])
                trees.append(power_of(fact.tree, count))
                strict &= 0 not in self.ring.learned(atom) or fact.strict
                poly *= fact.poly**count
        return Fact(poly, product_of(trees), strict)


def _tied(atoms: set[int], ties: Sequence[Poly], relations: dict[int, Poly]) -> set[int]:
    groups = [atoms_of(poly) for poly in ties]
    if not atoms:  # only contradictory hypotheses could matter
        atoms = set().union(*groups)
    while True:
        more = atoms.union(*(group for group in groups if group & atoms))
        more = more.union(*(atoms_of(poly) for index, poly in relations.items() if index in more))
        if more == atoms:
            return atoms
        atoms = more
