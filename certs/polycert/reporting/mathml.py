"""The LaTeX that `polycert.latex` writes, as MathML that a browser shows without a script."""

import re
from html import escape, unescape

from polycert.latex import GREEK

TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[0-9]+(?:\.[0-9]+)?|.", re.DOTALL)
SYMBOLS = {r"\infty": "∞", r"\dots": "…", r"\forall": "∀", r"\exists": "∃", r"\lnot": "¬"}
RELATIONS = {r"\le": "≤", r"\ge": "≥", r"\ne": "≠", "<": "&lt;", ">": "&gt;", "=": "="}
OPERATORS = {
    **RELATIONS,
    r"\in": "∈",
    r"\sim": "∼",
    r"\cup": "∪",
    r"\cdot": "⋅",
    r"\bmod": "mod",
    "/": "/",
    "+": "+",
    "-": "−",
}
OPENING = {"(": "(", "[": "[", r"\{": "{", r"\lvert": "|", r"\lVert": "‖"}
OPENING |= {r"\lfloor": "⌊", r"\lceil": "⌈"}
FENCES = {**OPENING, ")": ")", "]": "]", r"\}": "}", r"\rvert": "|", r"\rVert": "‖", "|": "|"}
FENCES |= {r"\rfloor": "⌋", r"\rceil": "⌉"}
FIXED = {
    r"\,": '<mspace width=".17em"/>',
    r"\;": '<mspace width=".3em"/>',
    r"\colon": '<mo lspace=".1em" rspace=".1em">:</mo>',
    r"\otimes": "<mi>⊗</mi>",
    r"\sum": "<mo>∑</mo>",
    r"\prod": "<mo>∏</mo>",
    r"\int": "<mo>∫</mo>",
    r"\sup": '<mo movablelimits="true" lspace="0" rspace=".2em">sup</mo>',
    ",": "<mo>,</mo>",
    "'": "<mi>′</mi>",
}
STYLED = {"R": "ℝ", "E": "𝔼", "P": "𝒫", "N": "𝒩"}
WORDS = (r"\mathrm", r"\mathit", r"\operatorname", r"\texttt", r"\text", r"\mathbb", r"\mathcal")
BREAKS = (*RELATIONS, "+", "-", r"\cdot", r"\text")  # a line may break before these


UNBROKEN = 40  # characters of LaTeX that stay on one line


class _Reader:
    def __init__(self, tex: str) -> None:
        self._tokens = TOKEN.findall(tex)[::-1]
        self._previous = ""

    def _peek(self) -> str:
        while self._tokens[-1:] == [" "]:
            self._tokens.pop()
        return self._tokens[-1] if self._tokens else ""

    def _take(self) -> str:
        return self._tokens.pop() if self._peek() else ""

    def items(self, *ends: str) -> list[tuple[str, str]]:
        """The first token and the markup of each item, up to one of the `ends`."""
        found, self._previous = [], ""
        while (token := self._peek()) not in ("", *ends):
            found.append((token, self._scripted()))
            self._previous = token
        return found

    def _row(self, end: str) -> str:
        inside = "".join(markup for _, markup in self.items(end))
        self._take()
        return inside

    def _scripted(self) -> str:
        stacked, base, scripts = self._peek() in (r"\sum", r"\prod", r"\sup"), self._atom(), {}
        while self._peek() in ("_", "^"):
            side = self._take()
            scripts[side] = self._atom()
        if not scripts:
            return base
        names = ("under", "over") if stacked else ("sub", "sup")
        tag = "m" + "".join(name for name, side in zip(names, "_^", strict=True) if side in scripts)
        return f"<{tag}>{base}{scripts.get('_', '')}{scripts.get('^', '')}</{tag}>"

    def _word(self, command: str) -> str:
        letters = []
        self._take()
        while (token := self._tokens.pop()) != "}":
            letters.append(token.removeprefix("\\"))
        word = escape("".join(letters))
        if command in (r"\mathbb", r"\mathcal"):
            return f"<mi>{STYLED[word]}</mi>"
        if command == r"\text":
            return f"<mtext>{word.replace(' ', chr(0xA0))}</mtext>"
        return f'<mi mathvariant="normal">{word}</mi>'

    def _atom(self) -> str:
        match token := self._take():
            case "{":
                return f"<mrow>{self._row('}')}</mrow>"
            case r"\frac":
                return f"<mfrac>{self._atom()}{self._atom()}</mfrac>"
            case r"\binom":
                return _fenced(
                    "(", f'<mfrac linethickness="0">{self._atom()}{self._atom()}</mfrac>', ")"
                )
            case r"\sqrt":
                return f"<msqrt>{self._atom()}</msqrt>"
            case r"\left":
                return _fenced(FENCES[self._take()], self._row(r"\right"), FENCES[self._take()])
            case _ if token in WORDS:
                return self._word(token)
            case _ if token in FENCES:
                return f'<mo stretchy="false" lspace="0" rspace="0">{FENCES[token]}</mo>'
            case "-" if self._previous in ("", ",", r"\;", *OPERATORS, *OPENING):
                return "<mi>−</mi>"
            case "/":
                return "<mi>/</mi>"
            case _ if token in OPERATORS:
                return f'<mo form="infix">{OPERATORS[token]}</mo>'
            case _ if token[0].isdigit():
                return f"<mn>{token}</mn>"
        return FIXED.get(token) or f"<mi>{SYMBOLS.get(token) or _letter(token)}</mi>"


def _letter(token: str) -> str:
    name = token.removeprefix("\\")
    is_greek = GREEK.fullmatch(name) or name in ("pi", "Gamma")
    return unescape(f"&{name};") if is_greek else escape(name)


def _fenced(left: str, inside: str, right: str) -> str:
    opening, closing = (f'<mo lspace="0" rspace="0">{fence}</mo>' for fence in (left, right))
    return f"<mrow>{opening}{inside}{closing}</mrow>"


def mathml(tex: str, display: bool = False, stop: str = "") -> str:
    """Browsers do not break a formula, so it comes as several, between which they may.

    A `stop` is punctuation that must stay on the formula's line.
    """
    pieces, depth, previous, is_long = [""], 0, "", len(tex) > UNBROKEN
    for token, markup in _Reader(tex).items():
        is_break = previous == r"\;" or (token in BREAKS and not markup.startswith("<mi>−"))
        if is_break and is_long and depth == 0 and pieces[-1]:
            pieces.append("")
        pieces[-1] += markup
        depth += (token in OPENING) - (token in FENCES and token not in (*OPENING, "|"))
        previous = token
    pieces[-1] += stop and f"<mtext>{escape(stop)}</mtext>"
    opening = '<math displaystyle="true">' if display else "<math>"
    # An operator that begins a formula keeps its spacing only inside a row.
    return "<wbr>".join(f"{opening}<mrow></mrow>{piece}</math>" for piece in pieces)
