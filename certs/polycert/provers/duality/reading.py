"""What the claims and proofs of this family stand for, to be shown to a reader."""

from flint import fmpq

from polycert.numerics.rounding import as_rational
from polycert.provers.duality import problems
from polycert.provers.duality.brackets import Bracket
from polycert_checker.fields import Fields
from polycert_checker.kernel import Context
from polycert_checker.numbers import balls
from polycert_checker.rules.duality import at_points, demands, moments
from polycert_grammar.tree import Bind, Node, Step


def weights(claim: Node, proof: Step) -> dict[fmpq, fmpq] | None:
    """Those of `dual_law`, or those of `dual_polynomial` with sizes that add to 1."""
    if proof.rule not in ("dual_polynomial", "dual_law"):
        return None
    (degree, asked), fields = demands.read(claim), Fields(proof.fields)
    points = fields.rationals("points")
    with balls.precision(fields.integer("bits")):
        if proof.rule == "dual_law":
            wanted = moments.of_slope(at_points.signed_mean(asked, fields), degree)
            found = moments.measured(wanted, fields, Context())
        else:
            found = [*[fmpq(0)] * (degree + 1), fields.rational("sign")]
        shares = list(map(as_rational, moments.weights(points, found)))
    total = fmpq(1) if proof.rule == "dual_law" else sum(map(abs, shares), fmpq(0))
    return {point: share / total for point, share in sorted(zip(points, shares, strict=True))}


def optimum(claim: Bind, bits: int) -> Bracket | None:
    """A bracket whose ends agree to so many bits, or else the narrowest with a polynomial."""
    found = None
    for bracket in problems.read(claim).solver:
        if bracket.high is not None:
            found, low = bracket, bracket.low
            if low is None or bracket.high - low <= abs(low) / 2**bits:
                break
        elif bracket.low is not None and not bracket.poly:
            break
    return found
