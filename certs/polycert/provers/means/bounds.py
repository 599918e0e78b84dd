"""The greatest mean of a function under a model: polynomials above it, and laws that come near."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert.numerics.compiled import compiled
from polycert.numerics.rounding import approximate, as_rational
from polycert.provers.duality import problems
from polycert.provers.models.bounds import BITS
from polycert.provers.models.majorants import BOX, majorants
from polycert.search import Unproved, has_head, step
from polycert_checker.errors import Rejected
from polycert_checker.forms import piecewise
from polycert_checker.numbers import balls, exact
from polycert_checker.rules.models import biased, sums
from polycert_checker.rules.tails.binomial import binomial_moments
from polycert_checker.rules.tails.exhibited_laws import average
from polycert_checker.rules.tails.statement import Bits, read_statement
from polycert_grammar.tree import Bind, Name, Node, Step, node, op, substitute

MANY = 2**40  # bits that stand in for any number of terms
ROUNDS = 3  # of a sum of bits that stands for a wider model


class Law(NamedTuple):
    """The function's mean under a law, about, and the step that exhibits that law."""

    value: fmpq
    proof: Step


class Round(NamedTuple):
    """Polynomials that are thought to lie above the function, and laws with its mean."""

    polynomials: list[fmpq_poly]
    laws: list[Law]


def _interpolant(points: list[int], variable: str, function: Node) -> list[fmpq_poly]:
    """The polynomial through the function's values, if they are rational. It decides a tie."""
    poly, vanishing = fmpq_poly(), fmpq_poly([1])
    for x in points:
        if (value := exact.rational(function, {variable: fmpq(x)})) is None:
            return []
        poly += vanishing * (value - poly(x)) / vanishing(x)
        vanishing *= fmpq_poly([-x, 1])
    return [poly]


def _of_bits(bits: Bits, variable: str, function: Node) -> Iterator[Round]:
    n, k, p = bits
    binomial = op("binom", n, p)
    if bits.determined:
        value = approximate(Bind("E", variable, binomial, function), BITS)
        yield Round([], [Law(value, step("binomial_law"))])
        return
    q = op("apply", Name("#q"), Name(variable))
    above = Bind("forall", variable, op("..", 0, n), op(">=", q, function))
    small = op("<=", Bind("E", variable, binomial, q), 0)
    sandwich = Bind("exists", "#q", op("poly", k), op("and", above, small))
    for bracket in problems.read(sandwich).solver:
        if bracket.low is None or bracket.high is None:
            continue
        [witness] = bracket.witnesses()
        points = [int(x) for x in witness.fields["points"]]  # type: ignore[union-attr, arg-type]
        law = dict(zip(points, binomial_moments(n, p, k).weights(points, points), strict=True))
        value = approximate(average(law, variable, function), BITS)
        laws = [Law(value, step("moments", points=points))]
        rounded = bracket.rounded(bracket.high - bracket.low)
        polynomials = [rounded, *_interpolant(points, variable, function)]
        yield Round(polynomials, laws if min(law.values()) >= 0 else [])


def _of_biased(claim: Bind, function: Node) -> Iterator[Round]:
    """The best without bias, and for a law that with some of its mass moved to an end."""
    bits, bias = biased.read_biased(claim, "forall")[0]
    at = {x: approximate(substitute(function, claim.variable, node(x))) for x in (0, bits.n)}
    point, share = max(at, key=at.__getitem__), min(bias, fmpq(1))
    for polynomials, laws in _of_bits(bits, claim.variable, function):
        moved = [
            Law(
                (1 - share) * law.value + share * at[point],
                step("diluted", point=point, by=law.proof),
            )
            for law in laws
        ]
        yield Round(polynomials, moved)


def _lattices(model: sums.Sum, mean: fmpq) -> Iterator[tuple[int, fmpq, fmpq]]:
    """Bits, shift and scale: the most spread, the least, and some between."""
    if model.order == 4:
        yield from ((bits, fmpq(0), fmpq(1)) for bits in (1, MANY, 2, 3, 4, 9, 16))
        return
    n = model.n or (int(mean.ceil()) + 1) * MANY
    yield n, fmpq(0), fmpq(1)
    if mean < n:
        yield 1, mean, min(n - mean, fmpq(1))


def _by_bits(claim: Bind, function: Node, choice: tuple[int, fmpq, fmpq]) -> Iterator[Law]:
    model, mean, _ = sums.read_closed(claim, "forall")
    holder = Bind("exists", claim.variable, claim.domain, function)
    bits, variable, moved = read_statement(sums.bits_claim(model, mean, holder, *choice), "exists")
    lattice = {"shift": choice[1], "scale": choice[2]} if model.order == 2 else {}
    for _, each in zip(range(ROUNDS), _of_bits(bits, variable, moved), strict=False):
        for law in each.laws:
            proof = step("from_bits", bits=choice[0], **lattice, by=law.proof)
            yield Law(law.value, proof)


@lru_cache(maxsize=64)
def _majorants(model: sums.Sum, mean: fmpq, variable: str, function: Node) -> list[fmpq_poly]:
    with balls.precision(256):
        evaluate = compiled(function, [variable])

        def target(x: fmpq) -> fmpq:
            if not (value := evaluate([balls.ball(x)])).is_finite():
                raise Unproved(f"the function has no finite value at {balls.show(x, 12)}")
            return as_rational(max(min(value.mid(), balls.ball(BOX**20)), -balls.ball(BOX**20)))

        pieces = piecewise.branches(function, variable, *sums.support(model, mean))
        kinks: list[fmpq] = []
        with suppress(Rejected):
            kinks += [low for low, _, _ in pieces if low is not None]
        return majorants(model, mean, target, kinks)


def _of_sum(claim: Bind, function: Node) -> Iterator[Round]:
    model, mean, _ = sums.read_closed(claim, "forall")
    yield Round(_majorants(model, mean, claim.variable, function), [])
    for choice in _lattices(model, mean):
        with suppress(Unproved):
            yield from (Round([], [law]) for law in _by_bits(claim, function, choice))


def rounds(claim: Bind, function: Node) -> Iterator[Round]:
    """Ever better bounds on the function's greatest mean under the claim's model."""
    if (poly := exact.polynomial(function, claim.variable)) is not None:
        yield Round([poly], [])
    if has_head(claim.domain, "kwise"):
        yield from _of_bits(read_statement(claim, "forall").bits, claim.variable, function)
    else:
        yield from (_of_biased if has_head(claim.domain, "kwise_biased") else _of_sum)(
            claim, function
        )
