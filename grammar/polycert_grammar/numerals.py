"""Reading and writing exact numbers. Digits go through FLINT, as `int` refuses long ones."""

import re

from flint import fmpq, fmpz

from polycert_grammar.limits import Limits

_DIGITS = r"[0-9]++(?:_[0-9]++)*+"
_HEX_DIGITS = r"[0-9a-fA-F]++(?:_[0-9a-fA-F]++)*+"
NUMERAL = (
    rf"(?:0[xX]{_HEX_DIGITS}(?:\.{_HEX_DIGITS})?[pP][+-]?{_DIGITS}"
    # A number may start with its point, but not in 1...5, which would be the range up to 0.5.
    rf"|(?:{_DIGITS}(?:\.{_DIGITS})?|(?<![.\w])\.{_DIGITS})(?:[eE][+-]?{_DIGITS})?)"
)


def read_number(spelling: str, limits: Limits) -> fmpq:
    """The value of text that matches NUMERAL."""
    if len(spelling) > limits.literal:
        raise limits.reached("literal")
    if spelling.isdigit():
        return fmpq(fmpz(spelling))
    plain = spelling.lower().replace("_", "")
    is_hex = plain.startswith("0x")
    mantissa, _, power = plain.partition("p" if is_hex else "e")
    exponent = int(fmpz(power.removeprefix("+") or "0"))
    if abs(exponent) > limits.exponent:
        raise limits.reached("exponent")
    whole, _, fraction = mantissa.partition(".")
    if not (whole + fraction).strip("0x"):
        return fmpq(0)  # with no power worked out, as only the size of the value is charged
    if is_hex:
        return int(whole + fraction, 16) * fmpq(2) ** (exponent - 4 * len(fraction))
    return fmpz(whole + fraction) * fmpq(10) ** (exponent - len(fraction))


def _scaled(digits: str, exponent: int) -> str:
    """Write digits * 10^exponent, with an `e` only where that saves many zeros."""
    significant = digits.rstrip("0")
    exponent += len(digits) - len(significant)
    point = len(significant) + exponent
    if 0 <= exponent < 7:
        return significant + "0" * exponent
    if exponent < 0 < point:
        return f"{significant[:point]}.{significant[point:]}"
    if -4 < point <= 0:
        return f"0.{'0' * -point}{significant}"
    return re.sub(r"\.$", "", f"{significant[0]}.{significant[1:]}") + f"e{point - 1}"


def show_number(value: fmpq | fmpz | int) -> str:
    """The exact value in a short spelling: an integer, a fraction, a decimal or a hex number."""
    fraction = str(value := fmpq(value))
    sign, size = "-" * (fraction[0] == "-"), fraction.removeprefix("-")
    if len(size) < 8 or "/" not in size:
        return fraction
    denominator = int(value.q)
    twos = (denominator & -denominator).bit_length() - 1
    spellings = [fraction]
    if denominator == 1 << twos:
        spellings.append(f"{int(value.p):#x}p-{twos}")
        if twos >= 12:  # the decimal has 0.7 more digits for each
            return min(spellings, key=len)
    places = max(twos, denominator.bit_length() // 2)
    shifted = abs(value) * fmpz(10) ** places
    if shifted.q == 1:
        spellings.append(sign + _scaled(str(shifted.p), -places))
    return min(spellings, key=len)


def leading_digits(value: fmpq, digits: int, up: bool) -> tuple[fmpz, int]:
    """Integers m and e with m * 10^e the nonzero `value` rounded up or down to `digits` digits."""
    size = abs(value)
    decade = (size.p.bit_length() - size.q.bit_length()) * 30103 // 100000
    while fmpq(10) ** decade > size:
        decade -= 1
    while fmpq(10) ** (decade + 1) <= size:
        decade += 1
    exponent = decade + 1 - digits
    scaled = value / fmpq(10) ** exponent
    return scaled.ceil() if up else scaled.floor(), exponent


def decimal(value: fmpq | fmpz | int, digits: int = 12, up: bool = False) -> str:
    """`value` rounded towards +inf or -inf, to at most `digits` significant digits."""
    if value == 0:
        return "0"
    mantissa, exponent = leading_digits(fmpq(value), digits, up)
    return "-" * (mantissa < 0) + _scaled(str(abs(mantissa)), exponent)
