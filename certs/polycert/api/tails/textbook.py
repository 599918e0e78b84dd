"""What textbook bounds answer to the same question. These are comparisons, with no certificate.

For a deviation a from the mean, each of the first three is the least C/a^j over its even j <= k.
"""

from collections.abc import Callable, Iterator
from itertools import count, takewhile
from typing import NamedTuple

from flint import arb, arb_series, fmpq

from polycert.api.tails.question import ONE_SIDED, Question, whole
from polycert.numerics.rounding import approximate
from polycert_checker.numbers import balls, constants
from polycert_grammar.numerals import decimal
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import Node, op

HIGHEST_ORDER = 1024
MOST_BITS = 2048  # in n or in the rate
SHOWN_DIGITS = 4
FULLY_INDEPENDENT = ("Hoeffding", "Chernoff")


class Setting(NamedTuple):
    """`n` is None for any number of terms. `sides` holds 1 for the upper tail, -1 for the lower."""

    n: int | None
    mean: fmpq
    sides: tuple[int, ...]
    weighted: bool

    def chebyshev(self) -> Iterator[tuple[int, arb]]:
        yield next(self.moments())

    def moments(self) -> Iterator[tuple[int, arb]]:
        """The central moments of a normal, a Poisson or a binomial, which bound the model's."""
        order, terms = 2, 16
        while terms <= HIGHEST_ORDER:
            with balls.precision(balls.bits() + terms * (self.n is None), terms + 1):
                series = self._generating_function(terms + 1).coeffs()
            series += [arb(0)] * (terms + 1 - len(series))
            for j in range(order, terms + 1, 2):
                yield j, series[j] * arb.fac_ui(j)
            order, terms = terms + 2, 2 * terms

    def _generating_function(self, terms: int) -> arb_series:
        if self.weighted:
            return arb_series([0, 0, fmpq(1, 2)]).exp()
        if self.n is None:
            rest = [arb(self.mean) / arb.fac_ui(j) for j in range(2, terms)]
            return arb_series([0, 0, *rest]).exp()
        # With the lesser of p and 1 - p no coefficient is negative, so nothing cancels.
        p, q = sorted((self.mean / self.n, 1 - self.mean / self.n))
        rest = [(q * arb(-p) ** j + p * arb(q) ** j) / arb.fac_ui(j) for j in range(2, terms)]
        power = bit = arb_series([1, 0, *rest])
        for digit in f"{self.n:b}"[1:]:
            power = power * power * bit if digit == "1" else power * power
        return power

    def bellare_rompel(self) -> Iterator[tuple[int, arb]]:
        for j in takewhile(lambda j: j <= HIGHEST_ORDER, count(4, 2)):
            yield j, 8 * arb(j * self.mean + j * j) ** (j // 2)

    def hoeffding(self, a: fmpq) -> arb:
        exponent = a * a / 2 if self.n is None else 2 * a * a / self.n
        return len(self.sides) * arb(-exponent).exp()

    def chernoff(self, a: fmpq) -> arb:
        """exp(-n*KL), or its limit for any number of terms."""
        total = arb(0)
        for edge in (self.mean + side * a for side in self.sides):
            if edge >= 0 and (self.n is None or edge <= self.n):
                rest = (
                    arb(self.mean - edge)
                    if self.n is None
                    else _divergence(self.n - edge, self.n - self.mean)
                )
                total += (-_divergence(edge, self.mean) - rest).exp()
        return total


def _divergence(x: fmpq, y: fmpq) -> arb:
    return x * arb(x / y).log() if x > 0 else arb(0)


def comparisons(question: Question) -> dict[str, Node | None]:
    """Each bound that applies, with its k, threshold or delta; None if it gives none."""
    if (setting := _setting(question)) is None:
        return {}
    powers = {"Chebyshev": setting.chebyshev, "k-th moment": setting.moments}
    independent: dict[str, Callable[[fmpq], arb]] = {}
    if setting.weighted or setting.n is not None:
        independent["Hoeffding"] = setting.hoeffding
    if not setting.weighted:
        powers["Bellare-Rompel"] = setting.bellare_rompel
        independent["Chernoff"] = setting.chernoff
    with balls.precision(96 + 2 * max(setting.mean.height_bits(), (setting.n or 0).bit_length())):
        solver = _Solver(question, setting)
        if question.unknown == "k":
            return solver.orders(powers, independent)
        k = whole(question.k)
        usable: dict[str, Terms] = {
            name: takewhile(lambda term: term[0] <= k, terms())
            for name, terms in powers.items()
            if k >= (4 if name == "Bellare-Rompel" else 2)
        }
        solve = solver.thresholds if question.unknown == "threshold" else solver.deltas
        return solve(usable, independent)


def _setting(question: Question) -> Setting | None:
    if question.size is not None or question.model in ("biased", "drawn"):
        return None
    if question.between or question.shape == "event":
        return None
    n, mean = question.length(), approximate(question.mean())
    weighted = question.model == "weighted"
    if max(mean.height_bits(), (n or 0).bit_length()) > MOST_BITS:
        return None
    if not weighted and (mean in (0, n) or (question.shape == "signs" and 2 * mean != n)):
        return None
    relation = ONE_SIDED.get(question.shape)
    return Setting(n, mean, (1 if ">" in relation else -1,) if relation else (1, -1), weighted)


Terms = Iterator[tuple[int, arb]]
Independent = dict[str, Callable[[fmpq], arb]]


def _least(values: Iterator[arb]) -> arb:
    """Of values that fall and then rise, as moments are log-convex."""
    best = next(values)
    for value in values:
        if not value < best:
            break
        best = value
    return best


def _rounded(value: arb, digits: int, up: bool) -> Node:
    """The slack of the ball is given up, so that a tie stays on its round value."""
    return parse_expression(decimal((balls.lower if up else balls.upper)(value), digits, up))


class _Solver:
    def __init__(self, question: Question, setting: Setting) -> None:
        self.question, self.setting = question, setting
        self.union = arb(1 if question.union is None else whole(question.union))
        self.side = setting.sides[0] if len(setting.sides) == 1 else 0
        # The threshold is origin + scale*a. A sum of bits passes a strict one by a whole step.
        self.is_whole = question.model in ("bits", "hashing") and self.side != 0
        self.origin = setting.mean if self.side else fmpq(0)
        self.origin -= self.side * (self.is_whole and question.shape in ("above", "below"))
        self.scale = fmpq(self.side or 1)
        if question.shape == "relative":
            self.scale = 1 / setting.mean
        elif question.shape == "signs" and not setting.weighted:
            self.scale = fmpq(2)

    def _deviation(self) -> fmpq:
        threshold = approximate(self.question.threshold, balls.bits())
        if self.is_whole:
            up = self.question.shape in ("at_least", "below")
            threshold = fmpq(threshold.ceil() if up else threshold.floor())
        return (threshold - self.origin) / self.scale

    def _allowed(self) -> arb:
        return constants.enclose(self.question.delta, balls.bits()) / self.union

    def deltas(self, powers: dict[str, Terms], independent: Independent) -> dict[str, Node | None]:
        if (a := self._deviation()) <= 0:
            return {}
        found = {name: _least(c / arb(a) ** j for j, c in terms) for name, terms in powers.items()}
        found |= {name: bound(a) for name, bound in independent.items()}
        # A bound too small to write out is that of an event far outside the range of S.
        return {
            name: None
            if value * self.union > 1
            else _rounded(value * self.union, SHOWN_DIGITS, True)
            for name, value in found.items()
            if value.is_zero() or value > arb(10) ** -99_000
        }

    def orders(
        self, powers: dict[str, Callable[[], Terms]], independent: Independent
    ) -> dict[str, Node | None]:
        if (a := self._deviation()) <= 0:
            return {}
        n, allowed = self.setting.n, self._allowed()
        found: dict[str, Node | None] = {}
        for name, terms in powers.items():
            previous = arb("inf")
            for j, constant in terms():
                if not (value := constant / arb(a) ** j) > allowed:
                    found[name] = parse_expression(str(min(j, n or j)))
                    break
                if name == "Chebyshev" or not value < previous:
                    found[name] = None
                    break
                previous = value
        for name, bound in independent.items() if n is not None else ():
            found[name] = None if bound(a) > allowed else self.question.n
        return found

    def thresholds(
        self, powers: dict[str, Terms], independent: Independent
    ) -> dict[str, Node | None]:
        if not (allowed := self._allowed()) > 0:
            return {}
        found = {
            name: _least((c / allowed).root(j) for j, c in terms) for name, terms in powers.items()
        }
        found |= {name: _inverse(bound, allowed) for name, bound in independent.items()}
        return {name: self._threshold(a) for name, a in found.items()}

    def _threshold(self, a: arb) -> Node:
        threshold, up = self.origin + self.scale * a, self.scale > 0
        counts = self.question.model in ("bits", "hashing") and self.question.shape != "relative"
        if counts and (self.question.shape != "deviation" or self.setting.mean.q == 1):
            edge = balls.lower(threshold).ceil() if up else balls.upper(threshold).floor()
            return op("neg", -edge) if edge < 0 else parse_expression(str(edge))
        return _rounded(threshold, SHOWN_DIGITS + len(str(self.origin.floor())), up)


def _inverse(bound: Callable[[fmpq], arb], allowed: arb) -> arb:
    """The least deviation at which a falling bound is within `allowed`."""
    low, high = fmpq(0), fmpq(1)
    while bound(high) > allowed:
        low, high = high, 2 * high
    for _ in range(40 + high.p.bit_length()):
        middle = (low + high) / 2
        low, high = (middle, high) if bound(middle) > allowed else (low, middle)
    return arb(high)
