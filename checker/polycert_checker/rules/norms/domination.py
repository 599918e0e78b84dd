"""The rule `pointwise`, and the claims about weights that it shares with `samples`."""

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.parameters import NUMBERS, Parameters, tidied
from polycert_checker.forms.products import ONE, product, split_constant
from polycert_checker.forms.sets import Piece, is_inside, only_point, require_inside, set_node
from polycert_checker.forms.weights import read_weight
from polycert_checker.formulas import canonical
from polycert_checker.kernel import Fields, Scoped
from polycert_checker.messages import brief
from polycert_checker.numbers import constants
from polycert_checker.rules.norms.statement import (
    Comparison,
    Norm,
    X,
    read_comparison,
    under_parameters,
)
from polycert_grammar.tree import Bind, Node, Number, free_names, op, substitute


def throughout(piece: Piece, formula: Node) -> Node:
    if (point := only_point(piece)) is not None:
        return substitute(formula, X.id, point)
    return Bind("forall", X.id, set_node(piece), formula)


def image(comparison: Comparison, piece: Piece, parameters: Parameters = NUMBERS) -> Piece:
    """A piece that holds the points of a left-hand piece, in the right-hand variable."""
    line = comparison.to_right()
    low, high = (end and line(end) for end in (piece.low, piece.high))
    integers = piece.integers and all(isinstance(c, Number) and c.value.q == 1 for c in line)
    if free_names(line.slope):
        parameters.need(op(">", line.slope, 0), "a slope with variables")
    if free_names(line.slope) or constants.sign(line.slope) > 0:
        return Piece(low, high, piece.low_open, piece.high_open, integers)
    return Piece(high, low, piece.high_open, piece.low_open, integers)


def is_within(piece: Piece, norm: Norm) -> bool:
    limits.spend(len(norm.pieces))
    return any(is_inside(piece, outer) for outer in norm.pieces)


def _has_sign(weight: Node) -> bool:
    if free_names(weight) - {X.id}:
        return Evident(()).holds(op(">=", weight, 0))
    return read_weight(weight, X.id) is not None


def sign_claims(comparison: Comparison) -> list[Node]:
    """That each weight is defined and not negative, unless its form shows it.

    A left-hand sup needs no sign: the claims that bound its weight show that it is defined.
    """
    _, left, _, right = comparison
    return [
        throughout(piece, op(">=", norm.written.body, 0))
        for norm in ([right] if left.kind == "sup" else [left, right])
        if not _has_sign(norm.written.body)
        for piece in norm.pieces
    ]


def domination_claims(
    comparison: Comparison, pieces: tuple[Piece, ...], parameters: Parameters = NUMBERS
) -> list[Node]:
    """What shows that the left-hand norm, on all its pieces or on one, is bounded term by term."""
    _, left, constant, right = comparison
    if left.order != right.order:
        raise Unsupported("both sides must measure q, or both q'")
    if (left.kind, right.kind) in (("sup", "integral"), ("sum", "integral"), ("integral", "sum")):
        raise Unsupported("an integral bounds only an integral, and a sum bounds no integral")
    for piece in pieces:
        outside = Rejected(f"{brief(set_node(piece))} is not inside the right-hand set")
        require_inside(parameters, image(comparison, piece, parameters), right.pieces, outside)
    line = comparison.to_right()
    weight = right.weight_at(line(X))
    if right.kind == "sup" != left.kind:
        part = left.written
        if pieces != left.pieces:
            part = Bind(left.kind, X.id, set_node(*pieces), left.weight)
        ratio = part.body if weight == ONE else op("/", part.body, weight)
        return [op("<=", Bind(part.head, X.id, part.domain, ratio), constant)]
    if left.kind == "integral":
        constant = op("*", constant, op("abs", line.slope))
    tidy = tidied if parameters.names else lambda tree: tree
    small, shape = split_constant(tidy(left.weight), X.id)
    large, other = split_constant(tidy(weight), X.id)
    if canonical(shape) == canonical(other):
        return [tidy(op("<=", op("abs", small), product(constant, op("abs", large))))]
    below = op("<=", left.weight, product(constant, weight))
    return [tidy(throughout(each, below)) for each in pieces]


@under_parameters
def pointwise(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """If the left-hand set lies in the right-hand one and v ≤ K·w there, then left ≤ K·right.

    For a sum or an integral against a sup, the sum or integral of v/w must be at most K instead.
    The sign claims are owed too. Nothing is used of q, so any degree will do.
    """
    comparison = read_comparison(claim, scoped)
    fields.owed("by", domination_claims(comparison, comparison.left.pieces, scoped), scoped.owe)
    if signs := sign_claims(comparison):
        fields.owed("signs", signs, scoped.owe)
