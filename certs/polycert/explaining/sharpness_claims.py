"""The claim that `prove` adds after filling a hole. Its name is only a hint: this reads it."""

from typing import NamedTuple

from polycert.best_value import COMPANIONS, sharpness
from polycert.best_value.filling import Trials
from polycert.certify import DEFAULT_DIGITS
from polycert.explaining.subjects import Subject
from polycert.turning.grids import grid_of
from polycert_checker.formulas import negate, same_meaning
from polycert_checker.numbers import exact
from polycert_grammar.tree import HOLE, Bind, Node, Op, children, free_names, op


class Companion(NamedTuple):
    """The claim holds with the constant `held`, and `subject` denies it with `failed`."""

    subject: Subject
    held: Node
    failed: Node
    kind: str  # sharp, bracket or nearby: what the two claims show, which the name may overstate


def _merged(first: Node, second: Node, differences: list[tuple[Node, Node]]) -> Node:
    """The common tree, with a hole wherever the two differ."""
    match first, second:
        case Op(head, ours), Op(other, theirs) if (head, len(ours)) == (other, len(theirs)):
            before = len(differences)
            parts = [_merged(a, b, differences) for a, b in zip(ours, theirs, strict=True)]
            if head != "neg" or parts != [HOLE] or len(differences) == before:
                return op(head, *parts)
            differences.pop()  # the sign belongs to the constant
        case Bind(head, x, domain, body), Bind() if (head, x) == (second.head, second.variable):
            domain = _merged(domain, second.domain, differences)
            return Bind(head, x, domain, _merged(body, second.body, differences))
        case _ if first == second:
            return first
    differences.append((first, second))
    return HOLE


def companion(subject: Subject) -> Companion | None:
    """A verified denial of this verified claim with one constant changed, if the file has one."""
    for kind in COMPANIONS if subject.verdict.status == "verified" else ():
        if (name := f"{subject.claim.name}_{kind}") not in subject.file.verified:
            continue
        if found := _read(subject, subject.file.subjects[name], kind):
            return found
    return None


def _read(subject: Subject, other: Subject, called: str) -> Companion | None:
    denied = negate(other.claim.formula)
    ends: tuple[Node, ...] = ()
    differences: list[tuple[Node, Node]] = []
    question = _merged(subject.established, denied, differences)
    if question == HOLE and isinstance(denied, Bind):  # it may deny all better values at once
        differences, ends = [], children(denied.domain)
        question = _merged(subject.established, denied.body, differences)
    if len(set(differences)) != 1 or not _is_number(held := differences[0][0]):
        return None
    for failed in reversed(ends or differences[0][1:]):
        best, beyond = (exact.rational(x) if _is_number(x) else None for x in (held, failed))
        if best is None or beyond is None or other.claim.proof is None:
            continue
        grid, rising = grid_of(question, DEFAULT_DIGITS), best > beyond
        better = sharpness.better_values(question, grid, beyond, rising)
        if ends:
            denial = sharpness.denial_throughout(question, better)
            is_final = same_meaning(other.claim.formula, denial)
        else:
            is_final = sharpness.fails_throughout(question, better, rising, other.claim.proof.step)
        if not is_final:
            return Companion(other, held, failed, "nearby") if not ends else None
        holds = Trials(question, grid).holds
        is_sharp = called == "sharp" and sharpness.is_close(grid, best, beyond, holds)
        return Companion(other, held, failed, "sharp" if is_sharp else "bracket")
    return None


def _is_number(tree: Node) -> bool:
    inner = tree.args[0] if isinstance(tree, Op) and tree.head == "neg" else tree
    return not isinstance(inner, Op | Bind) and not free_names(inner)
