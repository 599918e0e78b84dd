from itertools import product

from polycert_checker.forms.truth import holds, holds_at_a_glance
from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import constants
from polycert_grammar.tree import minus, node, op

SHORT = [node(-1), node(0), node(2), op("/", 1, 2), op("/", 4, 2), op("/", 1, -3)]
SHORT += [
    op("neg", 2),
    op("neg", 0),
    op("^", 2, op("neg", 3)),
    op("factorial", 3),
    op("ceil", op("/", 3, 2)),
]


def evaluated(formula):
    return holds(formula, lambda *sides: constants.sign(minus(*sides)))


def test_a_glance_agrees_with_evaluation():
    for relation, x, y in product(SIGNS, SHORT, SHORT):
        assert holds_at_a_glance(op(relation, x, y)) == evaluated(op(relation, x, y))
    for x, y in product(SHORT, SHORT):
        whole = op("==", x, op("floor", y))
        assert holds_at_a_glance(whole) == evaluated(whole)


def test_a_glance_passes_over_what_is_undefined_or_long():
    for relation, x in product(
        SIGNS,
        [
            op("/", 1, 0),
            op("/", 0, 0),
            op("^", 0, -1),
            op("^", -1, op("/", 1, 2)),
            op("factorial", -1),
            op("*", 0, op("log", 0)),
            op("^", 2, 300),
            node(2**300),
            op("neg", 2**300),
        ],
    ):
        assert not holds_at_a_glance(op(relation, x, 1))
        assert not holds_at_a_glance(op(relation, x, op("floor", x)))
