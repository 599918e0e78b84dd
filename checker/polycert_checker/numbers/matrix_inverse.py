"""A rational stand-in for the inverse of a matrix that is known only in balls."""

from typing import TypeAlias

from flint import arb, arb_mat, fmpq

from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls

Matrix: TypeAlias = arb_mat


def spanning_columns(matrix: arb_mat) -> list[list[fmpq]]:
    """Columns N such that every vector c is N·y for some y with |y|₁ ≤ |matrix·c|₁.

    If |I - matrix·A|₁ ≤ η < 1, then A is invertible and c = A·z has |z|₁ ≤ |matrix·c|₁/(1 - η).
    So N = A/(1 - η) will do, however the approximate inverse A was found.
    """
    size = matrix.nrows()
    balls.spend(3 * size**3 + 100 * size**2)
    identity = arb_mat([[int(i == j) for j in range(size)] for i in range(size)])
    try:
        guess = matrix.mid().solve(identity, algorithm="approx").mid()
    except ZeroDivisionError:
        raise Undecided("the samples do not determine the polynomial") from None
    defect = arb(0)
    for column in (identity - matrix * guess).transpose().tolist():
        defect = defect.max(balls.finite(sum(map(abs, column), arb(0))))
    if defect < 1:
        stretch = balls.upper(1 / (1 - defect.upper()))
        return [[balls.midpoint(a) * stretch for a in each] for each in guess.transpose().tolist()]
    raise Undecided(f"the samples are not seen to determine the polynomial at {balls.bits()} bits")
