"""Random problems on boxes in several variables."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

SHAPES = ("sin({})", "cos({})", "atan({})", "exp(-({})^2)", "sqrt(1 + ({})^2)")


class OnBox(NamedTuple):
    """A function of x1, x2, ..., each of which has a pair of ends."""

    function: str
    ends: list[tuple[str, str]]

    def claim(self, bound: str) -> str:
        sets = ", ".join(f"x{k} in [{a}, {b}]" for k, (a, b) in enumerate(self.ends, 1))
        return f"forall {sets}: {self.function} >= {bound}"


def _weight(rng: Random) -> str:
    return f"({rng.choice((-1, 1)) * rng.randrange(1, 30)}/10)"


def polynomial(rng: Random, count: int) -> OnBox:
    """A bowl, so that the minimum is often inside, and monomials of degree 1 to 4."""
    names = [f"x{k}" for k in range(1, count + 1)]
    terms = [f"{rng.randrange(1, 4)}*{name}^{rng.choice((2, 4))}" for name in names]
    terms += [
        "*".join([_weight(rng), *rng.choices(names, k=rng.randrange(1, 5))])
        for _ in range(count + 3)
    ]
    ends = [(f"-{rng.randrange(3, 13)}/10", f"{rng.randrange(3, 13)}/10") for _ in names]
    return OnBox(" + ".join(terms), ends)


def transcendental(rng: Random, count: int) -> OnBox:
    function, ends = polynomial(rng, count)
    for _ in range(count // 2 + 1):
        inner = " + ".join(f"{_weight(rng)}*x{k}" for k in rng.sample(range(1, count + 1), 2))
        function += f" + {_weight(rng)}*{rng.choice(SHAPES).format(inner)}"
    return OnBox(function, ends)


def _count(rng: Random, scale: int) -> int:
    return rng.randrange(2, 4) if scale == 1 else rng.randrange(4, 9)


def minimum(rng: Random, scale: int) -> str:
    return rng.choice((polynomial, transcendental))(rng, _count(rng, scale)).claim("?")


def under_hypothesis(rng: Random, scale: int) -> str:
    claim = transcendental(rng, min(_count(rng, scale), 4)).claim(_weight(rng))
    hypothesis = f"x1^2 + {_weight(rng)}*x2 <= {rng.randrange(1, 9)}/10"
    return claim.replace(":", f" where {hypothesis}:")


def constrained_minimum(rng: Random, scale: int) -> str:
    count = min(_count(rng, scale), 5)
    names = [f"x{k}" for k in range(1, count + 1)]
    hypotheses = [
        f"x1^2 + {_weight(rng)}*x2 <= {rng.randrange(1, 9)}/10",
        f"{' + '.join(names)} >= {rng.randrange(1, 6)}/10",
        f"{'^2 + '.join(names)}^2 <= {rng.randrange(2, 7)}/10",
    ]
    claim = rng.choice((polynomial, transcendental))(rng, count).claim("?")
    return claim.replace(":", f" where {rng.choice(hypotheses)}:")


KINDS: dict[str, Callable[[Random, int], str]] = {
    draw.__name__: draw for draw in (minimum, under_hypothesis, constrained_minimum)
}
