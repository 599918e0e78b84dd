"""Claims with an infinite or a very long sum or product."""

from polycert.search import Finding, Guess
from polycert_checker.numbers import exact
from polycert_grammar.tree import INFINITY, JOINS, Bind, Node, Op, children, free_names, minus, walk

LONG = 20_000  # terms, beyond which Euler and Maclaurin's formula is quicker than adding them


def length(whole: Bind) -> int | None:
    """None if it is infinite, and 0 if it is not known."""
    first, last = children(whole.domain)
    if last == INFINITY:
        return None
    is_plain = not any(isinstance(part, Bind) for part in walk(whole.domain))
    gap = exact.rational(minus(last, first)) if is_plain else None
    return 0 if gap is None else int(gap.floor()) + 1


def long_series(claim: Node) -> list[Bind]:
    sums = (part for part in walk(claim) if isinstance(part, Bind) and part.head in JOINS)
    ranged = (each for each in sums if isinstance(each.domain, Op) and each.domain.head == "..")
    closed = (each for each in ranged if not free_names(each))
    return [each for each in closed if (count := length(each)) is None or count > LONG]


def owns(claim: Node) -> bool:
    return bool(long_series(claim))


def settle(claim: Node) -> Finding | None:
    from polycert.provers.series import deciding

    return deciding.settle(claim, long_series(claim)[0])


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.series import deciding

    return deciding.guess(claim, long_series(claim), digits)
