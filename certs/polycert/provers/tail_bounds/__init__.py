"""Tail bounds in closed form: for all values of some variables, or at a k too large to solve."""

from polycert.search import Finding, Guess, has_head, mentions
from polycert_grammar.tree import Bind, Node, Number, Op

# A probability above exp(-RARE) needs an order of at most 2*RARE, which is solved exactly.
RARE = 128


def _is_solved_exactly(claim: Bind) -> bool:
    match claim.domain:
        case Op("kwise" | "kwise_bounded", (_, Number(k), _)) | Op("weighted_signs", (Number(k),)):
            return k <= 2 * RARE and not has_head(claim.body, "forall")
    return False


def owns(claim: Node) -> bool:
    if not isinstance(claim, Bind) or _is_solved_exactly(claim):
        return False
    return mentions(claim, "kwise", "kwise_bounded", "weighted_signs")


def settle(claim: Node) -> Finding | None:
    from polycert.provers.tail_bounds import deciding

    return deciding.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.tail_bounds import brackets

    return brackets.guess(claim, digits)
