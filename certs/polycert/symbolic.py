"""sympy inequalities to claims, and expressions to sympy."""

import math
import operator
import re
from collections.abc import Mapping
from typing import Any

import sympy
from flint import fmpq, fmpq_poly
from sympy.codegen import cfunctions

from polycert.errors import FloatError, InputError
from polycert.exact import spelling_of
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.errors import shorten
from polycert_grammar.names import RESERVED
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    FUNCTIONS,
    HOLE,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Name,
    Node,
    Number,
    Op,
    fresh_name,
    minus,
    node,
    op,
)

HEADS = {
    **{
        counterpart: name
        for name in FUNCTIONS
        if isinstance(counterpart := getattr(sympy, TABLE[name].sympy or name, None), type)
    },
    **{getattr(sympy, name): name for name in ("sech", "asinh", "acosh", "atanh")},
    **{getattr(cfunctions, name): name for name in ("log2", "log10", "log1p", "expm1")},
    sympy.Function("xlogy"): "xlogy",  # sympy has none of its own
    sympy.And: "and",
    sympy.Or: "or",
    sympy.Not: "not",
    sympy.Union: "union",
}
CONSTANTS = {sympy.pi: Op("pi"), sympy.E: Op("e"), sympy.oo: INFINITY, -sympy.oo: MINUS_INFINITY}
CONSTANTS[sympy.EulerGamma] = op("neg", op("digamma", 1))
_COUNTERPARTS: dict[str, Any] = {name: counterpart for counterpart, name in HEADS.items()}
_COUNTERPARTS |= {"+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow, "sqrt": sympy.sqrt}
_COUNTERPARTS |= {"neg": operator.neg, "/": operator.truediv}
ASKED = "?"  # the name of the symbol that stands for a hole


def expression(poly: fmpq_poly, variable: str) -> Any:
    x = sympy.Symbol(variable)
    terms = [_rational(value) * x**power for power, value in enumerate(poly.coeffs())]
    return sympy.Add(*terms)


def _rational(value: fmpq) -> Any:
    return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def tree_of(part: Any, symbols: list[Any]) -> Node:
    return _Reader(symbols).read(part)


def of_tree(tree: Node, symbols: list[Any]) -> Any:
    """An expression of numbers and functions, in the symbols of its variables' names."""
    for counterpart, constant in CONSTANTS.items():
        if tree == constant:
            return counterpart
    match tree:
        case Number(value):
            return _rational(value)
        case Name(name):
            return next(symbol for symbol in symbols if symbol.name == name)
        case Op(head, arguments) if head in _COUNTERPARTS:
            return _COUNTERPARTS[head](*(of_tree(each, symbols) for each in arguments))
    raise InputError(f"{shorten(show(tree))} has no counterpart in sympy")


def text_of(constant: Any) -> str:
    """A number or a set in the claim language."""
    return show(tree_of(constant, []))


def claim_text(inequality: Any, over: Mapping[Any, Any]) -> str:
    """The inequality for all values of its free symbols, each in its set or as it is assumed."""
    if isinstance(inequality, bool) or inequality in (sympy.true, sympy.false):
        raise InputError(
            f"the claim was already evaluated to {inequality} before polycert saw it; "
            "pass it as text, or build it as sympy.Le(left, right, evaluate=False)"
        )
    if not isinstance(inequality, sympy.Rel | sympy.And | sympy.Or | sympy.Not | sympy.Implies):
        kind = type(inequality).__name__
        raise InputError(f"expected text, a path or a sympy inequality, not this {kind}")
    symbols = [each for each in sympy.ordered(inequality.free_symbols) if str(each) != ASKED]
    in_sets = [s for given in over.values() for s in _symbols_of(given) if str(s) != ASKED]
    reader = _Reader(symbols + in_sets)
    domains = {
        reader.names[each]: _set_text(each, over.get(each, over.get(each.name)), reader)
        for each in symbols + in_sets
    }
    hypotheses = []
    while isinstance(inequality, sympy.Implies):
        hypotheses.append(reader.read(inequality.args[0]))
        inequality = inequality.args[1]
    body = show(reader.read(inequality))
    where = f" where {show(op('and', *hypotheses))}" if hypotheses else ""
    binders = _in_order(domains, [reader.names[each] for each in symbols])
    return f"forall {', '.join(binders)}{where}: {body}" if binders else body


def _symbols_of(given: Any) -> list[Any]:
    """Those in a set of `over`."""
    parts = given if isinstance(given, tuple | list) else [given]
    return [each for part in parts for each in sympy.ordered(getattr(part, "free_symbols", ()))]


def _in_order(domains: dict[str, str], names: list[str]) -> list[str]:
    """The binders of these names, each after those that its set needs."""
    ordered: dict[str, str] = {}

    def bind(name: str, waiting: tuple[str, ...]) -> None:
        if name in waiting:
            raise InputError(f"in over, the set of {name} depends on {name} itself")
        for other in re.findall(r"\b[A-Za-z]\w*", domains[name]):
            if other in domains:
                bind(other, (*waiting, name))
        ordered.setdefault(name, f"{name} in {domains[name]}")

    for name in names:
        bind(name, ())
    return list(ordered.values())


def _set_text(symbol: Any, given: Any, reader: "_Reader") -> str:
    if isinstance(given, str):
        return given
    if isinstance(given, tuple | list) and len(given) == 2:
        low, high = (_end_text(end, reader) for end in given)
        return f"{'(' if low == '-inf' else '['}{low}, {high}{')' if high == 'inf' else ']'}"
    return show(reader.read(_assumed_set(symbol) if given is None else _exact(given)))


def _assumed_set(symbol: Any) -> Any:
    if symbol.is_integer and symbol.is_nonnegative:
        return sympy.Range(1 if symbol.is_positive else 0, sympy.oo)
    if symbol.is_integer:
        raise InputError(f"give the integers that {symbol} runs over, as range(a, b), in over")
    low = 0 if symbol.is_nonnegative else -sympy.oo
    high = 0 if symbol.is_nonpositive else sympy.oo
    return sympy.Interval(low, high, bool(symbol.is_nonzero), bool(symbol.is_nonzero))


def _end_text(end: Any, reader: "_Reader") -> str:
    if isinstance(end, float) and math.isfinite(end):
        raise FloatError(
            f'over has the float {end!r}, and an exact number is needed; write "{spelling_of(end)}"'
        )
    return end if isinstance(end, str) else show(reader.read(_exact(end)))


def _exact(value: Any) -> Any:
    try:
        return sympy.sympify(value, strict=True)  # strict: text is never run
    except sympy.SympifyError:
        raise InputError(
            f"over cannot hold {shorten(repr(value))}; give a pair of exact numbers, a range, "
            "a sympy Interval, or text such as '[0, 1/2)'"
        ) from None


class _Reader:
    def __init__(self, symbols: list[Any]) -> None:
        self.names: dict[Any, str] = {}
        for symbol in symbols:
            self._name(symbol)

    def _name(self, symbol: Any) -> str:
        """A name that the language allows and that no other symbol has."""
        if symbol not in self.names:
            wanted = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9_]", "", str(symbol)) or "x"
            self.names[symbol] = fresh_name(
                wanted, {*RESERVED, *HEADS.values(), *self.names.values()}
            )
        return self.names[symbol]

    def read(self, part: Any) -> Node:
        if part.is_Float:
            meant = spelling_of(float(part))
            advice = f"sympy.S(2)**{meant[2:]}" if "^" in meant else f"sympy.Rational('{meant}')"
            raise FloatError(
                f"the claim has the float {float(part)!r}, and an exact number is needed; "
                f"write {advice}"
            )
        if part.is_Rational:
            return node(fmpq(part.p, part.q))
        if part.is_Symbol:
            return HOLE if str(part) == ASKED else Name(self._name(part))
        if part in CONSTANTS:
            return CONSTANTS[part]
        if part.is_Add:
            return op("+", *map(self.read, part.as_ordered_terms()))
        if part.is_Mul or part.is_Pow:
            return self._product(part)
        if part.is_Relational:
            return op(part.rel_op, *map(self.read, part.args))
        if part.func == sympy.polygamma and part.args[0] == 0:  # what sympy.digamma becomes
            return op("digamma", self.read(part.args[1]))
        if part.func in HEADS and (part.func != sympy.LambertW or len(part.args) == 1):
            return op(HEADS[part.func], *map(self.read, part.args))
        if part.func == sympy.sign:  # it is 0 at 0, where sgn is 1
            inner = self.read(part.args[0])
            return op("/", minus(op("sgn", inner), op("sgn", op("neg", inner))), 2)
        return self._ranging(part)

    def _product(self, part: Any) -> Node:
        above: list[Node] = []
        below: list[Node] = []
        factors = list(sympy.Mul.make_args(part))
        is_negative = factors[0].is_Rational and factors[0] < 0
        for factor in [-factors[0], *factors[1:]] if is_negative else factors:
            if factor.is_Rational:
                above += [node(factor.p)] * (factor.p != 1)
                below += [node(factor.q)] * (factor.q != 1)
            elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(*factor.args) if factor.is_Pow else self.read(factor))
        top, bottom = (
            op("*", *side) if side[1:] else next(iter(side), node(1)) for side in (above, below)
        )
        quotient = op("/", top, bottom) if below else top
        return op("neg", quotient) if is_negative else quotient

    def _power(self, base: Any, exponent: Any) -> Node:
        if exponent is sympy.S.One:
            return self.read(base)
        if exponent is sympy.S.Half:
            return op("sqrt", self.read(base))
        return op("^", self.read(base), self.read(exponent))

    def _ranging(self, part: Any) -> Node:
        """A set, a sum or an integral."""
        if isinstance(part, sympy.Interval):
            return self._interval(part.start, part.end, part.left_open, part.right_open)
        if isinstance(part, sympy.Range) and part.step == 1 and part.free_symbols:
            return op("..", self.read(part.start), self.read(part.stop - 1))
        if isinstance(part, sympy.Range) and part.step == 1 and not part.is_empty:
            return op("..", self.read(part.inf), self.read(part.sup))
        if isinstance(part, sympy.Sum | sympy.Product | sympy.Integral) and list(
            map(len, part.limits)
        ) == [3]:
            [(variable, low, high)] = part.limits
            # With its ends reversed, sympy's sum or integral changes sign, and ours does not.
            if (high - low).is_nonnegative or high == sympy.oo:
                inner = sympy.Dummy(variable.name)
                name, body = self._name(inner), self.read(part.function.xreplace({variable: inner}))
                if not isinstance(part, sympy.Integral):
                    head = "sum" if isinstance(part, sympy.Sum) else "prod"
                    return Bind(head, name, op("..", self.read(low), self.read(high)), body)
                return Bind("integral", name, self._interval(low, high, True, True), body)
        raise InputError(f"{shorten(str(part))} has no counterpart in the claim language")

    def _interval(self, low: Any, high: Any, left_open: bool, right_open: bool) -> Node:
        head = ("(" if left_open else "[") + (")" if right_open else "]")
        return op(head, self.read(low), self.read(high))
