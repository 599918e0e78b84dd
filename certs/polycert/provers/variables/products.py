"""Sums of products of facts, simple squares and monomials, by linear programming."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from operator import sub
from typing import NamedTuple

from flint import fmpq

from polycert.provers.variables import cones
from polycert.provers.variables.systems import (
    Fact,
    Identity,
    Monomial,
    System,
    atoms_of,
    product_of,
    sum_of,
    terms_of,
)
from polycert_checker.forms.products import ONE
from polycert_checker.rules.variables.quotients import Poly
from polycert_grammar.tree import Node, node

MOST_COLUMNS = 2500
MOST_PRODUCTS = 300
ROUNDS = 6
STRICTNESS = "strict"  # the row in which the positive terms add up to 1


def linear(system: System, goal: Poly, strict: bool) -> Identity | None:
    """Each fact is used with a number, or with a monomial that the goal suggests."""
    return _combined(system, goal, strict, system.facts, rounds=1, most=200)


def paired(system: System, goal: Poly, strict: bool) -> Identity | None:
    """Long facts, such as lemmas, times monomials and bounds on one atom."""
    facts = system.facts
    bounds = [fact for fact in facts if len(atoms_of(fact.poly)) == 1 and len(fact.poly) == 2]
    pairs = [*product(bounds, facts)][:MOST_PRODUCTS]
    generators = [*facts, *map(system.product, pairs)]
    return _combined(system, goal, strict, generators, rounds=3, most=300)


def means(system: System, goal: Poly, strict: bool) -> Identity | None:
    """AM-GM: each negative term is halfway between two terms that are nearer to pure powers."""
    generators = _halvings(system, goal, in_order=False)
    if len(generators) > MOST_PRODUCTS:
        generators = _halvings(system, goal, in_order=True)
    return _combined(system, goal, strict, generators, rounds=0) if generators else None


def _halvings(system: System, goal: Poly, in_order: bool) -> list[Fact]:
    """Squares that merge two powers of a term. Merging the least two leaves even powers alone,
    but may need exponentially many squares. Merging the first two needs about n^2*d."""
    pending = [key for key, c in terms_of(goal).items() if c * system.monomial_sign(key) <= 0]
    seen, generators, degree = set(pending), list[Fact](), int(goal.total_degree())
    for monomial in pending:
        counts = [*monomial, degree - sum(monomial)]  # the last is the power of 1
        used = [(count, index) for index, count in enumerate(counts) if count]
        if len(used) < 2 or len(generators) > (MOST_COLUMNS if in_order else MOST_PRODUCTS):
            continue
        (least, first), (_, second) = sorted(used[:2] if in_order else used)[:2]
        rest = tuple(k - least * (i in (first, second)) for i, k in enumerate(monomial))
        if system.monomial_sign(rest):
            atoms = [*system.ring.context.gens(), system.ring.one]
            square = system.square(atoms[first] ** least - atoms[second] ** least)
            generators.append(system.monomial(rest).times(square))
            pending += (fresh := terms_of(generators[-1].poly).keys() - seen)
            seen |= fresh
    return generators


def with_squares(system: System, goal: Poly, strict: bool) -> Identity | None:
    generators = [*system.facts, *_binomial_squares(system, goal)]
    return _combined(system, goal, strict, generators, most=80)


def nonlinear(system: System, goal: Poly, strict: bool) -> Identity | None:
    facts, squares = system.facts, list(_binomial_squares(system, goal))
    generators = [*facts, *squares]
    if found := _combined(system, goal, strict, generators):
        return found
    top = _degree(system, goal) + 1
    for count in (2, 3, 4):
        more = [
            system.product(chosen)
            for chosen in _few(facts, count)
            if sum(fact.poly.total_degree() for fact in chosen) <= top
        ]
        if count == 2 and len(facts) * len(squares) <= MOST_PRODUCTS:
            more += [fact.times(square) for fact in facts for square in squares]
        if more and (found := _combined(system, goal, strict, generators := generators + more)):
            return found
    return _combined(system, goal, strict, generators, multiplied=True)


def _few(facts: Sequence[Fact], count: int) -> list[tuple[Fact, ...]]:
    is_few = len(facts) ** count <= MOST_PRODUCTS * count
    return list(combinations_with_replacement(facts, count)) if is_few else []


def _degree(system: System, goal: Poly) -> int:
    return int(max(poly.total_degree() for poly in (goal, *(fact.poly for fact in system.facts))))


def _binomial_squares(system: System, goal: Poly) -> Iterator[Fact]:
    """(x - y)^2 and its like, of which the inequalities between means are made."""
    context, atoms = system.ring.context, sorted(atoms_of(goal))
    ones = [] if system.is_homogeneous(goal) else [system.ring.one]
    for first, second in combinations([*map(context.gen, atoms), *ones], 2):
        yield system.square(first - second)
        if not atoms_of(first * second) <= system.signed.keys():
            yield system.square(first + second)


def _combined(
    system: System,
    goal: Poly,
    strict: bool,
    generators: Sequence[Fact],
    rounds: int = ROUNDS,
    most: int = MOST_COLUMNS,
    multiplied: bool = False,
) -> Identity | None:
    """A sum of terms, one of them positive, that is 0 if the failure of the goal is a fact too."""
    table = _Table(system, [Fact(-goal, ONE, not strict), *generators], most)
    table.grow(rounds, _degree(system, goal) + 1 + multiplied, multiplied)
    entries = table.entries()
    if (weights := cones.weights([entry.column() for entry in entries], STRICTNESS)) is None:
        return None
    scale = next((weight for i, weight in weights.items() if entries[i].is_goal), fmpq(1))
    sides: tuple[list[Node], list[Node]] = [], []
    for i, weight in sorted(weights.items()):
        sides[entries[i].is_goal].append(product_of([node(weight / scale), entries[i].fact.tree]))
    return Identity(sum_of(sides[0]), sum_of(sides[1]))


class _Entry(NamedTuple):
    fact: Fact
    terms: dict[Monomial, fmpq]
    is_goal: bool = False

    def column(self) -> cones.Column:
        column: dict[Hashable, fmpq] = {STRICTNESS: fmpq(1)} if self.fact.strict else {}
        column.update(self.terms.items())
        return column


class _Table:
    """Multiples of generators by monomials, each chosen to cancel a term of an earlier one."""

    def __init__(self, system: System, generators: Sequence[Fact], most: int) -> None:
        self._system, self._generators, self._most = system, generators, most
        self._unit = (0,) * system.ring.context.nvars()
        self._chosen: dict[tuple[int, Monomial], _Entry] = {}
        self._shapes = [self._entry(place, self._unit).terms for place in range(len(generators))]

    def _entry(self, place: int, monomial: Monomial) -> _Entry:
        fact = self._system.monomial(monomial).times(self._generators[place])
        return _Entry(fact, terms_of(self._system.reduced(fact.poly)), place == 0)

    def grow(self, rounds: int, top: int, multiplied: bool) -> None:
        """If `multiplied`, the goal has multiples too, and the facts may contradict each other."""
        seeds = range(1 + multiplied * len(self._system.facts))
        new: Iterable[tuple[int, Monomial]] = [(place, self._unit) for place in seeds]
        seen: set[tuple[Monomial, bool]] = set()
        for _ in range(rounds + 1):
            wanted = []
            for choice in new:
                if choice in self._chosen or len(self._chosen) >= self._most:
                    continue
                self._chosen[choice] = self._entry(*choice)
                for key, value in self._chosen[choice].terms.items():
                    # A term of the other sign is cancelled by the monomial alone.
                    if (
                        value * self._system.monomial_sign(key) >= 0
                        and (key, value < 0) not in seen
                    ):
                        seen.add((key, value < 0))
                        wanted.append((key, value < 0))
            new = self._cancelling(wanted, top, 0 if multiplied else 1)

    def _cancelling(
        self, wanted: Sequence[tuple[Monomial, bool]], top: int, first: int
    ) -> Iterator[tuple[int, Monomial]]:
        degrees = [max(map(sum, shape), default=0) for shape in self._shapes]
        for key, is_positive in wanted:
            if len(self._chosen) >= self._most:
                return
            for place in range(first, len(degrees)):
                for term, value in self._shapes[place].items():
                    monomial = tuple(map(sub, key, term))
                    if min(monomial) >= 0 and sum(monomial) + degrees[place] <= top:
                        sign = self._system.monomial_sign(monomial)
                        if sign and (sign * value > 0) == is_positive:
                            yield place, monomial

    def entries(self) -> list[_Entry]:
        """Those chosen, each generator by itself, and the monomials that have a sign."""
        for place in range(len(self._generators)):
            if (place, self._unit) not in self._chosen:
                self._chosen[place, self._unit] = self._entry(place, self._unit)
        keys = {self._unit}.union(*(entry.terms for entry in self._chosen.values()))
        alone = [
            self._system.monomial(key) for key in sorted(keys) if self._system.monomial_sign(key)
        ]
        return [*(_Entry(fact, terms_of(fact.poly)) for fact in alone), *self._chosen.values()]
