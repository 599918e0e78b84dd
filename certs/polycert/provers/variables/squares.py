"""Sums of squares: which facts, monomials and multipliers to try."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from polycert.provers.variables import strategy
from polycert.provers.variables.systems import (
    Fact,
    Identity,
    Monomial,
    System,
    atoms_of,
    sum_of,
    terms_of,
)
from polycert_checker.rules.variables.quotients import Poly
from polycert_grammar.tree import free_names

MOST_MONOMIALS = 130  # in a basis, before it is split by symmetry
FEW_ENTRIES, MOST_ENTRIES = 150, 3500  # of all the Gram matrices
MOST_PRODUCTS = 40


def few_squares(system: System, goal: Poly, strict: bool) -> Identity | None:
    """On the claim that was asked, a counterexample would be sought next, which takes longer."""
    return _first(system, goal, FEW_ENTRIES * (4 if strategy.depth() <= 1 else 1))


def sum_of_squares(system: System, goal: Poly, strict: bool) -> Identity | None:
    return _first(system, goal, MOST_ENTRIES)


def _first(system: System, goal: Poly, most_entries: int) -> Identity | None:
    from polycert.provers.variables.gram_matrices import Block, decomposed

    polys = [goal, *(fact.poly for fact in system.facts)]
    if goal.is_zero() or any(c.height_bits() > 200 for poly in polys for c in poly.coeffs()):
        return None
    tried = []
    for multiplier, paired, extra in _attempts(system, goal):
        target = system.reduced(goal * multiplier.poly)
        blocks = [Block(*each) for each in _blocks(system, target, paired, extra)]
        size = sum(len(basis) * (len(basis) + 1) // 2 for _, basis in blocks)
        if size > most_entries or target.is_zero() or (target, blocks) in tried:
            continue
        tried.append((target, blocks))
        if (found := decomposed(system, target, blocks)) is not None:
            return Identity(found, multiplier.tree)
    return None


def _attempts(system: System, goal: Poly) -> Iterator[tuple[Fact, bool, int]]:
    """A multiplier, whether facts are multiplied together, and how far the degree is raised."""
    one = system.one()
    yield one, False, 0
    yield one, True, 0
    if not system.is_homogeneous(goal) and (system.facts or system.zeros):
        yield one, False, 2
    atoms = [i for i in sorted(atoms_of(goal)) if free_names(system.ring.atoms[i])]
    if all(index in system.signed for index in atoms):
        parts = [system.signed[index] for index in atoms]
    else:
        parts = [system.square(system.ring.context.gen(index)) for index in atoms]
    if not parts or not system.is_homogeneous(goal):
        parts.append(one)
    total = sum((part.poly for part in parts[1:]), parts[0].poly)
    multiplier = Fact(total, sum_of(part.tree for part in parts))
    yield multiplier, True, 0
    if not system.facts:
        yield multiplier.times(multiplier), True, 0


def _generators(system: System, paired: bool) -> list[Fact]:
    facts = [*system.signed.values(), *system.facts]
    generators = [system.one(), *facts]
    for count in (2, 3) if paired else ():
        chosen = list(islice(combinations(facts, count), MOST_PRODUCTS + 1))
        if len(generators) + len(chosen) <= MOST_PRODUCTS:
            generators += [system.product(each) for each in chosen]
    return generators


def _blocks(
    system: System, goal: Poly, paired: bool, extra: int
) -> Iterator[tuple[Fact, list[Poly]]]:
    ring, polys = system.ring, [goal, *(fact.poly for fact in system.facts)]
    # An algebraic constant such as sqrt(2) is a coefficient, so adds nothing to a degree.
    free = {
        i: n - 1
        for i, (n, base) in ring.relations.items()
        if base.is_constant() and i in system.atoms
    }

    def degree(poly: Poly) -> int:
        return max((sum(m) - sum(m[i] for i in free) for m in terms_of(poly)), default=0)

    is_homogeneous = system.is_homogeneous(goal)
    top = degree(goal) if is_homogeneous else max(map(degree, polys))
    top += extra + (top % 2 and not is_homogeneous and not (paired and top > 1))
    caps = {
        index: (max(int(poly.degrees()[index]) for poly in polys) + 1 + extra) // 2
        for index in system.atoms - free.keys()
    }
    if system.has_equations:
        caps = dict.fromkeys(caps, top)
    span = _parities([*polys, *(fact.poly for fact in system.signed.values()), *system.zeros])
    for fact in _generators(system, paired):
        half, is_odd = divmod(top - degree(fact.poly), 2)
        if half < 0 or (is_odd and is_homogeneous):
            continue
        found = _monomials(ring.context.nvars(), sorted(caps.items()), half, is_homogeneous)
        monomials = list(islice(found, MOST_MONOMIALS + 1))
        if len(monomials) > MOST_MONOMIALS:
            continue
        for index, cap in free.items():
            monomials = [
                (*m[:index], k, *m[index + 1 :]) for m in monomials for k in range(cap + 1)
            ]
        classes: dict[int, list[Poly]] = {}
        for monomial in sorted(monomials, key=sum):
            if system.reduced(poly := ring.context.term(exp_vec=monomial)) == poly:
                classes.setdefault(_parity(monomial, span), []).append(poly)
        yield from ((fact, basis) for basis in classes.values())


def _monomials(
    width: int, caps: Sequence[tuple[int, int]], degree: int, exactly: bool
) -> Iterator[Monomial]:
    if not caps or not degree:
        yield from [] if exactly and degree else [(0,) * width]
        return
    (index, cap), *others = caps
    for count in range(min(cap, degree) + 1):
        for rest in _monomials(width, others, degree - count, exactly):
            yield (*rest[:index], count, *rest[index + 1 :])


def _parity(monomial: Monomial, span: Sequence[int]) -> int:
    """Monomials that differ in this are told apart by a change of signs that leaves the claim."""
    bits = sum(count % 2 << index for index, count in enumerate(monomial))
    for other in span:
        bits = min(bits, bits ^ other)
    return bits


def _parities(polys: Sequence[Poly]) -> list[int]:
    span: list[int] = []
    for monomial in (each for poly in polys for each in terms_of(poly)):
        if bits := _parity(monomial, span):
            span.append(bits)
    return span
