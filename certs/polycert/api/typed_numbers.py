"""Numbers and ranges as people type them."""

import numbers
import re
from collections.abc import Iterable, Mapping
from itertools import islice

from flint import fmpq, fmpz

from polycert.errors import InputError
from polycert.exact import float_error
from polycert.numerics.rounding import approximate
from polycert_checker.errors import Rejected
from polycert_checker.numbers import exact
from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.numerals import decimal, show_number
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import HOLE, Node, Number, free_names, node, op, substitute, walk

MOST_VALUES = 2000
EXAMPLES = "write a number as 1000, 1e6, 2^-64, 1/3 or 1_000"
COMMA = "write a decimal with a point (0.5), group digits with _ (1_000), and list with spaces"
GROUPED = re.compile(r"[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?")
RANGE = re.compile(r"(?P<first>[^:]+?)\.\.(?P<last>[^:]+)(:\s*(?P<times>[x*])?(?P<step>.+))?")


def tidy(value: fmpq) -> Node:
    """A rational in the spelling that a person would choose."""
    if value < 0:
        return op("neg", tidy(-value))
    whole = value.p * value.q
    if (value.p == 1 or value.q == 1) and whole > 2**12 and whole & (whole - 1) == 0:
        power = whole.bit_length() - 1
        return op("^", 2, power if value > 1 else op("neg", power))
    short = decimal(value)
    if len(short) <= len(show_number(value)) + 1 and short == decimal(value, up=True):
        return Number(value, short)
    return node(value)


def number(name: str, given: object, names: Mapping[str, Node]) -> Node:
    """One number, which may use `names`. `name` is the argument's, for messages."""
    if isinstance(given, fmpq | fmpz):
        return tidy(fmpq(given))
    if isinstance(given, numbers.Rational) and not isinstance(given, bool):
        return tidy(fmpq(int(given.numerator), int(given.denominator)))
    if isinstance(given, numbers.Real) and not isinstance(given, bool):
        raise float_error(name, float(given))
    if getattr(given, "is_number", False):
        from polycert.symbolic import text_of

        given = text_of(given)
    if not isinstance(given, str):
        kind = type(given).__name__
        raise InputError(f"{name} must be an int, a Fraction or text, not a {kind}")
    text, said = given.strip().replace("−", "-"), f"{name} {shorten(given)!r}"
    text = re.sub(r"(?<![\w.])\.(?=[0-9])", "0.", text)
    if re.fullmatch(r"[^(]*,.*", text):
        raise InputError(f"{said} has a comma; {COMMA}")
    try:
        tree = parse_expression(text.removesuffix("%"), *names)
        tree = op("/", tree, 100) if text.endswith("%") else tree
        if "#" in text or HOLE in walk(tree):
            raise Malformed("it has more than a number")
        for variable, value in names.items():
            tree = substitute(tree, variable, value)
        if not free_names(tree):
            approximate(tree)
    except (Malformed, Rejected) as error:
        cause = str(error).partition(";")[0]
        raise InputError(f"{said} cannot be read: {cause}; {EXAMPLES}") from None
    return tree


def values(name: str, given: object) -> list[object] | None:
    """The values of a list or a range; None for one value."""
    if isinstance(given, str):
        if found := RANGE.fullmatch(given.strip()):
            return _range(name, found)
        is_list = given.count(",") > 1 and "(" not in given and not GROUPED.fullmatch(given)
        return list(given.split(",")) if is_list else None
    if not isinstance(given, Iterable):
        return None
    found_values: list[object] = []
    for item in islice(given, MOST_VALUES + 1):
        if isinstance(item, str) and re.fullmatch(r"0[0-9]{2}", item):
            raise InputError(f"{name} has a space among its digits; group them with _ (1_000)")
        if isinstance(item, Iterable) and (not isinstance(item, str) or item.strip()[:1] in "[?"):
            raise InputError(f"each value of {name} must be one number")
        found_values += values(name, item) or [item]
    if not 1 <= len(found_values) <= MOST_VALUES:
        raise InputError(f"{name} must have from 1 to {MOST_VALUES} values")
    return found_values


def _range(name: str, found: re.Match[str]) -> list[object]:
    """FIRST..LAST, by 1, by :STEP, or by the factor :xSTEP, upwards or downwards."""
    texts = found["first"], found["last"], found["step"] or "1"
    first, last, step = (exact.rational(number(name, text, {})) for text in texts)
    if first is None or last is None or step is None:
        raise InputError(f"the ends and the step of {name} must be rational")
    if found["times"] and (min(first, last, step) <= 0 or step == 1):
        raise InputError(f"{name} needs ends above 0, and a factor above 0 that is not 1")
    if step == 0:
        raise InputError(f"the step of {name} must not be 0")
    if found["times"]:
        step = step if (step > 1) == (first < last) else 1 / step
    else:
        step = abs(step) if first < last else -abs(step)
        if not found["step"] and 0 < abs(last - first) < 1:
            raise InputError(f"{name} needs a step, as in 0.1..0.5:0.1 or 2^-10..2^-40:x1024")
    reached: list[object] = []
    value = first
    while min(first, last) <= value <= max(first, last):
        if len(reached) == MOST_VALUES:
            raise InputError(
                f"{name} has over {MOST_VALUES} values; give a step, as in 0..9000:100, "
                "or a factor, as in 2^10..2^30:x2"
            )
        reached.append(value)
        value = value * step if found["times"] else value + step
    return reached


def ends(name: str, given: object) -> list[object]:
    """One value, or the two ends of a range in which it lies: A..B, [A, B] or a pair."""
    if isinstance(given, str):
        found = re.fullmatch(r"([^:]+?)\.\.([^:]+)|\[(.+),(.+)\]", given.strip())
        return [end for end in found.groups() if end] if found else [given]
    if isinstance(given, tuple) and len(given) != 2:
        raise InputError(f"a tuple for {name} is the two ends of the range in which it lies")
    return list(given) if isinstance(given, tuple) else [given]
