"""Polynomials just below a weight that has no closed-form moments."""

from flint import arb, arb_poly, fmpq, fmpq_poly

from polycert.numerics.peaks import Curve
from polycert.numerics.rounding import chebyshev_mesh, halfway, to_tolerance
from polycert.provers.norms import curves
from polycert.provers.norms.weight_mesh import WeightedRegion
from polycert.search import Unproved
from polycert_checker.rules.norms.means import Part

_DEGREE = 14
_MOST_PARTS = 400
_LARGEST_LOGARITHM = 10**5  # a floor's coefficients are written out in full


def _fit(weight: Curve, low: fmpq, high: fmpq, loss: fmpq) -> fmpq_poly | None:
    """A polynomial that is below the weight by about `loss` of it, if interpolation finds one."""
    mesh, middle = chebyshev_mesh(low, high, 2 * _DEGREE + 2), halfway(low, high)
    values = [weight(x) for x in mesh]
    if not (least := min(values)) > 0:
        return None
    if not abs(least.log()) < _LARGEST_LOGARITHM:
        raise Unproved("the weight of the right-hand integral is too large or too small to sample")
    offsets = [arb(x - middle) for x in mesh]
    wanted = [value * (1 - loss) for value in values[1::2]]
    poly = arb_poly.interpolate(offsets[1::2], wanted, algorithm="newton")
    for offset, value in zip(offsets[::2], values[::2], strict=True):
        if not abs(poly(offset) / value - 1 + loss) < loss / 4:
            return None
    within = least * loss / (8 * _DEGREE)
    rounded = [to_tolerance(c, within / (high - low) ** k) for k, c in enumerate(poly.coeffs())]
    return fmpq_poly(rounded)(fmpq_poly([-middle, 1]))


def floors(regions: list[WeightedRegion], degree: int, loss: fmpq) -> list[Part]:
    """Parts in order, which leave out only stretches that are negligible at this degree."""
    parts: list[Part] = []
    for region in sorted(regions, key=lambda each: each.low):

        def importance(x: fmpq, region: WeightedRegion = region) -> arb:
            return region.weight(x) * arb(abs(x - region.mode) + 1) ** degree

        plain, far = (curves.area(f, region.fine, False) for f in (region.weight, importance))
        marks = sorted({region.low, region.high, *region.kinks}, reverse=True)
        pending = list(zip(marks[1:], marks, strict=False))
        while pending:
            low, high = pending.pop()
            mesh = sorted({*chebyshev_mesh(low, high, 4), min(max(region.mode, low), high)})
            near, distant = (max(map(f, mesh)) * (high - low) for f in (region.weight, importance))
            if near < plain * loss / 100 and distant < far * loss / 100:
                continue
            if (poly := _fit(region.weight, low, high, loss)) is None:
                middle = halfway(low, high)
                pending += [(middle, high), (low, middle)]
            else:
                parts.append(Part(low, high, poly))
            if len(parts) + len(pending) > _MOST_PARTS:
                raise Unproved("the weight of the right-hand integral is too rough to sample")
    return parts
