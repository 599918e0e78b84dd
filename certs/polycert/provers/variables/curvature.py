"""Small convex problems on a box: the point and shifts for a bound by curvature, and descents."""

from collections.abc import Sequence
from contextlib import suppress

from flint import arb, arb_mat, fmpq

from polycert.numerics.rounding import as_rational, to_digits, to_tolerance
from polycert_checker.enclosures.boxes import Box, is_positive_definite
from polycert_checker.enclosures.terms import Term
from polycert_checker.errors import Rejected

NEWTON_STEPS = 12
MANY_VARIABLES = 5  # from which uneven shifts save more time than loading NumPy takes
MOST_OF_THE_ROOM = 0.8
Matrix = list[list[arb]]


def convexifying_shifts(matrix: Matrix, radii: Sequence[fmpq], room: arb) -> list[fmpq] | None:
    """Short shifts that make the matrix positive definite, and cost the bound less than `room`."""

    def works(shifts: Sequence[fmpq | arb]) -> bool:
        return is_positive_definite(_shifted(matrix, shifts))

    if works(shifts := [fmpq(0)] * len(radii)):
        return shifts
    if len(radii) >= MANY_VARIABLES:
        from polycert.provers.variables.shifts import cheapest_shifts

        if (cheapest := cheapest_shifts(matrix, radii)) is not None:
            cost = sum((s * r**2 for s, r in zip(cheapest, radii, strict=True)), fmpq(0)) / 2
            if not cost < room * MOST_OF_THE_ROOM:
                return None
            if works(cheapest):
                return cheapest
    least = [(-row[i]).max(arb(0)) for i, row in enumerate(matrix)]
    left = room - sum(shift * radius**2 for shift, radius in zip(least, radii, strict=True)) / 2
    found = None
    for share in (1, 8, 2**7, 2**12, 2**24) if left > 0 else ():
        even = left / (share * len(radii))
        trial = [each + even / radius**2 for each, radius in zip(least, radii, strict=True)]
        if not works(trial):
            break
        found = trial
    return None if found is None else [to_digits(each.upper(), 2, up=True) for each in found]


def _shifted(matrix: Matrix, shifts: Sequence[fmpq | arb]) -> Matrix:
    return [[*row[:i], row[i] + shifts[i], *row[i + 1 :]] for i, row in enumerate(matrix)]


def sag(box: Box, point: list[fmpq], shifts: list[fmpq]) -> fmpq:
    """How far below the term the shifts put its convex minorant, at this point."""
    parts = zip(map(box.ends, box.free), point, shifts, strict=True)
    return sum((shift * (x - low) * (high - x) / 2 for (low, high), x, shift in parts), fmpq(0))


def newton_step(box: Box, here: Box, term: Term, shifts: list[fmpq], count: int) -> list[fmpq]:
    """From `here` towards the least value of that minorant. The first steps are the cheapest."""
    slopes = [
        here.slope(term, place)[0] + shift * (here.ends(place)[0] - (low + high) / 2)
        for place, shift, (low, high) in zip(box.free, shifts, map(box.ends, box.free), strict=True)
    ]
    hessian = _hessian(box if count < 2 else here, term, box.free)
    return _moved(box, here, _shifted(hessian, shifts), slopes, 2 + 2 ** min(count, 7))


def downhill(box: Box, starts: Sequence[Box], term: Term, digits: int) -> Box:
    """A point of the box near the local minimum of the term below the lowest start."""
    here = min(starts, key=lambda start: float(start.range(term)[1]))
    value = here.range(term)[1]
    with suppress(Rejected, ZeroDivisionError):
        for _ in range(NEWTON_STEPS):
            hessian = _hessian(here, term, box.free)
            slopes = [here.slope(term, place)[0] for place in box.free]
            ample = sum((abs(entry) for row in (*hessian, slopes) for entry in row), arb(0))
            for shift in (arb(0), ample / 512, ample / 64, ample / 8, ample):
                if is_positive_definite(matrix := _shifted(hessian, [shift] * len(slopes))):
                    break
            there = box.at(_moved(box, here, matrix, slopes, 2 * digits + 4))
            if not (gain := value - there.range(term)[1]) > 0:
                break
            here, value = there, there.range(term)[1]
            if gain < abs(value) / 4:
                break
    return here


def _hessian(box: Box, term: Term, free: list[int]) -> Matrix:
    return [[arb.union(*box.bend(term, max(i, j), min(i, j))).mid() for j in free] for i in free]


def _moved(box: Box, here: Box, matrix: Matrix, slopes: list[arb], digits: int) -> list[fmpq]:
    """The point of the box at which a quadratic about `here` is least."""
    point, ends = [here.ends(k)[0] for k in box.free], [box.ends(k) for k in box.free]
    bounds = [(low - x, high - x) for x, (low, high) in zip(point, ends, strict=True)]
    steps = _least_on_box(matrix, slopes, bounds)
    return [
        min(max(to_tolerance(x + step, (high - low) / 10**digits), low), high)
        if low < x + step < high
        else x + step
        for x, step, (low, high) in zip(point, steps, ends, strict=True)
    ]


def _least_on_box(matrix: Matrix, slopes: list[arb], bounds: list[tuple[fmpq, fmpq]]) -> list[fmpq]:
    """The d within the bounds at which slopes.d + d'Md/2 is least, by a method of active sets."""
    size = len(slopes)
    steps = [fmpq(0)] * size

    def slope(i: int) -> arb:
        return sum((entry * step for entry, step in zip(matrix[i], steps, strict=True)), slopes[i])

    held = {i for i in range(size) if bounds[i][slopes[i] < 0] == 0}
    for _ in range(3 * size):
        moving = [i for i in range(size) if i not in held]
        system = arb_mat([[matrix[i][j] for j in moving] for i in moving])
        solution = system.solve(arb_mat([[-slope(i)] for i in moving]), algorithm="approx")
        moves = {i: as_rational(solution[k, 0]) for k, i in enumerate(moving)}
        reach = {i: (bounds[i][d > 0] - steps[i]) / d for i, d in moves.items() if d != 0}
        share = min([fmpq(1), *reach.values()])
        for i, move in moves.items():
            steps[i] += share * move
        if share < 1:
            held |= {i for i in reach if reach[i] == share}
        elif loose := [i for i in held if steps[i] != bounds[i][slope(i) < 0]]:
            held.remove(loose[0])
        else:
            break
    return steps
