"""One inequality that is affine in one mean, for every law of a model."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq, fmpq_poly

from polycert import search
from polycert.numerics.rounding import approximate, magnitude, simplest
from polycert.provers.means.bounds import Law, rounds
from polycert.provers.tails.comparisons import break_even
from polycert.search import Finding, Guess, Unproved, step
from polycert.turning.solving import turn_of
from polycert_checker.errors import Rejected
from polycert_checker.forms.products import ONE
from polycert_checker.numbers import constants
from polycert_checker.numbers.exact import polynomial_node
from polycert_checker.rules.models import means
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import HOLE, Bind, Name, Node, Step, node, op, replace

MOST_FAILURES = 8
NEAR = fmpq(1, 2**14)


class _Side:
    """The worst case for the inequality, as the greatest mean of f, or of -f."""

    def __init__(self, claim: Bind) -> None:
        self.claim = claim
        self.function, self.comparison = means.read_mean(claim.body, claim.variable)
        self.sign = 1 if self.comparison.is_upper_bound() else -1
        self.rounds = rounds(claim, self.function if self.sign > 0 else op("neg", self.function))
        self.failed: list[fmpq_poly] = []

    def holds_at(self, value: fmpq) -> bool:
        return self.comparison.holds_at(self.sign * value)

    def rated(self, polynomials: list[fmpq_poly]) -> Iterator[tuple[fmpq, fmpq_poly]]:
        for poly in polynomials:
            with suppress(Rejected):
                yield means.greatest_mean(self.claim, poly), poly

    def proof(self, poly: fmpq_poly, scale: Node = ONE) -> Step | None:
        if poly in self.failed or len(self.failed) >= MOST_FAILURES:
            return None
        signed = self.sign * poly
        try:
            by = search.prove(
                means.pointwise(self.claim, self.function, signed, self.sign > 0, scale)
            )
        except Unproved:
            self.failed.append(poly)
            return None
        typed = polynomial_node(signed, Name(self.claim.variable))
        return step("majorant", polynomial=typed, **{"scale": scale} if scale != ONE else {}, by=by)

    def tie(self, best: fmpq_poly) -> Step | None:
        """An irrational bound may be the optimum, of a plain polynomial times that bound."""
        scale = op("abs", break_even(self.comparison))
        if constants.sign(self.comparison.slope) == 0 or constants.rational(scale) is not None:
            return None
        ratios = (best / approximate(scale)).coeffs()
        plain = fmpq_poly([simplest(each - NEAR, each + NEAR) for each in ratios])
        for value, _ in self.rated([plain]):
            if self.comparison.holds_at(op("*", self.sign * value, scale)):
                return self.proof(plain, scale)
        return None

    def refutation(self, laws: list[Law]) -> Step | None:
        breaking = (law for law in laws if not self.holds_at(law.value))
        return next((law.proof for law in breaking), None)

    def bracket(self, digits: int) -> tuple[fmpq | None, fmpq | None]:
        """A mean that some law has, and one that none exceeds, as near as the digits ask."""
        lows: list[fmpq] = []
        offers: list[tuple[fmpq, fmpq_poly]] = []
        for polynomials, laws in self.rounds:
            lows += [law.value for law in laws]
            offers += self.rated(polynomials)
            near = max(lows) + magnitude(max(lows)) / 10 ** (digits + 2) if lows else None
            if near is not None and (high := self._least([x for x in offers if x[0] <= near])):
                return max(lows), high[0]
        return max(lows, default=None), next(iter(self._least(offers)), None)

    def _least(self, offers: list[tuple[fmpq, fmpq_poly]]) -> list[fmpq]:
        ordered = sorted(offers, key=lambda offer: offer[0])
        return next(([value] for value, poly in ordered if self.proof(poly)), [])


def settle(claim: Bind) -> Finding:
    side, seen = _Side(claim), list[fmpq_poly]()
    for polynomials, laws in side.rounds:
        if found := side.refutation(laws):
            return Finding(False, found)
        for value, poly in side.rated(polynomials):
            if side.holds_at(value) and (found := side.proof(poly)):
                return Finding(True, found)
        seen += polynomials
    for _, poly in sorted(side.rated(seen), key=lambda offer: offer[0])[:3]:
        if found := side.tie(poly):
            return Finding(True, found)
    low, high = _Side(claim).bracket(6)
    known = [
        f"{words} {decimal(side.sign * value, 6)}"
        for words, value in (("some law has the mean", low), ("none is beyond", high))
        if value is not None
    ]
    known += ["no polynomial of degree k was found that bounds the function"] * (high is None)
    raise Unproved(f"the worst case is not known closely enough: {', and '.join(known)}")


def guess(claim: Bind, digits: int) -> Guess | None:
    """For a hole outside the mean. As a factor of the mean it is taken to be positive."""
    side = _Side(Bind("forall", claim.variable, claim.domain, replace(claim.body, HOLE, node(1))))

    def turn(value: fmpq | None) -> Guess | None:
        if value is None:
            return None
        relation = replace(claim.body, op("mean", side.function), node(side.sign * value))
        return turn_of([relation], 4 * digits + 64)

    refuted, proved = map(turn, side.bracket(digits))
    if proved is None and refuted is not None and side.failed:
        raise Unproved("no polynomial of degree k was found that bounds the function")
    return proved and proved.refuted_as(refuted)
