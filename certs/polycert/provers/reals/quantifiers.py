"""The choice of a rule for `forall x in SET`, or for its negation."""

from contextlib import suppress
from functools import partial
from itertools import pairwise
from math import lcm

from flint import arb, fmpq

from polycert import search
from polycert.numerics.roots import bracket
from polycert.numerics.rounding import approximate, roundest, simplest
from polycert.provers.reals.cover import cover
from polycert.provers.reals.extremes import Objective, grid, span
from polycert.provers.reals.sampling import scaled
from polycert.provers.reals.split_points import PLACE_BITS, Counterexample
from polycert.provers.reals.sums import telescoped
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.formulas import negate
from polycert_checker.kernel import Context
from polycert_checker.numbers import exact
from polycert_checker.rules.reals import reductions
from polycert_checker.rules.reals.cells import Statement
from polycert_grammar.tree import (
    Bind,
    Node,
    Op,
    Step,
    free_names,
    minus,
    node,
    op,
    substitute,
    walk,
)


def decide(claim: Bind) -> Finding:
    try:
        if (root := _crossing(claim)) is not None:
            return Finding(False, root)
        reduced = _periodic(claim) or telescoped(claim) or _by_residues(claim)
        return Finding(True, reduced or cover(Statement(claim)))
    except Counterexample as found:
        failure = substitute(negate(claim.body), claim.variable, found.point)
        return Finding(False, step("witness", value=found.point, by=search.prove(failure)))


def _period(claim: Bind) -> Node | None:
    """The least period of the angles, if their frequencies are rationals, or those times pi."""
    speeds = reductions.frequencies(claim.body, claim.variable)
    for unit, turn in ((fmpq(1), op("pi")), (approximate(op("pi"), PLACE_BITS), None)):
        common, slack = fmpq(0), fmpq(1, 2**300)
        for speed in speeds:
            ratio = abs(approximate(speed, PLACE_BITS)) / unit
            common = common.gcd(simplest(ratio - slack, ratio + slack))
        if common != 0 and common.height_bits() < 40:
            return node(2 / common) if turn is None else scaled(2 / common, turn)
    return None


def _periodic(claim: Bind) -> Step | None:
    pieces = sets.pieces(claim.domain)
    spans = [span(piece) for piece in pieces]
    lengths = [fmpq(2**999) if a is None or b is None else b - a for a, b in spans]
    with suppress(Rejected, Unproved):
        if max(lengths) < 8 or (period := _period(claim)) is None:
            return None
        if max(lengths) < 2 * (size := approximate(period, PLACE_BITS)):
            return None
        try:
            within = cover(Statement(reductions.one_period(claim, period)))
        except Counterexample as found:
            low, high = spans[lengths.index(max(lengths))]
            turns = (
                (low / size).floor() + 1 if low is not None else ((high or size) / size).floor() - 2
            )
            point = op("+", found.point, op("*", turns, period))
            for each in (found.point, point):
                if sets.contains(claim.domain, each):
                    raise Counterexample(each) from None
            return None
        return step("periodic", period=period, by=within)
    return None


def _modulus(claim: Bind) -> int:
    """The number of classes on which each floor, ceil and (-1)^n of a polynomial is plain, or 0."""
    moduli = []
    for part in walk(claim.body):
        if isinstance(part, Op):
            is_sign = part.head == "^" and exact.rational(part.args[0]) == -1
            if (is_sign or part.head in ("floor", "ceil")) and claim.variable in free_names(part):
                poly = exact.polynomial(part.args[-1], claim.variable)
                moduli += [] if poly is None else [int((poly - poly[0]).denom()) * (1 + is_sign)]
    return lcm(*moduli) if moduli else 0


def _by_residues(claim: Bind) -> Step | None:
    with suppress(Rejected, Unproved):
        if not (piece := sets.pieces(claim.domain)[0]).integers:
            return None
        low, high = span(piece)
        modulus = _modulus(claim)
        if not 0 < modulus <= 128 or (low is not None and high is not None and high - low < 256):
            return None
        parts = []
        for residue in range(modulus):
            try:
                parts.append(cover(Statement(reductions.residue_class(claim, modulus, residue))))
            except Counterexample as found:
                raise Counterexample(
                    node(modulus * approximate(found.point, PLACE_BITS) + residue)
                ) from None
        return step("residues", parts=parts)
    return None


def _value(objective: Objective, point: fmpq) -> arb:
    return arb(0) if (found := objective.at(point)) is None else found.value


def _crossing(claim: Bind) -> Step | None:
    """Refute `!=` by a change of sign."""
    if not (isinstance(claim.body, Op) and claim.body.head == "!="):
        return None
    pieces = [piece for piece in sets.pieces(claim.domain) if not piece.integers]
    for piece in pieces:
        objective = Objective(minus(*claim.body.args), claim.variable, 8)
        peaks = [peak for point in grid(piece, 256) if (peak := objective.at(point)) is not None]
        changes = [pair for pair in pairwise(peaks) if pair[0].value * pair[1].value < 0]
        for (_, low, _), (_, high, _) in changes[:8]:
            width = (high - low) / 2**24
            with suppress(Rejected):
                left, right = bracket(partial(_value, objective), low, high, width)
                # An end of the bracket may be the root itself, where there is no sign.
                low = max(roundest(left - width, left - width / 2), low)
                high = min(roundest(right + width / 2, right + width), high)
                proof = step("crossing", low=low, high=high)
                Context().establish(negate(claim), proof)
                return proof
    return None
