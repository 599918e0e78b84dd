"""Solving an equation for one variable, in closed form. A solution may be spurious or undefined."""

from itertools import product, zip_longest

from polycert_checker.numbers import patterns
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.tree import Name, Node, Number, Op, free_names, minus, node, op


def solutions(left: Node, right: Node, name: str) -> list[Node]:
    """Candidates for the values of the variable at which the sides are equal."""
    match _coefficients(minus(left, right), name):
        case [constant, slope]:
            return [op("/", op("neg", constant), slope)]
        case [constant, slope, bend]:
            root = op("sqrt", minus(op("^", slope, 2), op("*", 4, bend, constant)))
            return [op("/", minus(r, slope), op("*", 2, bend)) for r in (root, op("neg", root))]
    if name in free_names(right):
        left, right = minus(left, right), node(0)
    if not isinstance(left, Op):
        return []
    places = [place for place, part in enumerate(left.args) if name in free_names(part)]
    if len(places) != 1:
        return []
    [place] = places
    inner = _inverses(left.head, place, [*left.args[:place], *left.args[place + 1 :]], right)
    return [found for each in inner for found in solutions(left.args[place], each, name)]


def _coefficients(tree: Node, name: str) -> list[Node]:
    """From the constant up, if the tree is at most quadratic in the variable. Else none."""
    if name not in free_names(tree):
        return [tree]
    if not isinstance(tree, Op):
        return [node(0), node(1)] if isinstance(tree, Name) else []
    if not all(parts := [_coefficients(part, name) for part in tree.args]):
        return []
    match tree.head, parts:
        case "+", _:
            return [op("+", *column) for column in zip_longest(*parts, fillvalue=node(0))]
        case "neg", [inner]:
            return [op("neg", each) for each in inner]
        case "/", [above, [below]]:
            return [op("/", each, below) for each in above]
        case "^", [base, [Number(power)]] if power == 2:
            return _product([base, base])
        case "*", _:
            return _product(parts)
    return []


def _product(factors: list[list[Node]]) -> list[Node]:
    if (degree := sum(len(factor) - 1 for factor in factors)) > 2:
        return []
    terms: list[list[Node]] = [[node(0)] for _ in range(degree + 1)]
    for chosen in product(*map(enumerate, factors)):
        terms[sum(power for power, _ in chosen)].append(op("*", *[each for _, each in chosen]))
    return [op("+", *column) for column in terms]


def _inverses(head: str, place: int, others: list[Node], value: Node) -> list[Node]:
    """The values of the argument at `place` that give the operation this value."""
    match head, place:
        case "+", _:
            return [minus(value, op("+", 0, *others))]
        case "*", _:
            return [op("/", value, op("*", 1, *others))]
        case "/", _:
            return [op("/", others[0], value) if place else op("*", value, others[0])]
        case "^", 0:
            root = op("^", op("abs", value), op("/", 1, others[0]))
            return [root, op("neg", root)]
        case "^", 1:
            return [op("/", op("log", value), op("log", others[0]))]
        case "abs", _:
            return [value, op("neg", value)]
    if not (inverse := TABLE[head].inverse):
        return []
    pattern = patterns.expression(inverse)
    return [patterns.filled(pattern, [value, value])]
