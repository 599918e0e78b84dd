"""`and`, `or`, the conditions of definedness, and `exists` with a witness."""

from polycert.coq.protocol import Kind, NotExported, Script, Session, choice, conjunction, focused
from polycert.coq.statements import membership, term
from polycert_checker.errors import Rejected
from polycert_checker.fields import Fields
from polycert_checker.forms.truth import holds_at
from polycert_grammar.tree import Bind, Node, Op, Step, free_names, op, substitute, walk

JOINTS = ("and", "meets", "defined", "or")


def steps_of_parts(claim: Op, step: Step | None) -> list[Step | None]:
    """The certificate's step for each part of a conjunction, where it has one."""
    if claim.head == "defined":
        return [*[None] * (len(claim.args) - 1), step]
    if step is not None and step.rule == "both":
        return [*Fields(step.fields).steps("parts")]
    return [None] * len(claim.args)


def true_part(claim: Op, step: Step | None) -> tuple[int, Step | None]:
    """The index of a true part of a disjunction, and its step."""
    if step is not None and step.rule == "either":
        fields = Fields(step.fields)
        return fields.integer("part") - 1, fields.step("by")
    for index, part in enumerate(claim.args):
        try:
            if not any(isinstance(each, Bind) for each in walk(part)) and holds_at(part):
                return index, None
        except Rejected:
            continue
    raise NotExported("no part of an `or` is known to hold")


def _joined(claim: Node, step: Step | None, session: Session) -> Script:
    if not (isinstance(claim, Op) and claim.args):
        return ["exact I."]
    if claim.head == "or":
        index, step = true_part(claim, step)
        return [*choice(index, len(claim.args)), *session.prove(claim.args[index], step)]
    parts = zip(claim.args, steps_of_parts(claim, step), strict=True)
    return conjunction([session.prove(part, own) for part, own in parts])


def _witness(claim: Node, step: Step | None, session: Session) -> Script:
    if not isinstance(claim, Bind) or step is None or step.rule != "witness":
        raise NotExported("the proof of this `exists` has no witness")
    fields = Fields(step.fields)
    # A sum of one term is no numeral, so that x^y prints as it did with the variable.
    value = op("+", fields.expression("value"))
    body = session.prove(substitute(claim.body, claim.variable, value), fields.step("by"))
    if (inside := membership(value, claim.domain)) != Op("and"):
        body = ["split.", *focused(session.prove(inside)), *body]
    return [f"exists {term(value)}.", *body]


def _is_joined(claim: Node) -> bool:
    return isinstance(claim, Op) and claim.head in JOINTS and not free_names(claim)


def _is_existential(claim: Node) -> bool:
    return isinstance(claim, Bind) and claim.head == "exists"


JOINED = Kind(_is_joined, _joined)
WITNESS = Kind(_is_existential, _witness)
