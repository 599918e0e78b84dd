"""The polynomial with the least weighted uniform error on a bounded set, by Remez's exchange."""

from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly, fmpq, fmpq_poly

from polycert.numerics.evaluation import Function
from polycert.numerics.peaks import NOWHERE, climb
from polycert.numerics.rounding import approximate, chebyshev_mesh, to_bits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_integer
from polycert_checker.forms import sets
from polycert_checker.forms.products import is_constant, split_constant
from polycert_checker.numbers import balls
from polycert_checker.rules.quantities.statement import read_bound
from polycert_grammar.tree import Bind, Name, Node, Op, free_names, node, op, replace

MOST_DEGREE = 64
POINTS_PER_DEGREE, REFINEMENTS, EXCHANGES = 24, 4, 30
TOLERANCE = fmpq(1, 2**48)
VALUE = "#q"


class Problem(NamedTuple):
    """`error` is w(x)·|VALUE - f(x)|, to be made small for all x in the `domain`."""

    degree: int
    variable: str
    domain: Node
    error: Node


class Sample(NamedTuple):
    x: fmpq
    target: arb
    weight: arb


def read(claim: Node) -> tuple[Problem, Node] | None:
    """The problem and c, in `exists q: sup(error) <= c` or `... forall x: error <= c*g(x)`."""
    match claim:
        case Bind("exists", name, Op("poly", (degree,)), Bind("forall") as inner):
            body = inner.body
            if not (isinstance(body, Op) and body.head in ("<=", "<", ">=", ">")):
                return None
            error, allowed = body.args if "<" in body.head else body.args[::-1]
            bound, shape = split_constant(allowed)
            error = op("/", error, shape)
        case Bind("exists", name, Op("poly", (degree,)), body):
            try:
                inner, relation, bound = read_bound(body)
            except Unsupported:
                return None
            if inner.head != "sup" or "<" not in relation:
                return None
            error = inner.body
        case _:
            return None
    error = replace(error, op("apply", Name(name), Name(inner.variable)), Name(VALUE))
    size = as_integer(degree, "the degree") if is_constant(degree) else -1
    if name in free_names(error) or not is_constant(bound) or not 0 <= size <= MOST_DEGREE:
        return None
    return Problem(int(size), inner.variable, inner.domain, error), bound


def _sample(error: Function, x: fmpq) -> Sample | None:
    """The square of the error is a quadratic in the value, so three values give w and f."""
    with suppress(Rejected):
        sizes = [error(x, fmpq(value)) for value in (-1, 0, 1, 3)]
        below, zero, above, far = (size * size for size in sizes)
        square = (below + above) / 2 - zero
        target = (below - above) / (4 * square)
        if square > 0 and far.overlaps(square * (3 - target) * (3 - target)):
            return Sample(x, target.mid(), square.sqrt().mid())
    return None


def _grid(problem: Problem) -> list[fmpq]:
    count, points = POINTS_PER_DEGREE * (problem.degree + 2), []
    for piece in sets.pieces(problem.domain):
        if piece.low is None or piece.high is None:
            return []
        low, high = approximate(piece.low, 128), approximate(piece.high, 128)
        spread = [*chebyshev_mesh(low, high, count), (low + high) / 2]
        points += [fmpq(x.floor()) for x in spread] if piece.integers else spread
    return sorted(set(points))


def _levelled(reference: list[Sample]) -> arb_poly:
    """The polynomial whose errors at the reference are of one size, and alternate."""
    size = len(reference) - 1
    rows = [
        [*(arb(each.x**k) for k in range(size)), (-1) ** i / each.weight]
        for i, each in enumerate(reference)
    ]
    column = arb_mat([[each.target] for each in reference])
    solution = arb_mat(rows).solve(column, algorithm="approx").entries()
    return arb_poly([entry.mid() for entry in solution[:size]])


def _peaks(poly: arb_poly, samples: list[Sample], count: int) -> list[tuple[fmpq, int]]:
    """The sizes and places of at most `count` large errors that alternate."""
    errors = [balls.midpoint((poly(arb(x)) - target) * weight) for x, target, weight in samples]
    runs = groupby(enumerate(errors), key=lambda pair: pair[1] > 0)
    peaks = [max((abs(error), index) for index, error in run) for _, run in runs]
    while len(peaks) > count:
        least = peaks.index(min(peaks))
        if len(peaks) == count + 1 or least in (0, len(peaks) - 1):
            del peaks[0 if peaks[0] < peaks[-1] else -1]
        else:
            peaks[least - 1 : least + 2] = [max(peaks[least - 1], peaks[least + 1])]
    return peaks


@lru_cache(maxsize=8)
def best(problem: Problem) -> tuple[fmpq_poly, fmpq] | None:
    """A nearly best polynomial and its largest error on a fine grid."""
    count, bits = problem.degree + 2, 128 + 12 * problem.degree
    error = Function(problem.error, problem.variable, VALUE)
    with balls.precision(2 * bits):
        samples = [each for x in _grid(problem) if (each := _sample(error, x)) is not None]
        if len(samples) < count:
            return None
        # Slightly off centre, as a symmetric reference can have a levelled error of 0.
        places = [
            k * (len(samples) - 1 - (len(samples) > count)) // (count - 1) for k in range(count)
        ]
        reference = [samples[place] for place in places]
        for _ in range(REFINEMENTS):
            for _ in range(EXCHANGES):
                peaks = _peaks(poly := _levelled(reference), samples, count)
                chosen = [samples[index] for _, index in peaks]
                if len(peaks) < count or [s.x for s in chosen] == [s.x for s in reference]:
                    break
                reference = chosen
            tops = [_top(problem.domain, error, poly, samples, index) for _, index in peaks]
            samples = sorted({each.x: each for each in samples + tops}.values())
        found = [to_bits(balls.midpoint(each), bits // 2) for each in poly.coeffs()]
        return fmpq_poly(found), max(_peaks(arb_poly(found), samples, count))[0]


def _top(
    domain: Node, error: Function, poly: arb_poly, samples: list[Sample], index: int
) -> Sample:
    """The sample at the peak of the error that lies between the neighbours of samples[index]."""
    start, neighbours = samples[index], samples[max(index - 1, 0) : index + 2]
    known = {start.x: start}

    def size(x: fmpq) -> arb:
        if x not in known:
            if not sets.contains(domain, node(x)) or (found := _sample(error, x)) is None:
                return NOWHERE
            known[x] = found
        return abs((poly(arb(x)) - known[x].target) * known[x].weight).mid()

    low, high = neighbours[0].x, neighbours[-1].x
    integers = all(piece.integers for piece in sets.pieces(domain))
    return known[climb(size, low, (size(start.x), start.x), high, integers, TOLERANCE).place]
