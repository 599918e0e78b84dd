"""The typed statement of `forall q in poly(d): NORM(q) <= K * NORM(q)`."""

from collections.abc import Callable
from functools import wraps
from typing import NamedTuple

from flint import fmpq

from polycert_checker.errors import Unsupported
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.affine import affine
from polycert_checker.forms.parameters import NUMBERS, Parameters, require, tidied
from polycert_checker.forms.products import ONE, product, split_factors
from polycert_checker.forms.sets import Piece
from polycert_checker.formulas import quantities
from polycert_checker.kernel import Fields, Rule, Scoped, under_variables
from polycert_checker.messages import WrongForm, brief
from polycert_checker.numbers import constants, exact
from polycert_checker.rules.quantities.statement import as_integral
from polycert_grammar.tree import (
    Bind,
    Name,
    Node,
    Op,
    free_names,
    minus,
    node,
    op,
    substitute,
    unshadowed,
)

FORM = (
    "the supported form is `forall q in poly(d): NORM <= K * NORM`, where K > 0 and a norm is "
    "abs(q(a)), or a sup, sum, integral or E of abs(q(a*x + b)) * w(x), with q' allowed for q"
)
X, Q, ZERO = Name("x"), Name("q"), node(0)


def apart(claim: Node) -> Node:
    """The claim with no leading variable named x or q, which every `Comparison` binds."""
    clashes = any(variable.name in (X.id, Q.id) for variable in scopes.opened(claim)[0])
    return unshadowed(claim, (X.id, Q.id)) if clashes else claim


def under_parameters(rule: Callable[[Node, Fields, Scoped], None]) -> Rule:
    opening = under_variables(rule)
    return wraps(rule)(lambda claim, fields, context: opening(apart(claim), fields, context))


def simplest(constant: Node) -> Node:
    """The constant as a plain number, if it is seen to be one. A number must be defined."""
    if free_names(constant):
        return tidied(constant)
    if (value := constants.rational(constant)) is None:
        constants.enclose(constant, 8)
        value = constants.symbol(constant).rational()
    return constant if value is None else node(value)


class Line(NamedTuple):
    """x ↦ slope·x + shift."""

    slope: Node = ONE
    shift: Node = ZERO

    def __call__(self, x: Node) -> Node:
        scaled = product(self.slope, x)
        return scaled if self.shift == ZERO else op("+", scaled, self.shift)

    def after(self, inner: "Line") -> "Line":
        return Line(simplest(product(self.slope, inner.slope)), simplest(self(inner.shift)))

    def inverse(self) -> "Line":
        return Line(op("/", 1, self.slope), op("/", op("neg", self.shift), self.slope))


class Norm(NamedTuple):
    """The sup, sum or integral over `pieces` of weight(x)·|q(argument(x))|, or the same of q'.

    A value at a point is a sup over that point. `written` is the same norm as it was stated,
    perhaps by an E, with its own weight as the body.
    """

    kind: str
    pieces: tuple[Piece, ...]
    weight: Node
    order: int
    argument: Line
    written: Bind

    def node(self) -> Node:
        size = op("abs", op("derivative" if self.order else "apply", Q, self.argument(X)))
        return Bind(self.written.head, X.id, self.written.domain, product(size, self.written.body))

    def weight_at(self, point: Node) -> Node:
        return substitute(self.weight, X.id, point)


class Comparison(NamedTuple):
    """left ≤ constant·right for each q of at most this degree; of any degree, if it is None."""

    degree: int | Node | None  # a Node if it has variables
    left: Norm
    constant: Node
    right: Norm

    def claim(self) -> Node:
        space = op("poly") if self.degree is None else op("poly", self.degree)
        bound = op("*", self.constant, self.right.node())
        return Bind("forall", Q.id, space, op("<=", self.left.node(), bound))

    def degree_term(self) -> Node:
        """The degree of p(y), the polynomial that the right-hand norm sees in its variable y."""
        if self.degree is None or self.left.order < self.right.order:
            raise Unsupported("the rule needs poly(d), and q' on the left if it is on the right")
        if isinstance(self.degree, int):
            return node(max(self.degree - self.right.order, 0))
        return op("max", minus(self.degree, 1), 0) if self.right.order else self.degree

    def inner_degree(self) -> int:
        return constants.whole_number(self.degree_term(), "the degree", 0)

    def to_right(self) -> Line:
        """The y at which the right-hand argument equals the left-hand argument at x."""
        return self.right.argument.inverse().after(self.left.argument)


def make_norm(written: Bind, order: int, argument: Line, parameters: Parameters = NUMBERS) -> Norm:
    plain = as_integral(written, parameters)
    pieces, weight = sets.pieces(plain.domain), plain.body
    if quantities(weight):  # one that is infinite would leave the norm undefined
        raise Unsupported("a weight may not hold a sup, an integral or an E")
    for piece in pieces:
        wrong = Unsupported("no set may be empty; a sum is over integers, an integral over reals")
        if plain.head != "sup" and piece.integers != (plain.head == "sum"):
            raise wrong
        # Under variables the kernel has judged the claim, and only a sum can be empty.
        if not free_names(sets.set_node(piece)) and piece.is_empty():
            raise wrong
        if plain.head == "sum" and (piece.low is None or piece.high is None):
            raise Unsupported("a sum runs over a finite range; cut it off, as in 0..1000")
        for end in filter(None, (piece.low, piece.high)):
            whole = op("floor", end) if free_names(end) else constants.floor(end)  # or raises
            if piece.integers:
                wrong = Unsupported("a range of integers needs integer ends; use floor or ceil")
                require(parameters, op("==", end, whole), wrong)
    match written.domain:
        case Op("binom", (n, p)) if exact.rational(p) == fmpq(1, 2):
            weight = product(written.body, op("binomial", n, X), op("^", p, n))
    return Norm(plain.head, tuple(pieces), weight, order, argument, written)


def _read_norm(
    side: Node, name: str, on_left: bool, parameters: Parameters
) -> tuple[list[Node], Norm]:
    """A side of the comparison, as constant factors times a norm."""
    if name not in free_names(side):
        raise WrongForm(f"cannot read {brief(side)}", FORM)
    outside, core = split_factors(side, name)
    head, variable, domain, inside = "sup", "", None, list[Node]()
    if isinstance(core, Bind) and core.head in ("sup", "sum", "integral", "E"):
        head, variable, domain = core.head, core.variable, core.domain
        inside, core = split_factors(core.body, name)
    if isinstance(core, Op) and core.head == "abs":
        core = core.args[0]
    elif on_left and head == "sup":  # the claim for q and for -q is the claim with abs
        inside = [op("abs", each) for each in inside]
    else:
        raise WrongForm(f"{brief(core)} needs abs around it", FORM)
    match core:
        case Op("apply" | "derivative", (Name(called), argument)) if called == name != variable:
            if name in free_names(argument):
                raise Unsupported(FORM)
            line = Line()
        case _:
            raise WrongForm(f"cannot read {brief(core)}", FORM)
    if domain is None:
        domain = op("[]", argument, argument)
    else:
        line = Line(*map(simplest, affine(argument, Name(variable), variable, FORM)))
    if name in free_names(domain):
        raise Unsupported(FORM)
    require(parameters, op("!=", line.slope, 0), Unsupported(FORM))
    varying = [substitute(each, variable, X) for each in inside if variable in free_names(each)]
    outside += [each for each in inside if variable not in free_names(each)]
    written = Bind(head, X.id, domain, product(*varying))
    return outside, make_norm(written, int(core.head == "derivative"), line, parameters)


def read_sides(
    claim: Node, parameters: Parameters = NUMBERS
) -> tuple[int | Node | None, list[Node], Norm, list[Node], Norm]:
    """The degree, then the constant factors and the norm of the smaller and the larger side."""
    match claim:
        case Bind("forall", name, Op("poly", size), body) if free_names(claim) <= {
            *parameters.names
        }:
            degree: int | Node | None = size[0] if size else None
            if size and not free_names(size[0]):
                degree = constants.whole_number(size[0], "the degree", 0)
        case _:
            raise Unsupported(FORM)
    match body:
        case Op("<=", (small, large)) | Op(">=", (large, small)):
            pass
        case Bind("forall", x, domain, Op("<=", (small, large)) | Op(">=", (large, small))):
            if x in free_names(large):
                raise WrongForm(f"divide by the factors that use {x}, to make them a weight", FORM)
            small = Bind("sup", x, domain, small)
        case _:
            raise Unsupported(FORM)
    left = _read_norm(small, name, on_left=True, parameters=parameters)
    return degree, *left, *_read_norm(large, name, on_left=False, parameters=parameters)


def read_comparison(claim: Node, parameters: Parameters = NUMBERS) -> Comparison:
    degree, divisors, left, factors, right = read_sides(claim, parameters)
    for factor in divisors + factors:
        wrong = Unsupported(f"the factor {brief(factor)} of a norm must be positive")
        require(parameters, op(">", factor, 0), wrong)
    constant = op("/", product(*factors), product(*divisors)) if divisors else product(*factors)
    return Comparison(degree, left, constant, right)
