"""Claims about finitely many integers."""

from collections.abc import Iterator

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.scopes import Scope
from polycert_checker.forms.truth import holds_at
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.numbers import constants
from polycert_grammar.tree import Node, Number, substitute, walk


def integer_points(scope: Scope, earlier: dict[str, fmpq]) -> Iterator[dict[str, fmpq]]:
    """The points that meet a scope of finite ranges, given the values of earlier variables."""
    if not scope:
        yield earlier
        return
    name, domain, where = scope[0]
    for other, value in earlier.items():
        domain = substitute(domain, other, Number(value))
    for piece in sets.pieces(domain):
        first, last = piece.integer_span()
        if first is None or last is None or not piece.integers:
            raise Unsupported("each variable must range over finitely many integers")
        size = sum(1 for tree in (*where, *(each.domain for each in scope)) for _ in walk(tree))
        limits.spend(max(last - first + 1, fmpq(1)).p * size)
        for integer in range(int(first), int(last) + 1):
            point = {**earlier, name: fmpq(integer)}
            if all(holds_at(hypothesis, point) for hypothesis in where):
                yield from integer_points(scope[1:], point)


@under_variables
def each_point(body: Node, fields: Fields, scoped: Scoped) -> None:
    """Each variable has finitely many values, and the body holds at every point."""
    size, blocks = sum(1 for _ in walk(body)), constants.Blocks()
    for point in integer_points(scoped.scope, {}):
        limits.spend(size)
        if not holds_at(body, point, blocks=blocks):
            place = ", ".join(f"{name} = {value}" for name, value in point.items())
            raise Rejected(f"the claim fails at {place}")
