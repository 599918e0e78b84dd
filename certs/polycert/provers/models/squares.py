"""The best polynomial q >= 0 whose derivative of a given order is weight·R², for Markov's bound.

Such a q is the integral of weight·R², less what is tangent to that at order/2 points. For fixed
points, its mean and its values at the event's ends are quadratic forms in R, so the best R is an
eigenvector. The best points are then the Gauss nodes of the mass that the ends leave over.
"""

from collections.abc import Sequence
from math import atan, cos, pi, prod, sin
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb, arb_mat, arb_poly, fmpq, fmpq_poly
from numpy.typing import NDArray

from polycert.numerics.rounding import to_bits, to_multiple
from polycert_checker import limits
from polycert_checker.numbers import balls

Array: TypeAlias = NDArray[np.float64]
ROUNDS = 25
SETTLED = 1e-14


class Square(NamedTuple):
    polynomial: fmpq_poly
    touching: list[fmpq]


def _tangency(points: Sequence[fmpq]) -> fmpq_poly:
    return prod((fmpq_poly([-point, 1]) for point in points), start=fmpq_poly([1])) ** 2


def _hankel(values: list[arb], touching: list[fmpq], weight: fmpq_poly, count: int) -> list[arb]:
    """For a functional with these `values` at the powers, its value at the q of weight·y^s."""
    order, modulus = 2 * len(touching), [arb(c) for c in _tangency(touching).coeffs()]
    rest, plain = [-c for c in modulus[:order]], []  # y^power modulo the tangency
    for power in range(order, order + count + weight.degree()):
        tangent = sum((a * b for a, b in zip(rest, values, strict=False)), arb(0))
        plain.append((values[power] - tangent) / prod(range(power - order + 1, power + 1)))
        rest = [
            (a - rest[-1] * b).mid() for a, b in zip([arb(0), *rest], modulus[:order], strict=False)
        ]
    factors = [arb(c) for c in weight.coeffs()]
    return [
        sum((c * plain[s + i] for i, c in enumerate(factors)), arb(0)).mid() for s in range(count)
    ]


def _orthonormal(hankel: list[arb], size: int) -> arb_mat:
    """Rows of coefficients, by the three-term recurrence. It stops where the form is singular."""
    before, poly, last_norm, rows = arb_poly(), arb_poly([1]), arb(1), []
    for j in range(size):
        coefficients = [c.mid() for c in poly.coeffs()]
        norm = sum((c * hankel[i + j] for i, c in enumerate(coefficients)), arb(0))
        if not norm > 0:
            break
        scale = norm.mid().rsqrt()
        rows.append([(c * scale).mid() for c in coefficients] + [arb(0)] * (size - j - 1))
        if j + 1 < size:
            moved = sum((c * hankel[i + j + 1] for i, c in enumerate(coefficients)), arb(0))
            centre = (moved / norm + (coefficients[j - 1] if j else 0)).mid()
            poly = arb_poly(coefficients)
            before, poly = poly, poly * arb_poly([-centre, 1]) - before * (norm / last_norm).mid()
            last_norm = norm
    return arb_mat(rows)


def _form(basis: arb_mat, hankel: list[arb]) -> tuple[arb, Array]:
    """A quadratic form in that basis, as a scale times a matrix of trace 1."""
    size, count = basis.ncols(), basis.nrows()
    form = (basis * arb_mat([hankel[i : i + size] for i in range(size)])).mid() * basis.transpose()
    scale = form.trace().mid()
    return scale, np.array(list(map(float, (form / scale).entries()))).reshape(count, count)


def _balanced(forms: list[tuple[arb, Array]]) -> tuple[Array, list[arb]]:
    """The unit vector at which the lesser form is largest, and the mass that each end takes."""
    if len(forms) == 1:
        values, vectors = np.linalg.eigh(forms[0][1])
        return vectors[:, -1], [1 / (forms[0][0] * values[-1])]
    (first_scale, first), (second_scale, second) = forms
    angle = atan(min(float(second_scale / first_scale), 1e300))
    excess = cos(angle) * first - sin(angle) * second

    def top(share: float) -> tuple[float, Array]:
        values, vectors = np.linalg.eigh(share * first + (1 - share) * second)
        return values[-1], vectors[:, -1]

    low, high = 0.0, 1.0
    (_, below), (value, above) = top(low), top(high)
    if below @ excess @ below >= 0 or above @ excess @ above <= 0:
        low = float(below @ excess @ below < 0)
        value, below = top(low)
    else:
        for _ in range(48):
            value, vector = top(share := (low + high) / 2)
            if vector @ excess @ vector < 0:
                low, below = share, vector
            else:
                high, above = share, vector
        # The top eigenvalue may be double there; some vector between the two balances the forms.
        above, start, stop = above if above @ below >= 0 else -above, 0.0, pi / 2
        for _ in range(52):
            vector = cos(turn := (start + stop) / 2) * below + sin(turn) * above
            start, stop = (turn, stop) if vector @ excess @ vector < 0 else (start, turn)
        below = vector
    return below, [low / (first_scale * value), (1 - low) / (second_scale * value)]


def _gauss_nodes(rest: list[arb], order: int) -> list[arb]:
    mean = rest[1] / rest[0]
    if order == 2:
        return [mean]
    variance = rest[2] / rest[0] - mean * mean
    if not variance > 0:
        return [mean, mean]
    half_skew = (rest[3] / rest[0] - 3 * mean * variance - mean * mean * mean) / (2 * variance)
    reach = (half_skew * half_skew + variance).sqrt()
    return [mean + half_skew - reach, mean + half_skew + reach]


def best_square(
    moments: Sequence[fmpq],
    order: int,
    weight: fmpq_poly,
    ends: Sequence[fmpq],
    within: Sequence[fmpq],
) -> Square | None:
    """For a law of mean 0 with these moments. The points of contact stay `within` two numbers."""
    size = (len(moments) - 1 - order - weight.degree()) // 2 + 1
    if size < 1:
        return None
    count, best = 2 * size - 1, None
    with balls.precision(192 + 8 * size):
        law = [arb(moment) for moment in moments]
        powers = [[arb(end) ** j for j in range(len(moments))] for end in ends]
        masses = [arb(0)] * len(ends)
        for _ in range(ROUNDS if order else 1):
            limits.spend(2000 + size**3 // 2)
            rest = [
                law[j] - sum((m * p[j] for m, p in zip(masses, powers, strict=True)), arb(0))
                for j in range(order)
            ]
            if order and not rest[0] > 0:
                break
            nodes = _gauss_nodes(rest, order) if order else []
            touching = [min(max(_short(node), within[0]), within[1]) for node in nodes]
            basis = _orthonormal(_hankel(law, touching, weight, count), size)
            if basis.nrows() == 0:
                break
            forms = [_form(basis, _hankel(each, touching, weight, count)) for each in powers]
            if not all(scale > 0 for scale, _ in forms):
                break
            vector, masses = _balanced(forms)
            bound = sum(masses, arb(0)).mid()
            gain = 1.0 if best is None else float(1 - bound / best[0])
            if best is None or gain > 0:
                best = bound, touching, (arb_mat([vector.tolist()]) * basis).entries()
            if gain < SETTLED:
                break
    if best is None:
        return None
    poly = weight * fmpq_poly([to_bits(c, 56 + 2 * size) for c in best[2]]) ** 2
    for _ in range(order):
        poly = poly.integral()
    return Square(poly - poly % _tangency(best[1]), best[1])


def _short(point: arb) -> fmpq:
    """The bound is stationary in a point of contact, so half the digits are enough."""
    return to_multiple(point, fmpq(1, 2**30))
