"""A claim about all polynomials q, read as the demands that a counterexample would meet."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.forms.affine import affine
from polycert_checker.forms.products import ONE, is_constant, product, split_factors
from polycert_checker.formulas import negate, quantities
from polycert_checker.numbers import constants, exact
from polycert_grammar.tree import Bind, Name, Node, Op, free_names, minus, node, op, replace, walk

FORM = (
    "expected bounds on u, abs(u) or u^2, where u is linear in q(x): at a point, at all points "
    "of a set, or in a sup, an integral or an E"
)
SIGNED, ABSOLUTE, SQUARED = "signed", "absolute", "squared"


class Demand(NamedTuple):
    """weight·u, weight·|u| or weight·u² is at most `bound`, for u = slope·q(x) + shift.

    That is so at every x of `domain` if `head` is forall, and else of its E or integral.
    """

    head: str
    variable: str
    domain: Node
    kind: str
    weight: Node
    slope: Node
    shift: Node
    bound: Node
    strict: bool
    argument: tuple[fmpq, fmpq]  # the α and β of q(α·x + β), which is read as q(x)

    def total(self, *factors: Node) -> Bind:
        return Bind(self.head, self.variable, self.domain, product(*factors))


def read(claim: Node) -> tuple[int, list[Demand]]:
    """The degree d, and the demands, of `forall q in poly(d): F`."""
    match claim:
        case Bind("forall", q, Op("poly", (degree,)), body):
            demands = list(demands_on(q, negate(body)))  # a claim of another form has no such limit
            if len({demand.argument for demand in demands}) > 1:
                raise Unsupported(f"{q} must have the same argument in every bound")
            return limits.cap("degree", constants.whole_number(degree, "the degree", 0)), demands
    raise Unsupported("the claim must start with `forall q in poly(d)`")


def demands_on(q: str, formula: Node, over: Bind | None = None) -> Iterator[Demand]:
    match formula:
        case Op("and", parts):
            for part in parts:
                yield from demands_on(q, part, over)
        case Bind("forall") if over is None:
            yield from demands_on(q, formula.body, formula)
        case Op("==", sides):
            yield from demands_on(q, op("and", Op("<=", sides), Op(">=", sides)), over)
        case Op("<=" | "<", (less, more)) | Op(">=" | ">", (more, less)):
            if over is None:
                over, less, more = _opened(q, less, more)
            yield _demand(q, over, less, more, strict="=" not in formula.head)
        case _:
            raise Unsupported(FORM)


def _opened(q: str, less: Node, more: Node) -> tuple[Bind, Node, Node]:
    """A comparison outside any `forall`: what it ranges over, what is bounded, and the bound."""
    if isinstance(less, Op) and less.head == "sqrt":
        less, more = less.args[0], op("^", more, 2)
    gap = minus(less, more)
    for quantity in quantities(gap):
        if q in free_names(quantity):
            scale, offset = affine(gap, quantity, q, FORM)
            if q in free_names(less) & free_names(more):  # 2·Q <= Q also holds if Q is infinite
                raise Unsupported(f"a sup, an integral or an E of {q} may stand on one side only")
            if not is_constant(scale) or (quantity.head == "sup" and constants.sign(scale) <= 0):
                raise Unsupported(FORM)
            return quantity, product(scale, quantity.body), op("neg", offset)
    for part in walk(gap):
        match part:
            case Op("apply", (Name(name), point)) if name == q and is_constant(point):
                less, more = (
                    replace(s, part, op("apply", Name(q), Name("#"))) for s in (less, more)
                )
                return Bind("forall", "#", op("[]", point, point), gap), less, more
    raise Unsupported(FORM)


def _demand(q: str, over: Bind, size: Node, bound: Node, strict: bool) -> Demand:
    if q in free_names(bound):
        size, bound = minus(size, bound), node(0)
    factors, core = split_factors(size, q)
    kind = SIGNED
    match core:
        case Op("^", (base, power)) if power == node(2):
            kind, core = SQUARED, base
    while isinstance(core, Op) and core.head == "abs":
        kind, core = ABSOLUTE if kind == SIGNED else kind, core.args[0]
    weight, core = (ONE, size) if kind == SIGNED else (product(*factors), core)
    uses = (part for part in walk(core) if isinstance(part, Op) and part.args[:1] == (Name(q),))
    atom = next(uses, op("apply", Name(q), Name(over.variable)))
    line = exact.polynomial(atom.args[-1], over.variable)
    if atom.head != "apply" or line is None or line.degree() != 1:
        raise Unsupported(f"the argument of {q} must be linear, with rational coefficients")
    slope, shift = affine(core, atom, q, FORM)
    has_vectors = isinstance(over.domain, Op) and over.domain.head in ("space", "copies")
    if has_vectors or q in free_names(over.domain):
        raise Unsupported(FORM)
    head = "forall" if over.head == "sup" else over.head
    return Demand(
        head,
        over.variable,
        over.domain,
        kind,
        weight,
        slope,
        shift,
        bound,
        strict,
        (line[1], line[0]),
    )


def signed(demand: Demand, side: int) -> Demand:
    """A demand on the mean of w·|u| implies one on that of w·u, and one on that of -w·u."""
    if abs(side) != 1 or not is_constant(demand.weight) or constants.sign(demand.weight) <= 0:
        raise Unsupported("side must be 1 or -1, and the weight a constant above 0")
    slope, shift = (op("*", side, demand.weight, part) for part in (demand.slope, demand.shift))
    return demand._replace(kind=SIGNED, weight=ONE, slope=slope, shift=shift)


def only_mean(asked: list[Demand], kind: str) -> Demand:
    means = [demand for demand in asked if demand.head != "forall"]
    if len(means) != 1 or means[0].kind != kind:
        raise Unsupported(f"just one demand must be on an E or an integral, and it must be {kind}")
    return means[0]
