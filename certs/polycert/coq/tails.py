"""Claims about kwise(n, k, p) with given numbers.

A script first gets rational bounds on each probability, by a theorem of the library, and then has
a comparison of numbers left.
"""

from collections.abc import Callable
from contextlib import suppress
from math import lcm

from flint import fmpq, fmpq_poly, fmpz

from polycert.coq import constants, events, logic, sandwiches
from polycert.coq.protocol import (
    COMPUTE,
    Kind,
    NotExported,
    Script,
    Session,
    choice,
    conjunction,
    focused,
)
from polycert.coq.sandwiches import big, listed
from polycert.coq.statements import law, predicate, probability, term, variable
from polycert.provers.tails import proofs
from polycert.search import Unproved, has_head
from polycert_checker.errors import Rejected
from polycert_checker.fields import Fields
from polycert_checker.forms.truth import holds_at
from polycert_checker.rules.tails.binomial import binomial_probability
from polycert_checker.rules.tails.events import Runs, complement, contains, integer_runs, read_event
from polycert_checker.rules.tails.exhibited_laws import mass, read_law
from polycert_checker.rules.tails.statement import (
    Bits,
    Statement,
    probability_in,
    read_bits,
    read_comparison,
    read_statement,
)
from polycert_grammar.tree import (
    Bind,
    Name,
    Node,
    Number,
    Op,
    Step,
    children,
    node,
    op,
    replace,
    walk,
)

# Past the first n, a sandwich of one of these orders costs Coq less than the binomial's sum.
SHORT_SUM, LONGEST_SUM, CHEAP_ORDERS = 5000, 100_000, (16, 64)
CHANCE = "chance_"  # no variable has this name


def _probabilities(tree: Node) -> list[Op]:
    return [*dict.fromkeys(x for x in walk(tree) if isinstance(x, Op) and x.head == "P")]


def _bracket(value: fmpq, suffices: Callable[[fmpq], bool]) -> tuple[fmpz, fmpz, fmpz]:
    """(low, high, v): short fractions low/v and high/v around a value, which do as well as it."""
    v = fmpz(2) ** 32
    while v < value.q:
        low, high = (value * v).floor(), (value * v).ceil()
        if suffices(fmpq(low, v)) and suffices(fmpq(high, v)):
            return low, high, v
        v *= v
    return value.p, value.p, value.q


class _UnderLaw:
    """Proofs about one law, of which the hypothesis `model` says that it is in kwise(n, k, p)."""

    def __init__(self, statement: Statement, session: Session) -> None:
        self.bits, self.name, self.session = statement.bits, statement.variable, session
        n, k, p = self.bits
        self.numbers = f"{n} {k} {p.p} {p.q}"

    def runs(self, chance: Op) -> Runs:
        return integer_runs(read_event(chance.args[0], self.name), self.bits.n)

    def bounded(self, chance: Op, theorem: str, hypothesis: str) -> Script:
        """Add what a theorem says of a probability to the hypotheses."""
        event = predicate(self.name, probability(chance, self.name).args[1])
        proof = [
            f"eapply ({theorem} _ {event} _ {hypothesis}).",
            *focused(events.description(chance, self.name, self.bits.n, self.session)),
            COMPUTE,
        ]
        return [f"eassert (_ <= Pr {law(self.name)} {event} <= _).", *focused(proof)]

    def concluded(self, comparison: Node) -> Script:
        """The comparison, from the bounds on its probabilities."""
        names = [CHANCE + "_" * index for index, _ in enumerate(_probabilities(comparison))]
        script = [
            f"set ({name} := {term(probability(chance, self.name))}) in *; clearbody {name}."
            for name, chance in zip(names, _probabilities(comparison), strict=True)
        ]
        closing = constants.closing(comparison, self.session, names[0] if names else None)
        return [*script, *constants.rewriting(comparison, self.session), f"{closing}."]

    def by_sandwich(self, chance: Op, upper: bool, step: Step, body: Node) -> Script:
        covered = self.runs(chance) if upper else complement(self.runs(chance), self.bits.n)
        poly, nodes = sandwiches.polynomial_of(step, self.name, covered, upper)
        mean = sandwiches.mean(self.bits, poly)
        low, high, v = _bracket(
            mean if upper else 1 - mean, lambda bound: holds_at(replace(body, chance, node(bound)))
        )
        return self._sandwiched(chance, upper, fmpq(high if upper else low, v), poly, nodes)

    def _sandwiched(
        self, chance: Op, upper: bool, bound: fmpq, poly: fmpq_poly, nodes: list[int]
    ) -> Script:
        self.session.need("Sandwich")
        covered = self.runs(chance) if upper else complement(self.runs(chance), self.bits.n)
        written = sandwiches.certificate(self.bits, covered, poly, nodes)
        theorem = f"{'upper' if upper else 'lower'}_bound {self.numbers} ({bound.p}) {bound.q}"
        return self.bounded(chance, f"{theorem}\n{written}", "model")

    def for_every_law(self, body: Node, step: Step | None) -> Script:
        step = self.session.resolved(step)
        if step is None:
            raise NotExported("a condition of definedness depends on a probability")
        if step.rule == "binomial_law":
            return self.for_the_binomial(body)
        if step.rule == "distribute" and isinstance(body, Op):
            return self._distributed(body, self.session.resolved(Fields(step.fields).step("by")))
        if step.rule != "sandwich":
            raise NotExported(f"the rule {step.rule} is not exported")
        if not _probabilities(body):
            return self.concluded(body)
        upper = read_comparison(body, self.name).is_upper_bound()
        return [*self.by_sandwich(probability_in(body), upper, step, body), *self.concluded(body)]

    def _distributed(self, body: Op, step: Step | None) -> Script:
        opening = []
        if body.head == "==":
            opening = ["apply equal_by_both."]
            body = op("and", Op("<=", body.args), Op(">=", body.args))
        elif body.head == "!=":
            opening = ["apply Rlt_dichotomy_converse."]
            body = op("or", Op("<", body.args), Op(">", body.args))
        if body.head == "or":
            index, step = logic.true_part(body, step)
            chosen = self.for_every_law(body.args[index], step)
            return [*opening, *choice(index, len(body.args)), *chosen]
        parts = zip(body.args, logic.steps_of_parts(body, step), strict=True)
        return [*opening, *conjunction([self.for_every_law(*part) for part in parts])]

    def evaluated(
        self, body: Node, value: Callable[[Runs], fmpq], bounds: Callable[[Op, str], Script]
    ) -> Script:
        """The body under a known law. `bounds` proves that a probability is in a bracket."""
        values = {chance: value(self.runs(chance)) for chance in _probabilities(body)}

        def holds(formula: Node, changed: dict[Op, fmpq]) -> bool:
            for chance, number in (values | changed).items():
                formula = replace(formula, chance, Number(number))
            return holds_at(formula)

        def proved(formula: Node) -> Script:
            match formula:
                case Op("and" | "defined", parts):
                    return conjunction([*map(proved, parts)])
                case Op("or", parts):
                    index = next((i for i, part in enumerate(parts) if holds(part, {})), 0)
                    return [*choice(index, len(parts)), *proved(parts[index])]
            script, chances = [], _probabilities(formula)
            for chance in chances:
                # Rounding each of several probabilities may cost more than rounding one.
                def suffices(bound: fmpq, chance: Op = chance) -> bool:
                    error = (bound - values[chance]) * len(chances)
                    return holds(formula, {chance: values[chance] + error})

                script += bounds(chance, " ".join(map(str, _bracket(values[chance], suffices))))
            return [*script, *self.concluded(formula)]

        return proved(body)

    def for_the_binomial(self, body: Node) -> Script:
        n, _, p = self.bits
        if p in (0, 1):
            return self._for_one_point(body)
        for order in CHEAP_ORDERS if n > SHORT_SUM else ():
            with suppress(Rejected, Unproved):  # the body may be more than comparisons
                if step := proofs.sandwiches(Bits(n, order, p), self.name, body):
                    return self.for_every_law(body, step)
        if n > LONGEST_SUM:
            raise NotExported(f"it needs the exact sum of a binomial with n over {LONGEST_SUM}")
        self.session.need("Binomial")
        return self.evaluated(
            body,
            lambda runs: binomial_probability(n, p, runs),
            lambda chance, bracket: self.bounded(
                chance, f"binomial_probability {self.numbers} {bracket}", "model"
            ),
        )

    def _for_one_point(self, body: Node) -> Script:
        """If p is 0 or 1, the distance from n*p is above any event that lacks that point."""
        n, _, p = self.bits
        point = n if p == 1 else 0
        distance = fmpq_poly([] if n == 0 else [n, -1] if p == 1 else [0, 1])

        def bounds(chance: Op, bracket: str) -> Script:
            is_sure = contains(self.runs(chance), point)
            return self._sandwiched(chance, not is_sure, fmpq(int(is_sure)), distance, [point])

        return self.evaluated(body, lambda runs: fmpq(int(contains(runs, point))), bounds)

    def for_the_atoms(self, body: Node, masses: dict[int, fmpq]) -> Script:
        self.session.need("Laws")
        scale = lcm(*(int(weight.q) for weight in masses.values()))
        atoms = listed(f"({s}%Z, {big(w.p)}, {big(w.q)})" for s, w in masses.items())
        return [
            f"pose (scale_ := {big(fmpq(scale).p)}).",
            f"pose (atoms_ := over scale_\n{atoms}).",
            f"destruct (law_exists {self.numbers} scale_ atoms_)",
            f"  as ({law(self.name)} & model & means).",
            *focused([COMPUTE]),
            f"exists {law(self.name)}. split; [exact model|].",
            *self.evaluated(
                body,
                lambda runs: mass(masses, runs),
                lambda chance, bracket: self.bounded(
                    chance, f"atoms_probability {bracket} _ _", "means"
                ),
            ),
        ]


def _between(claim: Bind, step: Step | None, session: Session) -> Script:
    """An equation, from a law on each side of it."""
    if not isinstance(body := claim.body, Op):
        raise NotExported("the body must be an equation")
    session.need("Laws")
    chance, name = probability_in(body), claim.variable
    sides = [f"(fun {variable(name)} => {term(replace(x, chance, Name(name)))})" for x in body.args]
    event = predicate(name, probability(chance, name).args[1])
    halves = [Bind("exists", name, claim.domain, Op(head, body.args)) for head in ("<=", ">=")]
    steps = logic.steps_of_parts(op("and", *halves), session.resolved(step))
    return [
        f"apply (law_between _ _ _ {event} {' '.join(sides)}).",
        "1, 2: unfold affine, Rdiv; intros; ring.",
        *focused(*(session.prove(*half) for half in zip(halves, steps, strict=True))),
    ]


def _with_numerals(claim: Bind, statement: Statement, session: Session) -> Script:
    """Write the model with the numerals that the library's theorems have."""
    n, k, p = statement.bits
    parameters = children(claim.domain)
    typed, wanted = " ".join(map(term, parameters)), f"{n} {k} ({p.p} / {p.q})"
    if typed == wanted:
        return []
    equations = [op("==", x, y) for x, y in zip(parameters, (fmpq(n), fmpq(k), p), strict=True)]
    proof = ["apply same_model.", *focused(*(constants.comparison(x, session) for x in equations))]
    return [f"replace (kwise {typed}) with (kwise {wanted}).", "2: " + focused(proof)[0]]


def _quantified(claim: Node, step: Step | None, session: Session) -> Script:
    if not isinstance(claim, Bind):
        raise NotExported("the claim must start with a model")
    statement = read_statement(claim, "forall", "exists")
    (n, _, p), name, body = statement
    if claim.head == "exists" and step and step.rule == "distribute":
        return _between(claim, Fields(step.fields).step("by"), session)
    script, under = _with_numerals(claim, statement, session), _UnderLaw(statement, session)
    if claim.head == "forall":
        return [*script, f"intros {law(name)} model.", *under.for_every_law(body, step)]
    if step and step.rule == "moments":
        return [*script, *under.for_the_atoms(body, read_law(statement.bits, Fields(step.fields)))]
    if step is None or step.rule not in ("nonempty", "binomial_law"):
        raise NotExported(f"the rule {step and step.rule} is not exported")
    session.need("Binomial")
    independent = _UnderLaw(statement._replace(bits=statement.bits._replace(k=n)), session)
    return [
        *script,
        f"destruct (product_law {n} ({p.p} / {p.q}) eq_refl) as [{law(name)} model]; [lra|].",
        f"exists {law(name)}. split; [apply model|]. specialize (model {n}).",
        *independent.for_every_law(
            body, Fields(step.fields).step("by") if step.rule == "nonempty" else step
        ),
    ]


def _defined(claim: Node, step: Step | None, session: Session) -> Script:
    n, k, p = parameters = children(claim)
    bits = read_bits(*parameters)
    sides = op("==", n, bits.n), op("==", k, bits.k), op("<=", 0, p), op("<=", p, 1)
    scripts = (constants.comparison(side, session) for side in sides)
    return [f"apply (kwise_defined_at {bits.n} {bits.k} eq_refl).", *focused(*scripts)]


def _is_quantified(claim: Node) -> bool:
    return isinstance(claim, Bind) and has_head(claim.domain, "kwise")


QUANTIFIED = Kind(_is_quantified, _quantified)
DEFINED = Kind(lambda claim: has_head(claim, "kwise_defined"), _defined)
