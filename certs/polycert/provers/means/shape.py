"""Which claims about a model the other families can read. This loads no solver."""

from contextlib import suppress

from polycert.provers.logic import leaves
from polycert.search import mentions
from polycert_checker.errors import Unsupported
from polycert_checker.forms.affine import affine
from polycert_checker.rules.tails.statement import probability_in
from polycert_grammar.tree import Bind, children, minus


def is_for_others(claim: Bind) -> bool:
    """Whether each inequality is affine in one probability, or the body has quantifiers."""
    if mentions(claim.body, "forall", "exists", "implies", "meets"):
        return True
    with suppress(Unsupported):
        for leaf in leaves(claim.body):
            affine(minus(*children(leaf)), probability_in(leaf), claim.variable, "")
        return not mentions(claim.body, "mean")
    return not mentions(claim.body, "P", "mean")
