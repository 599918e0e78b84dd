"""The rules that rearrange variables and hypotheses: lemmas, cases, and suprema as `forall`."""

from typing import TypeGuard, cast

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.evident import Evident, conjuncts
from polycert_checker.formulas import negate, normal_form, same_meaning
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.messages import brief
from polycert_grammar.tree import (
    SETS,
    Bind,
    Name,
    Node,
    Op,
    Step,
    node,
    op,
    replace,
    substitute,
    unshadowed,
)


@under_variables
def evident(body: Node, fields: Fields, scoped: Scoped) -> None:
    """The body is a hypothesis, or follows from the ranges and signs of its parts."""
    holds = Evident(scoped.scope).holds
    if holds(body):
        return
    for hypothesis in scopes.hypotheses(scoped.scope):
        for ways in (each for each in conjuncts(hypothesis) if _is_joined(each, "or")):
            wanted = body.args if _is_joined(body, "or") else ()
            if all(way in (body, *wanted) or holds(negate(way)) for way in ways.args):
                return
    raise Rejected(f"{brief(body, 200)} is not evident")


@under_variables
def split(body: Node, fields: Fields, scoped: Scoped) -> None:
    """What holds where the formula `on` does, and also where it fails, holds everywhere."""
    case = normal_form(fields.formula("on", *scoped.names))
    _owe_assuming(case, body, fields.step("holds"), scoped)
    _owe_assuming(negate(case), body, fields.step("fails"), scoped)


@under_variables
def instance(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A true claim holds at any terms that lie in its sets and meet its hypotheses."""
    if fields.has("claim"):
        lemma = scoped.context.cited(fields.citation())
    else:
        lemma = normal_form(fields.formula("lemma"))
        scoped.context.owe(lemma, fields.step("by"))
    fact = instantiated(lemma, fields, scoped)
    if fields.has("then"):
        _owe_assuming(fact, body, fields.step("then"), scoped)
    elif not same_meaning(fact, body):
        raise Rejected(f"the instance states something else: {brief(fact, 200)}")


@under_variables
def rewrite(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A part of the body may give way to an equal one."""
    old, new = (fields.expression(key, *scoped.names) for key in ("old", "new"))
    if fields.has("equal"):
        scoped.owe(op("==", old, new), fields.step("equal"))
    else:
        for condition in _branch_conditions(old, new):
            scoped.need(condition, f"{brief(old, 120)} == {brief(new, 120)}")
    scoped.owe(replace(body, old, new), fields.step("by"))


def at_every_value(body: Node) -> Bind | None:
    """What `sup(f, x in SET) <= c` says of f. No binder of the body may shadow a name in c."""
    match body:
        case Op("<=", (Bind("sup") as sup, bound)) | Op(">=", (bound, Bind("sup") as sup)):
            if isinstance(sup.domain, Op) and sup.domain.head in SETS:
                return Bind("forall", sup.variable, sup.domain, op("<=", sup.body, bound))
    return None


@under_variables
def every_value(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A supremum is at most what every value is at most."""
    if (claim := at_every_value(body)) is None:
        raise Unsupported("the claim must be sup(f, x in SET) <= c, over a set of numbers")
    scoped.owe(claim, fields.step("by"))


def _branch_conditions(old: Node, new: Node) -> list[Node]:
    """Under these a function that is given by cases equals `new`."""
    match old:
        case Op("abs", (inner,)) if new in (inner, op("neg", inner)):
            return [op(">=" if new == inner else "<=", inner, 0)]
        case Op("min" | "max" as head, parts) if new in parts:
            return [op("<=" if head == "min" else ">=", new, part) for part in parts if part != new]
        case Op("xlogy", (u, v)) if new in (node(0), op("*", u, op("log", v))):
            return [op("==", u, 0) if new == node(0) else op(">", v, 0)]
    raise Rejected("`new` is no branch of `old`, so the step `equal` is needed")


def _owe_assuming(hypothesis: Node, body: Node, step: Step, scoped: Scoped) -> None:
    if not scoped.scope:
        raise Unsupported("the claim must start with `forall` over numbers")
    scoped.context.owe(scopes.close(scopes.assuming(scoped.scope, hypothesis), body), step)


def instantiated(lemma: Node, fields: Fields, scoped: Scoped) -> Node:
    """What the lemma says at the terms `at`."""
    lemma = unshadowed(lemma, scoped.taken)
    terms = fields.expressions("at", *scoped.names, count=len(scopes.opened(lemma)[0]))
    members = [(Name(name), domain) for name, domain, _ in scoped.scope]
    for term in terms:
        binder = cast(Bind, lemma)
        # Under abs, an infinite quantity is undefined.
        scoped.context.require_defined(scopes.close(scoped.scope, op(">=", op("abs", term), 0)))
        if (term, binder.domain) not in members:
            for condition in sets.membership(term, binder.domain):
                scoped.need(condition, "a variable of the lemma")
        lemma = substitute(binder.body, binder.variable, term)
        while isinstance(lemma, Op) and lemma.head == "implies":
            hypothesis, lemma = lemma.args
            for part in conjuncts(hypothesis):
                scoped.need(part, "a hypothesis of the lemma")
    return lemma


def _is_joined(formula: Node, head: str) -> TypeGuard[Op]:
    return isinstance(formula, Op) and formula.head == head
