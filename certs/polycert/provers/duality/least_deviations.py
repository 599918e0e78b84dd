"""The least mean of an absolute error under a law on the integers, by weighted medians.

The best polynomial meets the function at d + 1 points. The search for them runs in doubles, on what
the last polynomial left of the function, so a tiny error is no harder than a large one.
"""

from functools import partial
from itertools import pairwise

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from polycert.numerics.evaluation import Function
from polycert.numerics.rounding import approximate, as_rational, exponent, magnitude
from polycert.provers.duality import meshes
from polycert.provers.duality.brackets import Bracket, Solver, Witness, leeway, through
from polycert.provers.duality.meshes import logarithm
from polycert.search import Unproved
from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.numbers import balls
from polycert_checker.rules.duality.demands import Demand
from polycert_checker.rules.duality.in_mean import signs_floor
from polycert_grammar.tree import children, op

Floats = NDArray[np.float64]
ACCURACIES = (28, 60, 120, 240)  # in bits: the share of the mean that is left outside the window
MOST_POINTS = 200_000


def _shares(log_masses: Floats, basis: list[int]) -> Floats:
    """Lagrange's polynomials at every point, times its mass over that of their own point."""
    gaps = np.arange(len(log_masses), dtype=float)[:, None] - np.array(basis)
    gaps[basis, range(len(basis))] = 1
    logs, signs = np.log(np.abs(gaps)), np.sign(gaps)
    totals, parities = logs.sum(axis=1) + log_masses, signs.prod(axis=1)
    sizes = np.exp(np.minimum(totals[:, None] - logs - totals[basis], 600))
    shares: Floats = sizes * signs * parities[:, None] * parities[basis]
    shares[basis] = np.eye(len(basis))
    return shares


def _descend(log_masses: Floats, targets: Floats, basis: list[int]) -> Floats:
    """Improve the basis in place, and return its residuals, weighted as the targets are."""
    for _ in range(60 * len(basis) + 200):
        limits.spend(len(targets) * len(basis) // 30 + 100)
        shares = _shares(log_masses, basis)
        residuals: Floats = shares @ targets[basis] - targets
        residuals[basis] = 0
        pulls = np.sign(residuals) @ shares
        gains = (np.abs(pulls) - 1) / np.abs(shares).sum(axis=0)
        if gains[leaving := int(gains.argmax())] < 1e-15:
            break
        move = -np.sign(pulls[leaving]) * shares[:, leaving]
        ahead = np.flatnonzero(np.sign(residuals) * np.sign(move) < 0)
        with np.errstate(over="ignore"):
            ahead = ahead[np.argsort(-residuals[ahead] / move[ahead])]
        turn = np.searchsorted(2 * np.cumsum(np.abs(move[ahead])), abs(pulls[leaving]) - 1)
        basis[leaving] = int(ahead[min(int(turn), len(ahead) - 1)])
    return residuals


class LeastDeviations(Solver):
    def __init__(self, degree: int, mean: Demand) -> None:
        super().__init__()
        if (law := laws.find(mean.domain)) is None or not law.discrete:
            raise Unsupported("the mean must be under a named law on the integers")
        self.degree, self.mean, parameters = degree, mean, children(mean.domain)
        support, mass = laws.read_law(mean.domain, mean.variable)
        [self.support] = meshes.stretches(mean._replace(domain=support))
        self.centre = self.support.nearest(approximate(law.mean(*parameters)))
        self.deviation = int(approximate(law.variance(*parameters)).floor().isqrt()) + 1
        self.mass = Function(op("*", mass, mean.weight, mean.slope), mean.variable)
        self.target = Function(op("/", op("neg", mean.shift), mean.slope), mean.variable)
        self.points: list[fmpq] = []

    def _end(self, side: int, accuracy: int) -> int:
        """Where the mass, times any likely error, has become negligible."""
        distance, least = self.degree + 1 + self.deviation, abs(self.mass(self.centre))
        while distance < MOST_POINTS:
            x = self.support.nearest(self.centre + side * distance)
            growth = (
                1 + arb(distance) / self.deviation / arb(self.degree + 1).sqrt() * 2
            ) ** self.degree
            size = abs(self.mass(x)) * (growth + abs(self.target(x)))
            if x in self.support.ends() or size * 2**accuracy < least:
                return int(x.p)
            distance += distance // 8 + 1
        raise Unproved(f"the law is spread over more than {MOST_POINTS} points")

    def narrow(self, attempt: int) -> Bracket | None:
        if attempt >= len(ACCURACIES):
            return None
        accuracy, size = ACCURACIES[attempt], self.degree + 1
        bits = 2 * accuracy + 64 + size * (8 + exponent(abs(self.centre) / self.deviation + 1))
        with balls.precision(bits):
            window = [fmpq(j) for j in range(self._end(-1, accuracy), self._end(1, accuracy) + 1)]
            limits.spend(len(window) * (50 + size))
            masses, targets = ([each(x).mid() for x in window] for each in (self.mass, self.target))
            log_masses = [max(logarithm(mass), -1e6) for mass in masses]
            if len(window) <= size:
                self.points, signs = window, []
            else:
                signs = self._search(window, masses, targets, log_masses, attempt)
            poly = through(list(map(arb, self.points)), list(map(self.target, self.points)))
            rows = zip(window, masses, targets, strict=True)
            high = as_rational(sum((abs(m * (poly(arb(x)) - t)) for x, m, t in rows), arb(0)))
            high += magnitude(high) / fmpq(2) ** (accuracy - 4)
            sparse = list(zip(window, masses, strict=True))[:: len(window) // 100 + 1]
            rooms = [(x, 1 / abs(mass) / len(window) / 4) for x, mass in sparse if abs(mass) > 0]
            shape = poly.coeffs(), leeway(rooms, size)
            if not signs:
                return Bracket(fmpq(0), high, list, *shape)
            changes = [k for k, pair in enumerate(pairwise(signs), 1) if pair[0] != pair[1]]
            ends = [int(window[0].p) + k for k in (0, *changes, len(window))]
            low = balls.lower(signs_floor(self.mean, ends, self.points))
        witness = Witness("dual_signs", {"ends": ends, "points": self.points, "bits": bits})
        return Bracket(low, high, partial(list, [witness]), *shape)

    def _search(
        self,
        window: list[fmpq],
        masses: list[arb],
        targets: list[arb],
        logs: list[float],
        attempt: int,
    ) -> list[bool]:
        """Move the points to their best places, and return the signs of u."""
        basis = [int((x - window[0]).p) for x in self.points]
        basis = basis or meshes.far_apart(window, logs, self.degree + 1)
        poly = through([arb(window[k]) for k in basis], [targets[k] for k in basis])
        left = [
            abs(m) * (t - poly(arb(x))) for x, m, t in zip(window, masses, targets, strict=True)
        ]
        unit = max(abs(each).mid() for each in left)
        scaled = np.array([float(each / unit) if unit > 0 else 0.0 for each in left])
        log_masses = np.array(logs) - max(logs)
        # A function that is flat in places ties many residuals at 0.
        noise = np.random.default_rng(0).uniform(-1, 1, len(window)) * np.exp(log_masses)
        residuals = _descend(log_masses, scaled + noise * (1e-13 if attempt else 1e-9), basis)
        self.points = sorted(window[k] for k in basis)
        signs = [bool(r > 0) == bool(mass > 0) for r, mass in zip(residuals, masses, strict=True)]
        for k in sorted(basis):
            signs[k] = signs[k - 1] if k else signs[1]
        return signs
