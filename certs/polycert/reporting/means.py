"""The figure of a mean under a model: the function with its polynomial, or the proof's law."""

from flint import fmpq, fmpq_poly

from polycert.explaining.traces import Trace
from polycert.numerics.rounding import approximate
from polycert.provers.means.shape import is_for_others
from polycert.provers.models.reading import law_of, polynomial_of
from polycert.reporting.charts import Chart, Panel, Series, name_of, values_of
from polycert.search import has_head, ranges_over
from polycert_checker.forms import sets
from polycert_checker.forms.definedness import values_of as range_of
from polycert_checker.rules.models.far_events import read_model
from polycert_checker.rules.models.means import read_mean
from polycert_grammar.tree import MODELS, Bind, Node, children, node, op, substitute

COLUMNS, DEVIATIONS = 200, 4


def is_drawn_here(claim: Node) -> bool:
    return isinstance(claim, Bind) and ranges_over(claim, *MODELS) and not is_for_others(claim)


def _places(model: Node) -> list[fmpq]:
    """Values of the sum within a few deviations of its mean."""
    is_biased = has_head(model, "kwise_biased")
    mean = read_model(op("kwise", *children(model)[:3]) if is_biased else model).mean
    centre, reach = approximate(mean), DEVIATIONS * approximate(op("sqrt", op("max", mean, 1)), 16)
    [piece] = sets.pieces(range_of(model))
    low = centre - reach if piece.low is None else max(centre - reach, approximate(piece.low))
    high = centre + reach if piece.high is None else min(centre + reach, approximate(piece.high))
    even = (low + (high - low) * j / COLUMNS for j in range(COLUMNS + 1))
    return sorted({fmpq(x.floor()) if piece.integers else x for x in even})


def _sandwich(claim: Bind, poly: fmpq_poly) -> Chart:
    (function, comparison), xs = read_mean(claim.body, claim.variable), _places(claim.domain)
    values = [approximate(substitute(function, claim.variable, node(x))) for x in xs]
    series = [
        Series("function", "line", "red", xs, values),
        Series("polynomial", "line", "blue", xs, values_of(poly, xs)),
    ]
    side = "above" if comparison.is_upper_bound() else "below"
    caption = f"The proof's polynomial lies {side} the function at every value of the sum."
    return Chart([Panel(name_of(claim.variable), "value", series)], [caption])


def chart(trace: Trace) -> Chart | None:
    if not isinstance(claim := trace.claim, Bind):
        return None
    if (poly := polynomial_of(claim, trace.step)) is not None:
        return _sandwich(claim, poly)
    if trace.rule == "binomial_law" or not (law := law_of(claim, trace.step)):
        return None
    xs = sorted(x for x in law if law[x] > 0)
    series = [Series("the proof's law", "stems", "blue", xs, [law[x] for x in xs])]
    panel = Panel(name_of(claim.variable), "mass", series, heights="log")
    return Chart([panel], ["This is the proof's law."])
