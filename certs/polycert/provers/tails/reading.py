"""The law or the sandwich that a checked proof stands for."""

from flint import fmpq, fmpq_poly

from polycert.provers.tails.optimum import binomial_masses, with_spare
from polycert_checker.fields import Fields
from polycert_checker.formulas import normal_form
from polycert_checker.numbers import exact
from polycert_checker.rules.tails.exhibited_laws import read_law, read_points
from polycert_checker.rules.tails.interpolant import Interpolant
from polycert_checker.rules.tails.statement import read_comparison, read_statement
from polycert_grammar.tree import Node, Step, node


def law_of(claim: Node, step: Step) -> dict[int, fmpq] | None:
    """The points and weights of a `moments` or `binomial_law` step; None for other rules.

    `claim` is what the step establishes: the negation, if the proof is a refutation.
    """
    if step.rule not in ("moments", "binomial_law"):
        return None
    bits = read_statement(normal_form(claim), "forall", "exists").bits
    if step.rule == "binomial_law":
        return binomial_masses(bits.n, bits.p)
    points = read_points(fields := Fields(step.fields), "points", bits.n)
    if fields.has("weights") or len(points) != min(bits.k, bits.n):
        return read_law(bits, fields)
    # The nodes of a symmetric sandwich, at an odd k, carry a law with a point fewer.
    law = read_law(bits, Fields({"points": [*map(node, with_spare(points, bits.n))]}))
    return law if law.keys() <= {*points} else None


def polynomial_of(claim: Node, step: Step) -> fmpq_poly | None:
    """The polynomial in S of a `sandwich` step that establishes `claim`; None for other rules.

    It is above the event's indicator for an upper bound, and below it for a lower bound.
    """
    if step.rule != "sandwich":
        return None
    bits, variable, body = read_statement(normal_form(claim), "forall")
    if (fields := Fields(step.fields)).has("polynomial"):
        return exact.polynomial(fields.expression("polynomial", variable), variable)
    runs = read_comparison(body, variable).runs(bits.n)
    return Interpolant(read_points(fields, "nodes", bits.n), runs).polynomial()
