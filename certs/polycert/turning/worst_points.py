"""The search for a hole that must serve every point of a set, led by counterexamples.

A family estimates the value that its worst point needs. If that value is refuted, the
counterexample shows a worse point than any that the family had seen, and it looks there.
"""

from collections.abc import Callable
from contextlib import suppress

from flint import fmpq

from polycert import search
from polycert.search import Guess, Unproved
from polycert.turning.grids import grid_of, literal
from polycert_grammar.tree import HOLE, Node, Step, replace

ROUNDS = 12


def corrected(
    claim: Node,
    digits: int,
    needed: fmpq,
    upwards: bool,
    needed_near: Callable[[list[Node]], fmpq | None],
) -> Guess | None:
    """A worse point needs a greater value if `upwards`. `claim` is a `forall` or its negation."""
    grid, is_exists = grid_of(claim, digits), search.has_head(claim, "exists")
    for _ in range(ROUNDS):
        value = grid.round(needed, upwards)
        point = _deciding_point(replace(claim, HOLE, literal(grid, value)), is_exists)
        if (worse := needed_near(point) if point else needed) is None:
            return None
        if worse <= needed if upwards else worse >= needed:
            return Guess(min(needed, value), max(needed, value), upwards != is_exists)
        needed = worse
    return None


def keeps_growing(place: str) -> Unproved:
    return Unproved(
        f"no value seems to fill the `?`: the one that is needed keeps growing near {place}"
    )


def _deciding_point(claim: Node, is_exists: bool) -> list[Node]:
    """The values of a counterexample or a witness. The search by proofs finds this trial cached."""
    point: list[Node] = []
    with suppress(Unproved):
        finding = search.settle(claim)
        proof: object = finding.step if finding.holds == is_exists else None
        while isinstance(proof, Step):
            match proof.fields:
                case {"value": value, "by": proof} if not isinstance(value, Step | list):
                    point.append(value)
                case {"parts": [_, proof]}:
                    pass
                case _:
                    break
    return point
