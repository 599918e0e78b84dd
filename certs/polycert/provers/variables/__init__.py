"""Proofs about several variables, or one with hypotheses."""

from polycert.search import Finding, Guess, mentions, ranges_over
from polycert.side_conditions import completed
from polycert_checker.formulas import QUANTITIES
from polycert_grammar.tree import MODELS, SETS, Node, unshadowed


def _flattened(claim: Node) -> Node | None:
    """For a bound on a `sup` under variables, the same bound on every value."""
    if not (ranges_over(claim, *SETS) and mentions(claim, "sup")):
        return None
    from polycert_checker.forms import scopes
    from polycert_checker.rules.variables.structure import at_every_value

    scope, body = scopes.opened(unshadowed(claim))
    return None if (inner := at_every_value(body)) is None else scopes.close(scope, inner)


def owns(claim: Node) -> bool:
    claim = _flattened(claim) or claim
    return ranges_over(claim, *SETS) and not mentions(claim, "poly", "P", *QUANTITIES, *MODELS)


def settle(claim: Node) -> Finding | None:
    from polycert.provers.variables import strategy, suprema

    if (flattened := _flattened(claim)) is not None:
        return suprema.settle(unshadowed(claim), flattened)
    finding = strategy.settle(claim)
    if finding.holds and finding.step.rule == "evident" and strategy.depth() == 0:
        # It holds wherever it is defined. If that is not everywhere, another family says it better.
        completed(claim, finding.step)
    return finding


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.variables import turning

    return turning.guess(_flattened(claim) or claim, digits)
