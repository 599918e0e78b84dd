"""A polynomial among its bounds, and the witness that no polynomial keeps within them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from flint import fmpq, fmpq_poly

from polycert.explaining.margins import sampled, spread
from polycert.explaining.prose import Text, joined
from polycert.explaining.traces import Trace
from polycert.numerics.rounding import approximate, as_rational, chebyshev_mesh
from polycert.provers.duality import meshes, problems, reading
from polycert.provers.duality.meshes import Stretch
from polycert.provers.logic import as_forall
from polycert.reporting.charts import Chart, Panel, Series, name_of, values_of
from polycert_checker.forms import laws
from polycert_checker.forms.supports import support
from polycert_checker.rules.duality import demands
from polycert_checker.rules.duality.demands import SIGNED, Demand
from polycert_grammar.tree import Bind, Node, children, minus, op

POINTS = 400
DEVIATIONS = 5
CAPTIONS = {
    "dual_polynomial": "The stems are the dual polynomial: weights under which every polynomial of "
    "this degree sums to 0.",
    "dual_law": "The stems are the proof's weights, which give every polynomial of this degree the "
    "same mean as the law does.",
    "dual_signs": "The proof's signs, in red, are orthogonal to every polynomial of this "
    "degree once they are eased at the marked points.",
}


def _stretches(demand: Demand) -> list[Stretch]:
    values = support(demand.domain) if demand.head == "E" else demand.domain
    return meshes.stretches(demand._replace(domain=values))


def _view(asked: Sequence[Demand]) -> tuple[fmpq, fmpq]:
    """The bulk of the law, or else all finite ends."""
    for demand in asked:
        if (law := laws.find(demand.domain)) is not None:
            centre = approximate(law.mean(*children(demand.domain)))
            reach = DEVIATIONS * approximate(op("sqrt", law.variance(*children(demand.domain))), 30)
            [values] = _stretches(demand)
            return values.nearest(centre - reach), values.nearest(centre + reach + values.integers)
    found = [each for demand in asked for each in _stretches(demand)]
    ends = [end for each in found for end in each.ends()] or [fmpq(0)]
    below, above = (DEVIATIONS * any(each[end] is None for each in found) for end in (0, 1))
    return min(ends) - below, max(ends) + above


def _target(demand: Demand) -> Node:
    level = op("/", demand.bound, demand.weight) if demand.kind == SIGNED else 0
    return op("/", minus(level, demand.shift), demand.slope)


def _targets(asked: Sequence[Demand], xs: Sequence[fmpq]) -> Iterator[Series]:
    shown = [each for each in asked if each.head == "forall" or each.kind != SIGNED]
    for index, demand in enumerate(shown):
        found, ys = _stretches(demand), sampled(_target(demand), demand.variable, xs)
        ys = [y if any(s.holds(x) for s in found) else None for x, y in zip(xs, ys, strict=True)]
        is_sparse = len(xs) < POINTS // 8 or sum(y is not None for y in ys) == 1
        yield Series("target" * (index == 0), "dots" if is_sparse else "line", "black", xs, ys)


def _fit(across: str, targets: list[Series], poly: fmpq_poly) -> Panel:
    xs = targets[0].xs
    known = [float(y) for each in targets for y in each.ys if y is not None] or [0.0]
    room = (max(known) - min(known)) * 0.6 or 1
    own = Series(
        f"polynomial of degree {max(poly.degree(), 0)}", "line", "blue", xs, values_of(poly, xs)
    )
    return Panel(across, "value", [*targets, own], clip=(min(known) - room, max(known) + room))


def _witness(across: str, trace: Trace, low: fmpq, high: fmpq) -> Panel | None:
    if (weights := reading.weights(trace.claim, trace.step)) is not None:
        # A law may keep a tiny mass very far out, in place of one at infinity.
        xs = [x for x in weights if 2 * low - high <= x <= 2 * high - low]
        series = [Series("weight", "stems", "red", xs, [weights[x] for x in xs])]
        return Panel(across, "weight", series, heights="auto") if xs else None
    if trace.rule != "dual_signs":
        return None
    runs = enumerate(pairwise(min(max(end, low), high) for end in trace.fields.rationals("ends")))
    corners = [(end, fmpq((-1) ** index)) for index, run in runs for end in run]
    points = [x for x in trace.fields.rationals("points") if low <= x <= high]
    signs = Series("sign", "area", "red", [x for x, _ in corners], [y for _, y in corners])
    return Panel(
        across, "sign", [signs, Series("", "dots", "black", points, [fmpq(0)] * len(points))]
    )


def chart(trace: Trace, claim: Bind) -> Chart | None:
    """Raises Unsupported for a claim of another family."""
    if trace.rule not in (*CAPTIONS, "projection", "polynomial"):
        return None
    _ = problems.read(claim).solver
    _, asked = demands.read(as_forall(claim))
    low, high = _view(asked)
    integers = all(each.integers or each.low == each.high for d in asked for each in _stretches(d))
    xs = sorted({*spread(low, high, integers), *chebyshev_mesh(low, high, POINTS)})
    xs = sorted({fmpq(x.floor()) for x in xs}) if integers else xs
    across, panels, said = name_of(asked[-1].variable.replace("#", "x")), [], list[Text]()
    if trace.rule == "polynomial":
        poly = fmpq_poly(trace.fields.rationals("coefficients"))
        poly = poly(fmpq_poly(list(reversed(asked[0].argument))))
        panels.append(_fit(across, list(_targets(asked, xs)), poly))
        said.append(["The target, and the proof's polynomial."])
    elif (best := reading.optimum(claim, 10)) is not None:
        poly = fmpq_poly(list(map(as_rational, best.poly)))
        panels.append(_fit(across, list(_targets(asked, xs)), poly))
        said.append(["The target, and the best polynomial that the prover finds."])
    if (witness := _witness(across, trace, low, high)) is not None:
        panels.append(witness)
        said.append([CAPTIONS[trace.rule]])
    return Chart(panels, joined(said)) if panels else None
