"""The variables that may stand for the constants of a claim, and conditions on them."""

from collections.abc import Sequence
from typing import Protocol

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.products import ONE, product
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import ARITHMETIC
from polycert_checker.messages import brief
from polycert_checker.numbers import exact
from polycert_grammar.tree import Node, Number, Op, free_names, map_children, node, op


class Parameters(Protocol):
    """What a reader uses of the kernel's `Scoped`."""

    @property
    def names(self) -> Sequence[str]: ...

    def need(self, formula: Node, purpose: str) -> None: ...


class _Numbers:
    names = ()

    def need(self, formula: Node, purpose: str) -> None:
        raise Unsupported(f"{purpose} needs numbers, not variables, in {brief(formula)}")


NUMBERS: Parameters = _Numbers()


def require(parameters: Parameters, formula: Node, failure: Rejected) -> None:
    """A condition is needed if it has variables. Else it is decided, and raises `failure`."""
    if free_names(formula):
        parameters.need(tidied(formula), "the rule")
    elif not holds_at(formula):
        raise failure


def tidied(tree: Node) -> Node:
    """The same value wherever `tree` is defined, with numbers folded and equal parts cancelled."""
    limits.spend(5)
    match tree := map_children(tree, tidied):
        case Op("+", parts):
            return _sum([term for part in parts for term in _terms(part)])
        case Op("*" | "/" | "neg"):
            return _quotient(*_factors(tree))
        case Op("^", (base, exponent)) if ONE in (base, exponent):
            return base
        case Op("^", (Op("sqrt", (inner,)), exponent)) if exponent == node(2):
            return inner
        case Op(head, parts) if head in ARITHMETIC and all(isinstance(p, Number) for p in parts):
            return tree if (value := exact.rational(tree)) is None else node(value)
    return tree


def _terms(tree: Node) -> tuple[Node, ...]:
    return tree.args if isinstance(tree, Op) and tree.head == "+" else (tree,)


def _sum(terms: list[Node]) -> Node:
    totals: dict[tuple[tuple[Node, ...], ...], fmpq] = {}
    for number, above, below in map(_factors, terms):
        total = totals.get(key := (tuple(above), tuple(below)), fmpq(0))
        limits.cap("bits", total.height_bits() + number.height_bits())
        totals[key] = total + number
    kept = [_quotient(n, [*above], [*below]) for (above, below), n in totals.items() if n != 0]
    if len(kept) < 2:
        return kept[0] if kept else node(0)
    # As the parser reads it, so that a lemma that is printed and read again is the same tree.
    return op(
        "+", *(op("neg", -t.value) if isinstance(t, Number) and t.value < 0 else t for t in kept)
    )


def _factors(tree: Node) -> tuple[fmpq, list[Node], list[Node]]:
    """A number, and the factors above and below the line."""
    match tree:
        case Number(value):
            return value, [], []
        case Op("neg", (inner,)):
            return _factors(op("*", -1, inner))
        case Op("*" | "/" as head, parts):
            number, above, below = _factors(parts[0])
            for other, top, bottom in map(_factors, parts[1:]):
                exact.require_defined(head, [number, other])
                limits.cap("bits", number.height_bits() + other.height_bits())
                number = number / other if head == "/" else number * other
                top, bottom = (bottom, top) if head == "/" else (top, bottom)
                above, below = above + top, below + bottom
            return number, above, below
    return fmpq(1), [tree], []


def _quotient(number: fmpq, above: list[Node], below: list[Node]) -> Node:
    limits.spend(len(above) * len(below))
    for factor in list(below):
        if factor in above:
            above.remove(factor)
            below.remove(factor)
    if number == 0 or not above + below:
        return node(number)
    size, below = product(node(abs(number.p)), *above), [node(number.q), *below]
    size = size if below == [ONE] else op("/", size, product(*below))
    return size if number > 0 else op("neg", size)
