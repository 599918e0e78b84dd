"""Text to tokens, with advice on what to type in place of a stray character."""

import re
import unicodedata

from lark import Token

from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.limits import Limits
from polycert_grammar.numerals import NUMERAL

FORMAT = "1"
STATEMENTS = ("polycert", "let", "def", "claim", "proof")
KEYWORDS = frozenset((*STATEMENTS, "forall", "exists", "not", "and", "or", "in", "union"))
SYMBOLS = {
    **dict.fromkeys(("<=", "<", ">=", ">", "==", "!=", "≤", "≥"), "RELATION"),
    **dict.fromkeys(("+", "-"), "SIGN"),
    **dict.fromkeys(("*", "/", "%"), "TIMES"),
    **dict.fromkeys(("^", "**"), "_POWER"),
    "(": "LPAREN",
    ")": "RPAREN",
    "[": "LBRACKET",
    "]": "RBRACKET",
    "{": "_LBRACE",
    "}": "_RBRACE",
    ",": "_COMMA",
    ":": "_COLON",
    "=": "_EQUALS",
    "..": "_DOTS",
    "~": "TILDE",
    "'": "_PRIME",
    "?": "HOLE",
}
REPLACEMENTS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("×·⋅∗", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("′’‘", "'"),
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "a power with ^, as in x^2"),
    **dict(zip("⩽⩾≠∼…ℝ", ("<=", ">=", "!=", "~", "..", "R"), strict=True)),
    **dict(zip("π∞∈∪∀∃", ("pi", "inf", "in", "union", "forall", "exists"), strict=True)),
    "√": "sqrt(...)",
    "|": "abs(...) for an absolute value",
    "!": "factorial(...)",
    "&": "and",
    ".": "a digit on both sides of a point, as in 0.5 or 1.0",
    ";": "nothing: statements need no separator",
}

# Control characters, other line separators, bidirectional marks, and halves of surrogate pairs.
_FORBIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_TOKEN = re.compile(
    r"(?:[ \t\n]++|#[^\n]*+)*+"
    rf"(?:(?P<NUMBER>{NUMERAL}\w*+)|(?P<NAME>[A-Za-z]\w*+)"
    r"|(?P<SYMBOL>[<>=!]=|\*\*|\.\.|.)|\Z)",
    re.ASCII,
)
_WHOLE_NUMERAL = re.compile(NUMERAL)
_ITEM = rf"[ \t\n]*+-?{NUMERAL}(?:/{NUMERAL})?[ \t\n]*+"
_NUMBERS = re.compile(rf"\[(?:{_ITEM}(?:,|(?=\])))++\]")
_BEFORE_EQUALS = re.compile(r"[ \t\n]*=(?!=)")


def tokenize(text: str, limits: Limits) -> list[Token]:
    """The tokens of `text`, whose line ends are all `\\n`."""
    if forbidden := _FORBIDDEN.search(text):
        reason = f"{_describe(forbidden[0])} is not allowed, even in a comment; delete it"
        raise Malformed(reason, forbidden.start())
    tokens: list[Token] = []
    position, previous, before_that = 0, "", ""
    while (found := _TOKEN.match(text, position)) and (kind := found.lastgroup):
        word, (start, position) = found[kind], found.span(kind)
        if kind == "NUMBER":
            _check_numeral(word, start, previous)
        elif kind == "NAME":
            names_a_claim = previous == "claim" or (before_that, previous) == ("claim", "=")
            if word in KEYWORDS and not names_a_claim and not _BEFORE_EQUALS.match(text, position):
                kind = word.upper()
        elif word == "[" and previous in ("=", ",", "[") and (bulk := _NUMBERS.match(text, start)):
            kind, word, position = "NUMBERS", bulk[0], bulk.end()
        elif word in SYMBOLS:
            kind = SYMBOLS[word]
        else:
            raise Malformed(f"unexpected {_describe(word)}; {_advice(word)}", start)
        tokens.append(Token(kind, word, start))
        if len(tokens) > limits.tokens:
            raise limits.reached("tokens")
        previous, before_that = word, previous
    return tokens


def _check_numeral(word: str, start: int, previous: str) -> None:
    if previous == "polycert" and word != FORMAT:
        reason = f"this file is in format {shorten(word)}, and this polycert reads format {FORMAT}"
        raise Malformed(f"{reason}; a newer format needs a newer polycert", start)
    numeral = _WHOLE_NUMERAL.match(word)
    if numeral is None or not (rest := word[numeral.end() :]):
        return
    if re.match("0[xX][0-9a-fA-F]", word) and "p" not in numeral[0].lower():
        advice = "a hex number needs its p, as in 0x1.8p-3 or 0x10p0"
    elif rest[0] == "_":
        advice = "an underscore needs a digit on both sides"
    elif rest in ("f", "F", "L") and not numeral[0].isdigit():
        advice = f"drop the suffix {rest}, as numbers are exact"
    else:
        advice = f"write a product with *, as in {shorten(numeral[0])}*{shorten(rest)}"
    raise Malformed(f"{shorten(word)} is not a number; {advice}", start)


def _describe(character: str) -> str:
    if character.isascii() and character.isprintable():
        return f"`{character}`"
    return f"character U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def _advice(character: str) -> str:
    if character in REPLACEMENTS:
        return f"type {REPLACEMENTS[character]}"
    if character.isspace():
        return "type a plain space"
    if character.isalnum() or character == "_":
        return "names are ASCII letters, digits and _, and start with a letter"
    return "delete it, or start a comment with #"
