"""Comparisons without a free variable."""

from contextlib import suppress

from flint import arb, fmpq

from polycert_checker.errors import LimitReached, Rejected, Undecided, Unsupported
from polycert_checker.formulas import SIGNS
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import DRAWS, Bind, Node, Op, minus, walk


def compare(claim: Node, fields: Fields, context: Context) -> str:
    """A relation between two defined numbers holds, by the sign of their difference."""
    if not (isinstance(claim, Op) and claim.head in SIGNS):
        raise Unsupported("the claim must compare two numbers")
    sign = constants.sign(minus(*claim.args))
    has_draws = any(isinstance(part, Bind) and part.head in DRAWS for part in walk(claim))
    for digits in (12, 16, 48) if has_draws else (12, 24, 48):
        left, right = ((_glimpsed if has_draws else _shown)(side, digits) for side in claim.args)
        if sign == 0 or left != right:
            break
    found = f"{left} {('=', '>', '<')[sign]} {right}"
    if sign not in SIGNS[claim.head]:
        raise Rejected(f"the claim has {claim.head}, but {found}")
    return found


def _shown(side: Node, digits: int) -> str:
    value: fmpq | arb
    try:
        with balls.precision(4 * digits + 16):
            value = constants.value(side)
        if isinstance(value, arb) and value.rel_accuracy_bits() < 4 * digits:
            value = constants.enclose(side, 4 * digits)
    except Undecided:
        return "a number"
    return "about 0" if isinstance(value, arb) and value.contains(0) else balls.show(value, digits)


def _glimpsed(side: Node, digits: int) -> str:
    """At the first precisions of `constants.sign`, as a law is costly to evaluate afresh."""
    text = "a number"
    for bits in (64, 256):
        with suppress(Undecided, LimitReached), balls.precision(bits):
            value = constants.value(side)
            if isinstance(value, fmpq) or 3 * value.rel_accuracy_bits() >= 10 * digits:
                return balls.show(value, digits)
            text = "about 0" if value.contains(0) else balls.show(value, digits)
    return text
