"""The undefined twin of a settled claim: the same wherever it has a value, but with a hole.

No verdict on it is right: the old one fails at the hole, and the other where there is a value.
"""

from fractions import Fraction
from random import Random

from flint import fmpq
from mpmath import mp

from audit import numeric, oracle, several
from audit.arithmetic import CannotJudge, NoValue, is_exact
from audit.numeric import Scope
from polycert_checker.formulas import normal_form
from polycert_grammar.parser import Claim, parse_expression
from polycert_grammar.tree import (
    INFINITY,
    MINUS_INFINITY,
    RELATIONS,
    SETS,
    Bind,
    Name,
    Node,
    Op,
    free_names,
    minus,
    node,
    substitute,
    unshadowed,
)

# Each is undefined at u = 0, and equal to f wherever it is defined.
HOLES = {
    "a pole": ["f*u/u", "f + 0/u", "f*u^2*u^-2", "f/(abs(u)/abs(u))", "f + 0*gamma(u^2)"],
    "outside a domain": [
        "f + 0*log(u^2)",
        "f + 0*sqrt(u^2 - 1e-30)",
        "f*(u^2 - 1e-9)^(1/3)/(u^2 - 1e-9)^(1/3)",
        "f + 0*acos(1 + 1e-12 - u^2/(1 + u^2))",
        "f + log(abs(u)/abs(u))",
        "f + xlogy(0, u^2 - 1e-9)",
    ],
    "hidden": [
        "f + 0*(1/u)",
        "f*(1/u)^0",
        "f*1^(1/u)",
        "f + min(0, 1/u^2)",
        "f + sum(1/u, j in 1..0)",
        "f + integral(1/u, t in [1, 1])",
        "f + 0*sin(1/u)",
    ],
    "cancelling": ["f + 1/u - 1/u", "f + (log(u^2) - log(u^2))", "f + exp(log(u^2)) - u^2"],
    "infinite": [
        "f + 0*sup(1/(t + u^2), t in (0, 1])",
        "f + 0*sup(t*exp(-u^2*t), t in [0, inf))",
        "f + 0*integral(1/(t + u^2), t in (0, 1])",
        "f + integral(exp(-u^2*t), t in [0, inf)) - integral(exp(-u^2*t), t in [0, inf))",
        "f + 0*sum(j^(-1 - u^2), j in 1..inf)",
        "f + 0*E[exp(t^2/(2 + u^2)), t ~ normal]",
    ],
    "an ill-formed law": [
        "f + 0*P[t >= 1, t ~ chi2(u^2)]",
        "f + E[0*t, t ~ poisson(u^2 - 1e-9)]",
        "f*P[t >= 0, t ~ binom(2, (1 + 1e-9)/(1 + u^2))]",
        "f*E[1, t ~ exppower(abs(u))]",
        "f*P[t >= 0, t ~ uniform(1..ceil(u^2))]",
        "f + 0*E[1/(t + u^2), t ~ binom(1, 1)]",
    ],
}
TRIES = 30


def statement_of(claim: Claim) -> Node:
    """What the proof shows, in normal form."""
    return normal_form(claim.formula, claim.proof.refutes)


def twin(claim: Claim, rng: Random) -> Node | None:
    """A formula to put before the claim's proof, or None if no point meets its hypotheses."""
    with mp.workprec(oracle.PRECISION):
        for _ in range(TRIES):
            try:
                spoilt = unshadowed(_spoilt(statement_of(claim), {}, rng))
                return normal_form(spoilt, claim.proof.refutes)
            except (CannotJudge, NoValue):
                continue
    return None


def _spoilt(part: Node, point: Scope, rng: Random) -> Node:
    """The part with a hole at the point, which gives values to some variables around it."""
    match part:
        case Bind(head, variable, domain, body) if head in ("forall", "exists"):
            if domain.head not in (*SETS, "poly") and rng.random() < 0.2:
                return Bind(head, variable, _in_an_argument(domain, point, rng), body)
            if head == "forall":
                point = _extended(point, part, rng)
            return Bind(head, variable, domain, _spoilt(body, point, rng))
        case Op("implies", (hypothesis, body)):
            if rng.random() < 0.2:
                return Op("implies", (_spoilt(hypothesis, point, rng), body))
            if not free_names(hypothesis) <= point.keys() or not oracle.holds(hypothesis, point):
                raise CannotJudge("the hypotheses are not met")
            return Op("implies", (hypothesis, _spoilt(body, point, rng)))
        case Op("and" | "or" | "not" | "meets" | "P") | Op("apply" | "derivative" | "mean"):
            if part.head in ("apply", "derivative", "mean", "P") and rng.random() < 0.4:
                return _with_a_hole(part, point, rng)
            return _in_an_argument(part, point, rng)
        case Op(head) if head in (*RELATIONS, "in"):
            return _in_an_argument(part, point, rng)
        case Bind(head, variable, domain, body) if rng.random() < 0.7:
            if head in ("sup", "sum", "prod"):
                point = _extended(point, part, rng)
            elif head != "integral" and domain.head not in ("law", "normal") and rng.random() < 0.5:
                return Bind(head, variable, _in_an_argument(domain, point, rng), body)
            if head != "Pr" or not isinstance(body, Bind):
                return Bind(head, variable, domain, _spoilt(body, point, rng))
        case Op(head, (_, *_)) if head not in ("index", "norm", "%") and rng.random() < 0.6:
            return _in_an_argument(part, point, rng)
    return _with_a_hole(part, point, rng)


def _in_an_argument(part: Op, point: Scope, rng: Random) -> Op:
    places = {"apply": [1], "derivative": [1], "in": [0], "iid_sum": [0]}.get(part.head)
    place = rng.choice(places or range(len(part.args)))
    if part.args[place] in (INFINITY, MINUS_INFINITY) or part.head == "copies":
        raise CannotJudge("not a number")
    spoilt = _spoilt(part.args[place], point, rng)
    return Op(part.head, (*part.args[:place], spoilt, *part.args[place + 1 :]))


def _extended(point: Scope, binder: Bind, rng: Random) -> Scope:
    """With a value for the binder's variable, so its set is not empty there."""
    if binder.domain.head not in SETS:
        return point
    if not free_names(binder.domain) <= point.keys():
        raise CannotJudge("a set that may be empty")
    domain = numeric.stretches(binder.domain, point)
    x = several.exact_point(domain, rng)
    if not is_exact(x) or not any(stretch.holds(x) for stretch in domain):
        raise CannotJudge("a point outside the set")
    return {**point, binder.variable: x}


def _with_a_hole(part: Node, point: Scope, rng: Random) -> Node:
    distance: Node = node(0)
    if point:
        name, x = rng.choice(sorted(point.items()))
        distance = minus(Name(name), fmpq(*Fraction(x).as_integer_ratio())) if x else Name(name)
    hole = parse_expression(rng.choice(HOLES[rng.choice(list(HOLES))]), "f", "u")
    hole = substitute(substitute(hole, "f", Name("#f")), "u", distance)
    return substitute(hole, "#f", part)
