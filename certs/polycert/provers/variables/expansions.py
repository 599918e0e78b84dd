"""Signs that show after factoring, completing squares, and expanding about the ends of a range."""

from collections.abc import Iterator
from math import comb

from polycert.provers.variables.systems import (
    ZERO,
    Fact,
    System,
    atoms_of,
    by_powers,
    power_of,
    primitive,
    product_of,
    slope,
    substituted,
    sum_of,
    terms_of,
)
from polycert_checker.rules.variables.quotients import Poly, factored
from polycert_checker.rules.variables.ring import Signs
from polycert_grammar.tree import Node, children, free_names, node

Expansion = list[tuple[Fact, Poly]]  # the polynomial is the sum of these products


class Expander:
    """Takes the atoms out one at a time, until each coefficient has a sign."""

    def __init__(self, system: System, visits: int) -> None:
        self._system, self._ring, self._visits = system, system.ring, visits
        self._memo: dict[tuple[str, bool], Node | None] = {}
        self._facts = [*system.facts, *system.signed.values()]

    def shown(self, poly: Poly, strict: bool = False) -> Node | None:
        """An expression for the polynomial that is evidently not negative, or positive."""
        if poly.is_zero():
            return None if strict else ZERO
        if poly.is_constant():
            return node(value) if (value := poly.leading_coefficient()) > 0 else None
        if (key := (str(poly), strict)) not in self._memo:
            self._memo[key] = None
            self._memo[key] = self._by_terms(poly, strict) or self._by_search(poly, strict)
        return self._memo[key]

    def _by_terms(self, poly: Poly, strict: bool) -> Node | None:
        system = self._system
        if any(c * system.monomial_sign(monomial) <= 0 for monomial, c in terms_of(poly).items()):
            return None
        facts = [(system.monomial(monomial), c) for monomial, c in terms_of(poly).items()]
        if strict and not any(fact.strict for fact, _ in facts):
            return None
        return sum_of(
            product_of([node(c / fact.poly.leading_coefficient()), fact.tree]) for fact, c in facts
        )

    def _by_search(self, poly: Poly, strict: bool) -> Node | None:
        self._visits -= 1
        if self._visits < 0:
            return None
        constant, factors = factored(poly)
        if len(factors) > 1 or factors[0][1] > 1:
            if found := self._by_factors(poly.context().constant(constant), factors, strict):
                return found
        elif self._signs(poly) <= ({1} if strict else {0, 1}):
            return self._ring.tree(poly)
        for expansion in self._expansions(poly):
            if found := self._by_expansion(expansion, strict):
                return found
        return None

    def _signs(self, poly: Poly) -> Signs:
        """Ranges are slow to work out, and seldom tell more than expanding does."""
        varying = [index for index in atoms_of(poly) if free_names(self._ring.atoms[index])]
        is_simple = len(varying) <= 1 or len(poly) <= 3
        return self._ring.signs(poly) if is_simple else self._ring.learned(poly)

    def _by_factors(self, rest: Poly, factors: list[tuple[Poly, int]], strict: bool) -> Node | None:
        trees, unsigned = [], 0
        for factor, count in factors:
            if count % 2 == 0 and not (strict and 0 in self._ring.learned(factor)):
                trees.append(power_of(self._ring.tree(factor), count))
                continue
            for sign in (1, -1):
                if found := self.shown(sign * factor, strict):
                    trees.append(power_of(found, count))
                    rest *= sign**count
                    break
            else:
                rest *= factor**count
                unsigned += 1
        if not trees or unsigned == 1:
            return None
        last = self.shown(rest, strict)
        return last and product_of([last, *trees])

    def _by_expansion(self, expansion: Expansion, strict: bool) -> Node | None:
        terms = [(fact, part) for fact, part in expansion if not part.is_zero()]
        trees: dict[int, Node] = {}
        for place in sorted(range(len(terms)), key=lambda place: len(terms[place][1])):
            if (found := self.shown(terms[place][1])) is None:
                return None
            trees[place] = found
        for place, (fact, part) in enumerate(terms):
            if strict and fact.strict and (found := self.shown(part, True)):
                trees[place], strict = found, False
        products = (product_of([trees[i], fact.tree]) for i, (fact, _) in enumerate(terms))
        return None if strict else sum_of(products)

    def _expansions(self, poly: Poly) -> Iterator[Expansion]:
        for fact in self._system.facts:
            if not fact.poly.is_constant():
                factor, rest = divmod(poly, fact.poly)
                if rest.is_zero() or (factor.is_constant() and len(rest) < len(poly)):
                    yield [(fact, factor), (self._system.one(), rest)]
        for fact in self._system.facts:
            yield from self._replacing(poly, fact)
        varying = [i for i in sorted(atoms_of(poly)) if free_names(self._ring.atoms[i])]
        for index in varying:
            if (square := self._completed(poly, index)) is not None:
                yield square
                break
        if not varying:
            return
        index = min(varying, key=self._entanglement)
        lows, highs = self._ends(index, 1), self._ends(index, -1)
        for end in (*lows, *highs):
            yield self._about(poly, index, end)
        for low in lows:
            for high in highs:
                if (between := self._between(poly, index, low, high)) is not None:
                    yield between
        if not (lows or highs):
            atom, parts = self._ring.context.gen(index), by_powers(poly, index)
            if all(part.is_zero() for part in parts[1::2]):
                even = enumerate(parts[::2])
                yield [(self._system.square(atom**k), part) for k, part in even]

    def _replacing(self, poly: Poly, fact: Fact) -> Iterator[Expansion]:
        """Put a bound in place of a function's atom, in which both polynomials are linear."""
        for index in sorted(atoms_of(poly) & atoms_of(fact.poly)):
            is_linear = poly.degrees()[index] == 1 == fact.poly.degrees()[index]
            if is_linear and len(atoms_of(fact.poly)) > 1 and children(self._ring.atoms[index]):
                factor, rest = divmod(poly.derivative(index), fact.poly.derivative(index))
                if rest.is_zero():
                    yield [(fact, factor), (self._system.one(), poly - factor * fact.poly)]
                    return

    def _entanglement(self, index: int) -> int:
        """An atom that other atoms bound on one side only is taken out before them."""
        slopes = (slope(f.poly, index) for f in self._facts if len(atoms_of(f.poly)) > 1)
        return {0: 1, 1: 0, 2: 2}[len({each > 0 for each in slopes if each})]

    def _ends(self, index: int, side: int) -> list[Fact]:
        ends = [fact for fact in self._facts if side * (slope(fact.poly, index) or 0) > 0]
        return sorted(ends, key=lambda fact: -len(fact.poly))[:3]

    def _completed(self, poly: Poly, index: int) -> Expansion | None:
        """a*x^2 + b*x + c as a square and a rest without x, if 2*a divides b."""
        if poly.degrees()[index] != 2:
            return None
        _, linear, leading = by_powers(poly, index)
        shift, rest = divmod(linear, 2 * leading)
        if linear.is_zero() or not rest.is_zero():
            return None
        square = self._system.square(primitive(self._ring.context.gen(index) + shift))
        factor = leading / by_powers(square.poly, index)[2]
        return [(square, factor), (self._system.one(), poly - factor * square.poly)]

    def _powers(self, poly: Poly, index: int, end: Fact) -> list[Poly]:
        atom = self._ring.context.gen(index)
        return by_powers(
            substituted(poly, index, atom + (atom - end.poly) / end.poly.derivative(index)), index
        )

    def _about(self, poly: Poly, index: int, end: Fact) -> Expansion:
        return [(_raised(end, k), part) for k, part in enumerate(self._powers(poly, index, end))]

    def _between(self, poly: Poly, index: int, low: Fact, high: Fact) -> Expansion | None:
        """Bernstein's form, for ends that are a constant apart."""
        ratio = -low.poly.derivative(index) / high.poly.derivative(index)
        width = low.poly + ratio * high.poly
        if not width.is_constant() or width.is_zero():
            return None
        parts = self._powers(poly, index, low)
        degree, expansion = len(parts) - 1, []
        for k in range(degree + 1):
            shares = (parts[j] * comb(degree - j, k - j) * width**j for j in range(k + 1))
            part = sum(shares, poly * 0) * ratio ** (degree - k) / width**degree
            expansion.append((_raised(low, k).times(_raised(high, degree - k)), part))
        return expansion


def _raised(fact: Fact, count: int) -> Fact:
    return Fact(fact.poly**count, power_of(fact.tree, count), fact.strict or not count)
