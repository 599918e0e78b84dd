"""Syntax trees to text that parses to the same meaning."""

from polycert_grammar.names import UNRESERVED
from polycert_grammar.numerals import decimal, show_number
from polycert_grammar.tree import (
    DRAWS,
    FUNCTIONS,
    INTERVALS,
    MODELS,
    REALS,
    RELATIONS,
    SETS,
    WHERE,
    Bind,
    Name,
    Node,
    Number,
    Op,
    Step,
    Value,
    bound_names,
    draws,
    unshadowed,
)

__all__ = ["decimal", "distinctly_named", "show", "show_number", "show_proof", "show_step"]

QUANTIFIER, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGNED, POWER, ATOM = range(10)
WIDTH = 100


def show(tree: Node, level: int = QUANTIFIER) -> str:
    """The text of `tree`, in parentheses if it binds less tightly than `level`."""
    text = _show(tree, level)
    # A bound variable stands between spaces, and splitting costs less than a walk of the tree.
    return text if UNRESERVED.isdisjoint(text.split()) else _show(distinctly_named(tree), level)


def distinctly_named(tree: Node) -> Node:
    """Rename each bound variable that a reader could take for a built-in, as ln to ln_."""
    return tree if UNRESERVED.isdisjoint(bound_names(tree)) else unshadowed(tree, UNRESERVED)


def _show(tree: Node, level: int = QUANTIFIER) -> str:
    if isinstance(tree, Name):
        return tree.id
    if isinstance(tree, Number):
        text = tree.spelling or show_number(tree.value)
        own = PRODUCT if "/" in text else SIGNED if text.startswith("-") else ATOM
    else:
        text, own = _binder(tree) if isinstance(tree, Bind) else _operation(tree)
    return text if own >= level else f"({text})"


def quantifier_group(tree: Bind) -> tuple[list[Bind], list[Node], Node]:
    """The quantifiers that are written as one list, their hypotheses, and the rest."""
    group, hypotheses, body = [tree], [], tree.body
    while isinstance(body, Bind) and body.head == tree.head and _over_numbers(tree, body):
        group.append(body)
        body = body.body
    while isinstance(body, Op) and body.head == WHERE[tree.head]:
        hypotheses.append(body.args[0])
        body = body.args[1]
    return group, hypotheses, body


def _over_numbers(*binders: Bind) -> bool:
    return all(isinstance(each.domain, Op) and each.domain.head in SETS for each in binders)


def _binding(tree: Bind) -> str:
    drawn = isinstance(tree.domain, Op) and tree.domain.head in MODELS
    return f"{tree.variable} {'~' if drawn else 'in'} {_show(tree.domain)}"


def _binder(tree: Bind) -> tuple[str, int]:
    if tree.head in WHERE:
        group, hypotheses, body = quantifier_group(tree)
        where = " where " * bool(hypotheses) + ", ".join([_show(each, OR) for each in hypotheses])
        return f"{tree.head} {', '.join(map(_binding, group))}{where}: {_show(body)}", QUANTIFIER
    if tree.head not in DRAWS:
        return f"{tree.head}({_show(tree.body)}, {_binding(tree)})", ATOM
    laws, body = draws(tree)
    inside = ", ".join([_show(body), *(f"{name} ~ {_show(law)}" for name, law in laws.items())])
    return f"law({inside})" if tree.head == "law" else f"{tree.head[0]}[{inside}]", ATOM


def _term(term: Node) -> str:
    if isinstance(term, Op) and term.head == "neg":
        return f" - {_show(term.args[0], PRODUCT)}"
    text = _show(term, PRODUCT)
    return f" - {text[1:]}" if text[0] == "-" and isinstance(term, Number) else f" + {text}"


def _operation(tree: Op) -> tuple[str, int]:
    if tree.head in FUNCTIONS:
        return f"{tree.head}({', '.join([_show(each) for each in tree.args])})", ATOM
    match tree.head, tree.args:
        case "+", (first, *rest):
            return _show(first, PRODUCT) + "".join([_term(term) for term in rest]), SUM
        case "*", (first, *rest):
            is_product = isinstance(first, Op) and first.head == "*"
            factors = [_show(first, SIGNED if is_product else PRODUCT)]
            return "*".join(factors + [_show(factor, SIGNED) for factor in rest]), PRODUCT
        case "/" | "%", (left, right):
            symbol = "/" if tree.head == "/" else " % "
            return f"{_show(left, PRODUCT)}{symbol}{_show(right, SIGNED)}", PRODUCT
        case "neg", (inner,):
            return f"-{_show(inner, SIGNED)}", SIGNED
        case "^" | "copies", (base, exponent):
            return f"{_show(base, ATOM)}^{_show(exponent, SIGNED)}", POWER
        case head, (left, right) if head in RELATIONS or head == "in":
            return f"{_show(left, SUM)} {head} {_show(right, SUM)}", RELATION
        case "and" | "or", items:
            own = AND if tree.head == "and" else OR
            return f" {tree.head} ".join([_show(item, own + 1) for item in items]), own
        case "meets", parts:  # apart from its quantifier, as in a side claim
            return _operation(Op("and", parts))
        case "implies", (hypothesis, body):
            return _operation(Op("or", (Op("not", (hypothesis,)), body)))
        case "not", (inner,):
            text = _show(inner)
            if isinstance(inner, Op) and inner.head in ("and", "or"):
                return f"not ({text})", NOT
            quantified = text.replace("not ", "").startswith(("forall ", "exists "))
            return f"not {text}", QUANTIFIER if quantified else NOT
    return _bracketed(tree.head, [_show(argument) for argument in tree.args], tree), ATOM


def _bracketed(head: str, texts: list[str], tree: Op) -> str:
    if head in INTERVALS:
        return "R" if tree == REALS else f"{head[0]}{texts[0]}, {texts[1]}{head[1]}"
    if head in MODELS:
        named = ", ".join(map("{} = {}".format, MODELS[head], texts))
        return f"{head.removesuffix('_biased')}({named})"
    match head:
        case "..":
            return "..".join(texts)
        case "uniform":
            return f"uniform({'..'.join(texts)})"
        case "table":
            return f"table({', '.join(map('{}: {}'.format, texts[::2], texts[1::2]))})"
        case "union":
            return " union ".join(texts)
        case "space":
            return f"R^{_show(tree.args[0], SIGNED)}"
        case "P":
            return f"P[{texts[0]}]"
        case "mean":
            return f"E[{texts[0]}]"
        case "index":
            return f"{texts[0]}[{texts[1]}]"
        case "apply":
            return f"{texts[0]}({texts[1]})"
        case "derivative":
            return f"{texts[0]}'({texts[1]})"
    return f"{head}({', '.join(texts)})" if texts else head


def show_proof(step: Step, refutes: bool = False) -> str:
    return f"proof {'not ' * refutes}{show_step(step)}"


def show_step(step: Step) -> str:
    return _value(step, "")


def _value(value: Value, indent: str) -> str:
    """One line where it fits; else a line for each part, with plain numbers filling their lines."""
    inner = indent + "  "
    if isinstance(value, Step):
        items = [f"{key} = {_value(item, inner)}" for key, item in value.fields.items()]
        opening, closing, padding = f"{value.rule} {{", "}", " " * bool(items)
    elif isinstance(value, list):
        items = [_value(item, inner) for item in value]
        opening, closing, padding = "[", "]", ""
    else:
        return _show(value, SUM)
    line = opening + padding + ", ".join(items) + padding + closing
    if len(indent) + len(line) <= WIDTH - 16 and "\n" not in line:
        return line
    if isinstance(value, list) and not any(isinstance(item, Step | list) for item in value):
        items = _filled(items, WIDTH - len(inner))
    return f"{opening}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{closing}"


def _filled(items: list[str], width: int) -> list[str]:
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) + 3 <= width:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return lines
