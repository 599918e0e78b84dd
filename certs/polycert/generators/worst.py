"""The law at which a claim about a sum of bits is tightest or fails, and exact draws from it."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from itertools import accumulate
from random import Random, SystemRandom

from flint import fmpq

from polycert.errors import InputError, LimitError, NotVerified, in_caller
from polycert.exact import fraction
from polycert.provers.models.simplex import solve
from polycert.provers.tails.optimum import optimum
from polycert.provers.tails.reading import law_of
from polycert.search import step
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import Fields
from polycert_checker.files import Check
from polycert_checker.formulas import negate, normal_form
from polycert_checker.kernel import Context
from polycert_checker.limits import Limits, metered
from polycert_checker.rules.models.biased import read_biased
from polycert_checker.rules.tails.events import Runs, complement
from polycert_checker.rules.tails.exhibited_laws import read_law
from polycert_checker.rules.tails.statement import read_comparison, read_statement
from polycert_checker.sources import Source, load
from polycert_checker.verdicts import BadFile, Job, Verdict, finish
from polycert_grammar.errors import shorten
from polycert_grammar.limits import DEFAULT_LIMITS
from polycert_grammar.parser import Claim
from polycert_grammar.tree import Bind, Node, Op, Step, node, op

MOST_BITS = 2**24
_WORD = 64
_SYSTEM = SystemRandom()


class Unchecked(NotVerified):
    """The claim is neither verified nor refuted, so nothing is drawn from it."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(f"{verdict.name}: {verdict.status}: {verdict.detail}")
        self.verdict = verdict


class Law:
    """A law of S, the sum of n bits: `weights` has the exact probability of each value."""

    def __init__(self, n: int, weights: Mapping[int, fmpq]) -> None:
        self.n, self._points = n, sorted(weights)
        self.weights = {point: fraction(weights[point]) for point in self._points}
        self._sums = list(accumulate(weights[point] for point in self._points))
        self._cuts: dict[int, list[int]] = {}

    def draw(self, source: Random = _SYSTEM) -> int:
        """S. Digits of a uniform number are drawn until it is clear of every cumulative weight."""
        number = length = 0
        while True:
            number, length = number << _WORD | source.getrandbits(_WORD), length + _WORD
            if length not in self._cuts:
                self._cuts[length] = [int((each.p << length) // each.q) for each in self._sums]
            place = bisect_left(cuts := self._cuts[length], number)
            if cuts[place] != number:
                return self._points[place]

    def draw_bits(self, source: Random = _SYSTEM) -> list[int]:
        """The bits themselves: S ones at uniformly random places, which puts them in the model."""
        if self.n > MOST_BITS:
            raise InputError(
                f"n is above the limit of {MOST_BITS} for drawing the bits; draw their sum"
            )
        ones = self.draw(source)
        usual = int(2 * ones > self.n)
        bits = [usual] * self.n
        for place in source.sample(range(self.n), min(ones, self.n - ones)):
            bits[place] = 1 - usual
        return bits


def worst_case(certificate: str, claim: str | None = None, limits: Limits = DEFAULT_LIMITS) -> Law:
    """Check a claim of the certificate with this text, and return its worst case.

    That is the law in the proof, if there is one, and else a law that attains the best bound. The
    name may be left out if the certificate has one claim, or one and its `_sharp` companion.
    """
    try:
        with in_caller(limits):
            return checked_law(Source("-", certificate), claim, limits, finish)
    except BadFile as error:
        kind = LimitError if error.verdict.status == "limit" else InputError
        raise kind(f"the certificate cannot be read: {error}") from None


def checked_law(
    source: Source, name: str | None, limits: Limits, run: Callable[[Job], list[Verdict]]
) -> Law:
    """As `worst_case`, where `run` carries out the check."""
    claim = _choose(load(source, limits).claims, name)
    verdict = run(Check(source, only=[claim.name], limits=limits).job)[-1]
    if claim.proof is None or verdict.status not in ("verified", "refuted"):
        raise Unchecked(verdict)
    formula = normal_form(negate(claim.formula) if claim.proof.refutes else claim.formula)
    try:
        with metered(limits):
            return _law(formula, claim.proof.step)
    except Rejected as error:
        raise InputError(f"{claim.name} has no worst case to draw from: {error}") from None


def _choose(claims: list[Claim], name: str | None) -> Claim:
    named = {claim.name: claim for claim in claims}
    if name is None and set(named) <= {claims[0].name, f"{claims[0].name}_sharp"}:
        return claims[0]
    if name is None or name not in named:
        raise InputError(f"name one of the certificate's claims: {shorten(', '.join(named), 300)}")
    return named[name]


def _law(formula: Node, proof: Step) -> Law:
    match formula:
        case Bind("forall" | "exists", _, Op("kwise")):
            return _independent(formula, proof)
        case Bind("forall" | "exists", _, Op("kwise_biased")):
            return _biased(formula, proof)
    raise Unsupported("it must start with `forall` or `exists`, then `S ~ kwise(...)`")


def _pressure(claim: Bind, n: int) -> tuple[Runs, bool]:
    """The claim's event, and whether its worst case has the largest probability or the least."""
    comparison = read_comparison(claim.body, claim.variable)
    return comparison.runs(n), comparison.is_upper_bound() == (claim.head == "forall")


def _independent(claim: Bind, proof: Step) -> Law:
    bits = read_statement(claim, claim.head).bits
    if given := law_of(claim, proof):
        return Law(bits.n, given)
    if (best := optimum(bits, *_pressure(claim, bits.n))).points is None:
        return Law(bits.n, best.law)
    # The search is not trusted: the checker derives the weights, and refuses a negative one.
    return Law(bits.n, read_law(bits, Fields({"points": list(map(node, best.points))})))


def _biased(claim: Bind, proof: Step) -> Law:
    model = read_biased(claim, claim.head)[0]
    n = model.bits.n
    if proof.rule != "biased_law":
        runs, upper = _pressure(claim, n)
        law = solve(model, tuple(runs if upper else complement(runs, n))).law
        proof = step("biased_law", points=list(law), weights=list(law.values()))
        Context().establish(Bind("exists", claim.variable, claim.domain, op("<", 0, 1)), proof)
    fields = Fields(proof.fields)
    return Law(n, dict(zip(fields.integers("points"), fields.rationals("weights"), strict=True)))
