"""Random lemmas that hold with equality somewhere, so that no subdivision proves them."""

from collections.abc import Callable
from random import Random


def _constant(rng: Random, scale: int) -> str:
    return f"({rng.randrange(1, 100 * scale)}/{rng.randrange(1, 10)})"


def moment_bound(rng: Random, scale: int) -> str:
    """Hoeffding's lemma for a variable in [0, width]."""
    width = _constant(rng, scale)
    moment = f"log(1 - p + p*exp({width}*t)) - {width}*p*t"
    return f"forall p in [0, 1], t in R: {moment} <= ({width}*t)^2/{rng.choice((7, 8, 8, 9))}"


def variable_power(rng: Random, scale: int) -> str:
    base = _constant(rng, scale)
    return f"forall x >= 0, r >= 1: ({base} + x)^r >= {base}^r + r*{base}^(r - 1)*x"


def rounded_count(rng: Random, scale: int) -> str:
    rate = _constant(rng, scale)
    count = f"{rng.choice(('ceil', 'ceil', 'floor'))}(log(1/delta)/({rate}*eps^2))"
    return f"forall eps in (0, 1), delta in (0, 1): exp(-{rate}*{count}*eps^2) <= delta"


KINDS: dict[str, Callable[[Random, int], str]] = {
    draw.__name__: draw for draw in (moment_bound, variable_power, rounded_count)
}
