"""Local descent in several coordinates, without derivatives."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

Height = tuple[float, ...]  # compared in order, so a broken constraint can outrank any value


def nelder_mead(
    height: Callable[[list[float]], Height], start: Sequence[float], steps: Sequence[float]
) -> Iterator[tuple[Height, list[float]]]:
    """The lowest point after each move, until the simplex has shrunk to nothing."""

    def measured(point: list[float]) -> tuple[Height, list[float]]:
        return height(point), point

    def beyond(centre: list[float], point: list[float], share: float) -> list[float]:
        return [c + share * (c - x) for c, x in zip(centre, point, strict=True)]

    size = len(start)
    corners = [[x + steps[i] * (i == k) for i, x in enumerate(start)] for k in range(-1, size)]
    simplex = [measured(corner) for corner in corners]
    while True:
        simplex.sort(key=itemgetter(0))
        (lowest, best), (highest, worst) = simplex[0], simplex[-1]
        yield simplex[0]
        if lowest == highest:
            return
        columns = zip(*(point for _, point in simplex[:-1]), strict=True)
        centre = [sum(column) / size for column in columns]
        reflected = measured(beyond(centre, worst, 1))
        if reflected[0] < lowest:
            simplex[-1] = min(reflected, measured(beyond(centre, worst, 2)), key=itemgetter(0))
        elif reflected[0] < simplex[-2][0]:
            simplex[-1] = reflected
        elif (inner := measured(beyond(centre, worst, -0.5)))[0] < highest:
            simplex[-1] = inner
        else:
            simplex[1:] = [measured(beyond(best, point, -0.5)) for _, point in simplex[1:]]
