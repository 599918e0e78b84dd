"""Best polynomials within bounds, with a hole or a drawn bound. Scale multiplies degrees and n."""

from collections.abc import Callable
from random import Random

DENSITIES = ("normal", "laplace", "exppower(1/2)", "exppower(3/4)", "exppower(3/2)")


def _bound(random: Random) -> str:
    return random.choice(("?", "?", f"{random.uniform(0, 0.6):.3f}"))


def _degree(random: Random, scale: int) -> int:
    return random.randint(2, 7) * scale + random.randint(0, 1)


def _kinked(random: Random, argument: str) -> str:
    return random.choice(("sgn({})", "(1 + sgn({}))/2", "abs({})", "max({}, 0)")).format(argument)


def _binomial(random: Random, scale: int) -> tuple[int, str, str]:
    """n, a law on 0..n, and a function with a jump within three deviations of the mean."""
    n, tenths = random.randint(20, 200) * scale, random.randint(2, 8)
    threshold = round(n * tenths / 10 + random.uniform(-1.2, 1.2) * n**0.5)
    return n, f"binom({n}, {tenths}/10)", f"sgn(j - {threshold})"


def _smooth(random: Random, scale: int) -> str:
    f = random.choice(("exp(x)", "sqrt(1 + x)", "log(2 + x)", "(2 + sin(3*x))", "(1 + erf(x))"))
    error = random.choice((f"q(x) - {f}", f"q(x)/{f} - 1"))
    domain = f"[0, {random.randint(1, 12)}/4]"
    return f"exists q in poly({_degree(random, scale)}): forall x in {domain}: abs({error}) <= ?"


def _gapped(random: Random, scale: int) -> str:
    left, right = (random.randint(10, 40) / 100 / scale for _ in range(2))
    domain = f"[-1, -{left:.4f}] union [{right:.4f}, 1]"
    error = f"sup(abs(q(x) - {_kinked(random, 'x')}), x in {domain})"
    return f"exists q in poly(?): {error} <= {random.randint(1, 20)}/200"


def _boolean(random: Random, scale: int) -> str:
    n = random.randint(10, 100) * scale
    f = random.choice(("min(j, 1)", f"(1 + sgn(j - {random.randint(1, n)}))/2"))
    return f"exists q in poly(?): forall j in 0..{n}: abs(q(j) - {f}) <= 1/3"


def _sandwich(random: Random, degree: int, x: str, domain: str, f: str, law: str) -> str:
    more, less = random.sample((f"q({x})", f), 2)
    mean = f"E[{more} - {less}, {x} ~ {law}] <= {_bound(random)}"
    return f"exists q in poly({degree}): (forall {x} in {domain}: {more} >= {less}) and {mean}"


def _on_the_line(random: Random, scale: int) -> str:
    f = _kinked(random, f"x - {random.randint(0, 8)}/4")
    return _sandwich(random, _degree(random, scale), "x", "R", f, random.choice(DENSITIES))


def _on_the_cube(random: Random, scale: int) -> str:
    n, law, f = _binomial(random, scale)
    return _sandwich(random, _degree(random, scale), "j", f"0..{n}", f, law)


def _absolute(random: Random, scale: int) -> str:
    _, law, f = _binomial(random, scale)
    error = f"E[abs(q(j) - {f}), j ~ {law}]"
    return f"forall q in poly({_degree(random, scale)}): {error} >= {_bound(random)}"


def _squared(random: Random, scale: int) -> str:
    f = _kinked(random, f"x - {random.randint(0, 8)}/4")
    error = f"E[(q(x) - {f})^2, x ~ {random.choice(DENSITIES)}]"
    return f"forall q in poly({_degree(random, scale)}): {error} >= {_bound(random)}"


KINDS: dict[str, Callable[[Random, int], str]] = {
    "best uniform error": _smooth,
    "least degree on a union": _gapped,
    "approximate degree": _boolean,
    "sandwich under a density": _on_the_line,
    "sandwich under a binomial": _on_the_cube,
    "L1 error under a binomial": _absolute,
    "L2 error": _squared,
}
