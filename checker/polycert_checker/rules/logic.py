"""The rules for `and`, `or`, `exists` over numbers, and citation."""

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.formulas import same_meaning
from polycert_checker.kernel import Context, Fields, Scoped, under_variables
from polycert_checker.numbers import constants
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Node, Op, op, substitute


@under_variables
def both(claim: Node, fields: Fields, context: Scoped) -> str | None:
    """A and B and ...: each part holds, by the step at its place in `parts`."""
    if not (isinstance(claim, Op) and claim.head in ("and", "meets")):
        raise Unsupported("the claim must be a chain, or joined by `and`")
    steps = fields.steps("parts")
    if len(steps) != len(claim.args):
        raise Rejected(f"the claim has {len(claim.args)} parts, but the proof has {len(steps)}")
    notes = [context.owe(part, step) for part, step in zip(claim.args, steps, strict=True)]
    return "; ".join(filter(None, notes)) or None


@under_variables
def either(claim: Node, fields: Fields, context: Scoped) -> str | None:
    """A or B or ...: the `part`, counted from 1, holds."""
    if not (isinstance(claim, Op) and claim.head == "or"):
        raise Unsupported("the claim must be joined by `or`")
    part = fields.integer("part")
    if not 1 <= part <= len(claim.args):
        raise Rejected(f"part must be from 1 to {len(claim.args)}")
    return context.owe(claim.args[part - 1], fields.step("by"))


@under_variables
def witness(claim: Node, fields: Fields, context: Scoped) -> str:
    """exists x in SET: the term `value` is defined and in the set, and the body holds there."""
    if not (isinstance(claim, Bind) and claim.head == "exists"):
        raise Unsupported("the claim must start with `exists`")
    value = fields.expression("value", *context.names)
    place = f"{claim.variable} = {shorten(show(value), 120)}"
    if context.scope:
        is_finite = op(">=", op("abs", value), 0)  # under abs, an infinite quantity is undefined
        for condition in is_finite, *sets.membership(value, claim.domain):
            context.need(condition, place)
    else:
        constants.floor(value)  # raises if it is undefined, even where nothing else would look
        if not sets.contains(claim.domain, value):
            raise Rejected(f"{place} is not in {shorten(show(claim.domain))}")
    note = context.owe(substitute(claim.body, claim.variable, value), fields.step("by"))
    return f"at {place}: {note}" if note else f"at {place}"


def cite(claim: Node, fields: Fields, context: Context) -> None:
    """The claim means the same as `claim`, which is verified and stands earlier in the file."""
    name = fields.citation()
    if not same_meaning(claim, cited := context.cited(name)):
        raise Rejected(f"{shorten(name)} states something else: {shorten(show(cited), 200)}")
