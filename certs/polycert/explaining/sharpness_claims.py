"""The claim that `prove` adds after filling a hole. Its name is only a hint: this reads it."""

from collections.abc import Iterator
from typing import NamedTuple

from polycert.best_value.grids import grid_of
from polycert.certify import DEFAULT_DIGITS
from polycert.explaining.subjects import Subject
from polycert_checker.formulas import negate
from polycert_checker.numbers import exact
from polycert_grammar.tree import HOLE, Bind, Node, Op, free_names, op


class Companion(NamedTuple):
    """The claim holds with the constant `held`, and `subject` denies it with `failed`."""

    subject: Subject
    held: Node
    failed: Node
    sharp: bool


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


def _candidates(subject: Subject) -> Iterator[tuple[Subject, bool]]:
    for kind in ("sharp", "bracket"):
        if (name := f"{subject.claim.name}_{kind}") in subject.file.verified:
            yield subject.file.subjects[name], kind == "sharp"


def companion(subject: Subject) -> Companion | None:
    """A verified denial of this verified claim with one constant changed, if the file has one."""
    for other, called_sharp in _candidates(subject) if subject.verdict.status == "verified" else ():
        differences: list[tuple[Node, Node]] = []
        question = _merged(subject.established, negate(other.claim.formula), differences)
        if len(set(differences)) != 1 or not all(map(_is_number, differences[0])):
            continue
        held, failed = (exact.rational(each) for each in differences[0])
        if held is not None and failed is not None:
            close = grid_of(question, DEFAULT_DIGITS).is_sharp(held, failed)
            return Companion(other, *differences[0], called_sharp and close)
    return None


def _is_number(tree: Node) -> bool:
    inner = tree.args[0] if isinstance(tree, Op) and tree.head == "neg" else tree
    return not isinstance(inner, Op | Bind) and not free_names(inner)
