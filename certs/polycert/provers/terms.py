"""Sums and their terms, with every function left as it was written."""

from collections import Counter
from typing import TypeAlias

from flint import fmpq

from polycert_checker.forms.products import product
from polycert_grammar.printer import show
from polycert_grammar.tree import Node, Number, Op, free_names, node, op, walk

Monomial: TypeAlias = frozenset[tuple[Node, int]]  # atoms with their powers
Terms: TypeAlias = dict[Monomial, fmpq]

MOST_TERMS = 32


def size(tree: Node) -> int:
    return sum(1 for _ in walk(tree))


def total(terms: list[Node]) -> Node:
    return op("+", *terms) if len(terms) > 1 else terms[0] if terms else node(0)


def addends(tree: Node, through_scales: bool = False) -> list[Node]:
    """If `through_scales`, a sum is taken apart even where a constant multiplies or divides it."""
    match tree:
        case Op("+", parts):
            return [addend for part in parts for addend in addends(part, through_scales)]
        case Op("neg", (inner,)):
            return [negative(addend) for addend in addends(inner, through_scales)]
        case Op("/", (above, below)) if through_scales and not free_names(below):
            return [op("/", addend, below) for addend in addends(above, True)]
        case Op("*", (factor, inner)) if through_scales and not free_names(factor):
            return [op("*", factor, addend) for addend in addends(inner, True)]
    return [tree]


def negative(tree: Node) -> Node:
    return tree.args[0] if isinstance(tree, Op) and tree.head == "neg" else op("neg", tree)


def collected(tree: Node) -> Node:
    """The same value, with products multiplied out and like terms added up.

    A proof's fields then read well and have evident signs. The normal form of `combine` would not
    do for them, as it takes roots, logarithms and exponentials apart.
    """
    ordered = sorted(_terms(tree).items(), key=lambda term: (term[1] < 0, not term[0]))
    return total([_term(monomial, factor) for monomial, factor in ordered])


def _terms(tree: Node) -> Terms:
    found: Terms = {frozenset({(tree, 1)}): fmpq(1)}
    match tree:
        case Number(value):
            found = {frozenset(): value}
        case Op("neg", (inner,)):
            found = {monomial: -factor for monomial, factor in _terms(inner).items()}
        case Op("+", parts):
            found = {}
            for monomial, factor in (term for part in parts for term in _terms(part).items()):
                found[monomial] = found.get(monomial, fmpq(0)) + factor
        case Op("*", parts):
            expanded: Terms = {frozenset(): fmpq(1)}
            for part in parts:
                if len(expanded := _times(expanded, _terms(part))) > MOST_TERMS:
                    return found
            found = expanded
        case Op("/", (above, below)) if len(divisor := _terms(below)) == 1:
            [(monomial, factor)] = divisor.items()
            inverse = frozenset((atom, -power) for atom, power in monomial)
            found = _times(_terms(above), {inverse: 1 / factor})
    return {monomial: factor for monomial, factor in found.items() if factor != 0}


def _times(left: Terms, right: Terms) -> Terms:
    found: Terms = {}
    for first, a in left.items():
        for second, b in right.items():
            powers = Counter(dict(first))
            powers.update(dict(second))
            monomial = frozenset(each for each in powers.items() if each[1])
            found[monomial] = found.get(monomial, fmpq(0)) + a * b
    return found


def _term(monomial: Monomial, factor: fmpq) -> Node:
    def side(number: int, sign: int) -> Node:
        atoms = sorted((x for x in monomial if x[1] * sign > 0), key=lambda x: show(x[0]))
        powers = [atom if abs(power) == 1 else op("^", atom, abs(power)) for atom, power in atoms]
        return product(node(number), *powers)

    if not monomial:
        return node(factor) if factor > 0 else op("neg", -factor)
    above, below = side(abs(int(factor.p)), 1), side(int(factor.q), -1)
    unsigned = above if below == node(1) else op("/", above, below)
    return unsigned if factor > 0 else op("neg", unsigned)
