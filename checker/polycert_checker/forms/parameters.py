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
            terms = [_factors(term) for part in parts for term in _parts(part, "+")]
            return _sum([_quotient(*term) for term in terms])
        case Op("*" | "/" | "neg"):
            return _quotient(*_factors(tree))
        case Op("^", (base, exponent)) if ONE in (base, exponent):
            return base
        case Op("^", (Op("sqrt", (inner,)), exponent)) if exponent == node(2):
            return inner
        case Op(head, parts) if head in ARITHMETIC and all(isinstance(p, Number) for p in parts):
            return tree if (value := exact.rational(tree)) is None else node(value)
    return tree


def _parts(tree: Node, head: str) -> tuple[Node, ...]:
    return tree.args if isinstance(tree, Op) and tree.head == head else (tree,)


def _sum(terms: list[Node]) -> Node:
    limits.spend(len(terms) ** 2)
    numbers, kept = [term for term in terms if isinstance(term, Number)], list[Node]()
    for term in (term for term in terms if not isinstance(term, Number)):
        if (opposite := _quotient(*_factors(op("neg", term)))) in kept:
            kept.remove(opposite)
        else:
            kept.append(term)
    limits.cap("bits", sum(term.value.height_bits() for term in numbers))
    if (number := sum((term.value for term in numbers), fmpq(0))) != 0 or not kept:
        kept.append(op("neg", -number) if number < 0 and kept else node(number))
    return op("+", *kept) if len(kept) > 1 else kept[0]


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
