"""Equality of nodes, and what they remember."""

import pickle
from itertools import combinations

from flint import fmpq

from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Bind, Name, Number, Op, Step, bound_names, contents, free_names

X, Y, R = Name("x"), Name("y"), Op("R")


def different_nodes():
    return [
        *(Number(fmpq(1, 2)), Number(fmpq(1, 3)), Name("e"), Name("x"), Op("e"), Op("pi")),
        *(Op("+", (X, Y)), Op("+", (Y, X)), Op("*", (X, Y)), Bind("sum", "x", R, X)),
        *(Bind("sup", "x", R, X), Bind("sum", "y", R, X), Bind("sum", "x", X, X)),
        Bind("sum", "x", R, Y),
    ]


def test_every_field_but_the_spelling_tells_nodes_apart():
    assert not any(a == b for a, b in combinations(different_nodes(), 2))
    assert set(different_nodes()) == set(different_nodes())
    assert len({Number(fmpq(1, 2), "0.5"), Number(fmpq(1, 2))}) == 1
    assert Step("a", {"k": X}) == Step("a", {"k": X}) != Step("a", {"k": Y}) != Step("b", {"k": Y})


def test_a_pickle_holds_no_hash_of_this_process():
    claim = parse_claim("forall x in R: x^2 + 0.5 > 0")
    fresh = pickle.dumps(claim)
    assert hash(claim) == hash(pickle.loads(fresh))
    assert pickle.dumps(claim) == fresh


def test_the_contents_of_a_tree():
    inner = Bind("sup", "y", Op("[]", (X, Y)), Op("exp", (Y,)))
    tree = Op("+", (Bind("sum", "x", Bind("prod", "j", R, Name("j")), inner), Bind("E", "z", R, R)))
    assert contents(tree).heads == {"+", "sum", "prod", "R", "sup", "[]", "exp", "E"}
    assert bound_names(tree) == ["x", "j", "y", "z"]
    assert free_names(inner) == {"x", "y"}
    free_names(tree).clear()
    assert free_names(tree) == {"y"}
