"""What every solver gives: ever narrower brackets on an optimum, with a proof for either end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from flint import arb, arb_poly, fmpq, fmpq_poly

from polycert.numerics.rounding import as_rational, simplest, to_tolerance
from polycert.provers.quantities import estimates
from polycert.provers.quantities.ranges import Estimate
from polycert.search import Field, has_head
from polycert_checker.forms import laws
from polycert_checker.rules.duality.moments import AS_NUMBER
from polycert_grammar.tree import Bind

EXACT_DEGREE = 8


class Witness(NamedTuple):
    """A step of the dual side, but for a field `by` that compares its floor with the bound."""

    rule: str
    fields: dict[str, Field]


class Bracket(NamedTuple):
    """The optimum is at least `low` by the witness, and `poly` reaches about `high`.

    Moving each coefficient by its entry in `leeway` adds at most 1 to what the polynomial reaches,
    or with a `power` of 2, to the root of its excess over the optimum.
    """

    low: fmpq | None
    high: fmpq | None
    witnesses: Callable[[], Iterable[Witness]]
    poly: Sequence[arb] = ()
    leeway: Sequence[arb] = ()
    power: int = 1
    most_slack: fmpq | None = None  # beyond which the polynomial breaks some other demand

    def _tolerances(self, slack: fmpq) -> Iterator[tuple[arb, fmpq]]:
        room = arb(slack).root(self.power)
        return zip(self.poly, (as_rational(room * each) for each in self.leeway), strict=False)

    def rounded(self, slack: fmpq) -> fmpq_poly:
        """Short decimals, which cost at most `slack`."""
        slack = min(slack, self.most_slack or slack)
        return fmpq_poly([to_tolerance(*pair) for pair in self._tolerances(slack)])

    def simplest(self, slack: fmpq) -> fmpq_poly:
        """The optimum itself, if its coefficients are plain fractions."""
        pairs = ((as_rational(each), room) for each, room in self._tolerances(slack))
        return fmpq_poly([simplest(each - room, each + room) for each, room in pairs])


class Solver(ABC):
    """Brackets are kept, so that a hole and its two proofs share the work."""

    def __init__(self) -> None:
        self._found: list[Bracket | None] = []

    @abstractmethod
    def narrow(self, attempt: int) -> Bracket | None:
        """The next bracket, or None if there is no better one."""

    def __iter__(self) -> Iterator[Bracket]:
        for attempt in count():
            if attempt == len(self._found):
                self._found.append(self.narrow(attempt))
            if (bracket := self._found[attempt]) is None:
                return
            yield bracket


def leeway(rooms: Iterable[tuple[fmpq, arb]], size: int) -> list[arb]:
    """Changes to `size` coefficients that together move the value at each point within its room."""
    places = [(abs(arb(x)), room / size) for x, room in rooms]
    return [
        min(
            ((room / x**k if k else room).mid() for x, room in places if k == 0 or x > 0), default=1
        )
        * arb(1)
        for k in range(size)
    ]


def through(points: Sequence[arb], values: Sequence[arb]) -> arb_poly:
    found = arb_poly.interpolate(list(points), list(values), algorithm="newton")
    return arb_poly([each.mid() for each in found.coeffs()])


def is_number(quantity: Bind) -> bool:
    """Whether it is best evaluated as a number. The binomial has a method of its own."""
    return laws.is_discrete(quantity.domain) and not has_head(quantity.domain, "binom")


def enclosed(quantity: Bind, bits: int, degree: int) -> Estimate:
    """A moment. At a low degree it is exact if it can be, as the bound may be the very optimum."""
    if is_number(quantity):
        return Estimate(quantity, quantity, AS_NUMBER)
    found = _estimate(quantity, bits)
    is_closed = found.step.rule == "closed_form" and degree <= EXACT_DEGREE
    return (is_closed and estimates.exact_estimate(quantity, None)) or found


@lru_cache(maxsize=1024)
def _estimate(quantity: Bind, bits: int) -> Estimate:
    """A search for the degree asks for the same moments again and again."""
    return estimates.estimate(quantity, bits)
