"""Comparisons without a free variable."""

from contextlib import suppress

from flint import fmpq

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
    # A law is costly to evaluate afresh, so it gets only the first precisions of `constants.sign`.
    precisions = (64, 256) if has_draws else (64, 256, 1024, 4096)
    for digits in 12, 16 if has_draws else 24, 48:
        left, right = (_shown(side, digits, precisions) for side in claim.args)
        if sign == 0 or left != right:
            break
    found = f"{left} {('=', '>', '<')[sign]} {right}"
    if sign not in SIGNS[claim.head]:
        raise Rejected(f"the claim has {claim.head}, but {found}")
    return found


def _shown(side: Node, digits: int, precisions: tuple[int, ...]) -> str:
    text = "a number"
    for bits in precisions:
        with suppress(Undecided, LimitReached), balls.precision(bits):
            value = constants.value(side)
            if isinstance(value, fmpq) or 3 * value.rel_accuracy_bits() >= 10 * digits:
                return balls.show(value, digits)
            text = "about 0" if value.contains(0) else balls.show(value, digits)
    return text
