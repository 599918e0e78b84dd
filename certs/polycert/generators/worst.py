"""The law at which a claim about `kwise(n, k, p)` is tightest or fails, and exact draws from it."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from itertools import accumulate
from random import Random, SystemRandom

from flint import fmpq

from polycert.provers.tails.optimum import optimum
from polycert.provers.tails.reading import law_of
from polycert_checker.errors import LimitReached, Rejected, Unsupported
from polycert_checker.fields import Fields
from polycert_checker.files import Check
from polycert_checker.formulas import negate, normal_form
from polycert_checker.limits import Limits, metered
from polycert_checker.sources import Source, load
from polycert_checker.tails.laws import read_law
from polycert_checker.tails.statement import read_comparison, read_statement
from polycert_checker.verdicts import BadFile, Job, Verdict, finish
from polycert_grammar.errors import shorten
from polycert_grammar.limits import DEFAULT_LIMITS
from polycert_grammar.parser import Claim
from polycert_grammar.tree import Bind, Node, Step, node

MOST_BITS = 2**24
_WORD = 64
_SYSTEM = SystemRandom()


class NoLaw(ValueError):
    """The certificate gives no law to draw from. The message says why."""


class Unchecked(NoLaw):
    """The claim is neither verified nor refuted."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(f"{verdict.name}: {verdict.status}: {verdict.detail}")
        self.verdict = verdict


class Law:
    """A law of S, the sum of n bits: `weights` has the exact probability of each value."""

    def __init__(self, n: int, weights: Mapping[int, fmpq]) -> None:
        self.n, self.weights = n, dict(sorted(weights.items()))
        self._points, self._sums = list(self.weights), list(accumulate(self.weights.values()))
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
        """The bits themselves: S ones at uniformly random places, which are k-wise independent."""
        if self.n > MOST_BITS:
            raise NoLaw(f"n is above the limit of {MOST_BITS} for drawing the bits; draw their sum")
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
        return checked_law(Source("-", certificate), claim, limits, finish)
    except (BadFile, LimitReached) as error:
        raise NoLaw(str(error)) from None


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
        raise NoLaw(f"{claim.name} has no worst case to draw from: {error}") from None


def _choose(claims: list[Claim], name: str | None) -> Claim:
    named = {claim.name: claim for claim in claims}
    if name is None and set(named) <= {claims[0].name, f"{claims[0].name}_sharp"}:
        return claims[0]
    if name is None or name not in named:
        raise NoLaw(f"name one of the certificate's claims: {shorten(', '.join(named), 300)}")
    return named[name]


def _law(formula: Node, step: Step) -> Law:
    if not (isinstance(formula, Bind) and getattr(formula.domain, "head", "") == "kwise"):
        raise Unsupported("it must start with `forall` or `exists`, then `S ~ kwise(n, k, p)`")
    bits, variable, body = read_statement(formula, formula.head)
    if given := law_of(formula, step):
        return Law(bits.n, given)
    comparison = read_comparison(body, variable)
    upper = comparison.is_upper_bound() == (formula.head == "forall")
    best = optimum(bits, comparison.runs(bits.n), upper)
    if best.points is None:
        return Law(bits.n, best.law)
    # The search is not trusted: the checker derives the weights, and refuses a negative one.
    return Law(bits.n, read_law(bits, Fields({"points": list(map(node, best.points))})))
