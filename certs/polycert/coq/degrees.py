"""Lower bounds on degree: no polynomial meets some demands at the d + 2 points of a certificate."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpz

from polycert.coq import constants
from polycert.coq.protocol import COMPUTE, Kind, NotExported, Script, Session, choice, focused
from polycert.coq.sandwiches import listed
from polycert.coq.statements import (
    integer_numeral,
    membership,
    proposition,
    suprema,
    term,
    variable,
)
from polycert.numerics.rounding import approximate, outward, to_multiple
from polycert_checker.fields import Fields
from polycert_checker.forms import sets
from polycert_checker.messages import brief
from polycert_checker.numbers.constants import rational, whole_number
from polycert_grammar.tree import (
    Bind,
    Name,
    Node,
    Op,
    Step,
    children,
    free_names,
    minus,
    node,
    op,
    replace,
    substitute,
    walk,
)

OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
PLAINLY_BOUNDED = {"apply", "^", *constants.LINEAR}  # the tactic `boundedness` knows them
BITS = 160  # of an irrational value
MOST_BITS = 600_000  # of the weights' common denominator


class _Demand(NamedTuple):
    """What fails if one part of the claim does: a comparison, at each point of a set."""

    part: int
    name: str
    domain: Node
    comparison: Op
    sup: Bind | None
    conditions: tuple[Node, ...] = ()  # of definedness, which the claim states at its witness


class _Level(NamedTuple):
    """A bound on q at a point."""

    point: fmpq
    demand: _Demand
    value: fmpq
    is_upper: bool


def _demand(index: int, part: Node) -> _Demand:
    match part, suprema(part):
        case Bind("exists", name, domain, Op("defined", (*conditions, body))), []:
            plain = _demand(index, Bind("exists", name, domain, body))
            return plain._replace(conditions=tuple(conditions))
        case Bind("exists", name, domain, Op(head, sides)), [] if head in OPPOSITE:
            return _Demand(index, name, domain, Op(OPPOSITE[head], sides), None)
        case Op(head, sides), [sup] if head in OPPOSITE:
            pointwise = op(OPPOSITE[head], *(replace(side, sup, sup.body) for side in sides))
            return _Demand(index, sup.variable, sup.domain, pointwise, sup)
    raise NotExported(f"{brief(part, 80)} is neither about a sup nor about some point of a set")


def _excess(comparison: Op) -> Node:
    """What the comparison keeps at or below 0."""
    return minus(*comparison.args[:: 1 if comparison.head in ("<", "<=") else -1])


def _level(demand: _Demand, q: str, point: fmpq, is_upper: bool) -> _Level | None:
    value = op("apply", Name(q), Name(demand.name))
    excess = _excess(demand.comparison)
    sizes = [x for x in walk(excess) if isinstance(x, Op) and x.head == "abs" and value in walk(x)]
    lines = [replace(excess, x, op("*", sign, x.args[0])) for x in sizes[:1] for sign in (1, -1)]
    for line in lines or [excess]:
        at = [substitute(replace(line, value, node(y)), demand.name, node(point)) for y in (0, 1)]
        if free_names(at[0]):
            raise NotExported(f"{q} is exported only at the variable of its set")
        if (slope := approximate(minus(at[1], at[0]))) != 0 and (slope > 0) == is_upper:
            root = op("/", at[0], minus(at[0], at[1]))
            if (level := rational(root)) is None:
                unit = fmpq(1 if is_upper else -1, 2 ** (BITS // 2))
                level = to_multiple(outward(root, BITS, is_upper), abs(unit), is_upper) + unit
            return _Level(point, demand, level, is_upper)
    return None


def _levels(used: list[tuple[fmpq, _Demand]], q: str) -> list[_Level]:
    """Upper and lower bounds in turn, in the order that leaves no polynomial."""
    points = [point for point, _ in used]
    sizes = [1 / abs(reduce(fmpq.__mul__, (x - y for y in points if y != x))) for x in points]
    for first in (0, 1):
        found = [_level(each, q, x, i % 2 == first) for i, (x, each) in enumerate(used)]
        if len(levels := [*filter(None, found)]) == len(used):
            terms = (
                w * x.value * (1 if x.is_upper else -1) for w, x in zip(sizes, levels, strict=True)
            )
            if sum(terms, fmpq(0)) <= 0:
                return levels
    raise NotExported("the bounds at the certificate's points do not contradict each other")


def _irrational_parts(tree: Node) -> Iterator[Node]:
    if free_names(tree) or (isinstance(tree, Op) and tree.head in constants.LINEAR):
        for part in children(tree):
            yield from _irrational_parts(part)
    elif rational(tree) is None:
        yield tree


def _met(level: _Level, scale: fmpz, session: Session) -> Script:
    """From the demand at the level's point, that q is within the level there."""
    demand, point = level.demand, op("/", level.point * scale, scale)
    instance = substitute(demand.comparison, demand.name, point)
    script = [f"refine (at_point _ _ {term(point)} _ demand_{demand.part} _ _); cbv beta."]
    script += focused(session.prove(membership(point, demand.domain)))
    script += ["clear. cbv beta iota delta [meets place upper level]."]
    script += constants.rewriting(instance, session)
    for part in dict.fromkeys(_irrational_parts(instance)):
        session.need("Enclosures")
        low, high = (outward(part, BITS, up) for up in (False, True))
        low, high = low - fmpq(1, 2**BITS), high + fmpq(1, 2**BITS)
        script.append(f"assert ({low} <= {term(part)} <= {high}) by (split; enclosed).")
    return [*script, "first [rational | split_Rabs; nra]."]


def _existence(sup: Bind, example: Node, session: Session) -> Script:
    """Adds that the sup is a number, `sup_1`, and that it is `above_` its function."""
    x = variable(sup.variable)
    ends = [end for piece in sets.pieces(sup.domain) for end in (piece.low, piece.high)]
    if len(finite := [end for end in ends if end is not None]) < len(ends):
        raise NotExported("a sup over an unbounded set is not exported")
    low = min(outward(end, BITS, False) for end in finite)
    high = max(outward(end, BITS, True) for end in finite)
    within, other = "lra", "fail"
    if any(rational(end) is None for end in finite):
        session.need("Enclosures")
        within = "decompose [and or] inside_; split; enclosed"
    parts = (each for each in walk(sup.body) if isinstance(each, Op))
    if any(each.head not in PLAINLY_BOUNDED or _divides_by_variable(each) for each in parts):
        session.need("Enclosures")
        other = f"exists (10 ^ 300); intros {x} ?; enclosed_by_halving {x}"
    member = proposition(membership(Name(sup.variable), sup.domain))
    function = f"(fun {x} => {term(sup.body)}) (fun {x} => {member})"
    return [
        f"destruct (bounded_sup ({low}) ({high}) {function} {term(example)})",
        "  as (sup_1 & ? & above_).",
        *focused(session.prove(membership(example, sup.domain))),
        f"{{ intros {x} inside_. {within}. }}",
        f"{{ boundedness ltac:({other}). }}",
    ]


def _divides_by_variable(tree: Op) -> bool:
    if tree.head == "^":
        return (integer_numeral(tree.args[1]) or -1) < 0
    return tree.head == "/" and bool(free_names(tree.args[1]))


def _stated(demand: _Demand, parts: int, example: fmpq, session: Session) -> Script:
    """Adds the demand as a hypothesis, from `fails_`, the negation of the claim."""
    x, inside = variable(demand.name), membership(Name(demand.name), demand.domain)
    fails = ["apply NNPP. intros ?. apply fails_.", *choice(demand.part, parts)]
    if demand.sup is None:
        script = [f"intros {x} inside_.", *fails, f"exists {x}."]
        script += ["split; [assumption|]."] * (inside != Op("and"))
        for condition in demand.conditions:
            everywhere = Bind("forall", demand.name, demand.domain, condition)
            general = f"clear - inside_. revert {x} inside_."
            if inside == Op("and"):
                general = f"clear. revert {x}."
            script += ["split.", *focused([general, *session.prove(everywhere)])]
    else:
        script = [*_existence(demand.sup, node(example), session), f"intros {x} ?%above_.", *fails]
        script.append("exists sup_1. split; [assumption|].")
    claim = f"forall {x}, ({proposition(inside)}) -> {proposition(demand.comparison)}"
    return [f"assert (demand_{demand.part} : {claim}).", *focused([*script, "lra."])]


def _prove(claim: Node, step: Step | None, session: Session) -> Script:
    if not isinstance(claim, Bind) or step is None or step.rule != "dual_polynomial":
        raise NotExported(
            "of the lower bounds on degree, only those by `dual_polynomial` are exported"
        )
    session.need("Degrees")
    body, q, [degree] = claim.body, claim.variable, children(claim.domain)
    parts = body.args if isinstance(body, Op) and body.head == "or" else (body,)
    demands, fields = [_demand(*each) for each in enumerate(parts)], Fields(step.fields)
    if max(fields.integers("demands")) > len(demands):
        raise NotExported("each part of the claim must be one inequality")
    numbered = sorted(zip(fields.rationals("points"), fields.integers("demands"), strict=True))
    levels = _levels([(point, demands[number - 1]) for point, number in numbered], q)
    scale = reduce(fmpz.lcm, (level.point.q for level in levels))
    unit = reduce(fmpz.lcm, (level.value.q for level in levels))
    span = (levels[-1].point - levels[0].point) * scale
    if len(levels) ** 2 * span.p.bit_length() > 2 * MOST_BITS:
        raise NotExported(f"the weights of {len(levels)} points would have over {MOST_BITS} bits")
    script = [*constants.exactly(degree, session), f"intros {variable(q)} degree_."]
    script.append("apply NNPP. intros fails_.")
    for demand, example in {level.demand: level.point for level in levels}.items():
        script += _stated(demand, len(parts), example, session)
    strict = all(level.demand.comparison.head in ("<", ">") for level in levels)
    rows = (
        f"Demand ({x.point * scale}) {str(x.is_upper).lower()} ({x.value * unit})" for x in levels
    )
    numbers = f"{str(strict).lower()} {whole_number(degree, 'the degree', 0)} {scale} {unit}"
    script += [f"refine (no_polynomial {numbers}\n{listed(rows)} _ {variable(q)} degree_ _)."]
    script += focused([COMPUTE])
    for level in levels:
        script += ["apply Forall_cons.", *focused(_met(level, scale, session))]
    return [*script, "apply Forall_nil."]


def _owns(claim: Node) -> bool:
    match claim:
        case Bind("forall", _, Op("poly", (_,))):
            return True
    return False


KIND = Kind(_owns, _prove)
