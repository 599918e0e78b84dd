"""Proofs of claims joined by `and` and `or`."""

from polycert import search
from polycert.search import Finding, Unproved, step
from polycert_grammar.tree import Node, Op


def settle(claim: Node) -> Finding | None:
    if not (isinstance(claim, Op) and claim.head in ("and", "or")):
        return None
    deciding = claim.head == "or"  # one true part decides an `or`, and one false part an `and`
    steps, doubts = [], []
    for number, part in enumerate(claim.args, 1):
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
