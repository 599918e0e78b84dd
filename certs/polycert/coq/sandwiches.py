"""A `sandwich` step as the certificate that library/Sandwich.v checks."""

from collections.abc import Iterable, Sequence
from textwrap import fill

from flint import fmpq, fmpq_poly, fmpz

from polycert.coq.protocol import NotExported
from polycert_checker.fields import Fields
from polycert_checker.rules.tails.binomial import binomial_moments, vanishing
from polycert_checker.rules.tails.bounds import read_polynomial
from polycert_checker.rules.tails.events import Runs, complement, contains
from polycert_checker.rules.tails.interpolant import Interpolant
from polycert_checker.rules.tails.statement import Bits
from polycert_grammar.tree import Node, Step, free_names

MOST_RUNS = 5000


def listed(items: Iterable[object]) -> str:
    text = "[" + "; ".join(map(str, items)) + "]"
    return fill(text, 90, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def big(number: int | fmpz) -> str:
    return f"({number})%bigZ"


def _hints(nodes: Sequence[int], first: int, last: int, centre: int) -> list[str]:
    """How to divide out the nodes of a run. One that stands alone is left to the halving."""
    inside, hints = [node for node in nodes if first <= node <= last], []
    while inside and inside[0] == first:
        hints.append("Low")
        first = inside.pop(0) + 1
    while inside and inside[-1] == last:
        hints.append("High")
        last = inside.pop() - 1
    while inside:
        node = inside.pop()
        if inside and inside[-1] == node - 1:
            hints.append(f"Pair ({inside.pop() - centre})")
    return hints


def polynomial_of(step: Step, name: str, covered: Runs, upper: bool) -> tuple[fmpq_poly, list[int]]:
    """The polynomial that is above the indicator of `covered`, and the nodes where it touches."""
    fields = Fields(step.fields)
    if fields.has("polynomial"):
        typed = step.fields["polynomial"]
        if isinstance(typed, Node):  # a claim that is cited may have another name for its variable
            name = min(free_names(typed), default=name)
        poly = read_polynomial(fields, name, None)
        return poly if upper else 1 - poly, []
    nodes = fields.integers("nodes")
    return Interpolant(nodes, covered).polynomial(), nodes


def mean(bits: Bits, poly: fmpq_poly) -> fmpq:
    return binomial_moments(bits.n, bits.p, max(poly.degree(), 0)).mean(poly)


def certificate(bits: Bits, covered: Runs, poly: fmpq_poly, nodes: Sequence[int]) -> str:
    """The polynomial is written about the mean, and by its roots, which keeps its numbers short."""
    centre = int((bits.n * bits.p).floor())
    centred = poly(fmpq_poly([centre, 1]))
    # By symmetry it may also touch the indicator at the mirror image of a node.
    mirrored = {bits.n - node for node in nodes}.difference(nodes) if 2 * bits.p == 1 else ()
    nodes = sorted(
        [*nodes, *(x for x in mirrored if centred(x - centre) == int(contains(covered, x)))]
    )
    roots = [node - centre for node in nodes if not contains(covered, node)]
    cofactor = centred // vanishing(roots)
    if poly.degree() < 1:  # it has no roots to divide out, and needs no runs
        covered, nodes = [(0, bits.n)] if poly[0] >= 1 else covered, []
    if len(covered) > MOST_RUNS:
        raise NotExported(f"the event has over {MOST_RUNS} runs of integers")
    runs = [(*run, "Raised") for run in covered]
    runs += [(*run, "Level") for run in complement(covered, bits.n)]
    written = [f"{kind} {b} {listed(_hints(nodes, a, b, centre))}" for a, b, kind in sorted(runs)]
    coefficients = listed(map(big, cofactor.numer().coeffs()))
    numerator = f"with_roots {listed(roots)}%Z\n{coefficients}" if poly.degree() >= 0 else "[]"
    return (
        f"{{| centre := {centre};\nnumerator := {numerator};\n"
        f"scale := {big(cofactor.denom())};\nruns := {listed(written)} |}}"
    )
