"""Signs and enclosures of expressions without variables: exact where cheap, and else in balls.

Each function raises Undefined if the expression certainly is, and Undecided if it cannot tell.
`values` gives rationals for free names.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import TypeAlias

from flint import arb, fmpq, fmpq_poly, fmpz

from polycert_checker import limits
from polycert_checker.errors import Undecided, Undefined, Unsupported
from polycert_checker.numbers import balls, closed_forms, exact
from polycert_checker.numbers.exact import NO_VALUES, Values
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    JOINS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    free_names,
    map_children,
    minus,
    op,
)

# Parts of sums that are added up already. The caller owns them, so that the work that a claim is
# charged never depends on what was checked before it.
Blocks: TypeAlias = dict[object, fmpq | arb]
_FEW_TERMS = 8  # a longer polynomial is worth handing to FLINT whole


def sign(
    node: Node,
    values: Values = NO_VALUES,
    max_bits: int | None = None,
    blocks: Blocks | None = None,
) -> int:
    """-1, 0 or 1. `max_bits` gives up before the limit on precision does."""
    doubt = Undecided("no precision is allowed")
    for attempt, bits in enumerate(_precisions(64, max_bits)):
        with balls.precision(bits):
            try:
                found = value(node, values, blocks)
                if attempt == 1 and isinstance(found, arb) and found.contains(0):
                    found = _closed_form(node, values, found)
                if found > 0 or found < 0 or isinstance(found, fmpq):
                    return 1 if found > 0 else -1 if found < 0 else 0
                doubt = Undecided(f"a number cannot be told from zero with {bits} bits")
            except balls.TooLarge:
                raise limits.reached("bits") from None
            except Undecided as error:
                doubt = error
    raise doubt


def floor(node: Node) -> fmpz:
    if (known := exact.rational(node)) is not None:
        return known.floor()
    size = balls.midpoint(enclose(node, 8)).floor().bit_length()
    whole = (balls.midpoint(enclose(node, size + 8)) + fmpq(1, 2)).floor()
    above = sign(minus(node, whole))
    if sign(minus(node, whole + (1 if above >= 0 else -1))) != (-1 if above >= 0 else 1):
        raise Undecided("the integer part of a number cannot be found")
    return whole if above >= 0 else whole - 1


def rational(node: Node) -> fmpq | None:
    """As `exact.rational`, but any constant may stand in a floor or ceil, as in 2*ceil(log(9))."""

    def rounded(tree: Node) -> Node:
        match tree:
            case Op("floor", (inner,)):
                return Number(fmpq(floor(inner)))
            case Op("ceil", (inner,)):
                return Number(-fmpq(floor(Op("neg", (inner,)))))
        return map_children(tree, rounded) if isinstance(tree, Op) else tree

    if (known := exact.rational(node)) is None and not free_names(node):
        with suppress(Undecided, Unsupported):
            return exact.rational(rounded(node))
    return known


def whole_number(node: Node, meaning: str, least: int) -> int:
    known = rational(node)
    if known is None or known.q != 1 or known < least:
        raise Unsupported(f"{meaning} must be an integer >= {least}, not {shorten(show(node))}")
    return int(known.p)


def enclose(node: Node, bits: int, values: Values = NO_VALUES) -> arb:
    """A finite ball around the value, with `bits` good bits unless it is zero or very nearly."""
    found: arb | Undecided = Undecided("no precision is allowed")
    for working in _precisions(bits + 16, 16 * bits + 4096):
        with balls.precision(working):
            try:
                found = balls.ball(value(node, values))
            except Undecided as error:
                found = error
            if isinstance(found, arb) and found.rel_accuracy_bits() >= bits:
                break
    if isinstance(found, Undecided):
        raise found
    return found


def _precisions(bits: int, max_bits: int | None) -> Iterator[int]:
    allowed = limits.current().precision
    while bits < (last := min(max_bits or allowed, allowed)):
        yield bits
        bits *= 4
    yield last


def value(node: Node, values: Values = NO_VALUES, blocks: Blocks | None = None) -> fmpq | arb:
    """One pass at the working precision. A result shows that `node` is defined."""
    if isinstance(node, Number):
        return node.value
    if isinstance(node, Name):
        if node.id not in values:
            raise Unsupported(f"a number is needed here, and {node.id} is a variable")
        return values[node.id]
    if isinstance(node, Bind) and node.head in ("Pr", "E"):
        return _drawn(node, values)
    if isinstance(node, Bind):
        indices, needed = _indices(node, values), free_names(node.body) - {node.variable}
        outer = {name: known for name, known in values.items() if name in needed}
        return _sum(node, indices, outer, {} if blocks is None else blocks)
    if len(node.args) > _FEW_TERMS and (written := _long_polynomial(node)):
        poly, argument = written
        if isinstance(x := value(argument, values, blocks), fmpq) and x.height_bits() <= 64:
            size = poly.numer().height_bits() + poly.length() * x.height_bits()
            limits.spend(poly.length() * (4 + (size + poly.denom().bit_length()) // 5000))
            return poly(x)
    arguments = [value(argument, values, blocks) for argument in node.args]
    try:
        result = apply(node.head, arguments)
        if isinstance(result, fmpq) or node.head not in ("floor", "ceil", "sgn"):
            return result
        if result.is_exact():
            return balls.midpoint(result)
    except Undecided:
        pass
    # An argument may be exactly on a jump, or on the edge of a domain.
    if node.head == "tan" and symbol(Op("cos", node.args), values) == closed_forms.ZERO:
        raise Undefined("tan is undefined at an odd multiple of pi/2")
    if node.head == "lambertw" and symbol(op("+", *node.args, op("exp", -1)), values).is_zero():
        return fmpq(-1)
    pairs = zip(node.args, arguments, strict=True)
    return apply(node.head, [_closed_form(part, values, found) for part, found in pairs])


@lru_cache(maxsize=8)
def _long_polynomial(tree: Op) -> tuple[fmpq_poly, Node] | None:
    """The polynomial and the argument, if `exact.polynomial_node` wrote the tree from them."""
    coefficients, unit = [fmpq(0)] * (2 * len(tree.args)), fmpz(1)
    for term in tree.args:
        match term:
            case Op("*", (Number(c), Op("^", (argument, Number(k))))) if 1 < k < len(coefficients):
                coefficients[int(k)] = c
            case Op("*", (Number(c), argument)):
                coefficients[1] = c
            case Number(c):
                coefficients[0], argument = c, term
            case _:
                return None
        if (unit := unit.lcm(c.q)).bit_length() * len(coefficients) > 2**26:
            return None
    poly = fmpq_poly(coefficients)
    return (poly, argument) if exact.polynomial_node(poly, argument) == tree else None


def _drawn(node: Bind, values: Values) -> fmpq | arb:
    """The laws are loaded by name, as they call back here for their parameters."""
    found: fmpq | arb = import_module("polycert_checker.rules.laws.values").value(node, values)
    return found


def apply(head: str, arguments: list[fmpq | arb]) -> fmpq | arb:
    """One operation, exact where that is cheap. A result shows that it is defined."""
    known = [argument for argument in arguments if isinstance(argument, fmpq)]
    if len(known) == len(arguments):
        result = exact.apply(head, known, 4096 + 16 * balls.bits())
        if result is not None:
            return result
    elif head == "/" and isinstance(arguments[1], fmpq):
        exact.require_defined(head, known)
    if head == "^" and isinstance(exponent := arguments[1], fmpq) and exponent.q == 1:
        return balls.integer_power(balls.ball(arguments[0]), exponent.p)
    return balls.apply(head, [balls.ball(argument) for argument in arguments])


def _sum(node: Bind, indices: range, outer: Values, blocks: Blocks) -> fmpq | arb:
    """By blocks that start at `indices.start`, which sums that differ in their last index share."""
    join, empty = JOINS[node.head]
    if len(indices) <= 16:
        terms = [value(node.body, {**outer, node.variable: fmpq(j)}, blocks) for j in indices]
        return apply(join, [fmpq(empty), *terms])
    key = join, node.body, node.variable, indices, *outer.items(), balls.bits()
    if key not in blocks:
        size = 1 << (len(indices) - 1).bit_length() - 1
        halves = indices[:size], indices[size:]
        blocks[key] = apply(join, [_sum(node, half, outer, blocks) for half in halves])
    return blocks[key]


def _indices(node: Bind, values: Values) -> range:
    if node.head not in JOINS or not isinstance(node.domain, Op) or node.domain.head != "..":
        raise Unsupported(f"{node.head} is not a plain number; a sum runs over a finite a..b")
    ends = [value(end, values) for end in node.domain.args]
    domain = Op("..", tuple(Number(end) for end in ends if isinstance(end, fmpq)))
    if len(domain.args) != 2:
        raise Undecided("the ends of a sum are not known to be integers")
    return exact.summation_range(Bind(node.head, node.variable, domain, node.body), {}) or range(0)


def _closed_form(node: Node, values: Values, found: fmpq | arb) -> fmpq | arb:
    """The rational that a defined `node` is, if its closed form shows one; else `found`."""
    with suppress(Undecided):
        if isinstance(found, arb):
            form = symbol(node, values)
            if (known := form.rational()) is not None:
                return known
            if found.contains(0) and form.is_zero():
                return fmpq(0)
    return found


def symbol(node: Node, values: Values = NO_VALUES) -> closed_forms.ClosedForm:
    """The closed form of an expression that is known to be defined."""
    if isinstance(node, Op):
        return closed_forms.apply(node.head, [symbol(argument, values) for argument in node.args])
    if isinstance(node, Bind) and node.head in ("Pr", "E"):
        if not isinstance(found := _drawn(node, values), fmpq):
            raise Undecided("no closed form is known for a probability or a mean")
        return closed_forms.number(found)
    if isinstance(node, Bind):
        terms = [
            symbol(node.body, {**values, node.variable: fmpq(j)}) for j in _indices(node, values)
        ]
        join, empty = JOINS[node.head]
        return closed_forms.apply(join, [closed_forms.number(fmpq(empty)), *terms])
    return closed_forms.number(node.value if isinstance(node, Number) else values[node.id])
