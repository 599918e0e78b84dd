"""Evenly spaced points: the sup of |q| on [a, b] against a constant times its sup on a..b."""

from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly, fmpz_poly

from polycert.coq import constants
from polycert.coq.protocol import COMPUTE, Kind, NotExported, Script, Session, focused
from polycert.coq.sandwiches import big, listed
from polycert.coq.statements import suprema, term, variable
from polycert.numerics.rounding import as_rational, outward, to_multiple
from polycert.search import has_head
from polycert_checker.fields import Fields
from polycert_checker.forms.products import split_constant
from polycert_checker.formulas import MIRRORED
from polycert_checker.numbers import balls
from polycert_checker.numbers.constants import rational, whole_number
from polycert_checker.rules.tails.binomial import vanishing
from polycert_grammar.tree import Bind, Name, Node, Op, Step, children, op

FORM = "the form that is exported is sup(abs(q(x)), x in [a, b]) <= C * sup(abs(q(j)), j in a..b)"
MOST_WORK = 2_000_000  # Coq's time grows as the number of gaps times the cube of the degree
BITS = 128  # of an irrational constant or point, and the most halvings of a gap


class _Grid(NamedTuple):
    degree: int
    first: int
    last: int
    constant: Node
    interval: Bind
    points: Bind


def _domain(side: Node, name: str) -> Node | None:
    """The set, if the side is the sup of |q| on one."""
    match side:
        case Bind("sup", x, domain, body) if body == op("abs", op("apply", Name(name), Name(x))):
            return domain
    return None


def _read(claim: Bind) -> _Grid:
    if isinstance(body := claim.body, Op) and body.head in MIRRORED:
        heads = ("<=",) if claim.head == "forall" else (">", ">=")
        for head, (interval, other) in (
            (body.head, body.args),
            (MIRRORED[body.head], body.args[::-1]),
        ):
            constant, points = split_constant(other, claim.variable)
            match _domain(interval, claim.variable), _domain(points, claim.variable):
                case Op("[]", ends), Op("..", same) if head in heads and ends == same:
                    degree = whole_number(children(claim.domain)[0], "the degree", 0)
                    first, last = (whole_number(end, "an end", -(2**32)) for end in ends)
                    if isinstance(interval, Bind) and isinstance(points, Bind):
                        return _Grid(degree, first, last, constant, interval, points)
    raise NotExported(FORM)


def _best_nodes(grid: _Grid, gap: int, nodes: list[int]) -> list[int]:
    """The nodes whose Lagrange polynomials are least in a gap, by the simplex method from these."""
    middle = gap + fmpq(1, 2)
    while True:
        product = fmpq_poly(vanishing(nodes))
        basis = [product // fmpq_poly([-node, 1]) for node in nodes]
        basis = [each / each(node) for each, node in zip(basis, nodes, strict=True)]
        signed = [each if each(middle) > 0 else -each for each in basis]
        extremal = sum(signed, fmpq_poly([]))
        top = extremal.numer()
        size, worst = max((abs(top(y)), y) for y in range(grid.first, grid.last + 1))
        if size <= extremal.denom():
            return sorted(nodes)
        leaving = min(
            (abs((worst - node) / (middle - node)), node)
            for node, each in zip(nodes, signed, strict=True)
            if each(worst) * top(worst) > 0
        )[1]
        nodes = [worst if node == leaving else node for node in nodes]


def _bound(grid: _Grid, constant: fmpq) -> str:
    d, a, b = grid[:3]
    if not d <= b - a > 0 or (b - a) * (d + 1) ** 3 > MOST_WORK:
        raise NotExported(
            f"with m gaps, m*(d + 1)^3 must be from 1 to {MOST_WORK}, and m at least d"
        )
    rows = [[a + (b - a) * i // max(d, 1) for i in range(d + 1)]]
    for gap in range(a, b):
        rows.append(_best_nodes(grid, gap, rows[-1]))
    nodes = listed(listed(row) for row in rows[1:])
    return f"grid_bound {BITS} {d} ({a}) ({b}) {constant.p} {constant.q}\n{nodes}%Z"


def _peak(poly: fmpz_poly, first: int, last: int) -> fmpq:
    """A point of [first, last] at which |poly| is all but largest."""
    with balls.precision(2 * BITS):
        roots: list[Any] = poly.derivative().complex_roots()  # its stub omits the multiplicities
        turns = [as_rational(root.real) for root, _ in roots]
    points = [to_multiple(x, fmpq(1, 2**BITS)) for x in turns if first < x < last]
    return max([fmpq(first), fmpq(last), *points], key=lambda x: abs(fmpq_poly(poly)(x)))


def _example(grid: _Grid, constant: fmpq, step: Step | None) -> str:
    d, a, b = grid[:3]
    if step is None or step.rule != "polynomial" or constant <= 0 or b - a > MOST_WORK:
        raise NotExported("an example needs a polynomial, a positive constant and a short range")
    poly = fmpq_poly(Fields(step.fields).rationals("coefficients")).numer()
    if (most := max(abs(poly(y)) for y in range(a, b + 1))) == 0:
        raise NotExported("the example vanishes at all the integers")
    x = _peak(poly, a, b)
    coefficients = listed(map(big, (poly if fmpq_poly(poly)(x) > 0 else -poly).coeffs()))
    numbers = f"{d} ({a}) ({b}) {constant.p} {constant.q} ({x.p}) {x.q}"
    return f"grid_example {numbers} {big(most)}\n{coefficients}"


def _prove(claim: Node, step: Step | None, session: Session) -> Script:
    if not isinstance(claim, Bind):
        raise NotExported(FORM)
    grid, q = _read(claim), variable(claim.variable)
    session.need("Grids")
    counts = [*children(claim.domain), *children(grid.interval.domain)]
    script = [line for each in counts for line in constants.exactly(each, session)]
    value = rational(grid.constant)
    facts = "(sup_x & sup_j & on_interval & on_points & ? & ?)"
    if claim.head == "forall":
        value = outward(grid.constant, BITS, up=False) if value is None else value
        script += [f"intros {q} degree.", f"destruct ({_bound(grid, value)} {q})", f"  as {facts}."]
        script += [*focused([COMPUTE]), *focused(["exact degree."])]
        relation = "<"
    else:
        value = outward(grid.constant, BITS, up=True) if value is None else value
        if has_head(claim.body, "<", ">"):
            value *= 1 + fmpq(1, 2**BITS)
        script += [f"destruct ({_example(grid, value, step)})", f"  as ({q} & degree & {facts})."]
        script += [*focused([COMPUTE]), f"exists {q}. split; [exact degree|]."]
        relation = ">"
    order = ["sup_x" if sup == grid.interval else "sup_j" for sup in suprema(claim.body)]
    return [
        *script,
        f"exists {', '.join(order)}. do 2 (split; [assumption|]).",
        *_scaled(op(relation, value, grid.constant), session),
    ]


def _scaled(margin: Op, session: Session) -> Script:
    """The comparison of the sups, from that of the constant that was used with the claim's."""
    used, typed = margin.args
    if rational(typed) is not None:
        return [*constants.rewriting(typed, session), "nra."]
    proof = focused(constants.comparison(margin, session))
    return [
        f"assert ({term(used)} {margin.head} {term(typed)}).",
        *proof,
        "destruct (Rlt_le_dec 0 sup_j); [nra|replace sup_j with 0 in * by lra; lra].",
    ]


def _owns(claim: Node) -> bool:
    match claim:
        case Bind("forall" | "exists", _, Op("poly", (_,)), body):
            return len(suprema(body)) == 2
    return False


KIND = Kind(_owns, _prove)
