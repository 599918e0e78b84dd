"""Rules that put a bound in the place of one probability, under any variables."""

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.parameters import tidied
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, patterns
from polycert_checker.rules.laws import half_lines as tails
from polycert_checker.rules.laws.tables import table_of
from polycert_grammar.tree import Bind, Node, Op, children, free_names, minus, op, replace

TERM_BITS = 1024  # of the common denominator of the masses of a term
HOEFFDING = patterns.template("s, n, mean, width: n*(s*mean + (s*width)^2/8)")


@under_variables
def chernoff(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A tail beyond T has at most the mass E[exp(s·S)]/exp(s·T), if s points into it."""
    probability, upper, lines = _covered(body, fields, scoped)
    tilts = fields.expressions("tilts", *scoped.names, count=len(lines))
    form, terms = fields.integer("form"), []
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
    parameters = fields.expressions("parameters", *scoped.names, count=len(law.args))
    for old, new, way in zip(law.args, parameters, record.moves, strict=True):
        if old != new:
            scoped.need(op("<=" if way == line.side else ">=", old, new), "the dominating law")
    event = tails.ends_as_tails(probability.body, probability.variable, law)
    bound = Bind("Pr", probability.variable, op(law.head, *parameters), event)
    scoped.owe(replace(body, probability, bound), fields.step("by"))


def _covered(body: Node, fields: Fields, scoped: Scoped) -> tuple[Bind, bool, list[tails.HalfLine]]:
    """A probability, and tails whose mass can only make the body false as it grows."""
    found, place, upper = tails.probabilities(body), fields.integer("place"), fields.flag("upper")
    if not 1 <= place <= len(found):
        raise Rejected(f"place must be from 1 to {len(found)}, the number of probabilities")
    factor, _ = tails.factor_and_rest(tails.excess(body), probability := found[place - 1])
    scoped.need(op(">=" if upper else "<=", tidied(factor), 0), "the probability's factor")
    event, variable, law = probability.body, probability.variable, probability.domain
    return probability, upper, tails.half_lines(event, variable, law, scoped.scope, upper)


def cumulants(law: Node, s: Node) -> list[Node]:
    """Upper bounds on log E[exp(s·S)], wherever they are defined."""
    if (record := laws.find(law)) and record.cumulants:
        return [form(s, *children(law)) for form in record.cumulants]
    if not (isinstance(law, Op) and law.head == "iid_sum"):
        raise Unsupported(f"no moment generating function of {brief(law)} is known")
    n, masses = law.args[0], exact_masses(law.args[1])
    terms = (op("*", mass, op("exp", op("*", value, s))) for value, mass in masses.items())
    mean = sum((value * mass for value, mass in masses.items()), fmpq(0))
    own = op("*", n, op("log", op("+", 0, *terms)))
    return [own, HOEFFDING(s, n, mean, max(masses) - min(masses))]


def exact_masses(law: Node) -> dict[fmpq, fmpq]:
    if not free_names(law):
        with balls.precision(TERM_BITS):
            table = table_of(law)
        limits.spend(20 * len(weights := table.weights.values()))
        if sum(weights) == table.total:
            return dict(zip(table.values(), (fmpq(w, table.total) for w in weights), strict=True))
    raise Unsupported(f"a term must have short rational masses and no variable: {brief(law)}")
