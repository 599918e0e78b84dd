"""Proofs of claims joined by `and` and `or`."""

from polycert import search
from polycert.search import Finding, Guess, Unproved, step
from polycert_grammar.tree import Node, Op, children


def owns(claim: Node) -> bool:
    return isinstance(claim, Op) and claim.head in ("and", "or")


def guess(claim: Node, digits: int) -> Guess | None:
    return None


def settle(claim: Node) -> Finding | None:
    # One true part decides an `or`, and one false part an `and`.
    deciding = isinstance(claim, Op) and claim.head == "or"
    steps, doubts = [], []
    for number, part in enumerate(children(claim), 1):
        try:
            finding = search.settle(part)
        except Unproved as doubt:
            doubts.append(doubt)
            continue
        if finding.holds == deciding:
            return Finding(deciding, step("either", part=number, by=finding.step))
        steps.append(finding.step)
    if doubts:
        raise doubts[0]
    return Finding(not deciding, step("both", parts=steps))
