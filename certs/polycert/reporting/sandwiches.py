"""The polynomial and the law that stand behind a tail bound, in any model."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from polycert.explaining.margins import spread
from polycert.explaining.prose import Real
from polycert.explaining.sharpness_claims import companion
from polycert.explaining.slack import worst_case
from polycert.explaining.subjects import Subject
from polycert.explaining.traces import Trace
from polycert.numerics.rounding import approximate
from polycert.provers.models import reading
from polycert.provers.tails.reading import polynomial_of
from polycert.reporting.charts import values_of
from polycert.search import Unproved
from polycert_checker import limits
from polycert_checker.errors import LimitReached
from polycert_checker.numbers import balls
from polycert_checker.rules.models import biased, sums
from polycert_checker.rules.tails import events
from polycert_checker.rules.tails.events import Runs
from polycert_checker.rules.tails.statement import Bits, Comparison, read_comparison, read_statement
from polycert_grammar.tree import MODELS, Bind, Node, Op, walk

Curve = Callable[[Sequence[fmpq]], list[arb]]
FEW = 60  # integers that can be told apart in a figure
FAR = 3  # how many times the distance to the event the figure may reach


class Picture(NamedTuple):
    variable: str
    comparison: Comparison
    mean: fmpq
    deviation: fmpq
    ends: tuple[fmpq | None, fmpq | None]
    integers: bool
    curve: Curve | None = None
    law: Mapping[fmpq, Real] | None = None
    curve_source: str = "the proof's polynomial"
    law_source: str = "the proof's law"
    is_polygon: bool = False  # whether only the curve's values at the integers count


def edges_of(event: Op) -> list[fmpq]:
    """Where the event's half-lines start, but for those of a remainder."""
    if event.head in (">=", ">"):
        return [approximate(event.args[0])]
    parts = [part for part in event.args if isinstance(part, Op)] * (event.head != "%")
    return [edge for part in parts for edge in edges_of(part)]


def stretch(picture: Picture) -> tuple[fmpq, fmpq]:
    mean, (first, last) = picture.mean, picture.ends
    edges = [
        edge
        for edge in edges_of(picture.comparison.event)
        if (first is None or first <= edge) and (last is None or edge <= last)
    ]
    reach = max([3 * picture.deviation, *(abs(edge - mean) for edge in edges)])
    atoms = [point for point in picture.law or () if abs(point - mean) <= FAR * reach]
    marks = [mean - 3 * picture.deviation, mean + 3 * picture.deviation, *edges, *atoms]
    pad = (max(marks) - min(marks)) / 12
    low, high = min(marks) - pad, max(marks) + pad
    if picture.integers:
        low, high = fmpq(low.floor()), fmpq(high.ceil())
    return low if first is None else max(low, first), high if last is None else min(high, last)


def _deviation(variance: fmpq) -> fmpq:
    return balls.midpoint(arb(variance).sqrt()) if variance > 0 else fmpq(1)


def _on_bits(bits: Bits, claim: Bind) -> Picture:
    n, _, p = bits
    comparison, deviation = read_comparison(claim.body, claim.variable), _deviation(n * p * (1 - p))
    return Picture(claim.variable, comparison, n * p, deviation, (fmpq(0), fmpq(n)), True)


def _keyed(law: Mapping[int, fmpq] | Mapping[fmpq, fmpq]) -> dict[fmpq, Real]:
    return {fmpq(point): weight for point, weight in law.items() if weight > 0}


def _binomial_masses(bits: Bits, picture: Picture) -> dict[fmpq, Real]:
    n, _, p = bits
    if p in (0, 1):
        return {n * p: 1}
    with balls.precision(2 * n.bit_length() + 64):
        one, zero, whole = arb(p).log(), arb(1 - p).log(), arb(n + 1).lgamma()
        return {
            j: (
                whole - arb(j + 1).lgamma() - arb(n - j + 1).lgamma() + j * one + (n - j) * zero
            ).exp()
            for j in spread(*stretch(picture), True, FEW)
        }


def _through(nodes: Sequence[int], runs: Runs, xs: Sequence[fmpq]) -> list[arb]:
    """The interpolant of the indicator in Lagrange's form, as its coefficients are enormous."""
    inside = [node for node in nodes if events.contains(runs, node)]
    limits.spend(len(nodes) * (len(xs) + len(inside)))
    with balls.precision(64 + 2 * len(inside)):
        shares = [1 / prod((arb(a - b) for b in nodes if a != b), start=arb(1)) for a in inside]

        def value(x: fmpq) -> arb:
            top, bottom = int(x.p), int(x.q)
            if bottom == 1 and top in nodes:
                return arb(int(top in inside))
            omega = prod((top - node * bottom for node in nodes), start=arb(1))
            terms = (share / (top - a * bottom) for a, share in zip(inside, shares, strict=True))
            return omega * sum(terms) / arb(bottom) ** (len(nodes) - 1)

        return [value(x) for x in xs]


def _curve(poly: fmpq_poly | None) -> Curve | None:
    return None if poly is None else partial(values_of, poly)


def polygon(curve: Curve, xs: Sequence[fmpq]) -> list[arb]:
    """Straight between the curve's values at the integers."""
    lefts = [fmpq(x.floor()) for x in xs]
    ends = zip(curve(lefts), curve([left + 1 for left in lefts]), strict=True)
    return [a + (b - a) * (x - x.floor()) for x, (a, b) in zip(xs, ends, strict=True)]


def of_bits(claim: Bind, trace: Trace | None) -> Picture:
    bits = read_statement(claim, "forall").bits
    picture = _on_bits(bits, claim)
    if trace is not None and trace.rule in ("binomial_law", "nonempty"):
        law = _binomial_masses(bits, picture)
        return picture._replace(law=law, law_source="the binomial law at sample points")
    runs = picture.comparison.runs(bits.n)
    if trace is not None and trace.fields.has("nodes"):
        picture = picture._replace(curve=partial(_through, trace.fields.integers("nodes"), runs))
    elif trace is not None:
        law = _keyed(reading.law_of(trace.claim, trace.step) or {})
        picture = picture._replace(curve=_curve(polynomial_of(trace.claim, trace.step)), law=law)
    with suppress(LimitReached, Unproved), limits.metered(limits.current()):
        best = worst_case(bits, picture.comparison)
        if not picture.law:
            source = "the worst-case law, as the prover finds it"
            picture = picture._replace(law=_keyed(best.law), law_source=source)
        if picture.curve is None:
            curve, source = partial(_through, best.nodes, runs), "the prover's best polynomial"
            picture = picture._replace(curve=curve, curve_source=source)
    return picture


def of_wider_model(claim: Bind, trace: Trace, subject: Subject) -> Picture:
    """In the other models, the companion supplies the half that the proof lacks."""
    if isinstance(claim.domain, Op) and claim.domain.head == "kwise_biased":
        picture = _on_bits(biased.read_biased(claim, "forall")[0].bits, claim)
    else:
        model, mean, _ = sums.read_closed(claim, "forall")
        comparison, span = read_comparison(claim.body, claim.variable), sums.support(model, mean)
        deviation = _deviation(
            fmpq(1) if model.order == 4 else mean * (1 - mean / model.n if model.n else 1)
        )
        picture = Picture(claim.variable, comparison, mean, deviation, span, False)
    bounding, example = (trace, None) if claim is trace.claim else (None, trace)
    other = paired.subject.trace if (paired := companion(subject)) else None
    if other is not None and _setting(other) == _setting(trace):
        if bounding is None:
            bounding, picture = other, picture._replace(curve_source="the companion's polynomial")
        else:
            example, picture = other, picture._replace(law_source="the companion's law")
    if bounding is not None:
        curve = _curve(reading.polynomial_of(bounding.claim, bounding.step))
        is_polygon = curve is not None and bounding.rule == "rounding"
        picture = picture._replace(curve=curve, is_polygon=is_polygon)
    if example is not None:
        picture = picture._replace(law=_keyed(reading.law_of(example.claim, example.step) or {}))
    return picture


def _setting(trace: Trace) -> list[Node]:
    """The model and the event."""
    return [x for x in walk(trace.claim) if isinstance(x, Op) and x.head in ("P", *MODELS)]
