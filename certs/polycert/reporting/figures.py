"""The figure that suits a claim."""

from contextlib import suppress

from polycert.explaining.margins import is_in_one_variable
from polycert.explaining.slack import universal
from polycert.explaining.subjects import Subject
from polycert.explaining.tightest import is_in_several_variables
from polycert.explaining.traces import Trace, cases
from polycert.reporting import duals, inequalities, laws, means, polynomials, surfaces, tails
from polycert.reporting.charts import Chart
from polycert_checker.errors import Unsupported
from polycert_checker.rules.norms.statement import read_sides
from polycert_grammar.tree import Bind, Op

MOST_TRIED = 4  # parts of a conjunction


def _chart(trace: Trace, subject: Subject) -> Chart | None:
    if means.is_drawn_here(claim := trace.claim):
        if trace.rule == "between":  # the upper end of the first range
            return _chart(trace.owed[1], subject)
        return means.chart(trace)
    if tails.has_model(claim):
        return tails.tail(trace, subject)
    if isinstance(claim, Bind) and isinstance(claim.domain, Op) and claim.domain.head == "poly":
        with suppress(Unsupported):
            read_sides(universal(claim))
            return polynomials.extremal_polynomial(claim)
        with suppress(Unsupported):
            if (chart := duals.chart(trace, claim)) is not None:
                return chart
        with suppress(Unsupported):
            return polynomials.approximation(trace, claim)
    if is_in_several_variables(universal(claim)):
        return surfaces.surface(trace, universal(claim))
    if is_in_one_variable(claim) and isinstance(forall := universal(claim), Bind):
        typed = subject.claim.formula
        is_sought = forall is not claim and isinstance(typed, Bind) and typed.head == "exists"
        return inequalities.margin(trace, forall, is_sought)
    if trace.rule in ("polar", "polynomial"):
        return _chart(trace.by(), subject)
    if trace.rule == "compare":
        return laws.masses(claim)
    return inequalities.quantity(trace) if trace.rule == "enclosures" else None


def chart_of(subject: Subject) -> Chart | None:
    """None if there is nothing to draw, as for two numbers, or a form that has no figure."""
    for trace in list(cases(subject.trace))[:MOST_TRIED]:
        with suppress(Unsupported):
            if (chart := _chart(trace, subject)) is not None:
                return chart
    return None
