"""What a goal does at a point, and the points that are worth a look."""

from collections.abc import Iterator

from flint import arb, fmpq

from polycert.numerics.rounding import ball_exponent, simplest, to_multiple
from polycert_checker.enclosures.terms import Term
from polycert_checker.errors import Rejected
from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.reals.cell_signs import Goal
from polycert_grammar.tree import Node, Number, op


def relations(goal: Goal) -> Iterator[Goal]:
    if goal.sides:
        yield goal
    for part in goal.parts:
        yield from relations(part)


class Sample:
    """What the values of a goal's terms at one point say of it."""

    def __init__(self, values: dict[Term, arb]) -> None:
        self._known = values

    def gap(self, relation: Goal) -> arb:
        return self._known[relation.sides[0]] - self._known[relation.sides[1]]

    def truth(self, goal: Goal) -> bool | None:
        """None unless strict comparisons settle the goal."""
        if goal.parts:
            truths, deciding = [self.truth(part) for part in goal.parts], goal.head == "or"
            return deciding if deciding in truths else None if None in truths else not deciding
        gap = self.gap(goal)
        return None if gap.contains(0) else (1 if gap > 0 else -1) in SIGNS[goal.head]

    def cancelled(self) -> int:
        """The most bits that a sum loses, where two of its terms that vary cancel."""
        most = 0
        for term, value in self._known.items():
            if term.head == "+" and term.poly is None:
                varying = [self._known[part] for part in term.args if part.constant is None]
                if len(sizes := sorted(map(ball_exponent, varying))) > 1:
                    most = max(most, sizes[-2] - ball_exponent(value))
        return most

    def tightness(self, relation: Goal) -> int:
        """The bits to which the two sides agree."""
        size = ball_exponent(self._known[relation.sides[0]])
        return max(size - ball_exponent(self.gap(relation)), 0)

    def is_at_kink(self, goal: Goal) -> bool:
        """Whether a term that has been evaluated may fail to be smooth here.

        An `abs` that is bounded from above does not count, as each branch is bounded by itself.
        """
        bounded = [each.sides[0] for each in relations(goal) if "<" in each.head]
        for term, value in self._known.items():
            if term.poly is not None or not term.args or (term.head == "abs" and term in bounded):
                continue
            x = self._known[term.args[0]]
            power = term.args[-1].rational() if term.head == "^" else None
            is_root = term.head == "^" and (power is None or power.q != 1)
            if (
                ((is_root or term.head in ("abs", "sgn", "sqrt")) and x.contains(0))
                or (term.head in ("floor", "ceil") and x.contains_integer())
                or (term.head == "xlogy" and self._known[term.args[1]].contains(0))
                or (term.head in ("asin", "acos") and abs(x).contains(1))
                or (
                    term.head in ("min", "max")
                    and sum(value.overlaps(self._known[part]) for part in term.args) > 1
                )
            ):
                return True
        return False


def scaled(factor: fmpq, constant: Node) -> Node:
    size = constant if abs(factor.p) == 1 else op("*", abs(factor.p), constant)
    size = size if factor.q == 1 else op("/", size, factor.q)
    return op("neg", size) if factor < 0 else size


def closed_forms(low: fmpq, high: fmpq, units: list[Node], heads: set[str]) -> Iterator[Node]:
    """Points of the interval that are simpler than its width would lead one to expect."""

    def plain(first: fmpq | arb, second: fmpq | arb) -> fmpq | None:
        start, end = sorted(balls.midpoint(balls.ball(each)) for each in (first, second))
        found = simplest(start, end)
        return found if found != 0 and found.q**2 * (end - start) < fmpq(1, 2) else None

    side = 1 if low > 0 else -1
    if (found := plain(low, high)) is not None:
        yield Number(found)
    for unit in units:
        try:
            size = constants.value(unit)
            found = plain(low / size, high / size)
        except (Rejected, ZeroDivisionError):
            continue
        if found is not None:
            yield scaled(found, unit)
    # The rarer forms wait for a narrow interval, where there is likely a point of contact.
    is_narrow = high - low < fmpq(1, 2**20)
    for k in range(2, 7 if is_narrow else 3) if low * high > 0 else ():
        if (found := plain(low**k, high**k)) is not None:
            root = op("sqrt", found) if k == 2 else op("^", abs(found), fmpq(1, k))
            yield scaled(fmpq(side), root)
    if "log" in heads and low > 0 and (found := plain(arb(low).log(), arb(high).log())) is not None:
        yield op("exp", found)
    for k in range(1, 5 if is_narrow else 2) if max(-low, high) < 50 else ():
        start, end = arb(k * low), arb(k * high)
        if "exp" in heads and (found := plain(start.exp(), end.exp())) is not None:
            yield scaled(fmpq(1, k), op("log", found))
        has_slope = is_narrow and heads & {"sin", "cos", "tan"} and abs(start.cos()) > fmpq(1, 64)
        if has_slope and (found := plain(start.tan() ** 2, end.tan() ** 2)) is not None:
            angle = scaled(fmpq(1 if start.tan() > 0 else -1), op("atan", op("sqrt", found)))
            turns = to_multiple(balls.midpoint(start / arb.pi()))
            angle = angle if turns == 0 else op("+", scaled(turns, op("pi")), angle)
            yield scaled(fmpq(1, k), angle)
