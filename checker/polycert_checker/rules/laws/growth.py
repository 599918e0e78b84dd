"""Geometric bounds on a function along the tail of a law."""

from contextlib import suppress

from flint import arb, fmpq

from polycert_checker.enclosures.intervals import INFINITE, Interval, Ranges, is_finite
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import Unsupported
from polycert_checker.forms.affine import affine
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Name, Node, Op, free_names, op

SUBLINEAR = ("log", "log2", "sqrt", "floor", "ceil")  # each is at most 2·|u| + 1


class Growth:
    """For the variable at sign·j, where j runs from `first` to `last`."""

    def __init__(self, variable: str, sign: int, first: int, last: int | None) -> None:
        self._variable, self._sign, self._start = variable, sign, fmpq(sign * first)
        end = INFINITE if last is None else fmpq(sign * last)
        self._ranges = Ranges(self._start, end) if sign > 0 else Ranges(end, self._start)
        self._terms = Terms()

    def _range(self, tree: Node) -> Interval:
        """It returns only if `tree` is defined all over the tail."""
        return self._ranges.range(self._terms.read(tree, {self._variable: self._terms.variable}))

    def of(self, tree: Node) -> tuple[arb, arb]:
        """A and r, for which `tree` is defined and at most A·r^t in size after t steps."""
        if not free_names(tree):
            return abs(balls.ball(constants.value(tree))), arb(1)
        match tree:
            case Name():
                return arb(size := max(abs(self._start), fmpq(1))), arb(1 + 1 / size)
            case Op("+" | "*" | "neg" | "abs" | "min" | "max" as head, parts):
                starts, factors = zip(*map(self.of, parts), strict=True)
                if head == "*":
                    return balls.apply("*", starts), balls.apply("*", factors)
                return balls.apply("+", starts), balls.apply("max", factors)
            case Op("/", (top, bottom)) if free_names(top):
                return self.of(op("*", top, op("/", 1, bottom)))
            case Op("^", (base, power)) if not free_names(power) and constants.sign(power) > 0:
                self._range(tree)
                start, factor = (each.abs_upper() for each in self.of(base))
                exponent = balls.ball(constants.value(power))
                return balls.apply("^", [start, exponent]), balls.apply("^", [factor, exponent])
            case Op("^", (base, power)) if not free_names(base) and constants.sign(base) > 0:
                return self.of(op("exp", op("*", op("log", base), power)))
            case Op("xlogy", (x, y)) if self._range(y).low > 0:
                return self.of(op("*", x, op("log", y)))
            case Op("exp", (power,)):
                with suppress(Unsupported):
                    slope, _ = affine(power, Name(self._variable), self._variable, "")
                    start = balls.ball(constants.value(tree, {self._variable: self._start}))
                    return start, balls.ball(constants.value(op("exp", op("*", self._sign, slope))))
        low, high = bounds = self._range(tree)
        if is_finite(low) and is_finite(high):
            return bounds.ball().abs_upper(), arb(1)
        if isinstance(tree, Op) and tree.head in SUBLINEAR and is_finite(low):
            start, factor = self.of(tree.args[0])
            return 2 * start + 1 + abs(balls.ball(low)), factor.max(arb(1))
        raise Unsupported(f"{brief(tree)} is not shown to grow at most geometrically")
