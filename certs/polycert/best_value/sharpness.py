"""When a refutation beside a value shows that no better value holds."""

from collections.abc import Callable, Iterable

from flint import fmpq

from polycert.best_value.monotonicity import DOWN, UP, attempt, trend
from polycert.search import mentions
from polycert.turning.grids import NEGLIGIBLE, Grid, Integers, literal
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Name,
    Node,
    Number,
    Op,
    Step,
    bound_names,
    fresh_name,
    op,
    replace,
    substitute,
    walk,
)

ALL_AT_ONCE_WORK = 2_000_000
CLOSER_LOOKS = (NEGLIGIBLE, fmpq(1, 10**100))  # the second, if the first stays undecided


def better_values(claim: Node, grid: Grid, refuted: fmpq, rising: bool) -> Node:
    """The refuted value and all beyond it, but for those whose root or logarithm is undefined."""
    end = literal(grid, refuted)
    if not rising:
        return op(".." if isinstance(grid, Integers) else "[)", end, INFINITY)
    # Under a binder a term may never be evaluated.
    parts = [] if bound_names(claim) or refuted <= 0 else list(walk(claim))
    if any(op(head, HOLE) in parts for head in ("log", "log2", "lgamma")):
        return op("..", 1, end) if isinstance(grid, Integers) else op("(]", 0, end)
    if op("sqrt", HOLE) in parts or (isinstance(grid, Integers) and op("factorial", HOLE) in parts):
        return op(".." if isinstance(grid, Integers) else "[]", 0, end)
    return op(".." if isinstance(grid, Integers) else "(]", MINUS_INFINITY, end)


def fails_throughout(claim: Node, values: Node, rising: bool, refutation: Step) -> bool:
    """Whether a refutation at the easiest of these values extends to all, by the claim's form.

    The instance or the part that it refutes may be monotone where the whole claim is not.
    """
    part: Node | None = None
    by = refutation.fields.get("by")
    match claim, refutation:
        case Bind("forall", x, domain, body), Step("witness", {"value": Number() | Op() as point}):
            part = None if HOLE in walk(domain) else substitute(body, x, point)
        case Op("and", parts), Step("either", {"part": Number(number)}):
            part = parts[int(number.p) - 1]
        case Op("implies", (hypothesis, body)), Step("both", {"parts": [_, last]}):
            part, by = None if HOLE in walk(hypothesis) else body, last
    if part is not None and isinstance(by, Step) and fails_throughout(part, values, rising, by):
        return True
    return trend(claim, values) <= (UP if rising else DOWN)


def denial_throughout(claim: Node, values: Node, taken: Iterable[str] = ()) -> Node:
    """That the claim holds at none of these values."""
    name = fresh_name("better", {*bound_names(claim), *taken})
    return op("not", Bind("exists", name, values, replace(claim, HOLE, Name(name))))


def refutation_throughout(claim: Node, values: Node) -> Step | None:
    """A proof of that denial, if one is quickly found."""
    found = attempt(denial_throughout(claim, values), ALL_AT_ONCE_WORK)
    return None if found is None else found.step


def is_close(grid: Grid, held: fmpq, refuted: fmpq, holds: Callable[[fmpq], bool | None]) -> bool:
    """Whether no value that matters lies between. Beside 0 no gap is small, so look closer."""
    if isinstance(grid, Integers) or held * refuted > 0:
        return grid.is_sharp(held, refuted)
    other = held + refuted
    if held * refuted < 0 or abs(other) <= NEGLIGIBLE or not grid.is_sharp(held, refuted):
        return False
    truths = (holds(gap if other > 0 else -gap) for gap in CLOSER_LOOKS)
    return next((truth for truth in truths if truth is not None), None) == (other == held)


def monotone_form(claim: Node, grid: Grid) -> str:
    """Advice on how to ask so that the answer is the best."""
    if mentions(claim, "forall", "exists"):
        return "put the `?` in a bound, or at the end of a set"
    if isinstance(grid, Integers):
        return (
            "for the least that works write `exists n in 1..?: ...`, and for the one from which "
            "all work `forall n in ?..inf: ...`"
        )
    return "ask for an end, as in `exists x in [0, ?]: ...` or `forall x in [?, inf): ...`"
