"""The sign of a constant, which may be 0 because its functions have exact values."""

from collections.abc import Iterator

from polycert.coq.protocol import NotExported, Script, focused
from polycert.coq.reals import cells
from polycert.coq.reals.cells import BITS, value_of
from polycert.coq.reals.fractions import Fraction, are_equal, atoms, numeral
from polycert.coq.statements import term
from polycert.numerics.rounding import ball_exponent
from polycert.search import has_head
from polycert_checker.messages import brief
from polycert_checker.numbers import exact, patterns
from polycert_grammar.tree import Node, Op, minus, node, op, replace, walk

# A function's arguments and values, with the lemmas of Coq's standard library.
VALUES = {
    "exp": [("0", "1", "exp_0")],
    "log": [("1", "0", "ln_1")],
    "sin": [("0", "0", "sin_0"), ("pi/2", "1", "sin_PI2"), ("pi", "0", "sin_PI")],
    "cos": [("0", "1", "cos_0"), ("pi/2", "0", "cos_PI2"), ("pi", "-1", "cos_PI")],
    "atan": [("0", "0", "atan_0"), ("1", "pi/4", "atan_1")],
}
INVERSES = {"exp": ("log", "exp_ln"), "log": ("exp", "ln_exp")}


def bracketed(tree: Node) -> Node:
    """Wherever this is put, it prints as one subterm, as Coq's substitution would leave it."""
    return op("+", tree)


def _values(head: str, argument: Node) -> Iterator[tuple[Node, Node, str]]:
    for point, value, lemma in VALUES.get(head, ()):
        yield patterns.expression(point), patterns.expression(value), lemma
    for atom in atoms(argument):
        if head in INVERSES and isinstance(atom, Op) and atom.head == INVERSES[head][0]:
            yield atom, atom.args[0], INVERSES[head][1]
    if (number := numeral(Fraction(argument).written())) is None:
        return
    if head == "sqrt" and (root := exact.rational(op("sqrt", number))) is not None:
        yield op("*", root, root), node(root), "sqrt_square"
    if head == "exp" and number < 0:
        yield op("neg", bracketed(node(-number))), op("^", op("exp", -number), -1), "exp_opposite"
    if head == "log" and number > 0 and number.q > 1:
        top, bottom = node(number.p), node(number.q)
        yield op("/", top, bottom), minus(op("log", top), op("log", bottom)), "Rcomplements.ln_div"
    elif head == "log" and 1 < number < 2**64 and (prime := number.p.factor()[0][0]) < number:
        parts = node(prime), node(number / prime)
        yield op("*", *parts), op("+", *(op("log", each) for each in parts)), "ln_mult"


def _exact(call: Op) -> tuple[Node, Script] | None:
    """A simpler form of a function's value, and a proof that it equals the call."""
    [argument] = call.args
    for point, value, lemma in _values(call.head, argument):
        if are_equal(argument, point):
            known = f"transitivity {term(op(call.head, point))}."
            return value, [known, f"{{ symmetry. apply {lemma}; nonzero. }}", "f_equal; algebra."]
    if call.head == "exp" and has_head(argument, "log"):
        for number in cells.short_rationals(value_of(call)):
            if number > 0 and 0 in value_of(gap := minus(argument, op("log", number))):
                return node(number), ["apply exp_is; [lra|].", *_zero(gap)]
    return None


def _zero(tree: Node) -> Script:
    """Closes `tree = 0`, by replacing one function after another."""
    script = []
    for call in [x for x in walk(tree) if isinstance(x, Op) and x.head in (*VALUES, "sqrt")]:
        number = numeral(call.args[0])  # exp(1*1) and exp(1) must be one atom
        if number is not None and (plain := op(call.head, number)) != call:
            script.append(f"try replace {term(call)} with {term(plain)} by (f_equal; algebra).")
            tree = replace(tree, call, plain)
    while not Fraction(tree).top.is_zero():
        parts = reversed([*walk(tree)])
        calls = (x for x in parts if isinstance(x, Op) and x.head in (*VALUES, "sqrt"))
        for call in sorted(calls, key=lambda x: x.head == "exp"):  # a logarithm may undo it
            if found := _exact(call):
                script += [
                    f"replace {term(call)} with {term(found[0])}.",
                    "2: " + focused(found[1])[0],
                ]
                tree = replace(tree, call, bracketed(found[0]))
                break
        else:
            raise NotExported(f"no proof is exported that {brief(tree, 80)} is 0")
    return [*script, "algebra."]


def positive(tree: Node, strict: bool) -> Script:
    """Closes `0 < tree` or `0 <= tree`."""
    if (value := value_of(tree)) > 0:
        lost = max(0, BITS + ball_exponent(value.rad() / value.mid()))
        return [f"interval with (i_prec {lost + 100})."]
    if strict or not (value.is_finite() and 0 in value):
        raise NotExported(f"{brief(tree, 80)} is not seen to be positive")
    return ["apply Req_le, eq_sym.", *_zero(tree)]
