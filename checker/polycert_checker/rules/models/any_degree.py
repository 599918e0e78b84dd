"""Tail bounds in closed form, whose degree may be a variable. The specification has the proofs."""

from flint import fmpq

from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.numbers import constants
from polycert_checker.numbers.patterns import template
from polycert_checker.rules.models import far_events
from polycert_checker.rules.models.far_events import Model, conclude_outside, read_tail
from polycert_grammar.tree import INFINITY, Name, Node, free_names, minus, node, op

NORMAL = template("m, v, D: factorial(2*m)/factorial(m)*(v/(2*D^2))^m")
STIRLING = template("m, v, D: sqrt(2)*(2*m*v/(e*D^2))^m")
POISSON = template("m, mean, D: 2*(2*m*(mean + 2*m)/D^2)^m")
KRAWTCHOUK = template("n, m, T: factorial(m)*(n/(T^2 - 3*(m - 1)*n))^m")
TILTED = template("n, k, T: (k*n/(e*(2*T^2 + k*n)))^(k/2)/2")


def is_unbiased(model: Model) -> bool:
    is_known = model.order == 0 and not free_names(model.rate)
    return is_known and constants.rational(model.rate) == fmpq(1, 2)


def _require_unbiased(model: Model) -> None:
    if not is_unbiased(model):
        raise Unsupported("the model must be kwise(n, k) with p = 1/2")


def _half_degree(model: Model, fields: Fields, scoped: Scoped) -> Node:
    m = fields.expression("m", *scoped.names)
    for purpose, formulas in laws.count("m", m).items():
        for formula in formulas:
            scoped.need(formula, purpose)
    far_events.need_degree(model, op("*", 2, m), scoped)
    return m


def normal_bound(model: Model, m: Node, distance: Node, stirling: bool) -> Node:
    if model.order == 4:
        variance = node(1)
    elif model.n == INFINITY:
        raise Unsupported("n must be finite")
    else:
        variance = op("/", model.n, 4 if is_unbiased(model) else 2)
    return (STIRLING if stirling else NORMAL)(m, variance, distance)


@under_variables
def normal_moment(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """Markov's inequality for (S - mean)^(2m), whose mean is at most that under a normal law.

    Its variance is 1 for weighted signs, n/4 for unbiased bits, and n/2 for any n terms in [0, 1].
    With `stirling`, sqrt(2)·(2m/e)^m stands for the smaller (2m - 1)!!.
    """
    model = (tail := read_tail(claim, "forall")).model
    m, distance = _half_degree(model, fields, scoped), fields.expression("distance", *scoped.names)
    bound = normal_bound(model, m, distance, fields.flag("stirling"))
    conclude_outside(tail, model.mean, distance, bound, fields, scoped)


@under_variables
def poisson_moment(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """For terms in [0, 1], (S - mean)^(2m) has a mean of at most 2·(2m·(mean + 2m))^m."""
    model = (tail := read_tail(claim, "forall")).model
    m, distance = _half_degree(model, fields, scoped), fields.expression("distance", *scoped.names)
    if model.order == 4:
        raise Unsupported("the model must be kwise(n, k, p) or kwise_bounded(n, k, mean)")
    conclude_outside(tail, model.mean, distance, POISSON(m, model.mean, distance), fields, scoped)


@under_variables
def krawtchouk(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """For n unbiased signs and T² >= 4(m - 1)n, P[|sum| >= T] <= m!·(n/(T² - 3(m - 1)n))^m.

    This is Markov's inequality for the square of the Krawtchouk polynomial of degree m.
    """
    _require_unbiased(model := (tail := read_tail(claim, "forall")).model)
    m, far = _half_degree(model, fields, scoped), fields.expression("deviation", *scoped.names)
    past_roots = op(">=", op("^", far, 2), op("*", 4, minus(m, 1), model.n))
    scoped.need(past_roots, "the growth of the polynomial")
    conclude_outside(tail, model.mean, op("/", far, 2), KRAWTCHOUK(model.n, m, far), fields, scoped)


@under_variables
def tilted_law(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """For an integer t <= n, some law of kwise(n, k) has P[S >= t] >= (kn/(e·(2T² + kn)))^(k/2)/2.

    T is any `deviation` >= 2t - n, and t is `start`, or its ceiling if `rounded`. If `mirrored`,
    n - S stands for S.
    """
    _require_unbiased(model := (tail := read_tail(claim, "exists")).model)
    start, far = (fields.expression(key, *scoped.names) for key in ("start", "deviation"))
    reached = minus(op("*", 2, start), model.n)
    if fields.flag("rounded"):
        reached = op("+", reached, 2)
    else:
        scoped.need(op("==", start, op("floor", start)), "a start that is not rounded")
    scoped.need(op("<=", start, model.n), "the start of the tail")
    scoped.need(op("<=", reached, far), "the deviation")
    point = minus(model.n, Name(tail.variable)) if fields.flag("mirrored") else Name(tail.variable)
    covered = tail.covered(fields.flag("upper"))
    far_events.need_between(tail, covered, op("[]", start, model.n), point, scoped)
    far_events.conclude(tail, TILTED(model.n, model.k, far), False, fields, scoped)
