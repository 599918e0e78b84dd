"""Expressions cut into smooth branches at the kinks of abs, sgn, min and max of linear terms."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.numbers import exact
from polycert_grammar.tree import Node, Op, node, op


class PolynomialPiece(NamedTuple):
    """A polynomial on the open interval (low, high). An end that is None is infinite."""

    low: fmpq | None
    high: fmpq | None
    poly: fmpq_poly


def inside(low: fmpq | None, high: fmpq | None) -> fmpq:
    """Some point of (low, high)."""
    if low is None:
        return fmpq(0) if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2


def within(point: fmpq, low: fmpq | None, high: fmpq | None) -> bool:
    return (low is None or low < point) and (high is None or point < high)


def _branch(tree: Node, variable: str, point: fmpq, kinks: set[fmpq]) -> Node:
    """What `tree` is on the stretch around `point` that holds none of the `kinks`, added here."""
    if not isinstance(tree, Op):
        return tree
    limits.spend(3)
    parts = tuple([_branch(part, variable, point, kinks) for part in tree.args])
    if tree.head not in ("abs", "sgn", "min", "max"):
        return Op(tree.head, parts)
    polys = [exact.polynomial(part, variable) for part in parts]
    lines = [line for line in polys if line is not None and line.degree() <= 1]
    if len(lines) < len(parts):
        return Op(tree.head, parts)
    limits.spend(5 * len(lines) ** 2)
    gaps = [first - second for first, second in combinations(lines, 2)] or lines
    kinks |= {-gap[0] / gap[1] for gap in gaps if gap.degree() == 1}
    values = [line(point) for line in lines]
    if tree.head in ("min", "max"):
        return parts[values.index(min(values) if tree.head == "min" else max(values))]
    if tree.head == "sgn":
        return node(1 if values[0] >= 0 else -1)
    return parts[0] if values[0] >= 0 else op("neg", parts[0])


def branches(
    tree: Node, variable: str, low: fmpq | None, high: fmpq | None
) -> Iterator[tuple[fmpq | None, fmpq | None, Node]]:
    """Open intervals from `low` to `high`, each with an expression that equals `tree` there."""
    pending = [(low, high)]
    while pending:
        low, high = pending.pop()
        kinks: set[fmpq] = set()
        branch = _branch(tree, variable, inside(low, high), kinks)
        if cuts := sorted(kink for kink in kinks if within(kink, low, high)):
            pending += reversed(list(zip([low, *cuts], [*cuts, high], strict=True)))
        else:
            yield low, high, branch


def stretches(
    tree: Node, variable: str, low: fmpq | None = None, high: fmpq | None = None
) -> list[PolynomialPiece] | None:
    """`tree` on (low, high), from left to right, or None if it is no piecewise polynomial."""
    if (poly := exact.polynomial(tree, variable)) is not None:
        return [PolynomialPiece(low, high, poly)]
    found = []
    for left, right, branch in branches(tree, variable, low, high):
        if (poly := exact.polynomial(branch, variable)) is None:
            return None
        found.append(PolynomialPiece(left, right, poly))
    return found
