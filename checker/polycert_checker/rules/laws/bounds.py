"""Rules that put a bound in the place of one probability, under any variables."""

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_expression
from polycert_checker.forms import laws
from polycert_checker.forms.parameters import tidied
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.messages import brief
from polycert_checker.numbers import balls
from polycert_checker.rules.laws.half_lines import (
    HalfLine,
    ends_as_tails,
    excess,
    factor_and_rest,
    half_lines,
    probabilities,
)
from polycert_checker.rules.laws.tables import table_of
from polycert_checker.rules.models.far_events import flag
from polycert_grammar.tree import Bind, Node, Op, children, free_names, minus, node, op, replace

TERM_BITS = 1024  # of the common denominator of the masses of a term


@under_variables
def chernoff(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A tail beyond T has at most the mass E[exp(s·S)]/exp(s·T), if s points into it."""
    probability, upper, lines = _covered(body, fields, scoped)
    tilts, form, terms = _terms(fields, "tilts", len(lines), scoped), fields.integer("form"), []
    for line, tilt in zip(lines, tilts, strict=True):
        scoped.need(op(">=" if line.side > 0 else "<=", tilt, 0), "the tilt")
        forms = cumulants(probability.domain, tilt)
        if not 1 <= form <= len(forms):
            raise Rejected(f"form must be from 1 to {len(forms)}")
        terms.append(op("exp", minus(forms[form - 1], op("*", tilt, line.end))))
    bound = op("+", *terms) if terms[1:] else terms[0]
    scoped.owe(replace(body, probability, bound if upper else minus(1, bound)), fields.step("by"))


@under_variables
def dominating_law(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A tail only gains if each parameter of the law moves towards it."""
    probability, _, (line, *others) = _covered(body, fields, scoped)
    law = probability.domain
    if others or not (isinstance(law, Op) and (record := laws.find(law)) and record.moves):
        raise Unsupported("it needs one tail, of a law that moves one way with each parameter")
    parameters = _terms(fields, "parameters", len(law.args), scoped)
    for old, new, way in zip(law.args, parameters, record.moves, strict=True):
        if old != new:
            scoped.need(op("<=" if way == line.side else ">=", old, new), "the dominating law")
    event = ends_as_tails(probability.body, probability.variable, law)
    bound = Bind("Pr", probability.variable, op(law.head, *parameters), event)
    scoped.owe(replace(body, probability, bound), fields.step("by"))


def _covered(body: Node, fields: Fields, scoped: Scoped) -> tuple[Bind, bool, list[HalfLine]]:
    """A probability, and tails whose mass can only make the body false as it grows."""
    found, place, upper = probabilities(body), fields.integer("place"), flag(fields, "upper")
    if not 1 <= place <= len(found):
        raise Rejected(f"place must be from 1 to {len(found)}, the number of probabilities")
    factor, _ = factor_and_rest(excess(body), probability := found[place - 1])
    scoped.need(op(">=" if upper else "<=", tidied(factor), 0), "the probability's factor")
    lines = half_lines(
        probability.body, probability.variable, probability.domain, scoped.scope, upper
    )
    return probability, upper, lines


def _terms(fields: Fields, key: str, count: int, scoped: Scoped) -> list[Node]:
    if len(items := fields.items(key)) != count:
        raise Rejected(f"{key} must list {count}")
    return [as_expression(item, f"each of {key}", *scoped.names) for item in items]


def cumulants(law: Node, s: Node) -> list[Node]:
    """Upper bounds on log E[exp(s·S)], wherever they are defined."""
    if (record := laws.find(law)) and record.cumulants:
        return record.cumulants(s, *children(law))
    if not (isinstance(law, Op) and law.head == "iid_sum"):
        raise Unsupported(f"no moment generating function of {brief(law)} is known")
    n, masses = law.args[0], exact_masses(law.args[1])
    terms = (op("*", mass, op("exp", op("*", value, s))) for value, mass in masses.items())
    mean = node(sum((value * mass for value, mass in masses.items()), fmpq(0)))
    own = op("*", n, op("log", op("+", 0, *terms)))
    return [own, laws.hoeffding_cumulant(s, n, mean, node(max(masses) - min(masses)))]


def exact_masses(law: Node) -> dict[fmpq, fmpq]:
    if not free_names(law):
        with balls.precision(TERM_BITS):
            table = table_of(law)
        limits.spend(20 * len(weights := table.weights.values()))
        if sum(weights) == table.total:
            return dict(zip(table.values(), (fmpq(w, table.total) for w in weights), strict=True))
    raise Unsupported(f"a term must have short rational masses and no variable: {brief(law)}")
