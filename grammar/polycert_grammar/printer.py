"""Syntax trees to text that parses to the same meaning."""

from polycert_grammar.names import UNRESERVED
from polycert_grammar.numerals import show_number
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
    bound_names,
    draws,
    unshadowed,
)

QUANTIFIER, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGNED, POWER, ATOM = range(10)


def show(tree: Node, level: int = QUANTIFIER) -> str:
    """The text of `tree`, in parentheses if it binds less tightly than `level`."""
    text = spell(tree, level)
    # A bound variable stands between spaces, and splitting costs less than a walk of the tree.
    return text if UNRESERVED.isdisjoint(text.split()) else spell(distinctly_named(tree), level)


def distinctly_named(tree: Node) -> Node:
    """Rename each bound variable that a reader could take for a built-in, as ln to ln_."""
    return tree if UNRESERVED.isdisjoint(bound_names(tree)) else unshadowed(tree, UNRESERVED)


def spell(tree: Node, level: int = QUANTIFIER) -> str:
    """As `show`, but every variable keeps its name."""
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
    return f"{tree.variable} {'~' if drawn else 'in'} {spell(tree.domain)}"


def _binder(tree: Bind) -> tuple[str, int]:
    if tree.head in WHERE:
        group, hypotheses, body = quantifier_group(tree)
        where = " where " * bool(hypotheses) + ", ".join([spell(each, OR) for each in hypotheses])
        return f"{tree.head} {', '.join(map(_binding, group))}{where}: {spell(body)}", QUANTIFIER
    if tree.head not in DRAWS:
        return f"{tree.head}({spell(tree.body)}, {_binding(tree)})", ATOM
    laws, body = draws(tree)
    inside = ", ".join([spell(body), *(f"{name} ~ {spell(law)}" for name, law in laws.items())])
    return f"law({inside})" if tree.head == "law" else f"{tree.head[0]}[{inside}]", ATOM


def _term(term: Node) -> str:
    if isinstance(term, Op) and term.head == "neg":
        return f" - {spell(term.args[0], PRODUCT)}"
    text = spell(term, PRODUCT)
    return f" - {text[1:]}" if text[0] == "-" and isinstance(term, Number) else f" + {text}"


def _operation(tree: Op) -> tuple[str, int]:
    if tree.head in FUNCTIONS:
        return f"{tree.head}({', '.join([spell(each) for each in tree.args])})", ATOM
    match tree.head, tree.args:
        case "+", (first, *rest):
            return spell(first, PRODUCT) + "".join([_term(term) for term in rest]), SUM
        case "*", (first, *rest):
            is_product = isinstance(first, Op) and first.head == "*"
            factors = [spell(first, SIGNED if is_product else PRODUCT)]
            return "*".join(factors + [spell(factor, SIGNED) for factor in rest]), PRODUCT
        case "/" | "%", (left, right):
            symbol = "/" if tree.head == "/" else " % "
            return f"{spell(left, PRODUCT)}{symbol}{spell(right, SIGNED)}", PRODUCT
        case "neg", (inner,):
            return f"-{spell(inner, SIGNED)}", SIGNED
        case "^" | "copies", (base, exponent):
            return f"{spell(base, ATOM)}^{spell(exponent, SIGNED)}", POWER
        case head, (left, right) if head in RELATIONS or head == "in":
            return f"{spell(left, SUM)} {head} {spell(right, SUM)}", RELATION
        case "and" | "or", items:
            own = AND if tree.head == "and" else OR
            return f" {tree.head} ".join([spell(item, own + 1) for item in items]), own
        case "meets", parts:  # apart from its quantifier, as in a side claim
            return _operation(Op("and", parts))
        case "implies", (hypothesis, body):
            return _operation(Op("or", (Op("not", (hypothesis,)), body)))
        case "not", (inner,):
            text = spell(inner)
            if isinstance(inner, Op) and inner.head in ("and", "or"):
                return f"not ({text})", NOT
            quantified = text.replace("not ", "").startswith(("forall ", "exists "))
            return f"not {text}", QUANTIFIER if quantified else NOT
    return _bracketed(tree.head, [spell(argument) for argument in tree.args], tree), ATOM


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
            return f"R^{spell(tree.args[0], SIGNED)}"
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
