"""What the prover knows of one quantity."""

from typing import NamedTuple

from flint import fmpq

from polycert.numerics import rounding
from polycert.search import Field
from polycert_checker.formulas import INFINITIES
from polycert_grammar.tree import Node, Step

ROUGH, USUAL = 20, 52  # accuracies, in bits


class Side(NamedTuple):
    """One end of the range of a sup, and the fields that show it."""

    value: Node
    fields: dict[str, Field]


class Estimate(NamedTuple):
    """The checker finds the range from `low` to `high` by the method `step`."""

    low: Node
    high: Node
    step: Step

    def numbers(self, bits: int) -> tuple[fmpq | None, fmpq | None]:
        """Rationals at or just outside the ends; None for an infinity."""
        return outward(self.low, bits, up=False), outward(self.high, bits, up=True)

    def good_bits(self, most: int) -> int:
        """The number of leading bits, up to about `most`, in which the ends agree."""
        low, high = self.numbers(most + 8)
        if low is None or high is None:
            return most if self.low == self.high else 0
        if low >= high:
            return most
        return min(most, (max(-low, high) / (high - low)).floor().bit_length() - 1)


def outward(value: Node, bits: int, up: bool) -> fmpq | None:
    return None if value in INFINITIES else rounding.outward(value, bits, up)
