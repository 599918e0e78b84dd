"""The law or the sandwich that a checked proof stands for.

`claim` is what the step establishes: the negation, if the proof is a refutation.
"""

from flint import fmpq, fmpq_poly

from polycert.numerics.rounding import approximate
from polycert.provers.models.bounds import BITS
from polycert.provers.tails import reading
from polycert_checker.fields import Fields
from polycert_checker.formulas import normal_form
from polycert_checker.rules.models import biased, sums
from polycert_checker.rules.tails.bounds import covered_event, read_polynomial
from polycert_checker.rules.tails.statement import read_comparison
from polycert_grammar.tree import Bind, Node, Step, op, substitute


def law_of(claim: Node, step: Step) -> dict[fmpq, fmpq] | None:
    """The values of S and their weights, in any model and at any witness; None if there is no law.

    An irrational value of a sum of signs is rounded, to about 120 digits.
    """
    claim, fields = normal_form(claim), Fields(step.fields)
    if step.rule == "witness" and isinstance(claim, Bind):
        body = substitute(claim.body, claim.variable, fields.expression("value"))
        return law_of(body, fields.step("by"))
    if step.rule == "biased_law":
        return dict(zip(fields.rationals("points"), fields.rationals("weights"), strict=True))
    if step.rule == "diluted":
        share = min(biased.read_biased(claim, "exists")[0].bias, fmpq(1))
        point = fields.integer("point")
        if (plain := law_of(biased.diluted_claim(claim, point), fields.step("by"))) is None:
            return None
        places = sorted({*plain, fmpq(point)})
        return {x: (1 - share) * plain.get(x, fmpq(0)) + share * int(x == point) for x in places}
    shift, scale = fmpq(0), fmpq(1)
    if step.rule == "from_bits":
        (model, mean, claim), bits = sums.read_closed(claim, "exists"), fields.integer("bits")
        if model.order == 2:
            shift, scale = fields.rational("shift"), fields.rational("scale")
        else:
            root = approximate(op("sqrt", bits), BITS)
            shift, scale = -root, 2 * root / bits
        claim, step = sums.bits_claim(model, mean, claim, bits, shift, scale), fields.step("by")
    law = reading.law_of(claim, step)
    return None if law is None else {shift + scale * x: weight for x, weight in law.items()}


def polynomial_of(claim: Node, step: Step) -> fmpq_poly | None:
    """The polynomial in S of a `parities`, `convex`, `rounding` or `majorant` step, or None.

    It is above the event's indicator for an upper bound, and below it for a lower bound. For
    `rounding` that is so of the polygon through its values at the integers. For a mean it bounds
    the function, and an irrational scale is rounded.
    """
    claim, fields = normal_form(claim), Fields(step.fields)
    if not (
        step.rule in ("parities", "convex", "rounding", "majorant") and isinstance(claim, Bind)
    ):
        return None
    if step.rule == "majorant" and fields.has("by"):
        scale = approximate(fields.expression("scale"), BITS) if fields.has("scale") else 1
        return read_polynomial(fields, claim.variable, None) * scale
    comparison = read_comparison(claim.body, claim.variable)
    upper = comparison.is_upper_bound()
    if step.rule == "parities":
        n = biased.read_biased(claim, "forall")[0].bits.n
        poly = biased.combination(n, fields.rationals("coefficients"))
    elif step.rule == "majorant":
        poly = read_polynomial(fields, claim.variable, None)
    else:
        model, mean, _ = sums.read_closed(claim, "forall")
        poly = read_polynomial(fields, claim.variable, None)
        event = covered_event(comparison, upper)
        markov = sums.markov if step.rule == "convex" else sums.rounded_markov
        bound = approximate(markov(model, mean, event, poly), BITS)
        poly *= bound / sums.reference_mean(model, mean, poly) if bound != 0 else 0
    return poly if upper else 1 - poly
