"""Text to tokens. What is no token is a STRAY, so that the parser reports the first error."""

import re

from polycert_grammar.advice import describe
from polycert_grammar.automaton import Token, token
from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.limits import Limits
from polycert_grammar.names import KEYWORDS
from polycert_grammar.numerals import NUMERAL

FORMAT = "1"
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

# Control characters, other line separators, bidirectional marks, and halves of surrogate pairs.
_FORBIDDEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_TOKEN = re.compile(
    r"(?:[ \t\n]++|#[^\n]*+)*+"
    rf"(?:(?P<NAME>[A-Za-z]\w*+)|(?P<NUMBER>(?>{NUMERAL})(?!\w))|(?P<STRAY>{NUMERAL}\w++)"
    r"|(?P<SYMBOL>[<>=!]=|\*\*|\.\.|.)|\Z)",
    re.ASCII,
)
_ITEM = rf"[ \t\n]*+-?{NUMERAL}(?:/{NUMERAL})?[ \t\n]*+"
_NUMBERS = re.compile(rf"\[(?:{_ITEM}(?:,|(?=\])))++\]")
_OPERAND_ENDS = ("NAME", "NUMBER", "RPAREN", "RBRACKET", "HOLE")
_BEFORE_EQUALS = re.compile(r"[ \t\n]*=(?!=)")


def tokenize(text: str, limits: Limits) -> list[Token]:
    """The tokens of `text`, whose line ends are all `\\n`."""
    if forbidden := _FORBIDDEN.search(text):
        advice = "type a line break in its place" if forbidden[0].isspace() else "delete it"
        reason = f"{describe(forbidden[0])} is not allowed, even in a comment; {advice}"
        raise Malformed(reason, forbidden.start())
    tokens: list[Token] = []
    position, previous, before_that, most = 0, "", "", limits.tokens
    while (found := _TOKEN.match(text, position)) and (kind := found.lastgroup):
        word, position = found[kind], found.end()
        start = position - len(word)
        if kind == "SYMBOL":
            kind = SYMBOLS.get(word, "STRAY")
            if word == "[" and previous in ("=", ",", "[") and (run := _NUMBERS.match(text, start)):
                kind, word, position = "NUMBERS", run[0], run.end()
        elif kind == "NUMBER" and previous == "polycert" and word != FORMAT:
            reason = f"this file is in format {shorten(word)}, and this polycert reads format"
            raise Malformed(f"{reason} {FORMAT}; a newer format needs a newer polycert", start)
        elif word in KEYWORDS:
            names_a_claim = previous == "claim" or (before_that, previous) == ("claim", "=")
            if not names_a_claim and not _BEFORE_EQUALS.match(text, position):
                kind = word.upper()
        elif word == "where" and tokens and tokens[-1].kind in _OPERAND_ENDS:
            kind = "WHERE"  # no name can stand here, so a file may still have one of its own
        tokens.append(token(kind, word, start))
        if len(tokens) > most:
            raise limits.reached("tokens")
        previous, before_that = word, previous
    return tokens
