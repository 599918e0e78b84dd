"""The exact value of an integral, by the fundamental theorem of calculus."""

from polycert_checker.errors import Rejected
from polycert_checker.forms.derivatives import continuity, derivative
from polycert_checker.formulas import INFINITIES
from polycert_checker.kernel import Context, Fields
from polycert_checker.rules.quantities.quadrature import quadrature
from polycert_checker.rules.quantities.statement import Range, intervals
from polycert_checker.rules.quantities.suprema import limit
from polycert_grammar.tree import Bind, Node, minus, op


def slope_claim(integral: Bind, primitive: Node, inside: Node) -> Bind:
    """The primitive is defined inside the interval, and has the integrand as its derivative."""
    slope = op("+", derivative(primitive, integral.variable), op("*", 0, primitive))
    parts = op("==", slope, integral.body), *continuity(primitive, integral.variable)
    return Bind("forall", integral.variable, inside, op("and", *parts) if parts[1:] else parts[0])


def antiderivative(integral: Bind, fields: Fields, context: Context) -> Range:
    """If F' = f on (a, b) and f is integrable, the integral is F's limit at b less that at a.

    The fields of `quadrature` show that it is integrable.
    """
    if len(spans := intervals(integral.domain)) != 1:
        raise Rejected("the set must be one interval")
    if quadrature(integral, fields, context)[1] in INFINITIES:
        raise Rejected("the integral is not finite")
    primitive, inside = fields.expression("primitive", integral.variable), op("()", *spans[0])
    context.owe(slope_claim(integral, primitive, inside), fields.step("slope"))
    values = fields.expressions("limits")
    if len(starts := fields.rationals("starts")) != 2 or len(values) != 2:
        raise Rejected("there must be a start and a limit for each end")
    approach = Bind("sup", integral.variable, inside, primitive)
    for end, start, value in zip(spans[0], starts, values, strict=True):
        limit(approach, end, start, value, max(fields.integer("length"), 1))
    return (exact := minus(values[1], values[0])), exact
