"""The reading of an event in P[...]: as a formula over half-lines, then as runs of integers.

`read_event` gives a tree of `and`, `or` and `not` whose leaves are

    >=(end)  >(end)    S >= end and S > end, where `end` is an expression without S
    whole()            S is an integer
    %(modulus, event)  the remainder of S lies in `event`
    positive(c0, ...)  c0 + c1·S + ... > 0, for rationals. Only `integer_runs` can read it.

An empty `and` is the sure event, and an empty `or` the impossible one.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import pairwise

from flint import fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.affine import affine
from polycert_checker.formulas import SIGNS
from polycert_checker.messages import brief
from polycert_checker.numbers import constants, exact, roots
from polycert_grammar.tree import Name, Node, Number, Op, free_names, minus, node, op, replace, walk

Runs = list[tuple[int, int]]  # (first, last), increasing, with a gap between neighbours

EVENT_FORMS = (
    "an event compares polynomials in S, perhaps with abs, or is S in a..b or S % m == r, "
    "joined by not, and, or"
)


def _degree(tree: Node, atom: Node, variable: str) -> int:
    """The degree in `atom` of a polynomial as it is written. Its coefficients are any constants."""
    limits.spend(sum(1 for _ in walk(tree)))
    if tree == atom or variable not in free_names(tree):
        return int(tree == atom)
    match tree:
        case Op("+" | "neg" | "*" as head, parts):
            degrees = [_degree(part, atom, variable) for part in parts]
            return sum(degrees) if head == "*" else max(degrees)
        case Op("/", (top, bottom)) if variable not in free_names(bottom):
            return _degree(top, atom, variable)
        case Op("^", (base, Number(power))) if power.q == 1 and power >= 1:
            return limits.cap("degree", int(power) * _degree(base, atom, variable))
    raise Unsupported(f"cannot read {brief(tree)}: {EVENT_FORMS}")


def _root_taken(base: Node, power: int, slope: Node, offset: Node) -> Node:
    """An expression of the sign of slope·base^power + offset, with the base to the first power."""
    target = op("/", op("neg", offset), slope)
    size, side = op("abs", target), constants.sign(target)
    root = op("sqrt", size) if power == 2 else op("^", size, op("/", 1, power))
    return op("*", slope, minus(base if power % 2 else op("abs", base), op("*", side, root)))


def _lowered(difference: Node, degree: int, atom: Node, variable: str) -> Node | None:
    """An expression of the same sign and a lower degree, for one power or a quadratic."""
    powers = (
        x for x in walk(difference, into_binders=False) if isinstance(x, Op) and x.head == "^"
    )
    if (power := next((x for x in powers if variable in free_names(x)), None)) is not None:
        with suppress(Unsupported):
            slope, offset = affine(difference, power, variable, EVENT_FORMS)
            count = constants.whole_number(power.args[1], "a power", 1)
            if constants.sign(slope) != 0:
                return _root_taken(power.args[0], count, slope, offset)
    if degree > 2:
        return None
    left, c, right = (replace(difference, atom, node(x)) for x in (-1, 0, 1))
    a, b = minus(op("/", op("+", left, right), 2), c), op("/", minus(right, left), 2)
    if constants.sign(a) == 0:
        return op("+", op("*", b, atom), c)
    shift = op("/", b, op("*", 2, a))
    return _root_taken(op("+", atom, shift), 2, a, minus(c, op("*", a, shift, shift)))


def _by_signs(difference: Node, relation: str, variable: str) -> Op:
    if (poly := exact.polynomial(difference, variable)) is None:
        raise Unsupported(
            "a polynomial of degree 3 or more in an event needs rational coefficients"
        )
    above, below = op("positive", *poly.coeffs()), op("positive", *(-poly).coeffs())
    regions = {-1: below, 0: op("not", op("or", above, below)), 1: above}
    return op("or", *(regions[side] for side in regions if side in SIGNS[relation]))


def _comparison(difference: Node, relation: str, atom: Node, variable: str) -> Op:
    """The values of `atom` at which `difference` stands in `relation` to 0."""
    parts = list(walk(difference, into_binders=False))
    limits.spend(20 * len(parts))
    for part in reversed(parts):
        if isinstance(part, Op) and part.head == "abs" and variable in free_names(part):
            cases = []
            for side, value in ((">=", part.args[0]), ("<=", op("neg", part.args[0]))):
                inner = _comparison(replace(difference, part, value), relation, atom, variable)
                cases.append(op("and", _comparison(part.args[0], side, atom, variable), inner))
            return op("or", *cases)
    degree = _degree(difference, atom, variable)
    if degree > 1:
        if (lower := _lowered(difference, degree, atom, variable)) is not None:
            return _comparison(lower, relation, atom, variable)
        return _by_signs(replace(difference, atom, Name(variable)), relation, variable)
    slope, offset = affine(difference, atom, variable, EVENT_FORMS)
    if (direction := constants.sign(slope)) == 0:
        return Op("and" if constants.sign(offset) in SIGNS[relation] else "or")
    end = op("/", op("neg", offset), slope)
    at_least, above = op(">=", end), op(">", end)
    regions = {-1: op("not", at_least), 0: op("and", at_least, op("not", above)), 1: above}
    return op("or", *(regions[side] for side in regions if side * direction in SIGNS[relation]))


def _piece(piece: sets.Piece) -> Op:
    conditions = [Op("whole")] if piece.integers else []
    if piece.low is not None:
        conditions.append(op(">" if piece.low_open else ">=", piece.low))
    if piece.high is not None:
        conditions.append(op("not", op(">=" if piece.high_open else ">", piece.high)))
    return op("and", *conditions)


def read_event(formula: Node, variable: str) -> Op:
    match formula:
        case Op("and" | "or" | "not" as head, parts):
            return op(head, *(read_event(part, variable) for part in parts))
        case Op("in", (Name(name), domain)) if name == variable and name not in free_names(domain):
            return op("or", *map(_piece, sets.pieces(domain)))
        case Op(relation, (left, right)) if relation in SIGNS:
            difference = minus(left, right)
            for part in walk(difference, into_binders=False):
                if isinstance(part, Op) and part.head == "%" and part.args[0] == Name(variable):
                    return op("%", part.args[1], _comparison(difference, relation, part, variable))
            return _comparison(difference, relation, Name(variable), variable)
    raise Unsupported(f"cannot read {brief(formula)}: {EVENT_FORMS}")


def complement(runs: Runs, n: int) -> Runs:
    gaps = pairwise([(-1, -1), *runs, (n + 1, n + 1)])
    return [(last + 1, first - 1) for (_, last), (first, _) in gaps if last + 1 < first]


def union(runs: Iterable[tuple[int, int]]) -> Runs:
    merged: Runs = []
    for first, last in sorted(runs):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        elif first <= last:
            merged.append((first, last))
    return merged


def contains(runs: Runs, point: int) -> bool:
    after = bisect_right(runs, point, key=lambda run: run[0])
    return after > 0 and point <= runs[after - 1][1]


def _first_integer(half_line: Op) -> int:
    if half_line.head == ">":
        return int(constants.floor(half_line.args[0])) + 1
    return int(sets.ceil(half_line.args[0]))


def integer_runs(event: Node, n: int, first_integer: Callable[[Op], int] = _first_integer) -> Runs:
    """The integers of 0..n in an event from `read_event`."""
    match event:
        case Op("or", parts):
            runs = [run for part in parts for run in integer_runs(part, n, first_integer)]
            limits.spend(len(runs))
            return union(runs)
        case Op("and", parts):
            failing = op("or", *(op("not", part) for part in parts))
            return complement(integer_runs(failing, n, first_integer), n)
        case Op("not", (part,)):
            runs = integer_runs(part, n, first_integer)
            limits.spend(len(runs))
            return complement(runs, n)
        case Op(">=" | ">"):
            return union([(max(first_integer(event), 0), n)])
        case Op("positive", coefficients):
            poly = fmpq_poly([each.value for each in coefficients if isinstance(each, Number)])
            signs = [] if poly.is_zero() else roots.integer_runs(poly, 0, n)
            return union((first, last) for first, last, sign in signs if sign > 0)
        case Op("whole"):
            return [(0, n)]
        case Op("%", (modulus, remainders)):
            period = constants.whole_number(modulus, "a modulus", 1)
            pattern = integer_runs(remainders, period - 1, first_integer)
            count = (n // period + 1) * (len(pattern) + 1)
            limits.spend(count * (20 + n.bit_length() // 8))  # a unit for each byte that is kept
            starts = range(0, n + 1, period)
            return union((s + a, min(s + b, n)) for s in starts for a, b in pattern)
    raise Unsupported(EVENT_FORMS)
