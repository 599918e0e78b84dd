"""The rules that move terms and hypotheses about, where names clash and sides may be infinite."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest

from polycert.search import Unproved
from polycert_checker.errors import Rejected
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Bind, Name, Number
from support import RELATIONS, check, run_typed

BIT = "uniform(0..1)"
BINDERS = ["sum({body}, {name} in 0..{end})", "prod({body}, {name} in 1..{end})"]
BINDERS += [f"E[{{body}}, {{name}} ~ {BIT}]", f"P[{{body}} > {{end}}, {{name}} ~ {BIT}]"]
OPERATIONS = {
    **RELATIONS,
    "+": lambda *parts: sum(parts),
    "*": lambda *parts: prod(parts),
    "neg": lambda part: -part,
    "implies": lambda hypothesis, body: body or not hypothesis,
}
JOINS = {"sum": sum, "prod": prod, "forall": all, "exists": any}
JOINS |= dict.fromkeys(("E", "Pr"), lambda values: Fraction(sum(values), 2))
POINTS = "each_point {}"


def value(tree, point):
    """By brute force. Every range is finite, and every law is that of a bit."""
    if isinstance(tree, Number):
        return Fraction(int(tree.value.p), int(tree.value.q))
    if isinstance(tree, Name):
        return point[tree.id]
    if isinstance(tree, Bind):
        first, last = (int(value(end, point)) for end in tree.domain.args)
        places = ({**point, tree.variable: j} for j in range(first, last + 1))
        return JOINS[tree.head]([value(tree.body, place) for place in places])
    return OPERATIONS[tree.head](*(value(part, point) for part in tree.args))


def term(rng, names, depth=2):
    """Its binders take names that the other parts of a proof use as variables."""
    unused = [name for name in ("x", "y", "x_", "y_") if name not in names]
    if depth == 0 or rng.random() < 0.3:
        return rng.choice([*names, *names, "1"])
    if rng.random() < 0.5:
        return f"({term(rng, names, depth - 1)} {rng.choice('+-*')} {term(rng, names, depth - 1)})"
    name = rng.choice(unused)
    body = term(rng, [*names, name], depth - 1)
    return rng.choice(BINDERS).format(body=body, name=name, end=rng.choice(names))


def comparison(rng, names):
    return f"{term(rng, names)} {rng.choice(list(RELATIONS))} {term(rng, names)}"


def drawn_steps(rng):
    """Claims, each with a rule and its fields."""
    scope = f"forall x in 0..2, y in {rng.choice(('0..x', 'x..1', 'x..x', '-1..1'))}"
    claim, both = f"{scope}: {comparison(rng, ['x', 'y'])}", ["x", "y"]
    yield claim, "ends", f"{rng.choice(('low', 'high'))} = {POINTS}, rest = {POINTS}"
    yield claim, "induction", f"first = {POINTS}, next = {POINTS}"
    yield claim, "split", f"on = ({comparison(rng, both)}), holds = {POINTS}, fails = {POINTS}"
    old, new = rng.choice(("x", "y", "1")), term(rng, both)
    yield claim, "rewrite", f"old = {old}, new = {new}, equal = {POINTS}, by = {POINTS}"
    lemma = f"forall y in -1..2 where y != {rng.randrange(4)}: {comparison(rng, ['y'])}"
    fields = f"lemma = ({lemma}), by = {POINTS}, at = [{rng.choice(both)}], then = {POINTS}"
    yield claim, "instance", fields
    claim = f"forall x in 0..1: exists y in 0..x + 1: {comparison(rng, both)}"
    yield claim, "witness", f"value = {rng.choice(('x', 'x + 1', 'x + 2', 'x - 1'))}, by = {POINTS}"


def test_what_is_accepted_is_true_by_brute_force(seed=1, count=60):
    rng, seen = random.Random(seed), Counter()
    for _ in range(count):
        for claim, rule, fields in drawn_steps(rng):
            is_true = value(parse_claim(claim), {})
            try:
                run_typed(claim, f"{rule} {{ {fields} }}")
            except (Rejected, Unproved):
                seen[rule, "refused"] += not is_true
            else:
                assert is_true, (claim, rule, fields)
                seen[rule, "accepted"] += 1
    rules = {rule for rule, _ in seen}
    assert all(seen[outcome] for outcome in product(rules, ("accepted", "refused"))), seen


@pytest.mark.parametrize("total", ["sum({}, j in 1..3)", "P[{} > 1, j ~ uniform(1..3)]"])
def test_a_binder_of_the_lemma_does_not_capture_a_term(total):
    lemma = f"forall n in 1..3: {total.format('n')} == {total.format('n')}"
    proof = f"instance {{ lemma = ({lemma}), by = {POINTS}, at = [j] }}"
    renamed = total.replace("j", "i")
    check(f"forall j in 1..3: {renamed.format('j')} == {renamed.format('j')}", proof)
    with pytest.raises(Rejected, match="states something else"):
        check(f"forall j in 1..3: {renamed.format('i')} == {renamed.format('i')}", proof)


# Each is true of a positive number Q, and false or undefined if Q is infinite.
ONLY_IF_FINITE = [
    ("forall x in [2, 3] where Q > 0: x*Q > Q", "combine { equals = (x - 1)*Q }"),
    ("forall x in [2, 3]: x*Q > Q", "logarithms { by = combine { equals = log(x) } }"),
    ("forall x in [0, 1] where Q > 0: x*Q >= 0", "combine { equals = x*Q }"),
    (
        "forall x in [0, 1] where Q > 0: Q < 2*Q",
        "instance { lemma = (forall y > 0: y < 2*y), by = combine { equals = y }, at = [Q] }",
    ),
    ("forall x in [0, 1]: exists y in R: y == y", "witness { value = Q, by = combine {} }"),
]


@pytest.mark.parametrize(("claim", "proof"), ONLY_IF_FINITE)
def test_an_infinite_quantity_is_no_number(claim, proof):
    finite, infinite = "sup(t, t in (0, 1])", "sup(1/t, t in (0, 1])"
    run_typed(claim.replace("Q", finite), proof.replace("Q", finite))
    with pytest.raises(Unproved, match="< inf, which fails"):
        run_typed(claim.replace("Q", infinite), proof.replace("Q", infinite))
