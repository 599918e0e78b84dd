"""Bounds for kwise_bounded and weighted_signs: convex sandwiches above, and sums of bits below."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice, product
from math import isqrt

from flint import fmpq, fmpq_poly

from polycert import search
from polycert.numerics.rounding import approximate, exponent, rarity
from polycert.provers.models.bounds import BITS, LowerBound, UpperBound, attained
from polycert.provers.models.majorants import is_in, majorants
from polycert.provers.models.pairs import best_pairs
from polycert.search import step
from polycert_checker.errors import Rejected
from polycert_checker.forms.sets import Span
from polycert_checker.numbers.exact import polynomial_node
from polycert_checker.rules.models.means import greatest_mean, require_covering
from polycert_checker.rules.models.sandwiches import closure, nearest_ends
from polycert_checker.rules.models.sums import (
    Sum,
    bits_claim,
    markov,
    read_closed,
    rounded_markov,
    support,
)
from polycert_checker.rules.tails.bounds import covered_event
from polycert_checker.rules.tails.events import complement, read_event
from polycert_checker.rules.tails.statement import Comparison, read_comparison, read_statement
from polycert_grammar.tree import Bind, Name, Node, Op, Step, minus, node, op, walk

Candidate = tuple[fmpq_poly, list[fmpq]]  # a polynomial in S - mean, and its points of contact
Choice = tuple[int, fmpq, fmpq]  # bits, shift and scale
Y = fmpq_poly([0, 1])
HURRIED_DEGREE = 64
LARGEST_DEGREE = 256  # past it only the plain moments are tried
# So many terms for each unit of the mean stand in for any number of them. It takes far more to show
# that the two sides meet, as they can for a small mean or up to SHARP_ORDER.
MANY, VERY_MANY, SHARP_ORDER = 2**16, 2**88, 5
# With the event this far from the mean, it matters little where the lattice points fall.
FAR = 1000
# Up to this variance the integers are coarse enough that rounding to bits gains something.
COARSE_VARIANCE = 100
NUDGE = fmpq(1, 2**60)  # moves a lattice point just inside a strict inequality


def _moments(model: Sum, mean: fmpq, degree: int) -> list[fmpq]:
    return [fmpq(moment(mean / (model.terms or 1))) for moment in model.central_moments(degree)]


def textbook(model: Sum, mean: fmpq, ends: Sequence[fmpq], degree: int) -> list[fmpq_poly]:
    """In S - mean: the best plain moment, Cantelli's and Selberg's squares, and their like."""
    moments, nearest = _moments(model, mean, degree), min(map(abs, ends))
    polys = [Y ** min(range(0, degree + 1, 2), key=lambda j: moments[j] / nearest**j)]
    if degree >= 2:
        polys += [(Y + moments[2] / end) ** 2 for end in ends]
        polys += [(2 * Y - ends[0] - ends[1]) ** 2] if len(ends) == 2 else []
    if model.order == 4 and degree >= 4 and nearest**2 > 3:
        polys.append((Y**2 - (nearest**2 - 3) / (nearest**2 - 1)) ** 2)
    return polys


@lru_cache(maxsize=256)
def optimised(
    model: Sum, mean: fmpq, ends: tuple[fmpq, ...], degree: int, span: Span
) -> list[Candidate]:
    """The best squares, for each weight that is >= 0 on `span`. All is relative to the mean."""
    from polycert.provers.models.squares import best_square  # loads numpy

    moments = _moments(model, mean, degree)
    if moments[2] == 0:
        return []
    unit = fmpq(2) ** (exponent(moments[2]) // 2)
    low, high = (None if end is None else end / unit for end in span)
    sides = [side * (Y - end) for side, end in ((1, low), (-1, high)) if end is not None]
    weights = [fmpq_poly([1]), *([sides[0] * sides[1]] if sides[1:] and degree % 2 == 0 else sides)]
    scaled, far = [moment / unit**j for j, moment in enumerate(moments)], fmpq(2**30)
    within = (-far if low is None else low, far if high is None else high)
    places = [end / unit for end in ends]
    squares = [best_square(scaled, model.order, each, places, within) for each in weights]
    return [(s.polynomial(Y / unit), [x * unit for x in s.touching]) for s in squares if s]


def primitive(poly: fmpq_poly) -> fmpq_poly:
    """The positive multiple with the least integer coefficients, which proves the same."""
    return fmpq_poly(poly.numer()) / poly.numer().content()


def _convex(variable: str, mean: fmpq, candidate: Candidate) -> Step:
    poly, touching = candidate
    typed = polynomial_node(
        primitive(poly), minus(Name(variable), mean) if mean != 0 else Name(variable)
    )
    contacts = {"touching": [mean + point for point in touching]} if touching else {}
    return step("convex", polynomial=typed, **contacts)


def _ends(model: Sum, mean: fmpq, comparison: Comparison) -> tuple[fmpq, ...]:
    event = covered_event(comparison, comparison.is_upper_bound())
    ends = nearest_ends(event, mean, support(model, mean)).values()
    return tuple(approximate(end, BITS) - mean for end in ends)


def _candidates(
    model: Sum, mean: fmpq, ends: tuple[fmpq, ...], hurried: bool
) -> Iterator[Candidate]:
    yield fmpq_poly([1]), []
    if not ends or 0 in ends:
        return
    low, high = (None if end is None else end - mean for end in support(model, mean))
    if len(ends) == 1 and (edge := low if ends[0] > 0 else high) is not None:
        yield (Y - edge) * (1 if ends[0] > 0 else -1), []
    top = max(model.k, HURRIED_DEGREE) if model.degree is None else model.k
    degree = min(top, HURRIED_DEGREE)
    while (polys := textbook(model, mean, ends, degree))[0].degree() >= degree - 1 and degree < top:
        degree = min(2 * degree, top)  # the plain moments are still improving
    yield from ((poly, []) for poly in polys)
    rungs = (HURRIED_DEGREE // 4, HURRIED_DEGREE) if hurried else (LARGEST_DEGREE,)
    for degree in dict.fromkeys(min(top, rung) for rung in rungs):
        if degree > 2:
            yield from optimised(model, mean, ends, degree, (low, high))


def _is_coarse(model: Sum, mean: fmpq) -> bool:
    return model.order == 2 and _moments(model, mean, 2)[2] <= COARSE_VARIANCE


def _rounding(variable: str, poly: fmpq_poly, hints: list[int]) -> Step:
    return step(
        "rounding", polynomial=polynomial_node(primitive(poly), Name(variable)), hints=hints
    )


@lru_cache(maxsize=256)
def _covering(model: Sum, pieces: tuple[Span, ...]) -> list[fmpq_poly]:
    def indicator(x: fmpq) -> fmpq:
        return fmpq(any(is_in(x, piece) for piece in pieces))

    marks = [end for piece in pieces for end in piece if end is not None]
    return majorants(model, fmpq(0), indicator, marks)


def _central(claim: Bind, event: Op, holds_mean: bool) -> Iterator[UpperBound]:
    """For signs: an event that is no tail needs a polynomial that falls again past it."""
    model, mean, _ = read_closed(claim, "forall")
    pieces = tuple(closure(event, mean, (None, None)))
    if not (holds_mean or any(None not in piece for piece in pieces)):
        return
    for poly in _covering(model, pieces):
        with suppress(Rejected):
            require_covering(claim, event, poly)
            proof = partial(
                step, "majorant", polynomial=polynomial_node(poly, Name(claim.variable))
            )
            yield UpperBound(node(greatest_mean(claim, poly)), proof)


def ceilings(claim: Bind, comparison: Comparison, hurried: bool) -> Iterator[UpperBound]:
    model, mean, _ = read_closed(claim, "forall")
    event = covered_event(comparison, comparison.is_upper_bound())
    for candidate in _candidates(model, mean, ends := _ends(model, mean, comparison), hurried):
        with suppress(Rejected):
            bound = markov(model, mean, event, candidate[0](Y - mean))
            yield UpperBound(bound, partial(_convex, claim.variable, mean, candidate))
    if model.order == 4 and not hurried:
        yield from _central(claim, event, 0 in ends)
    degree = min(model.k, model.n or model.k, HURRIED_DEGREE)
    if model.order != 2 or len(ends) != 1 or ends[0] == 0:
        return
    coarse = degree <= 3 or _is_coarse(model, mean)
    for lone in product((False, True), repeat=2) if coarse else ():
        if found := best_pairs(model, mean, mean + _short(ends[0]), degree, *lone):
            with suppress(Rejected):
                bound = rounded_markov(model, mean, event, found[0])
                yield UpperBound(bound, partial(_rounding, claim.variable, *found))


def _aligned(n: int, mean: fmpq, ends: list[fmpq]) -> Iterator[Choice]:
    """Lattices with a point at one of the event's ends, or at both."""
    for end in ends:
        yield n - 1, end - end.floor(), fmpq(1)
        if end > 0:
            yield n, fmpq(0), end / end.ceil()
        if end < n:
            yield n, n - n * (scale := (n - end) / (n - end).ceil()), scale
        for bits in range(1, 6 if abs(end - mean) < 4 else 0):  # a few variables may do best
            shift = max(end - bits, fmpq(0)) if end > mean else end
            yield bits, shift, min(fmpq(1), ((end if end > mean else n) - shift) / bits)
    if len(ends) == 2 and ends[0] < ends[1]:
        scale = (ends[1] - ends[0]) / (ends[1] - ends[0]).ceil()
        shift = ends[0] - scale * (ends[0] / scale).floor()
        yield min(n, int(((n - shift) / scale).floor())), shift, scale


def _lattices(model: Sum, mean: fmpq, ends: list[fmpq], many: int) -> Iterator[Choice]:
    """Plain bits, the constant law, and then lattices that meet the event, be it open or closed."""
    n = model.n or (int(max([mean, *ends]).ceil()) + 1) * many
    yield n, fmpq(0), fmpq(1)
    if mean < n:
        yield 1, mean, min(n - mean, fmpq(1))
    if model.k <= SHARP_ORDER or any(abs(end - mean) < FAR for end in ends):
        yield from _aligned(n, mean, ends)
        yield from _aligned(n, mean, [end + (NUDGE if end >= mean else -NUDGE) for end in ends])


def _sign_counts(ends: list[fmpq], many: int) -> Iterator[int]:
    """Numbers of equal signs: many, with a lattice point just past an end, and then few."""
    nearest = min(map(abs, ends), default=fmpq(1))
    square = int((nearest**2).ceil())
    if nearest == 0:
        yield many
    else:
        reach = 2 * isqrt(many * square * square)  # 2B - bits = reach is at or just past the end
        yield max(2 * int(((reach / nearest) ** 2 / 2).ceil()) - 2, 1)
    if square <= 25:
        yield from range(max(square, 1), square + 9)


def _from_bits(claim: Bind, choice: Choice, body: Node) -> Step | None:
    model, mean, _ = read_closed(claim, "forall")
    with suppress(search.Unproved):
        owed = bits_claim(model, mean, Bind("exists", claim.variable, claim.domain, body), *choice)
        lattice = {"shift": choice[1], "scale": choice[2]} if model.order == 2 else {}
        return step("from_bits", bits=choice[0], **lattice, by=search.prove(owed))
    return None


def _short(end: fmpq) -> fmpq:
    """A number just beyond `end`, away from 0, unless it is short itself."""
    if end.height_bits() < 128:
        return end
    whole = 2 ** (64 + rarity(end)) * (1 if end > 0 else -1)
    return fmpq((end * whole).ceil() + 1, whole)


def _choices(model: Sum, mean: fmpq, comparison: Comparison, hurried: bool) -> Iterable[Choice]:
    ends = [mean + _short(end) for end in _ends(model, mean, comparison)]
    may_meet = model.k <= SHARP_ORDER or (len(ends) == 1 and _is_coarse(model, mean))
    many = VERY_MANY if may_meet and not hurried else MANY
    signs = ((bits, fmpq(0), fmpq(1)) for bits in _sign_counts(ends, many))
    choices = signs if model.order == 4 else _lattices(model, mean, ends, many)
    return islice(choices, 1 if hurried else None)


def floors(claim: Bind, comparison: Comparison, hurried: bool) -> Iterator[LowerBound]:
    model, mean, _ = read_closed(claim, "forall")
    upper, seen = comparison.is_upper_bound(), set()
    alone = Bind(
        "exists", claim.variable, claim.domain, op("<=", _probability(claim, comparison), 1)
    )
    for choice in _choices(model, mean, comparison, hurried):
        if choice[0] < 1:
            continue
        try:
            bits, variable, body = read_statement(bits_claim(model, mean, alone, *choice), "exists")
        except Rejected:
            continue
        runs = read_comparison(body, variable).runs(bits.n)
        if (key := (bits, tuple(runs))) not in seen:
            seen.add(key)
            if (value := attained(bits, runs if upper else complement(runs, bits.n))) is not None:
                yield LowerBound(value, partial(_from_bits, claim, choice))


def _probability(claim: Bind, comparison: Comparison) -> Node:
    """The P[...] of the claim from which the comparison was read."""
    found = (part for part in walk(claim.body) if isinstance(part, Op) and part.head == "P")
    same = (part for part in found if read_event(part.args[0], claim.variable) == comparison.event)
    return next(same, node(0))
