"""Why a proof works: the fact behind each rule that it uses, with its own numbers."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from polycert.explaining.facts import FACTS, METHODS
from polycert.explaining.prose import Text, brief, count, is_short, joined, listed, number, say
from polycert.explaining.slack import constant_of, floor_of, probability_of
from polycert.explaining.traces import Trace
from polycert_checker.forms import scopes
from polycert_checker.numbers import exact
from polycert_checker.rules.tails.statement import read_comparison, read_statement
from polycert_grammar.errors import shorten
from polycert_grammar.tree import MODELS, Bind, Name, Node, Op, walk

MOST_REPEATS = 4  # further uses of a rule that are spelled out, in a whole proof
MOST_LISTED = 6
NOTE_WIDTH = 300
EVALUATIONS = {
    ("binom", "poisson", "hypergeom"): (
        "The masses of the law are log-concave, so a geometric series bounds what a sum leaves out."
    ),
    ("normal", "exppower", "chi2"): "The tails of the density are incomplete gamma functions.",
    ("table", "law", "iid_sum"): (
        "The laws are combined with each mass exact or rounded down, and the mass that is lost "
        "bounds the error."
    ),
}


class Reason(NamedTuple):
    rule: str
    text: Text


def _noted(trace: Trace) -> Text:
    if trace.owed or not trace.note:
        return []
    return say("The checker finds: {note}.", note=shorten(trace.note, NOTE_WIDTH))


def _points(trace: Trace, key: str) -> Text:
    points = trace.fields.integers(key)
    if len(points) <= MOST_LISTED:
        return joined([[number(point)] for point in points], ", ")
    return say("{n} points from {a} to {b}", n=len(points), a=points[0], b=points[-1])


def _outcome(trace: Trace, template: str) -> Text:
    value = probability_of(trace)
    return _noted(trace) if value is None else say(template, value=number(value, 14))


def _compared(trace: Trace) -> Text:
    """How the laws among the numbers are evaluated."""
    heads = {part.head for part in walk(trace.claim) if isinstance(part, Op | Bind)}
    said: list[Text] = [[words] for laws, words in EVALUATIONS.items() if heads.intersection(laws)]
    return joined([*said, _noted(trace)])


def _degree(trace: Trace) -> int:
    variable = trace.claim.variable if isinstance(trace.claim, Bind) else ""
    poly = exact.polynomial(trace.fields.expression("polynomial", variable), variable)
    return 0 if poly is None else max(poly.degree(), 0)


def _sandwich(trace: Trace) -> Text:
    _, variable, body = read_statement(trace.claim, "forall")
    side = "above" if read_comparison(body, variable).is_upper_bound() else "below"
    if trace.fields.has("nodes"):
        degree, nodes = trace.size("nodes") - 1, _points(trace, "nodes")
        which = say("of degree at most {d} that meets the indicator at {x}", d=degree, x=nodes)
    else:
        which = say("{q}", q=brief(trace.fields.expression("polynomial", variable)))
    lies = say("Here the polynomial {which} lies {side} it.", which=which, side=side)
    return joined([lies, _outcome(trace, "Its mean is about {value}.")])


def _law(trace: Trace) -> Text:
    where = say("Here the law lives on {points}.", points=_points(trace, "points"))
    return joined([where, _outcome(trace, "It gives the event a probability of about {value}.")])


def _bounded(trace: Trace, degree: int) -> Text:
    lead = say("Here the polynomial has degree at most {d}.", d=degree)
    return joined([lead, _outcome(trace, "It bounds the probability by about {value}.")])


def _methods(trace: Trace, key: str, noun: str) -> Text:
    used = Counter(step.rule for step in trace.fields.steps(key))
    ways = [say("{n} {how}", n=count(n, noun), how=METHODS[name]) for name, n in used.items()]
    return say("The proof settles {ways}.", ways=listed(ways)) if ways else []


def _floor(trace: Trace, lead: str = "") -> Text:
    if scopes.opened(trace.claim)[0]:
        return []
    return say("{lead}The floor is about {floor}.", lead=lead, floor=number(floor_of(trace), 12))


def _constant(trace: Trace) -> Text:
    if scopes.opened(trace.claim)[0]:
        return []
    return say("Here that gives a constant of about {c}.", c=number(constant_of(trace), 9))


def _given(template: str) -> Callable[[Trace], Text]:
    """A sentence in which each {key} is that field: an expression, or the length of a list."""

    def sentence(trace: Trace) -> Text:
        shown = {
            key: len(value) if isinstance(value, list) else brief(value)
            for key, value in trace.step.fields.items()
            if f"{{{key}}}" in template and isinstance(value, list | Node)
        }
        return say(template, **shown)

    return sentence


def _cited(template: str) -> Callable[[Trace], Text]:
    return lambda trace: say(template, name=shorten(trace.fields.citation()))


def _weight(trace: Trace) -> Text:
    return (
        _given("Here the smaller weight is {weight}.")(trace) if trace.fields.has("weight") else []
    )


INSTANCES: dict[str, Callable[[Trace], Text]] = {
    "both": _given("Here there are {parts} parts."),
    "either": _given("Here it is part {part}."),
    "cite": _cited("Here it is {name}."),
    "witness": _given("Here the value is {value}."),
    "split": _given("Here the condition is {on}."),
    "rewrite": _given("Here {old} gives way to {new}."),
    "monotone": _given("Here the margin is least where the last variable is {least}."),
    "blocks": _given("Here {cuts} cuts bound the blocks."),
    "sandwich": _sandwich,
    "moments": _law,
    "compare": _compared,
    "binomial_law": lambda trace: _outcome(trace, "Here it is about {value}."),
    "parities": lambda trace: _bounded(trace, trace.size("coefficients") - 1),
    "biased_law": _law,
    "diluted": _given("Here the point is {point}."),
    "convex": lambda trace: _bounded(trace, _degree(trace)),
    "rounding": lambda trace: _bounded(trace, _degree(trace)),
    "from_bits": _given("Here the number of bits is {bits}."),
    "cases": lambda trace: [f"Here that makes {count(len(trace.owed), 'case')}."],
    "fixed_sandwich": lambda trace: say("It meets it at {at}.", at=_points(trace, "nodes")),
    "moving_sandwich": _given("Here the scale is {scale}."),
    "normal_moment": _given("Here that is for {m} as half the order, at the distance {distance}."),
    "poisson_moment": _given("Here that is for {m} as half the order, at the distance {distance}."),
    "krawtchouk": _given("Here the degree is {m}."),
    "tilted_law": _given("Here the tail starts at {start}."),
    "cells": lambda trace: _methods(trace, "cover", "cell"),
    "box": _given("Here the tree of boxes takes {tree} numbers to write down."),
    "periodic": _given("Here the period is {period}."),
    "residues": _given("Here the modulus is {parts}."),
    "crossing": _given("Here the sides cross between {low} and {high}."),
    "telescope": _given("Here the bound is {bound}, from {start} on."),
    "polynomial": lambda trace: say("Its degree is {d}.", d=max(trace.size("coefficients") - 1, 0)),
    "enclosures": lambda trace: joined([_methods(trace, "each", "value"), _noted(trace)]),
    "samples": lambda trace: [
        f"The proof has {count(trace.size('at'), 'set')} of samples "
        f"and {count(trace.size('cells'), 'cell')}."
    ],
    "chebyshev": _constant,
    "ehlich_zeller": _constant,
    "riesz": _given("The first stretch, of length {margin}, is a side claim; the last mirrors it."),
    "gaussian_growth": _given("Here the radius is {radius}, and the tails start at {reach} radii."),
    "poisson_growth": _given("Here the constant is a power of {base}."),
    "via": _cited("Here the middle link is the claim {name}."),
    "point_mass": _given("Here $t$ is {at}, which is in the event, and $m$ is {mass}."),
    "orthogonal_steps": lambda trace: _floor(trace, f"It has {trace.size('ends') + 1} steps. "),
    "orthogonal_waves": lambda trace: _floor(
        trace, f"It has {count(trace.size('real'), 'wave')}. "
    ),
    "oscillation": _floor,
    "dominate": _weight,
    "nearby": _given("Here the target is within {gap} of {target}."),
}


def _fact(trace: Trace) -> Text:
    """The rule's fact, and what its letters are in this claim."""
    fact, given = FACTS[trace.rule], dict[str, Node]()
    for part in walk(trace.claim):
        if isinstance(part, Op) and part.head in (*MODELS, "poly"):
            given |= zip(MODELS.get(part.head, ("d",)), part.args, strict=False)
    used = [key for key in given if f"${key}$" in fact and is_short(given[key])]
    values = joined([say("{x} is {it}", x=Name(key), it=given[key]) for key in used], " and ")
    return joined([say(fact), values and say("In this claim {values}.", values=values)])


def reasons(proof: Trace) -> tuple[list[Reason], str]:
    """The first use of each rule and the main links, and a sentence that counts the other steps."""
    told: list[Reason] = []
    omitted = Counter[str]()
    parts = {id(side) for trace in proof.steps() if trace.rule == "both" for side in trace.owed}
    for trace in proof.steps():
        known = {reason.rule for reason in told}
        is_link = id(trace) in parts or trace.rule in ("via", "cite")
        if trace.rule in known and not (is_link and len(told) < len(known) + MOST_REPEATS):
            omitted[trace.rule] += 1
            continue
        quoted = told and is_short(trace.claim)
        aim = say("To show: {claim}.", claim=brief(trace.claim)) if quoted else []
        fact = say("Likewise.") if trace.rule in known else _fact(trace)
        instance = INSTANCES.get(trace.rule, _noted)(trace)
        told.append(Reason(trace.rule, joined([aim, fact, instance])))
    rest = ", ".join(f"{amount} by {rule}" for rule, amount in omitted.items())
    return told, rest and f"The other side claims go the same way: {rest}."
