"""Random polynomial inequalities on all of space, on an orthant and on a ball."""

from collections.abc import Callable
from random import Random


def _names(rng: Random, scale: int) -> list[str]:
    count = rng.randrange(2, 4) if scale == 1 else rng.randrange(4, 9)
    return [f"x{k}" for k in range(1, count + 1)]


def squares(rng: Random, scale: int) -> str:
    """The inequality of Cauchy and Schwarz, at products of the variables."""
    names = _names(rng, scale)
    weights = [rng.randrange(1, 6) for _ in names]
    factors = [f"{name}*{rng.choice(names)}" for name in names]
    inner = " + ".join(f"{w}*{factor}" for w, factor in zip(weights, factors, strict=True))
    norm = " + ".join(f"({factor})^2" for factor in factors)
    sets = ", ".join(f"{name} in R" for name in names)
    return f"forall {sets}: ({inner})^2 <= {sum(w * w for w in weights)}*({norm})"


def means(rng: Random, scale: int) -> str:
    """The weighted inequality between the arithmetic and the geometric mean."""
    weights = {name: rng.randrange(1, 3) for name in _names(rng, scale)}
    degree = sum(weights.values())
    powers = " + ".join(f"{w}*{name}^{degree}" for name, w in weights.items())
    mixed = "*".join(f"{name}^{w}" for name, w in weights.items())
    return f"forall {', '.join(f'{name} >= 0' for name in weights)}: {powers} >= {degree}*{mixed}"


def ball(rng: Random, scale: int) -> str:
    """The greatest value of a linear form on the unit ball."""
    weights = {name: rng.randrange(1, 6) for name in _names(rng, scale)}
    sets, norm = ", ".join(f"{x} in R" for x in weights), " + ".join(f"{x}^2" for x in weights)
    form = " + ".join(f"{w}*{name}" for name, w in weights.items())
    return (
        f"forall {sets} where {norm} <= 1: {form} <= sqrt({sum(w * w for w in weights.values())})"
    )


KINDS: dict[str, Callable[[Random, int], str]] = {
    draw.__name__: draw for draw in (squares, means, ball)
}
