"""A polynomial over GF(q^m) at many consecutive keys, from its values at a few.

x -> x^q is linear, so x^t has degree s(t) in the digits of x, where s is the base-q digit sum.
Among the q^j keys that share their high digits, a function of degree d is fixed by its values
where the low digits sum to at most d: its differences of higher order vanish. For k = 16 and
q = 2, that is 3,214 keys in 131,072.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGEST_BLOCK = 2**20


def extrapolate(
    evaluate: Callable[[Sequence[int]], list[int]],
    keys: range,
    q: int,
    kept: int,
    degree: int,
) -> list[int]:
    """`evaluate(keys)`, whose values have `kept` digits, of this degree in a key's digits."""
    sums, places = np.zeros(1, np.int64), 0
    while q * len(sums) <= min(len(keys), LARGEST_BLOCK):
        sums, places = np.add.outer(np.arange(q), sums).ravel(), places + 1
    size, known = len(sums), np.flatnonzero(sums <= degree)
    if 4 * len(known) > size:
        return evaluate(keys)
    values: list[int] = []
    for first in range(keys.start - keys.start % size, keys.stop, size):
        block = _Block(q, kept, places, degree)
        block.fill(known, evaluate([first + offset for offset in known.tolist()]))
        values += block.values(max(keys.start - first, 0), keys.stop - first)
    return values


class _Block:
    """Values at q^places keys, a row for each digit. For q = 2, one row holds all digits."""

    def __init__(self, q: int, kept: int, places: int, degree: int) -> None:
        self.q, self.places, self.orders = q, places, range(min(degree, q - 1))
        self.whole = np.min_scalar_type(q**kept)
        self.units = [1] if q == 2 else [q**place for place in range(kept)]
        entry = self.whole if q == 2 else np.dtype(np.int64)
        self.table: NDArray[Any] = np.zeros((len(self.units), q**places), entry)

    def fill(self, known: NDArray[np.intp], values: list[int]) -> None:
        given = np.array(values, self.whole)
        for row, unit in zip(self.table, self.units, strict=True):
            row[known] = given if self.q == 2 else given // unit % self.q
        self._along_each_digit(self._differences)
        differences = self.table[:, known]
        self.table[:] = 0
        self.table[:, known] = differences
        self._along_each_digit(self._sums)

    def values(self, start: int, stop: int) -> list[int]:
        rows = self.table[:, start:stop].astype(self.whole)
        values: list[int] = np.dot(np.array(self.units, self.whole), rows).tolist()
        return values

    def _along_each_digit(self, transform: Callable[[NDArray[Any]], None]) -> None:
        for place in range(self.places):
            lines = self.table.reshape(-1, self.q, self.q**place)
            if self.q == 2:  # sums and differences are alike
                lines[:, 1] ^= lines[:, 0]
            else:
                transform(lines)
                lines -= lines // self.q * self.q  # numpy divides faster than it takes remainders

    def _differences(self, lines: NDArray[Any]) -> None:
        top = len(self.orders) + 1
        for order in self.orders:
            lines[:, order + 1 : top] = np.diff(lines[:, order:top], axis=1) % self.q

    def _sums(self, lines: NDArray[Any]) -> None:
        for order in range(len(self.orders), -1, -1):
            lines[:, order:] = np.cumsum(lines[:, order:], axis=1) % self.q
