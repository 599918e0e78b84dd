"""Transitivity through a cited comparison, and the step from a comparison to a lower bound on k."""

from flint import fmpq

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.parameters import NUMBERS, Parameters, require
from polycert_checker.forms.products import ONE, product
from polycert_checker.formulas import normal_form
from polycert_checker.kernel import Context, Fields, Scoped
from polycert_checker.messages import about, brief
from polycert_checker.rules.norms.statement import (
    Comparison,
    Line,
    X,
    make_norm,
    read_comparison,
    under_parameters,
)
from polycert_checker.rules.tails import events
from polycert_checker.rules.tails import statement as tails
from polycert_checker.rules.variables.structure import instantiated
from polycert_grammar.tree import Bind, Node, Op, free_names, node, op, substitute


def read_lemma(claim: Node, parameters: Parameters = NUMBERS) -> Comparison:
    """A comparison, or `forall x in SET: v <= w`, which gives sup v·|q| ≤ sup w·|q| for every q."""
    match normal_form(claim):
        case Bind("forall", x, Op(head) as domain, Op("<=" | "<" | ">=" | ">" as way, sides)) if (
            head != "poly" and not free_names(claim)
        ):
            weights = [substitute(side, x, X) for side in (sides[::-1] if ">" in way else sides)]
            small, large = (make_norm(Bind("sup", X.id, domain, w), 0, Line()) for w in weights)
            return Comparison(None, small, ONE, large)
    return read_comparison(claim, parameters)


def moved(lemma: Comparison, line: Line) -> Comparison:
    """What the lemma says when it is used for q(line(x)), whose derivative gains the slope."""
    degree, left, constant, right = lemma
    if left.order != right.order:
        constant = product(constant, op("^", op("abs", line.slope), right.order - left.order))
    left, right = (norm._replace(argument=line.after(norm.argument)) for norm in (left, right))
    return Comparison(degree, left, constant, right)


def bridges(goal: Comparison, lemma: Comparison, factor: Node) -> tuple[Comparison, Comparison]:
    """The comparisons before and after the lemma. The first takes what is left of K."""
    rest = op("/", goal.constant, product(lemma.constant, factor))
    before = goal._replace(constant=rest, right=lemma.left)
    return before, goal._replace(left=lemma.right, constant=factor)


@under_parameters
def via(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """A ≤ a·B, B ≤ b·C and C ≤ c·D give A ≤ a·b·c·D, for positive a, b and c.

    The middle one is cited, for at least the claim's degree, and used for q(slope·x + shift).
    If it has variables of its own, they take the terms `at`.
    """
    goal, name = read_comparison(claim, scoped), fields.citation()
    cited = scoped.context.cited(name)
    if fields.has("at"):
        cited = instantiated(cited, fields, scoped)
    lemma, keys = read_lemma(cited, scoped), ("factor", "slope", "shift")
    factor, slope, shift = (fields.expression(key, *scoped.names) for key in keys)
    if lemma.degree is not None:
        too_low = Rejected(f"{name} holds only up to degree {brief(node(lemma.degree))}")
        if goal.degree is None:
            raise too_low
        require(scoped, op("<=", goal.degree, lemma.degree), too_low)
    wrong = Rejected("the factor must be positive, and the slope must not be 0")
    require(scoped, op(">", factor, 0), wrong)
    require(scoped, op("!=", slope, 0), wrong)
    before, after = bridges(goal, moved(lemma, Line(slope, shift)), factor)
    scoped.owe(before.claim(), fields.step("before"))
    scoped.owe(after.claim(), fields.step("after"))


def mass_comparison(bits: tails.Bits, point: int, mass: fmpq) -> Comparison:
    value = make_norm(Bind("sup", X.id, op("[]", point, point), ONE), 0, Line())
    mean = make_norm(Bind("E", X.id, op("binom", bits.n, bits.p), ONE), 0, Line())
    return Comparison(bits.k, value, node(1 / mass), mean)


def point_mass(claim: Node, fields: Fields, context: Context) -> str:
    """If μ·|q(t)| ≤ E|q| up to degree k, some k-wise independent law has mass μ or more at t.

    By Hahn-Banach, μ·q(t) = E[g·q] for a g with |g| ≤ 1. Then (1 - g)·binomial, with μ added at t,
    is a law with the binomial's moments. So if t is in the event, its probability can be ≥ μ.
    """
    bits, variable, body = tails.read_statement(claim, "exists")
    comparison = tails.read_comparison(body, variable)
    point, mass = fields.integer("at"), fields.rational("mass")
    if comparison.is_upper_bound():
        raise Unsupported("the claim must ask for a large probability, as in P[event] > bound")
    if not events.contains(comparison.runs(bits.n), point):
        raise Rejected("the point must be in the event, and in 0..n")
    if mass <= 0 or not comparison.holds_at(mass):
        raise Rejected(f"a probability of {about(mass)} is not enough for the claim")
    context.owe(mass_comparison(bits, point, mass).claim(), fields.step("by"))
    place = about(fmpq(point))
    return f"some law has mass at least {about(mass)} at {variable} = {place}"
