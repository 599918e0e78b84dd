"""What an error says. Advice gives an exact equivalent or names each reading: it never guesses."""

import re
import unicodedata
from collections.abc import Iterable

from polycert_grammar.automaton import Automaton, Token
from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.names import DEFINED, KEYWORDS, RESERVED
from polycert_grammar.tree import FUNCTIONS

# Of several things that could come next, these say most.
EXPECTED = {
    "NUMBER": "an expression",
    "NAME": "a name",
    "SIGN": "an operator",
    "RELATION": "a relation such as <=",
    "RPAREN": "`)`",
    "RBRACKET": "`]`",
    "_LBRACE": "`{`",
    "_RBRACE": "`}`",
    "_COMMA": "`,`",
    "_COLON": "`:`",
    "_EQUALS": "`=`",
    "TILDE": "`~`",
    "LPAREN": "`(`",
    "IN": "`in`",
    "CLAIM": "`claim`, `let` or `def`",
}
# What to type, and the characters, LaTeX commands and names of other systems that it replaces.
EQUIVALENTS = {
    "-": "− – — ‐ ‑",
    "*": r"× · ⋅ ∗ \cdot \times",
    "/": r"÷ ⁄ ∕ \div",
    "'": "′ ’ ‘",
    "<=": r"⩽ ≦ \le \leq \leqslant",
    ">=": r"⩾ ≧ \ge \geq \geqslant",
    "!=": r"≠ \ne \neq",
    "~": r"∼ \sim",
    "and": r"∧ \land \wedge",
    "or": r"∨ \lor \vee",
    "not": r"¬ \lnot \neg",
    "forall": "∀",
    "exists": "∃",
    "in": "∈",
    "union": r"∪ \cup",
    "R": "ℝ",
    "pi": "π M_PI",
    "e": "M_E",
    "inf": "∞ infty Infinity INFINITY oo",
    "a/b as (a)/(b)": r"\frac \dfrac \tfrac",
    "the bracket alone": r"\left \right \big \bigl \bigr",
    "a power with ^, as in x^2 or 10^-9": "⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹ ⁻ ⁿ pow powf",
    "2^(...)": "exp2",
    "sqrt(...)": r"√ \sqrt",
    "abs(...)": r"fabs \lvert",
    "min(...)": "fmin",
    "max(...)": "fmax",
    "floor(...)": r"⌊ \lfloor",
    "ceil(...)": r"⌈ \lceil ceiling",
    "gamma(...)": "Γ tgamma",
    "binomial(n, k)": "binom choose comb",
    "sgn(...) if 1 is meant at 0, and (sgn(x) - sgn(-x))/2 if 0 is": "sign",
    "1/cos(...)": "sec",
    "1/sin(...)": "csc",
    "cos(x)/sin(x)": "cot",
    "sum(f, j in a..b)": r"∑ \sum",
    "integral(f, x in [a, b])": r"∫ \int",
    "P[event]": "P Pr ℙ",
    "E[f(x), x ~ normal] for a mean, or e for exp(1)": "E 𝔼",
}
_REPLACEMENTS = {old: new for new, olds in EQUIVALENTS.items() for old in olds.split()}
_FUNCTION = "|".join([*FUNCTIONS, *DEFINED])
_PRODUCT = "write a product with *"
# Patterns for the text around an error, whose place is marked by @. The first that fits is used.
MISTAKES = {
    r"@//|/@/": "a comment starts with #, and a rounded quotient is floor(a/b)",
    r"@/\*|/@\*|\n *%.*@|\n *@%|% *\w+ +@\w": "a comment starts with # and ends with its line",
    r"@;": "between brackets type a comma, as in [0, 1]; statements need no separator",
    r"@([\d.]+)[bB]([+-]\d+|(?<!@0.)\d+)": r"for Sollya's binary exponent write (\1*2^\2)",
    r"@([\d.]+)[dD]([+-]?\d+)": r"for a decimal exponent write \1e\2",
    r"@0[bBoO]\d": "write the number in decimal, or in hex as in 0x10p0",
    r"@0[xX][\da-fA-F_.]++(?![pP])": "a hex number needs its p, as in 0x1.8p-3 or 0x10p0",
    r"@\d*[.eEx][\w.+-]*(?<=\d)[fFlL]\b|@\d+(U?LL?|U)\b": "drop C's suffix, as numbers are exact",
    r"@[\d.]+_": "an underscore needs a digit on both sides",
    r"@[\d.]+x10\^": "write 3*10^5 or 3e5",
    r"\.\.@\.|@\.\.\.|@…|@\\[lc]?dots": "a range is a..b, and a sum is sum(f, j in a..b)",
    r"\b(math|np|numpy|mp|mpmath|sp|sympy|std)@(\.|::)": r"leave out \1\2",
    r"\d@\.(?![.\d])": "a point needs a digit after it, as in 1.0",
    r"\d@,\d": "write a decimal with a point (0.5) and group digits with _ (1_000)",
    r"\b(10|2|e)@[−–]\w": r"type - for a difference, or \1^- if this was an exponent",
    r"\d%\s*@": "write a percentage as a fraction, as in 5/100",
    r"@\|\|": "type or between claims, or norm(x) for the length of a vector",
    r"@\|": "type abs(...) for an absolute value, or a quotient for a conditional probability",
    r"@&": "type and between claims",
    r"[\w)]@!(?!=)": "type factorial(...)",
    r"@!(?!=)": "type not",
    r"@\$": "leave out the $ signs",
    r"\^@\{": "group with round brackets, as in x^(n + 1)",
    r"_@\{": "a name has no braces, as in x_1, and a logarithm to a base is log(x, base)",
    r"\bin *@[\]{]": "an open interval is (a, b), and the integers from a to b are a..b",
    r"<@<|>@>": "a shift is a product or quotient with 2^n; an inequality needs its constant",
    r"@=>|-@>|=@>|@[⇒→⟹]": "`A implies B` is `not A or B`, and `at least` is >=",
    r"\n *@\w+(\(.*\))? *:?=(?!=)": "a definition is `let a = 1` or `def f(x) = x`",
    r"@=|=@[<=]|<@>": "the relations are <=, <, >=, >, == and !=",
    rf"\b({_FUNCTION})\^\S+ *@": r"a power is \1(x)^2, and an inverse has its own name, as asin",
    rf"\b({_FUNCTION}) *@[\w{{]": r"a function needs round brackets, as in \1(x)",
    rf"\b(let|def|forall|exists)\s+@({'|'.join(KEYWORDS)})\b": r"use another name, such as \g<2>1",
    r"[/^] *-?[\w.]* *@[\w(]": f"{_PRODUCT}, and brackets to tell 1/(2*x) from (1/2)*x",
    r"@([\d.]++)([A-Za-z]\w*)": rf"{_PRODUCT}, as in \1*\2",
    r"\d +@\d": f"{_PRODUCT}, and group digits with _ (1_000)",
    r"[\w)]\s*@[A-Za-z\d(]": f"{_PRODUCT}, as in 2*x, and start each claim with `claim NAME:`",
}


def syntax_error(text: str, tokens: list[Token], culprit: Token) -> Malformed:
    offset = culprit.start
    before = [token for token in tokens if token.start < offset]
    if culprit.kind == "STRAY":
        reason = f"unexpected {describe(culprit)}"
    else:
        found = describe(culprit) if culprit else "the end of the file"
        reason = f"expected {_expected(before)}, but found {found}"
    sides = f"\n{text[:offset]}"[-80:], text[offset : offset + 80]
    around = "@".join(side.replace("@", "`") for side in sides)
    advice = _pasted(around) or ("" if before else "a claim starts with `claim NAME:`")
    return Malformed(f"{reason}; {advice}" if advice else reason, offset)


def _expected(before: list[Token]) -> str:
    # Parse again up to the culprit: the failed attempt has already reduced past some choices.
    automaton = Automaton()
    automaton.feed(before)
    possible = set(filter(automaton.accepts, EXPECTED))
    if "NUMBER" in possible:
        possible -= {"NAME", "SIGN"}
    if "NUMBER" in possible or "SIGN" in possible:
        possible -= {"LPAREN", "TILDE", "IN"} if "RELATION" in possible else {"LPAREN"}
    return " or ".join(words for kind, words in EXPECTED.items() if kind in possible)


def _pasted(around: str) -> str:
    for pattern, advice in MISTAKES.items():
        if found := re.search(pattern, around, re.ASCII):
            return found.expand(advice)
    if command := re.search(r"@\\([A-Za-z]+)", around):
        typed = _REPLACEMENTS.get(command[0][1:]) or _equivalent(command[1])
        return f"type {typed}" if typed else "write LaTeX's commands as plain text"
    return _character(around.partition("@")[2][:1])


def _character(character: str) -> str:
    if character.isascii():
        return "a name starts with a letter" if character == "_" else ""
    # A letter in a mathematical font, or a ligature, is what it looks like. A superscript is not.
    if character not in _REPLACEMENTS and unicodedata.category(character) in ("Ll", "Lu"):
        character = unicodedata.normalize("NFKC", character)
    if character in _REPLACEMENTS or character.isascii():
        return f"type {_REPLACEMENTS.get(character, character)}"
    if character.isspace():
        return "type a plain space, or _ between groups of digits"
    if unicodedata.category(character[0]) == "Cf":
        return "it is invisible; type this part again"
    return "write it in ASCII, in which names are letters, digits and _"


def describe(word: str) -> str:
    if word.isascii() and word.isprintable():
        return f"`{shorten(word)}`"
    return f"character U+{ord(word[0]):04X} {unicodedata.name(word[0], '')}".rstrip()


def _equivalent(word: str) -> str:
    if word in _REPLACEMENTS:
        return _REPLACEMENTS[word]
    if re.fullmatch(r"lg|log_\w*|log\d+", word) and word not in (*FUNCTIONS, *DEFINED):
        return "log(x, base)"
    if word.lower() in FUNCTIONS or word.lower() in DEFINED:
        return f"{word.lower()}(...)"
    return word.lower() if word.lower() in (*KEYWORDS, "pi", "inf") else ""


def unknown_name(word: str, own: Iterable[str]) -> str:
    """Only a file's own names are offered for a near miss: erfi is no misspelling of erf."""
    from difflib import get_close_matches  # slow to import, and only errors need it

    digits = re.findall(r"\d+", word)  # x2 is not x1, and may be x^2 from a PDF
    alike = [name for name in sorted(own)[:1000] if re.findall(r"\d+", name) == digits]
    if typed := _equivalent(word):
        advice = f"write {typed}"
    elif word in RESERVED:
        advice = "it is built in, and is not a number"
    elif close := get_close_matches(word[:50], alike, n=1, cutoff=0.75):
        advice = f"did you mean {close[0]}?"
    else:
        advice = "define it first, with let, def or forall"
    return f"`{shorten(word)}` is not defined here; {advice}"
