"""Tail bounds with variables, in varied wordings. Scale multiplies the numbers that are fixed."""

from collections.abc import Callable
from random import Random


def _sizes(random: Random, scale: int) -> tuple[str, str, str]:
    """The binders, then n and m, of which one may be a number."""
    n, m = str(random.randint(100, 1000) * scale), str(random.randint(1, 4) * scale)
    return random.choice(
        (("n in 1..inf, m in 1..inf", "n", "m"), ("m in 1..inf", n, "m"), ("n in 1..inf", "n", m))
    )


def _event(random: Random, n: str) -> str:
    return random.choice(
        (f"abs(2*S - {n}) >= T", f"S > ({n} + T)/2", f"S <= {n}/2 - T/2", f"(2*S - {n})^2 >= T^2")
    )


def _moment(random: Random, scale: int) -> str:
    binders, n, m = _sizes(random, scale)
    model = f"kwise(n = {n}, k = 2*{m}{random.choice(('', ' + 1'))})"
    bound = f"{random.choice(('sqrt(2)', '3/2', '2'))}*(2*{m}*{n}/(e*T^2))^{m}"
    return f"forall {binders}, T > 0: forall S ~ {model}: P[{_event(random, n)}] <= {bound}"


def _far_out(random: Random, scale: int) -> str:
    (binders, n, m), room = _sizes(random, scale), random.randint(4, 9)
    bound = f"factorial({m})*({n}/(T^2 - {room}*{m}*{n}))^{m}"
    return (
        f"forall {binders}, T > sqrt({room}*{m}*{n}): "
        f"forall S ~ kwise(n = {n}, k = 2*{m}): P[{_event(random, n)}] <= {bound}"
    )


def _from_below(random: Random, scale: int) -> str:
    binders, n, k = _sizes(random, scale)
    bound = f"({k}*{n}/({random.choice(('e', '3'))}*(2*(2*t - {n})^2 + {k}*{n})))^({k}/2)"
    event = random.choice(("S >= t", f"S <= {n} - t", f"S in t..{n}"))
    return (
        f"forall {binders}, t in ceil({n}/2)..{n}: "
        f"exists S ~ kwise(n = {n}, k = {k}): P[{event}] >= {bound}/{random.randint(2, 4)}"
    )


def _huge_order(random: Random, scale: int) -> str:
    n, k = random.randint(1, 99) * 10**12, random.randint(6000, 7000) + 100 * scale
    far = random.randint(1, 9) * 10**10
    return f"forall S ~ kwise(n = {n}, k = {k}): P[abs(2*S - {n}) >= {far}] <= ?"


KINDS: dict[str, Callable[[Random, int], str]] = {
    "moment bound": _moment,
    "far out": _far_out,
    "from below": _from_below,
    "huge k": _huge_order,
}
