"""The choice of a rule for `forall x in SET`, or for its negation."""

from polycert import search
from polycert.provers.reals.cover import cover
from polycert.provers.reals.marks import Counterexample
from polycert.search import Finding, step
from polycert_checker.formulas import negate
from polycert_checker.reals.cells import Statement
from polycert_grammar.tree import Bind, substitute


def decide(claim: Bind) -> Finding:
    try:
        return Finding(True, cover(Statement(claim)))
    except Counterexample as found:
        failure = substitute(negate(claim.body), claim.variable, found.point)
        return Finding(False, step("witness", value=found.point, by=search.prove(failure)))
