"""The least mean of a squared error, by the normal equations."""

from functools import partial

from flint import fmpq

from polycert.provers.duality.brackets import Bracket, Solver, Witness, enclosed
from polycert.provers.quantities.estimates import LEVELS
from polycert_checker.errors import Rejected
from polycert_checker.numbers import balls
from polycert_checker.rules.duality import in_mean, moments
from polycert_checker.rules.duality.demands import Demand


class LeastSquares(Solver):
    def __init__(self, degree: int, mean: Demand) -> None:
        super().__init__()
        self.degree, self.wanted = degree, in_mean.inner_products(mean, degree)

    def narrow(self, attempt: int) -> Bracket | None:
        if attempt + 1 >= len(LEVELS):
            return None
        accuracy, size = LEVELS[attempt + 1] + 24 * ((self.degree + 7) // 8), self.degree + 1
        # Moments of the law alone are cheap, and their matrix is far from well conditioned.
        bits = 128 * (2 + (accuracy + 4 * self.degree) // 128)
        found = [enclosed(each, bits, self.degree) for each in self.wanted[: 2 * size - 1]]
        found += [enclosed(each, accuracy, self.degree) for each in self.wanted[2 * size - 1 :]]
        witness = Witness("projection", {"moments": [each.step for each in found], "bits": bits})
        with balls.precision(bits):
            values = [moments.as_real(each[:2]) for each in found]
            try:
                best, least = in_mean.least_squares(values)
            except Rejected:
                return Bracket(None, None, list)
            low, high = (
                (least, least)
                if isinstance(least, fmpq)
                else (balls.lower(least), balls.upper(least))
            )
            leeway = [(balls.ball(values[2 * k]).rsqrt() / size).mid() for k in range(size)]
            poly = [balls.ball(each).mid() for each in best]
        return Bracket(low, high, partial(list, [witness]), poly, leeway, power=2)
