"""Exact values of expressions: rationals, and polynomials with rational coefficients."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import mul
from types import MappingProxyType

from flint import arb, fmpq, fmpq_poly, fmpz

from polycert_checker import limits
from polycert_checker.errors import Undefined, Unsupported
from polycert_checker.numbers import patterns
from polycert_checker.numbers.functions import EVERYWHERE, OPERATORS, TABLE
from polycert_grammar.tree import JOINS, Bind, Name, Node, Number, Op, op

Values = Mapping[str, fmpq]
NO_VALUES: Values = MappingProxyType({})
# Past this size a power or factorial is left to balls, unless the caller insists.
WORTHWHILE_BITS = 2**21


def rational(
    node: Node, values: Values = NO_VALUES, max_bits: int = WORTHWHILE_BITS
) -> fmpq | None:
    """The value of `node`, or None if some part of it is irrational, huge or not a number."""
    if isinstance(node, Number):
        return node.value
    if isinstance(node, Name):
        return values.get(node.id)
    if isinstance(node, Op):
        arguments = [rational(argument, values, max_bits) for argument in node.args]
        known = [argument for argument in arguments if argument is not None]
        return apply(node.head, known, max_bits) if len(known) == len(arguments) else None
    if (indices := summation_range(node, values)) is None:
        return None
    join, empty = JOINS[node.head]
    total: fmpq | None = fmpq(empty)
    for index in indices:
        term = rational(node.body, {**values, node.variable: fmpq(index)}, max_bits)
        if term is None or total is None:
            return None
        total = apply(join, [total, term], max_bits)
    return total


def summation_range(node: Bind, values: Values) -> range | None:
    """The indices of a `sum` or `prod` with rational ends. They may be none, as in 1..0."""
    if node.head not in JOINS or not isinstance(node.domain, Op) or node.domain.head != "..":
        return None
    low, high = (rational(end, values) for end in node.domain.args)
    if low is None or high is None:
        return None
    if low.q != 1 or high.q != 1:
        raise Unsupported("the range of a sum needs integer ends; use floor or ceil")
    limits.spend(2 * max(high.p - low.p, fmpz(0)))
    return range(int(low.p), int(high.p) + 1)


def require_defined(head: str, arguments: Sequence[fmpq]) -> None:
    """Raise Undefined if exact arithmetic puts these rationals outside the domain."""
    x, y = arguments[0], arguments[-1]
    if head == "/" and y == 0:
        raise Undefined("division by zero")
    if head == "^" and ((x == 0 and y < 0) or (x < 0 and y.q != 1)):
        raise Undefined("a^b needs a > 0, or a = 0 and b >= 0, or a < 0 and an integer b")
    if head in OPERATORS or head not in TABLE or TABLE[head].domain == EVERYWHERE:
        return
    if patterns.test(TABLE[head].domain, False)(arguments, _side):
        is_short = all(argument.height_bits() < 200 for argument in arguments)
        place = ", ".join(map(str, arguments)) if is_short else "its argument"
        raise Undefined(f"{head} is undefined at {place}")


def _side(head: str, parts: list[fmpq | arb]) -> fmpq | arb:
    """An operation in a domain. What is not rational becomes nan, which fails every comparison."""
    known = [part for part in parts if isinstance(part, fmpq)]
    value = apply(head, known) if len(known) == len(parts) else None
    return arb.nan() if value is None else value


def apply(head: str, arguments: Sequence[fmpq], max_bits: int = WORTHWHILE_BITS) -> fmpq | None:
    """One operation on rationals; None if its result is irrational or over about `max_bits`."""
    if not arguments:
        return None
    _pay(size := sum(map(fmpq.height_bits, arguments)))
    if head not in ("+", "*", "neg"):
        require_defined(head, arguments)
    x, y = arguments[0], arguments[-1]
    match head:
        case "+" | "*" | "/" if size > 2 * max_bits:
            return None
        case "+":
            return sum(arguments[1:], x)
        case "*":
            return reduce(mul, arguments)
        case "/":
            return x / y
        case "neg":
            return -x
        case "^" | "sqrt":
            return _power(x, y if head == "^" else fmpq(1, 2), max_bits)
        case "abs":
            return abs(x)
        case "sgn":
            return fmpq(1 if x >= 0 else -1)
        case "min" | "max":
            return min(arguments) if head == "min" else max(arguments)
        case "floor" | "ceil":
            return fmpq(x.floor() if head == "floor" else x.ceil())
        case "log2":
            exponent = x.p.bit_length() - x.q.bit_length()
            return fmpq(exponent) if x == fmpq(2) ** exponent else None
        case "xlogy":
            return fmpq(0) if x == 0 or y == 1 else None
        case "gamma" | "factorial" if x.q == 1:
            n = x.p - 1 if head == "gamma" else x.p
            return fmpq(fmpz.fac_ui(n)) if _affordable(n * n.bit_length(), max_bits) else None
        case "binomial" if x.q == 1 and y.q == 1:
            return _binomial(x.p, y.p, max_bits)
    if head in TABLE and x.q == 1 and int(x.p) in TABLE[head].values:
        return fmpq(TABLE[head].values[int(x.p)])
    return None


def _pay(bits: int | fmpz) -> None:
    limits.spend(2 + limits.cap("bits", bits) // 200)


def _affordable(bits: int | fmpz, max_bits: int) -> bool:
    if bits > max_bits:
        return False
    _pay(bits)
    return True


def _power(base: fmpq, exponent: fmpq, max_bits: int) -> fmpq | None:
    if base in (0, 1, -1):
        return fmpq(1) if exponent == 0 or (base == -1 and exponent.p % 2 == 0) else base
    if exponent.q != 1:
        if exponent.q > base.height_bits():
            return None
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree != base:
            return None
        base = root
    size = abs(exponent.p) * base.height_bits()
    return base ** int(exponent.p) if _affordable(size, max_bits) else None


def _binomial(n: fmpz, k: fmpz, max_bits: int) -> fmpq | None:
    k = min(k, n - k)
    if k < 0:
        return fmpq(0)
    if not _affordable(min(n, k * n.bit_length()), max_bits):
        return None
    if n < 2**62:
        return fmpq(fmpz.bin_uiui(int(n), int(k)))
    return fmpq((n - k + 1).rising(int(k)), fmpz.fac_ui(k))


def polynomial(node: Node, variable: str, values: Values = NO_VALUES) -> fmpq_poly | None:
    """`node` as a polynomial in `variable`, if it is written as one. It is then defined on R."""
    if isinstance(node, Name) and node.id == variable and variable not in values:
        return fmpq_poly([0, 1])
    if isinstance(node, Number | Name):
        value = rational(node, values)
        return None if value is None else fmpq_poly([value])
    if isinstance(node, Op):
        head, operands = node.head, [(argument, values) for argument in node.args]
    elif (indices := summation_range(node, values)) is not None:
        head, empty = JOINS[node.head]
        operands = [(node.body, {**values, node.variable: fmpq(j)}) for j in indices]
        operands.append((Number(fmpq(empty)), values))
    else:
        return None
    parts = []
    for operand, scope in operands:
        if (part := polynomial(operand, variable, scope)) is None:
            return None
        parts.append(part)
    return apply_to_polynomials(head, parts)


def apply_to_polynomials(head: str, parts: Sequence[fmpq_poly]) -> fmpq_poly | None:
    """One operation on polynomials, if its result is one."""
    if not parts:
        return None
    first, last = parts[0], parts[-1]
    if head == "+":
        for part in parts[1:]:
            _pay_for_polynomial(max(first.degree(), part.degree()), _height(first) + _height(part))
            first = first + part
        return first
    degrees = [part.degree() for part in parts if part]
    if not any(degrees):
        value = apply(head, [part[0] for part in parts])
        return None if value is None else fmpq_poly([value])
    if head == "neg":
        return -first
    if head == "*":
        _pay_for_polynomial(sum(degrees), sum(map(_height, parts)))
        return reduce(mul, parts)
    if head == "/" and last.degree() < 1:
        require_defined(head, [last[0]])
        return apply_to_polynomials("*", [first, fmpq_poly([1 / last[0]])])
    if head == "^" and last.degree() < 1 and last[0].q == 1 and last[0] >= 0:
        exponent = last[0].p
        _pay_for_polynomial(first.degree() * exponent, _height(first) * exponent)
        return first ** int(exponent)
    return None


def _height(poly: fmpq_poly) -> int:
    return poly.numer().height_bits() + poly.denom().bit_length() + poly.length().bit_length()


def _pay_for_polynomial(degree: int | fmpz, height: int | fmpz) -> None:
    limits.spend(3 + limits.cap("bits", (limits.cap("degree", degree) + 1) * height) // 2000)


def polynomial_node(poly: fmpq_poly, argument: Node) -> Node:
    """An expression for `poly` at `argument`: a flat sum of terms c * argument^k."""
    terms: list[Node] = [
        op("*", coefficient, argument if k == 1 else op("^", argument, k))
        if k
        else Number(coefficient)
        for k, coefficient in enumerate(poly.coeffs())
        if coefficient != 0
    ]
    if len(terms) > 1:
        return op("+", *terms)
    return terms[0] if terms else Number(fmpq(0))
