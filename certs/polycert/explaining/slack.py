"""How much room a claim leaves. What the checker has not checked is called an estimate."""

import re
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from flint import arb, fmpq

from polycert.explaining import margins, tightest
from polycert.explaining.prose import Real, Text, arb_of, equation, number, say
from polycert.explaining.sharpness_claims import Companion, companion
from polycert.explaining.subjects import Subject
from polycert.explaining.traces import Trace, cases
from polycert.provers.tails.comparisons import break_even
from polycert.search import Unproved, ranges_over
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.approximation import lower_bounds
from polycert_checker.rules.approximation.statement import read, read_floor
from polycert_checker.rules.norms import classical
from polycert_checker.rules.norms import statement as norms
from polycert_checker.rules.quantities.statement import read_bound
from polycert_checker.rules.tails import statement as tails
from polycert_grammar.errors import shorten
from polycert_grammar.tree import Bind, Node, Op, node, op, walk

if TYPE_CHECKING:
    from polycert.provers.norms.extremal import Attained
    from polycert.provers.tails.optimum import Optimum

MOST_INDEPENDENCE = 200  # past this k, an estimate takes seconds
MOST_CASES = 4
LEFT_OPEN = {
    "sharp": "",
    "bracket": " The values between are left open.",
    "nearby": " A better value may hold, as the claim is not monotone in it by its form.",
}
UNKNOWN = "The proof does not show how much room is left. A ? for the bound asks for the best one."
FLOORS = ("orthogonal_steps", "orthogonal_waves", "oscillation")
# Rules whose side claim `by` is the same statement, and those where its numbers are other ones.
RESTATING = ("witness", "polynomial", "nonempty", "from_bits", "marginal")
REDUCING = ("dominate", "nearby", "diameters", "polar")
NUMERAL = r"-?[0-9][0-9.]*(?:e[+-]?[0-9]+|/[0-9]+)?"
ESTIMATE_DIGITS = 6
HIGH_DEGREE = 51  # whose least error shows how high a floor for every degree could be


class Slack(NamedTuple):
    headline: str
    lines: list[Text]


def _read(numeral: str) -> arb:
    with balls.precision(256):
        return arb(fmpq(numeral)) if "/" in numeral else arb(numeral)


def probability_of(trace: Trace) -> arb | None:
    """The one probability that the checker derived, from its note, to 25 digits."""
    found = re.findall(rf" (?:is|most|least) (?:about )?({NUMERAL})(?=,|$)", trace.note)
    return _read(found[0]) if len(found) == 1 else None


def floor_of(trace: Trace) -> Real:
    distance = read_floor(trace.claim)
    if trace.rule == "oscillation":
        return constants.enclose(lower_bounds.closed_form(distance), 80)
    derive = (
        lower_bounds.steps_floor if trace.rule == "orthogonal_steps" else lower_bounds.waves_floor
    )
    return derive(distance, trace.fields)


def constant_of(trace: Trace) -> Real:
    """The constant that `chebyshev` or `ehlich_zeller` gives."""
    comparison = norms.read_comparison(trace.claim)
    if trace.rule == "chebyshev":
        reach = trace.fields.expression("reach")
        return constants.enclose(classical.chebyshev_bound(comparison, reach), 80)
    gaps = node(classical.count_gaps(comparison))
    terms = classical.ehlich_zeller_terms(comparison.degree_term(), gaps)
    return constants.enclose(op("/", *terms), 80)


def gap(first: Real, second: Real, digits: int = 15) -> str:
    """How far apart two numbers are, or nothing if they agree to the `digits` that are known."""
    with balls.precision(256):
        one, other = arb_of(first), arb_of(second)
        small, large = sorted((abs(one).mid(), abs(other).mid()))
        if not abs(one - other) > large / 10**digits:
            return ""
        if not one * other > 0:
            return number(abs(one - other), 3).plain
        if large > 2 * small:
            return f"a factor of {number(large / small, 3).plain}"
        share = abs(one - other) / abs(other)
        is_visible = share > fmpq(1, 10**4)
        percent, relative = number(100 * share, 2).plain, number(share, 2).plain
        return f"{percent}%" if is_visible else f"a relative {relative}"


def _against(what: str, derived: Real, claimed: Real) -> Slack:
    room = gap(derived, claimed)
    digits = 14 if "relative" in room or not room else 7
    line = say(
        "The proof gives {derived} for {what}, against {claimed}: {verdict}.",
        what=what,
        derived=number(derived, digits),
        claimed=number(claimed, digits),
        verdict=f"they differ by {room}" if room else "they agree to 15 digits",
    )
    return Slack(room, [line])


def _nearest_ends(note: str) -> tuple[arb, arb] | None:
    """From the ranges in the note of `enclosures`, the ends that face each other."""
    left, right = (
        [_read(each).mid() for each in re.findall(NUMERAL, side)]
        for side in note.split(", and the right")
    )
    if "inf" in note or not (left and right):
        return None
    return (left[-1], right[0]) if left[0] <= right[0] else (left[0], right[-1])


def _derived(trace: Trace) -> Slack | None:
    """What the checker derived at the step that decides the claim, against what it needed."""
    where = ""
    while trace.rule in RESTATING + REDUCING:
        where = " in the reduced claim" if trace.rule in REDUCING else where
        trace = trace.by()
    claim = trace.claim
    if trace.rule in ("chebyshev", "ehlich_zeller"):
        claimed = constants.enclose(norms.read_comparison(claim).constant, 80)
        return _against("the constant", constant_of(trace), claimed)
    if trace.rule in FLOORS:
        claimed = constants.enclose(read_floor(claim).bound, 80)
        return _against(f"the floor{where}", floor_of(trace), claimed)
    if isinstance(claim, Bind) and trace.rule == "majorant" and trace.owed:
        return _of_mean(trace, claim)
    if isinstance(claim, Bind) and not trace.owed and (value := probability_of(trace)) is not None:
        bound = break_even(tails.read_comparison(claim.body, claim.variable))
        return _against("the probability", value, constants.enclose(bound, 80))
    if isinstance(claim, Op) and trace.rule == "compare":
        left, right = (constants.enclose(side, 80) for side in claim.args)
        return _against("the left side", left, right)
    if isinstance(claim, Op) and trace.rule == "enclosures" and (ends := _nearest_ends(trace.note)):
        if any(isinstance(part, Bind) for part in walk(claim.args[0])):
            return _against(f"the left side{where}", *ends)
        return _against(f"the right side{where}", *ends[::-1])
    return None


def _of_mean(trace: Trace, claim: Bind) -> Slack | None:
    from polycert.provers.models.reading import polynomial_of
    from polycert_checker.rules.models import means

    _, comparison = means.read_mean(claim.body, claim.variable)
    if (poly := polynomial_of(claim, trace.step)) is None or constants.sign(comparison.slope) == 0:
        return None
    side = 1 if comparison.is_upper_bound() else -1
    value = side * means.greatest_mean(claim, side * poly)
    return _against("the mean", value, constants.enclose(break_even(comparison), 80))


def universal(claim: Node) -> Node:
    """The claim, or the `forall` that it denies."""
    return negate(claim) if isinstance(claim, Bind) and claim.head == "exists" else claim


@lru_cache(maxsize=1)  # the figure asks for it next
def extremal_of(claim: Node) -> "Attained":
    from polycert.provers.norms.extremal import extremal

    return extremal(claim, ESTIMATE_DIGITS)


def worst_case(bits: tails.Bits, comparison: tails.Comparison) -> "Optimum":
    from polycert.provers.tails.proofs import worst

    if bits.k > MOST_INDEPENDENCE and not bits.determined:
        raise Unproved("the worst case is too slow to find")
    return worst(bits, comparison)


def _best(what: str, best: Real, stated: Node, how: str) -> Slack:
    room = gap(best, constants.enclose(stated, 80), ESTIMATE_DIGITS)
    line = say(
        "Estimate ({how}, not checked): {what} is about {best}. The stated value {verdict}.",
        how=how,
        what=what,
        best=number(best, ESTIMATE_DIGITS + 1),
        verdict=f"differs by {room}" if room else f"agrees to {ESTIMATE_DIGITS} digits",
    )
    return Slack(f"{room} from the best (estimate)" if room else "near the best (estimate)", [line])


def _quantity(claim: Node) -> Slack | None:
    from polycert.provers.quantities.estimates import value

    quantity, _, bound = read_bound(claim)
    low, high = value(quantity, ESTIMATE_DIGITS)
    if low is None or high is None or gap(low, high, ESTIMATE_DIGITS):
        return None
    what = {"sup": "the supremum", "E": "the mean"}.get(quantity.head, "the integral")
    return _best(what, low, bound, "by the prover")


def _least_margin(trace: Trace, claim: Bind) -> Slack | None:
    found = margins.margins(claim, margins.point_of(trace))
    if (least := found.least()) is None:
        return None
    kind, (first, last) = "relative margin" if found.relative else "margin", found.ends()
    line = say(
        "Estimate (from samples{among}, not checked): the least {kind} is {margin}, at {at}.",
        among=say(" between {a} and {b}", a=first, b=last) if found.partial else [],
        kind=kind,
        margin=number(least[1], 4),
        at=equation(claim.variable, least[0]),
    )
    return Slack(f"least {kind} {number(least[1], 3).plain} (estimate)", [line])


def _tightest(claim: Node) -> Slack | None:
    if (found := tightest.tightest(claim)) is None:
        return None
    line = say(
        "Estimate (by a search, not checked): the least margin is {margin}, at {place}.",
        margin=number(found.margin, 4),
        place=found.place(),
    )
    return Slack(f"least margin {number(found.margin, 3).plain} (estimate)", [line])


def _estimated(trace: Trace, refuted: bool) -> Slack | None:
    """The best constant, by the prover's search, or the least margin among samples."""
    if trace.rule == "enclosures":
        return _quantity(trace.claim)
    match claim := universal(trace.claim):
        case Bind(_, variable, Op("kwise"), body):
            comparison = tails.read_comparison(body, variable)
            value = worst_case(tails.read_statement(claim, "forall").bits, comparison).value
            return _best("the best bound", value, break_even(comparison), "by the prover")
        case Bind(_, _, Op("poly")):
            return _best_for_polynomials(claim)
        case Bind(_, _, _, Op("==" | "!=")):
            return None
        # The margin is that of a `forall`, so it says nothing if the user asked for `exists`.
        case Bind() if margins.is_in_one_variable(claim) and refuted != (claim is trace.claim):
            return _least_margin(trace, claim)
        case Bind() if tightest.is_in_several_variables(claim) and claim is trace.claim:
            return None if refuted else _tightest(claim)
    return None


def _best_within_bounds(claim: Bind) -> Slack | None:
    from polycert.provers.duality import problems, reading

    problem, best = problems.read(claim), reading.optimum(claim, 4 * ESTIMATE_DIGITS)
    if best is None or best.low is None:
        return None
    allowed = problem.allowance(64)
    match problem.allowed:
        case Op("+", (bound, Op("neg", (Bind(),)))):  # a sandwich's, less the mean of the target
            stated = problem._replace(allowed=bound).allowance(64)
            what = "the least mean, as the smaller side of its bound,"
            return _best(what, best.low + stated - allowed, node(stated), "by the prover")
    return _best("the least error", best.low, node(allowed), "by the prover")


def _best_for_polynomials(claim: Bind) -> Slack | None:
    with suppress(Rejected):
        constant = norms.read_comparison(claim).constant
        best = extremal_of(claim).low
        return _best("the best constant", best, constant, "in floating point")
    with suppress(Rejected):
        return _best_within_bounds(claim)
    from polycert.provers.approximation import results

    distance = results.problem(claim)
    degree = HIGH_DEGREE if distance.degree is None else distance.degree
    [error] = map(arb, results.errors_by_degree(claim, [degree]))
    if distance.degree is not None:
        return _best("the best bound", error, read(claim).bound, "in floating point")
    template = "Estimate (in floating point, not checked): degree {d} has an error of about {e}."
    line = say(template, d=degree, e=error)
    return Slack(f"degree {degree} reaches {number(error, 4).plain} (estimate)", [line])


def _closed_forms(claim: Node) -> list[Text]:
    if not ranges_over(claim, "kwise"):
        return []
    from polycert.provers.tail_bounds.brackets import bracket

    if (ends := bracket(universal(claim))) is None:
        return []
    template = "By the closed forms, the tail's worst case is between about {low} and {high}."
    return [say(template, low=number(ends.low, 4), high=number(ends.high, 4))]


def _paired(paired: Companion) -> Slack:
    line = say(
        "{kind}: the claim holds with {held}, and fails with {failed} ({name}, verified).{rest}",
        kind=paired.kind.capitalize(),
        held=paired.held,
        failed=paired.failed,
        name=shorten(paired.subject.claim.name),
        rest=LEFT_OPEN[paired.kind],
    )
    return Slack(paired.kind, [line])


def slack(subject: Subject) -> Slack:
    """The headline is what a verified companion shows, if there is one."""
    if not subject.accepted:
        return Slack("", [])
    paired, refuted = companion(subject), subject.verdict.status == "refuted"
    headline, lines = _paired(paired) if paired else Slack("", [])
    parts = list(islice(cases(subject.trace), MOST_CASES))
    for trace in parts:
        with suppress(Rejected):
            if derived := _derived(trace):
                lines += derived.lines
                if derived.headline and not paired and len(parts) == 1:
                    form = "broken by {}" if refuted else "{} to spare in the proof"
                    headline = form.format(derived.headline)
    with suppress(Rejected, Unproved, LimitReached):
        if not paired and len(parts) == 1 and (estimate := _estimated(parts[0], refuted)):
            headline, lines = headline if refuted else estimate.headline, lines + estimate.lines
    lines = lines or [say(UNKNOWN)] * (not refuted)
    return Slack(headline, lines + (_closed_forms(parts[0].claim) if len(parts) == 1 else []))
