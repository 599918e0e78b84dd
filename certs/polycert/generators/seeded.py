"""One member of a family, chosen by a seed."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import shake_256
from operator import index
from typing import overload

from flint import fmpz

from polycert.errors import InputError
from polycert.generators import families
from polycert.generators.families import HALF, Family, Rational

DEFAULT_KEY_BYTES = 64
MOST_KEY_BYTES = 128
LONGEST_SLICE = 2**27
CHUNK = 2**18
SHUFFLE_ROUNDS = 8


def _shuffled(number: int, size: int) -> int:
    """A fixed permutation of range(size) that looks random.

    A Feistel network permutes the pairs of halves, and is repeated until it lands in the range.
    """
    half = 1 << ((size - 1).bit_length() + 1) // 2
    while True:
        left, right = divmod(number, half)
        for turn in range(SHUFFLE_ROUNDS):
            noise = int.from_bytes(shake_256(b"%d %d" % (turn, right)).digest(8))
            left, right = right, (left + noise) % half
        if (number := left * half + right) < size:
            return number


def _spread(seed: int, seeds: int) -> int:
    """A fixed permutation of range(seeds). Without it, seed 42 would be a constant polynomial.

    An affine map keeps the patterns of seeds that people count out, so the short ones are first
    shuffled among themselves. Users store seeds: a change here changes their values.
    """
    short_bits = min(max((seeds - 1).bit_length() - 20, 16), 64)
    if seed < 2**short_bits:
        seed = _shuffled(seed, min(2**short_bits, seeds))
    length = seeds.bit_length() // 8 + 8
    factor, shift = (int.from_bytes(shake_256(tag).digest(length)) for tag in (b"factor", b"shift"))
    while fmpz(factor).gcd(seeds) != 1:
        factor += 1
    return int((fmpz(seed) * factor + shift) % seeds)


class Seeded:
    """The guarantees are over a `seed` that is uniform on range(`seeds`), as the default is."""

    def __init__(self, choose_family: Callable[[], Family], seed: int | None) -> None:
        self._choose_family, family = choose_family, choose_family()
        self.construction = family.name
        self.seeds = family.seeds()
        self.seed_bits = (self.seeds - 1).bit_length()
        self.seed = secrets.randbelow(self.seeds) if seed is None else index(seed)
        if not 0 <= self.seed < self.seeds:
            last = self.seeds - 1 if self.seed_bits <= 64 else f"a number of {self.seed_bits} bits"
            raise InputError(f"the seed must be from 0 to {last}")
        self._member = family.member(_spread(self.seed, self.seeds))

    def __getstate__(self) -> dict[str, object]:
        """FLINT's fields do not pickle, so a copy builds its member again from the seed."""
        return {name: value for name, value in vars(self).items() if name != "_member"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._member = self._choose_family().member(_spread(self.seed, self.seeds))


class Values(Seeded):
    """Values at the indices 0 to n - 1, by index, by slice or in order. None is stored."""

    def __init__(self, n: int, choose_family: Callable[[], Family], seed: int | None) -> None:
        super().__init__(choose_family, seed)
        self.n = index(n)

    @overload
    def __getitem__(self, where: int) -> int: ...

    @overload
    def __getitem__(self, where: slice) -> list[int]: ...

    def __getitem__(self, where: int | slice) -> int | list[int]:
        if isinstance(where, slice):
            if (keys := range(self.n)[where])[LONGEST_SLICE:]:
                raise InputError(f"a slice holds at most {LONGEST_SLICE} values; iterate instead")
            return self._member(keys)
        return self.take([where])[0]

    def take(self, indices: Iterable[int]) -> list[int]:
        keys = list(map(index, indices))
        # Keys -1 and n - 1 must not share a value, so a negative index does not count from the end.
        if keys and not 0 <= min(keys) <= max(keys) < self.n:
            raise IndexError(f"an index must be from 0 to {self.n - 1}")
        return self._member(keys)

    def __iter__(self) -> Iterator[int]:
        start = 0
        while start < self.n:
            stop = start + min(max(start, 64), CHUNK)
            yield from self[start:stop]
            start = stop


class KWiseValues(Values):
    """n values, each uniform on range(buckets), and any k of them independent."""

    def __init__(self, n: int, k: int, buckets: int, *, seed: int | None = None) -> None:
        super().__init__(n, partial(families.for_values, n, k, buckets), seed)


class KWiseBits(Values):
    """n bits, each 1 with probability p, and any k of them independent: `kwise(n, k, p)`."""

    def __init__(self, n: int, k: int, p: Rational = HALF, *, seed: int | None = None) -> None:
        super().__init__(n, partial(families.for_bits, n, k, p), seed)


class SmallBiasBits(Values):
    """n bits where each parity of 1 to k of them, as ±1, has mean within ±bias. k defaults to n."""

    def __init__(
        self, n: int, bias: Rational, *, k: int | None = None, seed: int | None = None
    ) -> None:
        super().__init__(n, partial(families.for_bias, n, n if k is None else k, bias), seed)


class KWiseHash(Seeded):
    """A hash to range(buckets), uniform and independent at any k distinct keys.

    A key is an integer or a byte string of at most `key_bytes` bytes; text is its UTF-8 bytes.
    """

    def __init__(
        self, k: int, buckets: int, *, key_bytes: int = DEFAULT_KEY_BYTES, seed: int | None = None
    ) -> None:
        if not 1 <= index(key_bytes) <= MOST_KEY_BYTES:
            raise InputError(f"key_bytes must be from 1 to {MOST_KEY_BYTES}")
        self.key_bytes = index(key_bytes)
        super().__init__(partial(families.for_values, 4 * 256**self.key_bytes, k, buckets), seed)

    def __call__(self, key: int | bytes | str) -> int:
        return self.many([key])[0]

    def many(self, keys: Iterable[int | bytes | str]) -> list[int]:
        return self._member(list(map(self._index, keys)))

    def _index(self, key: int | bytes | str) -> int:
        """Distinct keys get distinct indices: the last bit tells a string from an integer."""
        key = key.encode() if isinstance(key, str) else key
        if isinstance(key, bytes | bytearray):
            length, place = len(key), 2 * int.from_bytes(b"\1" + key)
        else:
            number = index(key)
            length, place = (number.bit_length() + 7) // 8, 4 * abs(number) + 2 * (number < 0) + 1
        if length > self.key_bytes:
            raise InputError(
                f"a key has {length} bytes, and the limit is {self.key_bytes}; key_bytes "
                f"(--key-bytes) raises it, up to {MOST_KEY_BYTES}; for more, hash a digest of each"
            )
        return place
