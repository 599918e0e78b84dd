"""A supremum under variables."""

from polycert_checker.errors import Unsupported
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_grammar.tree import SETS, Bind, Node, Op, op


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
