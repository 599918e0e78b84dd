"""Expressions in one variable, with equal parts shared and polynomials multiplied out."""

from collections.abc import Iterator, Mapping
from functools import cache

from flint import arb, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.formulas import ARITHMETIC
from polycert_checker.numbers import balls, constants, exact, patterns
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.tree import JOINS, Bind, Name, Node, Number, Op, free_names, substitute

_MAX_POWER_DEGREE = 128
_MAX_CONSTANT_BITS = 2**14


class Term:
    """The head is an operation, "variable", "constant", or "error" for some number in [-1, 1]."""

    def __init__(
        self,
        head: str,
        args: "tuple[Term, ...]" = (),
        poly: fmpq_poly | None = None,
        constant: Node | None = None,
    ) -> None:
        self.head, self.args, self.poly, self.constant = head, args, poly, constant
        self._values: dict[int, fmpq | arb] = {}

    def rational(self) -> fmpq | None:
        return self.constant.value if isinstance(self.constant, Number) else None

    def value(self) -> fmpq | arb:
        """A constant's value at the working precision, which shows that it is defined."""
        if isinstance(self.constant, Number):
            return self.constant.value
        if self.constant is None:
            raise Unsupported("a constant is needed here")
        if balls.bits() not in self._values:
            self._values[balls.bits()] = constants.value(self.constant)
        return self._values[balls.bits()]

    def is_linear_in(self, part: "Term") -> bool:
        """Whether this is a*part + b, where a and b are built without `part`."""

        @cache
        def degree(term: Term) -> int:
            limits.spend(1 + len(term.args))
            degrees = [degree(argument) for argument in term.args]
            if term is part or not any(degrees):
                return int(term is part)
            if term.head in ("+", "neg") or (term.head == "/" and degrees[1] == 0):
                return max(degrees)
            return sum(degrees) if term.head == "*" else 2

        return degree(self) < 2

    def parts(self) -> Iterator["Term"]:
        """This term and those in it, once each, but not the insides of polynomials."""
        found, pending = {self}, [self]
        while pending:
            limits.spend(1)
            yield (term := pending.pop())
            for argument in term.args if term.poly is None else ():
                if argument not in found:
                    found.add(argument)
                    pending.append(argument)


class Terms:
    """Makes the terms of one claim, so that those built alike are one object."""

    def __init__(self) -> None:
        self.variable = Term("variable", poly=fmpq_poly([0, 1]))
        self._error = Term("error")
        self._known: dict[object, Term] = {}
        self.heads: set[str] = set()

    def copy(self) -> "Terms":
        """One that starts with these terms, and has yet to pay for their values."""
        twin = Terms()
        twin.variable, twin._known, twin.heads = self.variable, self._known.copy(), set(self.heads)
        for term in self._known.values():
            term._values.clear()
        return twin

    def constant(self, node: Node) -> Term:
        key = (node.value.p, node.value.q) if isinstance(node, Number) else node
        if (term := self._known.get(key)) is None:
            poly = fmpq_poly([node.value]) if isinstance(node, Number) else None
            term = self._known[key] = Term("constant", (), poly, node)
        return term

    def number(self, value: fmpq | int) -> Term:
        return self.constant(Number(fmpq(value)))

    def read(self, node: Node, scope: Mapping[str, Term]) -> Term:
        if isinstance(node, Name) and node.id in scope:
            return scope[node.id]
        if isinstance(node, Op) and node.head in ARITHMETIC:
            return self.make(node.head, *[self.read(argument, scope) for argument in node.args])
        if isinstance(node, Number) or not free_names(node):
            return self.constant(node)
        if isinstance(node, Bind) and (indices := exact.summation_range(node, {})) is not None:
            bodies = (substitute(node.body, node.variable, Number(fmpq(j))) for j in indices)
            join, empty = JOINS[node.head]
            return self.make(join, self.number(empty), *[self.read(body, scope) for body in bodies])
        raise Unsupported("cells need functions of one variable, and sums with rational ends")

    def fill(self, pattern: str, term: Term, theta: int | None = None) -> Term:
        """The pattern, with the arguments of `term` for u and v. By default theta is unknown."""
        error = self._error if theta is None else self.number(theta)
        scope = {"u": term.args[0], "v": term.args[-1], "theta": error}
        return self.read(patterns.expression(pattern), scope)

    def minus(self, left: Term, right: Term) -> Term:
        return left if right.rational() == 0 else self.make("+", left, self.make("neg", right))

    def times(self, *factors: Term) -> Term:
        kept = [factor for factor in factors if factor.rational() != 1] or [factors[0]]
        return self.make("*", *kept) if len(kept) > 1 else kept[0]

    def make(self, head: str, *args: Term) -> Term:
        limits.spend(len(args))
        if (term := self._known.get((head, args))) is None:
            self.heads.add(head)
            term = self._known[head, args] = self._new(head, args)
        return term

    def _new(self, head: str, args: tuple[Term, ...]) -> Term:
        nodes, polys = [], []
        for argument in args:
            if argument.constant is not None:
                nodes.append(argument.constant)
            if argument.poly is not None:
                polys.append(argument.poly)
        if len(nodes) == len(args):
            known = [node.value for node in nodes if isinstance(node, Number)]
            value = (
                exact.apply(head, known, _MAX_CONSTANT_BITS) if len(known) == len(args) else None
            )
            return self.constant(Op(head, tuple(nodes)) if value is None else Number(value))
        if len(polys) < len(args) or (
            head == "^" and polys[0].degree() * polys[1][0] > _MAX_POWER_DEGREE
        ):
            return Term(head, args)
        poly = exact.apply_to_polynomials(head, polys)
        if poly is not None and poly.degree() < 1:
            return self.number(poly[0])
        return Term(head, args, poly)

    def logarithm(self, term: Term) -> Term:
        """Wherever the result is defined, `term` is positive and this is its logarithm."""
        if term.head in TABLE and TABLE[term.head].logarithm:
            return self.fill(TABLE[term.head].logarithm, term)
        if term.head == "*":
            return self.make("+", *map(self.logarithm, term.args))
        if term.head == "/":
            return self.minus(*map(self.logarithm, term.args))
        if term.head == "^":
            return self.make("*", term.args[1], self.logarithm(term.args[0]))
        return self.make("log", term)

    def quotient(self, above: Term, below: Term) -> Term:
        """Wherever the result is defined, it is above/below, taken by logarithms."""
        if above.head in ("+", "neg"):
            return self.make(above.head, *[self.make("/", part, below) for part in above.args])
        return self.make("exp", self.minus(self.logarithm(above), self.logarithm(below)))

    def fraction(self, term: Term, divisors: dict[Term, None]) -> tuple[Term, Term]:
        """A numerator and a positive denominator, wherever none of `divisors` is zero."""
        if term.poly is not None or term.head not in ("+", "*", "/", "neg", "abs"):
            return term, self.number(1)
        (above, below), *others = [self.fraction(part, divisors) for part in term.args]
        for top, bottom in others:
            if term.head == "/":
                divisors[top] = None
                top, bottom = self.times(bottom, self.make("sgn", top)), self.make("abs", top)
            if term.head == "+":
                above = self.make("+", self.times(above, bottom), self.times(top, below))
            else:
                above = self.times(above, top)
            below = self.times(below, bottom)
        return above if others else self.make(term.head, above), below
