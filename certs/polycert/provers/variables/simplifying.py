"""Expressions in the normal form of `combine`, and tactics on its factors and terms."""

from collections.abc import Iterator
from functools import lru_cache, reduce

from flint import fmpq

from polycert.provers.terms import addends, size, total
from polycert.provers.variables import samples, steps, strategy
from polycert.provers.variables.problem import Problem
from polycert.search import Finding, has_head, mentions, step
from polycert_checker.forms.products import product
from polycert_checker.forms.scopes import Scope, Variable
from polycert_checker.numbers.functions import TABLE
from polycert_checker.rules.variables.combining import read
from polycert_checker.rules.variables.quotients import Poly, Quotient, factored
from polycert_checker.rules.variables.ring import Ring
from polycert_grammar.tree import (
    INFINITY,
    Name,
    Node,
    Op,
    children,
    free_names,
    map_children,
    minus,
    node,
    op,
    walk,
)

MOST_FACTORS = 12


def _spelled(tree: Node) -> Node:
    """With the names that the other provers know best."""
    match tree := map_children(tree, _spelled):
        case Op("log", (Op("factorial", (inner,)),)):
            return op("lgamma", op("+", inner, 1))
        case Op("exp", (exponent,)) if exponent == node(1):
            return Op("e")
        case Op("exp", (Op("*", (*others, Op("log", (base,)))),)) if free_names(product(*others)):
            return op("^", base, product(*others))
    return tree


def _factorised(ring: Ring, value: Quotient, *others: Node) -> Node:
    (above, rising), (below, falling) = factored(value.top), factored(value.bottom)
    scale = above / below

    def side(whole: int, factors: list[tuple[Poly, int]], *more: Node) -> Node:
        trees = [ring.tree(f) if k == 1 else op("^", ring.tree(f), k) for f, k in factors]
        return product(*[node(whole)] * (whole != 1), *trees, *more)

    for factors in (rising, falling):
        for place, (factor, count) in enumerate(factors):
            if (signs := ring.signs(factor)) <= {-1, 0} and signs:
                factors[place], scale = (-factor, count), scale * (-1) ** count
    top, bottom = side(abs(int(scale.p)), rising, *others), side(int(scale.q), falling)
    tree = top if bottom == node(1) else op("/", top, bottom)
    return _spelled(tree if scale > 0 else op("neg", tree))


def _by_atoms(ring: Ring, value: Quotient) -> list[tuple[Poly, Quotient]]:
    """The value as products of atoms other than variables, each with its rational coefficient."""
    is_variable = [isinstance(ring.atoms.get(k), Name) for k in range(ring.context.nvars())]
    groups: dict[tuple[int, ...], Poly] = {}
    for exponents, coefficient in value.top.terms():
        outer = tuple(0 if v else k for k, v in zip(exponents, is_variable, strict=True))
        inner = tuple(k if v else 0 for k, v in zip(exponents, is_variable, strict=True))
        groups[outer] = groups.get(outer, ring.one * 0) + ring.context.term(coefficient, inner)
    return [
        (ring.context.term(exp_vec=outer), ring.quotient(inner, value.bottom))
        for outer, inner in groups.items()
    ]


def _terms(ring: Ring, value: Quotient) -> list[Node]:
    terms = [
        _factorised(ring, coefficient, *[ring.tree(atoms)] * (not atoms.is_one()))
        for atoms, coefficient in _by_atoms(ring, value)
    ]
    return sorted(terms, key=lambda term: isinstance(term, Op) and term.head == "neg")


@lru_cache(maxsize=512)
def simplified(scope: Scope, tree: Node) -> Node:
    """An expression that `combine` finds equal, if the tree is defined on the scope."""
    ring = read(scope, [], [tree])
    return total(_terms(ring, ring.value(tree)))


def shortest(scope: Scope, tree: Node) -> Node:
    return min(tree, simplified(scope, tree), key=size)


def atoms_of(tree: Node) -> set[Node]:
    """The parts that are no rational functions of their arguments, and have variables."""
    return {
        part
        for part in walk(tree)
        if isinstance(part, Op)
        and part.head in TABLE
        and part.head not in ("+", "*", "/", "neg")
        and free_names(part.args[-1] if part.head == "^" else part)
    }


def relation(problem: Problem, gap: Node) -> Node:
    return op(">" if problem.is_strict else ">=", gap, 0)


def _divided(problem: Problem, ring: Ring, value: Quotient, factor: Quotient) -> Finding | None:
    """Prove the sign of the factor, and that of what is left of the value."""
    if not (side := samples.sign(problem.scope, ring.tree(factor))):
        return None
    factor = ring.scaled(factor, side)
    rest = ring.quotient(value.top * factor.bottom, value.bottom * factor.top)
    outside, core = _factorised(ring, factor), total(_terms(ring, rest))
    facts = [relation(problem, core)]
    if factor.rational() is None:
        facts.insert(0, relation(problem, outside))
    return steps.carried_out(problem, steps.combination(problem, facts, op("*", outside, core)))


def factors_removed(problem: Problem) -> Finding | None:
    """Go on with the normal form, less the factors that keep one sign, if that is simpler."""
    if (gap := problem.gap) is None:
        return None
    ring = read(problem.scope, [], [gap])
    if (value := ring.value(gap)).top.is_zero():
        return None
    factors = sorted(factored(value.top)[1], key=lambda each: size(ring.tree(each[0])))
    factors.sort(key=lambda each: bool(atoms_of(ring.tree(each[0]))) and len(each[0]) > 1)
    common = ring.one
    for factor, count in factors[:-1]:
        if samples.sign(problem.scope, ring.tree(factor**count)):
            common *= factor**count
    # A rational denominator goes too if it divides every term: no derivative is the worse for that.
    below = ring.one if atoms_of(ring.tree(value.bottom)) else value.bottom
    for _, coefficient in _by_atoms(ring, value):
        below = below.gcd(coefficient.bottom)
    divisor = ring.quotient(common, below if atoms_of(gap) else ring.one)
    plain = total(_terms(ring, value))
    is_simpler = size(plain) < 0.8 * size(gap) or free_names(plain) < free_names(gap)
    if divisor.rational() is None or is_simpler:
        return _divided(problem, ring, value, divisor)
    return None


def logarithm_isolated(problem: Problem) -> Finding | None:
    """Divide by the coefficient of a logarithm, so that one derivative does away with it."""
    if (gap := problem.gap) is None or not mentions(gap, "log", "log2", "atan"):
        return None
    ring = read(problem.scope, [], [gap])
    value, tried = ring.value(gap), list[Quotient]()
    for atoms, coefficient in _by_atoms(ring, value):
        is_shared = free_names(tree := ring.tree(atoms)) & free_names(ring.tree(coefficient))
        if is_shared and has_head(tree, "log", "atan") and coefficient not in tried:
            tried += coefficient, ring.scaled(coefficient, -1)
            with strategy.costly(strategy.LONG_SHOT):
                if found := _divided(problem, ring, value, coefficient):
                    return found
    return None


def logarithms_joined(problem: Problem) -> Finding | None:
    """A sum of logarithms, with small whole weights, has the sign of their product less 1."""
    if (gap := problem.gap) is None or not mentions(gap, "log", "log2"):
        return None
    ring = read(problem.scope, [], [gap])
    terms = [(ring.tree(atoms), c.rational()) for atoms, c in _by_atoms(ring, ring.value(gap))]
    weights = [weight for tree, weight in terms if weight and has_head(tree, "log")]
    if len(weights) < max(len(terms), 2):
        return None
    unit = reduce(fmpq.gcd, weights)
    if sum(map(abs, weights)) > MOST_FACTORS * unit:
        return None
    powers = [op("^", children(t)[0], w / unit) for (t, _), w in zip(terms, weights, strict=True)]
    name, whole = steps.fresh(problem, "u"), op("*", *powers)
    domain = op("()" if problem.is_strict else "[)", 1, INFINITY)
    lemma = Problem((Variable(name, domain),), relation(problem, op("log", Name(name))))
    then = step("combine", equals=op("*", unit, op("log", whole)))
    return steps.carried_out(problem, steps.instance(lemma, {name: whole}, then=then))


def _groups(terms: list[Node]) -> list[list[Node]]:
    """The terms with variables, in groups that share none."""
    groups: list[list[Node]] = []
    for term in filter(free_names, terms):
        met = [group for group in groups if free_names(total(group)) & free_names(term)]
        groups = [group for group in groups if group not in met]
        groups.append([*(each for group in met for each in group), term])
    return groups


def _partitions(problem: Problem, terms: list[Node]) -> Iterator[tuple[Node, Node]]:
    constants = [term for term in terms if not free_names(term)]
    if len(groups := _groups(terms)) < 2:
        return
    first, second = groups[0], [term for group in groups[1:] for term in group]
    yield total(first + constants), total(second)
    yield total(first), total(second + constants)
    for one, other in ((first, second), (second, first)):
        for floor in samples.floors(problem.scope, total(one)):
            yield minus(total(one), floor), total([*other, *constants, floor])


def separated(problem: Problem) -> Finding | None:
    """A sum of parts in different variables, with the constant shared between them."""
    if (gap := problem.gap) is None:
        return None
    for form in (gap, simplified(problem.scope, gap)):
        for first, second in _partitions(problem, addends(form)):
            for weak, other in ((first, second), (second, first))[: 1 + problem.is_strict]:
                facts = [op(">=", weak, 0), relation(problem, other)]
                plan = steps.combination(problem, facts, op("+", weak, other))
                if found := steps.carried_out(problem, plan):
                    return found
    return None


def multiples_apart(problem: Problem) -> Finding | None:
    """The terms with one variable as a factor, and the others, may each keep their sign."""
    if (gap := problem.gap) is None or not atoms_of(gap):
        return None
    ring = read(problem.scope, [], [gap])
    value = ring.value(gap)
    for variable in (ring.value(Name(name)).top for name in problem.names):
        slope, rest = divmod(value.top, variable)
        if slope.is_zero() or rest.is_zero() or not value.bottom.is_one():
            continue
        parts = [total(_terms(ring, ring.whole(each))) for each in (slope, rest)]
        if free_names(parts[0]) < free_names(gap):
            multiple = op("*", ring.tree(variable), parts[0])
            facts = [op(">=", multiple, 0), relation(problem, parts[1])]
            plan = steps.combination(problem, facts, op("+", multiple, parts[1]))
            if found := steps.carried_out(problem, plan):
                return found
    return None
