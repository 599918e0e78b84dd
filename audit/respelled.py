"""Settled claims in other words. A reader that mistakes a spelling gives the opposite verdict.

The two sides get different spellings of one map, so that the same mistake on both cannot cancel.
"""

from collections.abc import Iterator
from functools import cache
from random import Random

from audit.oracle import OPPOSITES
from audit.tamper import certificates
from polycert_checker.forms.laws import LAWS
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.parser import Claim, parse_expression, parse_file
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    INFINITY,
    INTERVALS,
    MINUS_INFINITY,
    MODELS,
    RELATIONS,
    Bind,
    Node,
    Op,
    children,
    map_children,
    substitute,
    walk,
)

LONGEST = 400  # characters
CONSTANTS = ["2", "3", "10", "1000", "(1/2)", "0.001", "pi", "sqrt(2)", "exp(-1)"]
# Spellings of a function of t, for a constant c > 0. Those in one list are equal.
RISING = [
    ["t/c", "1/c*t", "t*c^-1", "-t/(-c)", "(t + t)/(2*c)", "t/c/c*c", "2*(t/c)/2", "-(-t/c)"],
    ["c*t", "t*c", "t/(1/c)", "t*(c + 1) - t", "-c*(-t)", "t*c^2/c", "(t + 1)*c - c"],
    ["t + c", "c + t", "t - (-c)", "c - (-t)", "(2*t + 2*c)/2", "c*(t/c + 1)"],
    ["t^3", "t*t*t", "t*t^2", "-(-t)^3"],
    ["exp(t/c)", "e^(t/c)", "1/exp(-t/c)", "exp(t)^(1/c)"],
]
FALLING = [
    ["-t", "0 - t", "t/(-1)", "(-1)*t", "t - 2*t"],
    ["-t/c", "t/(-c)", "-(t/c)", "(-1/c)*t"],
    ["c - t", "-(t - c)", "-t + c", "c*(1 - t/c)"],
]
UNCHANGED = [
    *("t/c*c", "c*t/c", "-(-t)", "t + c - c", "c - (c - t)", "t/2 + t/2", "2*t - t", "t^1", "t/1"),
    *("(t + c)/c*c - c", "max(t, t - c)", "-min(-t, c - t)", "log(exp(t))", "sgn(t)*abs(t)"),
]
MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "==": "==", "!=": "!="}
OF_NUMBERS = {*TABLE, *RELATIONS, *INTERVALS, *LAWS, *MODELS, "..", "poly", "mean"}


@cache
def _settled() -> list[Claim]:
    texts = (path.read_text("utf-8") for path in certificates())
    claims = [claim for text in texts for claim in parse_file(text).claims]
    return [claim for claim in claims if len(show(claim.formula)) <= LONGEST]


def _spelled(template: str, constant: str, tree: Node) -> Node:
    return substitute(parse_expression(template.replace("c", constant), "t"), "t", tree)


def _relation(tree: Op, rng: Random) -> Node:
    (left, right), head, constant = tree.args, tree.head, rng.choice(CONSTANTS)
    if (way := rng.random()) < 0.1:
        return Op("not", (Op(OPPOSITES[head], tree.args),))
    if way < 0.25:
        left, right = Op("+", (left, Op("neg", (right,)))), parse_expression("0")
    spellings = rng.choice([*RISING[:2], *RISING, *FALLING])
    left, right = (_spelled(rng.choice(spellings), constant, side) for side in (left, right))
    head = MIRRORED[head] if spellings in FALLING else head
    return Op(head, (left, right)) if rng.random() < 0.7 else Op(MIRRORED[head], (right, left))


def _numbers(tree: Node) -> list[Node]:
    """Those of its children that are finite numbers."""
    if isinstance(tree, Bind):
        is_last = not (isinstance(tree.body, Bind) and tree.body.head == tree.head)
        return [tree.body] if is_last and tree.head in ("sup", "integral", "E", "sum") else []
    is_plain = isinstance(tree, Op) and tree.head in OF_NUMBERS
    return [each for each in children(tree) if is_plain and each not in (INFINITY, MINUS_INFINITY)]


def respelled(formula: Node, rng: Random) -> Node:
    """An equivalent formula, in which one relation or one number is written otherwise."""
    parents = [each for each in walk(formula) if _numbers(each)]
    relations = [each for each in parents if each.head in RELATIONS and len(_numbers(each)) == 2]
    if relations and rng.random() < 0.6:
        old = rng.choice(relations)
        new = _relation(old, rng)
    else:
        number = rng.choice(_numbers(old := rng.choice(parents)))
        longer = _spelled(rng.choice(UNCHANGED), rng.choice(CONSTANTS), number)
        new = map_children(old, lambda each: longer if each is number else each)

    def changed(tree: Node) -> Node:
        return new if tree is old else map_children(tree, changed)

    return changed(formula)


def of_settled_claims(rng: Random) -> Iterator[tuple[str, bool]]:
    claim = rng.choice(_settled())
    text, is_negated = show(respelled(claim.formula, rng)), rng.random() < 0.3
    yield f"not ({text})" if is_negated else text, claim.proof.refutes == is_negated
