"""The rule `polynomial`, which puts an explicit polynomial into a claim."""

from flint import fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_integer
from polycert_checker.forms.laws import MODELS
from polycert_checker.forms.products import ONE
from polycert_checker.formulas import quantities
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import exact
from polycert_grammar.tree import Bind, Name, Node, Op, map_children, op, walk


def instantiate(claim: Bind, poly: fmpq_poly, coordinate: int = 1) -> Node:
    """The body of a claim over polynomials, for `poly`. Of a vector it takes one coordinate."""
    dimensions = set()
    drawn = set()  # the variables of models, which are numbers only in an event

    def visit(tree: Node, vectors: dict[Node, Node]) -> Node:
        match tree:
            case Op("apply" | "derivative" as head, (Name(claim.variable), argument)):
                if argument in vectors and head == "derivative":
                    raise Unsupported("a derivative needs a polynomial in one variable")
                dimensions.add(as_integer(vectors.get(argument, ONE), "the dimension"))
                if len(dimensions) > 1:
                    raise Unsupported(f"the arguments of {claim.variable} differ in dimension")
                at = op("index", argument, coordinate) if argument in vectors else argument
                at, chosen = visit(at, vectors), poly if head == "apply" else poly.derivative()
                limits.spend(10 * chosen.length() * len(list(walk(at))))
                value = exact.polynomial_node(chosen, at)
                # Even 0 or x needs an argument that is defined and finite.
                is_plain = isinstance(argument, Name) and argument not in drawn
                if quantities(at) or (chosen.degree() < 1 and not is_plain):
                    return op("+", value, op("*", 0, at))
                return value
            case Bind(_, claim.variable):
                raise Unsupported(f"{claim.variable} is bound twice")
            case Bind(head, variable, Op("space" | "copies", (*_, dimension)) as domain, body):
                inner = {**vectors, Name(variable): dimension}  # the domain may bind this name too
                return Bind(head, variable, visit(domain, vectors), visit(body, inner))
            case Bind(_, variable, Op(model)) if model in MODELS:
                drawn.add(Name(variable))
        return map_children(tree, lambda child: visit(child, vectors))

    return visit(claim.body, {})


def polynomial(claim: Node, fields: Fields, context: Context) -> str:
    """exists q in poly(d): the body holds `by` a step for the `coefficients`, of degree <= d."""
    match claim:
        case Bind("exists", _, Op("poly", degrees)):
            pass
        case _:
            raise Unsupported("the claim must start with `exists q in poly`")
    coefficients = fields.rationals("coefficients")
    height = sum(denominator.bit_length() for denominator in {each.q for each in coefficients})
    limits.spend(limits.cap("degree", len(coefficients) - 1) ** 2 * height // 10_000)
    poly = fmpq_poly(coefficients)
    degree = max(poly.degree(), 0)
    for allowed in (as_integer(each, "the degree") for each in degrees):
        if degree > allowed:
            raise Rejected(f"the polynomial has degree {degree}, more than {allowed}")
    coordinate = fields.integer("coordinate") if fields.has("coordinate") else 1
    note = context.owe(instantiate(claim, poly, coordinate), fields.step("by"))
    return f"for a polynomial of degree {degree}" + (f": {note}" if note else "")
