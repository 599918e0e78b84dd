"""Sentences with mathematics in them, written once for the terminal, LaTeX and HTML."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq, fmpz

from polycert.latex import escape, latex, numeral
from polycert_checker.numbers import balls
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Name, Node, Number, Op, map_children, node, op

LONGEST_QUOTED = 160  # characters of an expression that a sentence will hold


class Math(NamedTuple):
    plain: str
    tex: str


Text: TypeAlias = list[str | Math]
Real: TypeAlias = arb | fmpq | fmpz | int


def say(template: str, /, **parts: "str | Math | Text | Node | Real") -> Text:
    """Fill each {name}. Between `$` stands mathematics that reads alike in LaTeX and as it is.

    Only the template is scanned, so a string among the parts stays text whatever it holds.
    """
    text: Text = []
    for place, piece in enumerate(re.split(r"(\$[^$]*\$|\{\w+\})", template)):
        if place % 2 == 0:
            text.append(piece)
        elif piece[0] == "$":
            text.append(Math(piece[1:-1], piece[1:-1]))
        elif isinstance(part := parts[piece[1:-1]], list):
            text += part
        elif isinstance(part, Number | Name | Op | Bind):
            text.append(Math(show(part), latex(part)))
        else:
            text.append(part if isinstance(part, str | Math) else number(part))
    return text


def joined(texts: Sequence[Text], separator: str = " ") -> Text:
    return [part for text in texts if text for part in (separator, *text)][1:]


def listed(texts: Sequence[Text]) -> Text:
    """A, B, and C."""
    return joined([joined(texts[:-1], ", "), *texts[-1:]], ", and ")


def equation(variable: str, value: Real) -> Math:
    """x = value, in one piece, so that no line breaks in it."""
    plain, tex = number(value)
    return Math(f"{variable} = {plain}", f"{latex(Name(variable))} = {tex}")


def number(value: Real, digits: int = 6) -> Math:
    """Exact if that is short, and else to the nearest `digits` digits."""
    if isinstance(value, int | fmpz | fmpq):
        value = fmpq(value)
        if value.height_bits() <= (50 if value.q == 1 else 10):
            return Math(str(value), str(value))
    mantissa, e, exponent = balls.show(arb_of(value), digits).partition("e")
    if not re.fullmatch(r"-?[0-9.]+", mantissa):
        return Math("(out of range)", r"\text{(out of range)}")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    if len(exponent) == 2 and -3 <= int(exponent) <= 5:
        mantissa, e, exponent = f"{Decimal(mantissa + e + exponent):f}", "", ""
    spelling = mantissa + e + exponent.removeprefix("+") if mantissa.strip("-0") else "0"
    return Math(spelling, numeral(spelling))


def arb_of(value: Real) -> arb:
    with balls.precision(256):
        return balls.ball(value).mid()


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'s' * (amount != 1)}"


def is_short(tree: Node) -> bool:
    return len(show(tree)) <= LONGEST_QUOTED


def tidied(tree: Node) -> Node:
    """Without the zeros, ones and double signs that a rule leaves in a side claim."""
    match tree := map_children(tree, tidied):
        case Op("+" | "*" as head, parts):
            unit = node(int(head == "*"))
            kept = [part for part in parts if part != unit] or [unit]
            return op(head, *kept) if kept[1:] else kept[0]
        case Op("neg", (Op("neg", (inner,)),)):
            return inner
        case Op("/", (top, bottom)) if bottom == node(1):
            return top
    return tree


def brief(tree: Node) -> Node | str:
    return tidied(tree) if is_short(tree) else "the expression in the certificate"


def as_plain(text: Text) -> str:
    return "".join(part if isinstance(part, str) else part.plain for part in text)


def as_latex(text: Text) -> str:
    """Brackets have a fixed size, as TeX breaks no line inside one that stretches."""
    tex = "".join(escape(part) if isinstance(part, str) else f"${part.tex}$" for part in text)
    return re.sub(r"\\(?:(l)eft|(r)ight)\b", r"\\big\1\2", tex)
