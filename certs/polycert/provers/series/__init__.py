"""Claims with an infinite or a very long sum or product."""

from polycert.search import Finding, Guess, Unproved, mentions
from polycert_checker.messages import brief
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


def _ranged(claim: Node) -> list[Bind]:
    sums = (part for part in walk(claim) if isinstance(part, Bind) and part.head in JOINS)
    return [each for each in sums if isinstance(each.domain, Op) and each.domain.head == ".."]


def long_series(claim: Node) -> list[Bind]:
    closed = (each for each in _ranged(claim) if not free_names(each))
    return [each for each in closed if (count := length(each)) is None or count > LONG]


def _infinite(claim: Node) -> list[Bind]:
    return [each for each in _ranged(claim) if children(each.domain)[1] == INFINITY]


def owns(claim: Node) -> bool:
    return mentions(claim, *JOINS) and bool(_infinite(claim) or long_series(claim))


def settle(claim: Node) -> Finding | None:
    if not (found := long_series(claim)):
        # A later family may yet refute the claim at a point, or find it in a lemma.
        whole = _infinite(claim)[0]
        name = min(free_names(whole))
        raise Unproved(
            f"{brief(whole, 120)} has infinitely many terms, so it may not use the outer variable "
            f"{name}; state a claim for each value of {name}, or write its closed form"
        )
    from polycert.provers.series import deciding

    return deciding.settle(claim, found[0])


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.series import deciding

    return deciding.guess(claim, found, digits) if (found := long_series(claim)) else None
