"""A bound on a `sup` under variables, as a claim with one more variable."""

from polycert import search
from polycert.provers.variables import points
from polycert.search import Finding, step
from polycert_checker.forms import scopes
from polycert_checker.formulas import negate
from polycert_grammar.tree import Node


def settle(claim: Node, flattened: Node) -> Finding | None:
    if (finding := search.settle(flattened)).holds:
        return Finding(True, step("every_value", by=finding.step))
    scope, body = scopes.opened(flattened)
    if (point := points.find(scope, negate(body))) is None:
        return None
    return Finding(False, points.witnessed(negate(claim), point))
