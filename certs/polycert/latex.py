"""Syntax trees as LaTeX, exactly as stated. It needs amsmath and amssymb, or MathJax or KaTeX."""

import re
from itertools import pairwise

from polycert_checker.numbers.functions import TABLE
from polycert_grammar.numerals import show_number
from polycert_grammar.printer import distinctly_named, quantifier_group
from polycert_grammar.tree import (
    DRAWS,
    INTERVALS,
    MODELS,
    REALS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    draws,
)

__all__ = ["escape", "latex", "numeral"]

# OPEN is a sum, sup or integral, which would swallow whatever came after it.
QUANTIFIER, OR, AND, NOT, RELATION, SUM, OPEN, SIGNED, PRODUCT, POWER, ATOM = range(11)
RELATIONS = {"<=": r"\le", "<": "<", ">=": r"\ge", ">": ">", "==": "=", "!=": r"\ne", "in": r"\in"}
CONSTANTS = {"pi": r"\pi", "e": r"\mathrm{e}", "inf": r"\infty", "?": r"{?}"}
GREEK = re.compile(
    "alpha|beta|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|chi|psi"
    "|omega|Delta|Theta|Lambda|Xi|Phi|Psi|Omega"
)
FUNCTION_NAMES = {
    **{name: function.latex for name, function in TABLE.items() if function.latex},
    "binom": r"\operatorname{Binomial}",
    "poisson": r"\operatorname{Poisson}",
    "hypergeom": r"\operatorname{Hypergeometric}",
    "chi2": r"\chi^{2}",
}
OVER_DRAWS = {"E": r"\mathbb{E}", "Pr": r"\Pr", "law": r"\operatorname{Law}"}
FENCES = {
    "abs": (r"\lvert", r"\rvert"),
    "norm": (r"\lVert", r"\rVert"),
    "floor": (r"\lfloor", r"\rfloor"),
    "ceil": (r"\lceil", r"\rceil"),
}
ESCAPES = {
    **{special: f"\\{special}" for special in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
TALL = re.compile(r"\\(frac|binom|sum|int|left)(?![a-z])")


def escape(text: str) -> str:
    """Text that stays text in a LaTeX document, outside mathematics."""
    return "".join(ESCAPES.get(character, character) for character in text)


def numeral(spelling: str) -> str:
    """A number as the printer spells it, such as `-1.5e-9`, `1_000` or `2/3`."""
    return _numeral(spelling, False)[0]


def latex(tree: Node) -> str:
    """The mathematics of a claim or an expression, without the surrounding `$`."""
    return _show(distinctly_named(tree), QUANTIFIER)


def _show(tree: Node, level: int, flat: bool = False) -> str:
    text, own = _leveled(tree, flat)
    return text if own >= level else _fenced("(", text, ")")


def _leveled(tree: Node, flat: bool) -> tuple[str, int]:
    """The text, and how tightly it binds. `flat` writes a/b on one line, as in an exponent."""
    if isinstance(tree, Name):
        return _name(tree.id), ATOM
    if isinstance(tree, Number):
        return _numeral(tree.spelling or show_number(tree.value), flat)
    return _binder(tree) if isinstance(tree, Bind) else _operation(tree, flat)


def _fenced(left: str, text: str, right: str) -> str:
    if TALL.search(text):
        return rf"\left{left} {text} \right{right}"
    return f"{left} {text} {right}" if left[-1].isalpha() else left + text + right


def _name(name: str) -> str:
    stem, _, index = name.partition("_")
    if index.isalnum():
        return f"{_name(stem)}_{{{index if index.isdigit() else _name(index)}}}"
    if GREEK.fullmatch(name):
        return f"\\{name}"
    return name if len(name) == 1 else rf"\mathit{{{escape(name)}}}"


def _numeral(spelling: str, flat: bool) -> tuple[str, int]:
    if spelling.startswith("-"):
        return "-" + _numeral(spelling[1:], flat)[0], SIGNED
    if "/" in spelling:
        fraction = r"\frac{{{}}}{{{}}}".format(*spelling.split("/"))
        return (spelling, SIGNED) if flat else (fraction, POWER)
    if spelling[:2].lower() == "0x":
        return rf"\texttt{{{spelling.replace('_', '')}}}", ATOM
    mantissa, _, exponent = spelling.lower().replace("_", r"\,").partition("e")
    if not exponent:
        return mantissa, ATOM
    power = f"10^{{{exponent.removeprefix('+')}}}"
    return (power, POWER) if mantissa == "1" else (rf"{mantissa} \cdot {power}", PRODUCT)


def _binding(tree: Bind) -> str:
    variable, domain = _name(tree.variable), _show(tree.domain, QUANTIFIER, flat=True)
    drawn = tree.head in DRAWS or (isinstance(tree.domain, Op) and tree.domain.head in MODELS)
    return rf"{variable} \sim {domain}" if drawn else rf"{variable} \in {domain}"


def _binder(tree: Bind) -> tuple[str, int]:
    variable, binding = _name(tree.variable), _binding(tree)
    match tree.head, tree.domain:
        case "forall" | "exists", _:
            group, hypotheses, body = quantifier_group(tree)
            where = r" \text{ where } " * bool(hypotheses) + r",\ ".join(map(latex, hypotheses))
            bindings = r",\ ".join(map(_binding, group))
            return rf"\{tree.head}\, {bindings}{where} \colon\; {latex(body)}", QUANTIFIER
        case "E" | "Pr" | "law", _:
            laws, inner = draws(tree)
            drawn = r",\ ".join(_binding(Bind("E", *each, inner)) for each in laws.items())
            opening, closing = "()" if tree.head == "law" else "[]"
            enclosed = _fenced(opening, latex(inner), closing)
            return f"{OVER_DRAWS[tree.head]}_{{{drawn}}}{enclosed}", POWER
        case "sum" | "prod", Op("..", (first, last)):
            start = rf"\{tree.head}_{{{variable} = {_script(first)}}}^{{{_script(last)}}}"
        case "integral", _:
            integrand = _show(tree.body, PRODUCT)
            return rf"\int_{{{_script(tree.domain)}}} {integrand} \,\mathrm{{d}}{variable}", OPEN
        case _:
            start = rf"\{tree.head}_{{{binding}}}"
    return f"{start} {_show(tree.body, PRODUCT)}", OPEN


def _script(tree: Node) -> str:
    return _show(tree, QUANTIFIER, flat=True)


def _sum(terms: tuple[Node, ...], flat: bool) -> str:
    text = _show(terms[0], SIGNED, flat)
    for place, term in enumerate(terms[1:], 2):
        sign = "+"
        if isinstance(term, Op) and term.head == "neg":
            sign, term = "-", term.args[0]
        shown, own = _leveled(term, flat)
        bare = own >= (OPEN if place == len(terms) else SIGNED) and not shown.startswith("-")
        text += f" {sign} {shown if bare else _fenced('(', shown, ')')}"
    return text


def _product(factors: tuple[Node, ...], flat: bool) -> tuple[str, int]:
    text, level = _leveled(factors[0], flat)
    if level < PRODUCT and not (level == SIGNED and text.startswith("-") and "/" not in text):
        text, level = _fenced("(", text, ")"), PRODUCT
    for place, factor in enumerate(factors[1:], 2):
        shown, own = _leveled(factor, flat)
        if own == OPEN and place == len(factors):
            level = OPEN
        elif own < PRODUCT:
            shown = _fenced("(", shown, ")")
        is_coefficient = text.isdigit() and re.match(r"[A-Za-z]", shown)
        text += shown if is_coefficient else rf" \cdot {shown}"
    return text, min(level, PRODUCT)


def _chain(parts: tuple[Node, ...]) -> str | None:
    """a <= b and b < c as a <= b < c."""
    links = [part for part in parts if isinstance(part, Op) and part.head in ("<=", "<", ">=", ">")]
    if len(links) < len(parts) or any(
        left.args[1] != right.args[0] or left.head[0] != right.head[0]
        for left, right in pairwise(links)
    ):
        return None
    rest = [f"{RELATIONS[link.head]} {_show(link.args[1], SUM)}" for link in links[1:]]
    return " ".join([latex(links[0]), *rest])


def _operation(tree: Op, flat: bool) -> tuple[str, int]:
    match tree.head, tree.args:
        case "+", terms:
            return _sum(terms, flat), SUM
        case "*", factors:
            return _product(factors, flat)
        case "/", (top, bottom) if flat:
            return f"{_show(top, SIGNED, flat)}/{_show(bottom, POWER, flat)}", SIGNED
        case "/", (top, bottom):
            return rf"\frac{{{latex(top)}}}{{{latex(bottom)}}}", POWER
        case "%", (left, right):
            return rf"{_show(left, POWER)} \bmod {_show(right, POWER)}", SUM
        case "neg", (inner,):
            return f"-{_show(inner, PRODUCT, flat)}", SIGNED
        case "^", (base, exponent):
            return f"{_show(base, ATOM, flat)}^{{{_script(exponent)}}}", POWER
        case "factorial", (inner,):
            return f"{_show(inner, ATOM, flat)}!", POWER
        case head, (left, right) if head in RELATIONS:
            return f"{_show(left, SUM)} {RELATIONS[head]} {_show(right, SUM)}", RELATION
        case "and", parts if chain := _chain(parts):
            return chain, RELATION
        case "and" | "or" as head, parts:
            joined = rf" \text{{ {head} }} ".join([_show(part, NOT) for part in parts])
            return joined, AND if head == "and" else OR
        case "meets", parts:
            return _operation(Op("and", parts), flat)
        case "implies", (hypothesis, body):
            return rf"{_show(hypothesis, NOT)} \Rightarrow {_show(body, NOT)}", QUANTIFIER
        case "not", (inner,):
            return rf"\lnot {_show(inner, ATOM)}", NOT
    return _bracketed(tree, [_show(argument, QUANTIFIER, flat) for argument in tree.args]), ATOM


def _bracketed(tree: Op, texts: list[str]) -> str:
    head, listed = tree.head, ", ".join(texts)
    if head in INTERVALS:
        return r"\mathbb{R}" if tree == REALS else _fenced(head[0], listed, head[1])
    if head in FENCES:
        return _fenced(FENCES[head][0], listed, FENCES[head][1])
    if head in MODELS:
        keys = [key if len(key) == 1 else rf"\mathrm{{{key}}}" for key in MODELS[head]]
        head, listed = head.removesuffix("_biased"), ", ".join(map("{} = {}".format, keys, texts))
    match head:
        case "..":
            return _fenced(r"\{", r", \dots, ".join(texts), r"\}")
        case "uniform":
            return r"\operatorname{Uniform}" + _fenced(r"\{", r", \dots, ".join(texts), r"\}")
        case "table":
            entries = map(r"{} \colon {}".format, texts[::2], texts[1::2])
            return _fenced(r"\{", r",\ ".join(entries), r"\}")
        case "iid_sum":
            term = texts[1] if isinstance(tree.args[1], Op) else _fenced("(", texts[1], ")")
            return rf"{{{term}}}^{{* {_show(tree.args[0], POWER, flat=True)}}}"
        case "union":
            return r" \cup ".join(texts)
        case "space":
            return rf"\mathbb{{R}}^{{{listed}}}"
        case "poly":
            return rf"\mathcal{{P}}_{{{listed}}}" if texts else r"\mathcal{P}"
        case "normal":
            return r"\mathcal{N}(0, 1)"
        case "copies":
            return rf"{texts[0]}^{{\otimes {_show(tree.args[1], POWER, flat=True)}}}"
        case "P":
            return r"\Pr" + _fenced("[", listed, "]")
        case "mean":
            return r"\mathbb{E}" + _fenced("[", listed, "]")
        case "index":
            return texts[0] + _fenced("[", texts[1], "]")
        case "apply" | "derivative":
            return texts[0] + "'" * (head == "derivative") + _fenced("(", texts[1], ")")
        case "sqrt":
            return rf"\sqrt{{{listed}}}"
        case "binomial":
            return rf"\binom{{{texts[0]}}}{{{texts[1]}}}"
    if head in CONSTANTS:
        return CONSTANTS[head]
    name = FUNCTION_NAMES.get(head, rf"\operatorname{{{escape(head)}}}")
    return name + _fenced("(", listed, ")")
