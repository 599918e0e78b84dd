"""Laws as tables of masses that are rounded down, and functions of independent draws from them."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import reduce
from itertools import count, product
from math import gcd, lcm, prod
from typing import Any, NamedTuple

from flint import fmpq, fmpz, fmpz_poly

from polycert_checker import limits
from polycert_checker.errors import LimitReached, Unsupported
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import SIGNS
from polycert_checker.messages import about, brief
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.patterns import TESTS, Real
from polycert_grammar.tree import Name, Node, Op, free_names, fresh_name, node, replace, walk

# Operations that take rationals to a rational, or to a truth, with no condition.
_TOTAL: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": lambda x: fmpq(x.floor()),
    "and": operator.and_,
    "or": operator.or_,
    **{relation: test for relation, (test, _) in TESTS.items()},
}
_ROW_BITS = 64  # what a value costs to hold, beside its mass


class Table(NamedTuple):
    """The value k/unit has a mass of at least weights[k]/total. What is missing may be anywhere."""

    weights: dict[int, int]
    unit: int
    total: int

    def values(self) -> list[fmpq]:
        return [fmpq(key, self.unit) for key in self.weights]

    def rounded(self) -> "Table":
        """To the working precision. Until the total outgrows that, a table stays exact."""
        if self.total <= 1 << (bits := balls.bits()):
            return self
        size = self.total.bit_length()
        scale, shift = (1 << 2 * bits + size) // self.total, bits + size
        if self.total.bit_count() == 1:
            scale, shift = 1, size - 1 - bits
        pairs = ((key, weight * scale >> shift) for key, weight in self.weights.items())
        return Table({key: weight for key, weight in pairs if weight}, self.unit, 1 << bits)


def reserve(values: int | fmpz, bits: int = 0) -> None:
    """Pay for a table of so many values, if it fits."""
    if (size := values * (bits + _ROW_BITS)) > limits.current().bits:
        reason = f"a law with {about(fmpq(values))} or more likely values is too large to hold"
        raise LimitReached(f"{reason}: {limits.reached('bits')}")
    limits.spend(values + size // 50)


def _gathered(values: list[fmpq], weights: Iterable[int], total: int) -> Table:
    unit = 1
    for denominator in {int(value.q) for value in values}:
        limits.cap("bits", len(values) * (unit := lcm(unit, denominator)).bit_length())
    reserve(len(values), unit.bit_length() + max(map(fmpq.height_bits, values), default=0))
    gathered: dict[int, int] = defaultdict(int)
    for value, weight in zip(values, weights, strict=True):
        gathered[int((value * unit).p)] += weight
    return Table(gathered, unit, total).rounded()


def tabulated(entries: Iterable[tuple[fmpq, Real]]) -> Table:
    values, masses = map(list, zip(*entries, strict=True))
    total = 1
    for mass in masses:
        if not isinstance(mass, fmpq) or (total := lcm(total, int(mass.q))) >> balls.bits():
            total = 1 << balls.bits()
            break
    scaled = (mass * total for mass in masses)
    lower = (each if isinstance(each, fmpq) else balls.lower(each) for each in scaled)
    return _gathered(values, (max(int(each.floor()), 0) for each in lower), total)


def added(first: Table, second: Table) -> Table:
    """The law of the sum of independent draws: a product of polynomials, unless they are sparse."""
    unit, total = lcm(first.unit, second.unit), first.total * second.total
    left, right = (
        {key * (unit // each.unit): weight for key, weight in each.weights.items()}
        for each in (first, second)
    )
    starts = min(left, default=0), min(right, default=0)
    step = gcd(*(key - starts[0] for key in left), *(key - starts[1] for key in right)) or 1
    length = (max(left, default=0) + max(right, default=0) - sum(starts)) // step + 1
    reserve(min(length, len(left) * len(right)), total.bit_length())
    weights: dict[int, int] = defaultdict(int)
    if length > len(left) * len(right):
        for (x, a), (y, b) in product(left.items(), right.items()):
            weights[x + y] += a * b
    else:
        poly = _polynomial(left, step)
        poly *= poly if first is second else _polynomial(right, step)
        weights.update(zip(count(sum(starts), step), map(int, poly.coeffs()), strict=False))
    return Table(weights, unit, total).rounded()


def _polynomial(weights: dict[int, int], step: int) -> fmpz_poly:
    return fmpz_poly([weights.get(key, 0) for key in range(min(weights), max(weights) + 1, step)])


def repeated(term: Table, times: int) -> Table:
    """The sum of `times` independent draws, by squaring."""
    total = Table({0: 1}, 1, 1)
    for digit in f"{times:b}":
        total = added(total, total)
        total = added(total, term) if digit == "1" else total
    return total


class Outcomes(NamedTuple):
    """Every joint outcome of independent draws, with a column for each variable."""

    columns: dict[str, list[fmpq]]
    weights: list[int]
    total: int

    def rows(self) -> Iterable[dict[str, fmpq]]:
        for place in range(len(self.weights)):
            yield {name: column[place] for name, column in self.columns.items()}

    def column(self, tree: Node) -> list[Any]:
        """The number, or the truth of a plain event, at each outcome."""
        limits.spend(len(self.weights))
        is_event = isinstance(tree, Op) and tree.head in (*SIGNS, "and", "or")
        evaluate = holds_at if is_event else constants.value
        if isinstance(tree, Name):
            return self.columns[tree.id]
        if not free_names(tree):
            return [evaluate(tree)] * len(self.weights)
        if isinstance(tree, Op) and tree.head == "/" and not free_names(tree.args[1]):
            tree = Op("*", (tree.args[0], Op("/", (node(1), tree.args[1]))))
        if isinstance(tree, Op) and (operation := _TOTAL.get(tree.head)):
            parts = [self.column(part) for part in tree.args]
            if not any(balls.Ball in map(type, part) for part in parts):
                if tree.head in ("neg", "abs", "floor"):
                    return list(map(operation, parts[0]))
                return reduce(lambda left, right: list(map(operation, left, right)), parts)
        return [evaluate(tree, row) for row in self.rows()]

    def mean(self, values: Iterable[Real]) -> tuple[Real, fmpq]:
        """The weighted sum of the values, and the mass that is missing from it."""
        terms = (weight * value for weight, value in zip(self.weights, values, strict=True))
        return sum(terms, fmpq(0)) / self.total, 1 - fmpq(sum(self.weights), self.total)


def outcomes(tree: Node, drawn: Mapping[str, Table]) -> Outcomes:
    used = {name: table for name, table in drawn.items() if name in free_names(tree)}
    total = prod(table.total for table in used.values())
    reserve(prod(len(table.weights) for table in used.values()), _ROW_BITS * len(used))
    weights, columns = [1], dict[str, list[fmpq]]()
    for name, table in used.items():
        columns = {key: column * len(table.weights) for key, column in columns.items()}
        columns[name] = [value for value in table.values() for _ in weights]
        weights = [weight * earlier for weight in table.weights.values() for earlier in weights]
    return Outcomes(columns, weights, total)


def merged(tree: Node, drawn: dict[str, Table]) -> Node:
    """`tree` with a new draw for each rational part whose draws stand nowhere else in it."""
    names = free_names(tree) & drawn.keys()
    for part in walk(tree) if len(names) > 1 else ():
        if not isinstance(part, Op) or part.head in (*SIGNS, "and", "or"):
            continue
        limits.spend(50)
        own = free_names(part)
        # A part with all the draws saves work only if it is a sum of independent terms.
        is_split = is_disjoint(part, "+") and not any(
            free_names(each) == names for each in part.args
        )
        if own and (own < names or (own == names and is_split)):
            rest = replace(tree, part, Name(name := fresh_name("#", set(drawn))))
            if own.isdisjoint(free_names(rest)):
                with suppress(Unsupported):
                    table = law_of(part, dict(drawn))
                    drawn[name] = table
                    return merged(rest, drawn)
    return tree


def is_disjoint(tree: Node, *heads: str) -> bool:
    """Whether this is one of these operations, on terms that share no variable."""
    if not (isinstance(tree, Op) and tree.head in heads):
        return False
    return sum(len(free_names(term)) for term in tree.args) == len(free_names(tree))


def law_of(tree: Node, drawn: dict[str, Table]) -> Table:
    if isinstance(tree, Op) and len(free_names(tree)) > 1 and is_disjoint(tree, "+"):
        return reduce(added, [law_of(term, drawn) for term in tree.args])
    if isinstance(tree := merged(tree, drawn), Name):
        return drawn[tree.id]
    joint = outcomes(tree, drawn)
    if balls.Ball in map(type, values := joint.column(tree)):
        raise Unsupported(f"the values of a finite law must be rational, unlike {brief(tree)}")
    return _gathered(values, joint.weights, joint.total)
