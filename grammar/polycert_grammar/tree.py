"""The syntax tree of claims and proofs, once `let` and `def` names are replaced.

An `Op` is told apart by its head:

    constants      pi  e  inf  ?
    arithmetic     + and * (two or more arguments), neg, /, ^       a - b is +(a, neg(b))
    functions      the keys of FUNCTIONS
    polynomials    apply(q, x) for q(x), derivative(q, x) for q'(x)
    vectors        index(x, i) for x[i], norm(x)
    formulas       <= < >= > == != (two arguments), and, or, not     a chain is an `and`
    hypotheses     implies(G, F) for `forall ... where G: F`, and meets(G, F) under `exists`
    events         P(formula), where the formula may also use in(x, set) and %(x, m)
    sets           [] [) (] () and .. with two ends, union, space(n) for R^n, poly(), poly(d)
    models         kwise(n, k, p), kwise_biased(n, k, p, bias), kwise_bounded(n, k, mean),
                   weighted_signs(k)
    distributions  exppower(g), normal, binom(n, p), copies(D, n)    laplace is exppower(1)
                   poisson(mean), chi2(d), hypergeom(total, marked, draws), uniform(a, b),
                   table(value, mass, value, mass, ...), iid_sum(n, D)

A `Bind` is forall, exists, sum, prod, sup, integral, or one of DRAWS: E, Pr for P[event, S ~ LAW],
and law for law(f, x ~ LAW). Several draws are nested, the first outermost.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from flint import fmpq, fmpz


@dataclass(frozen=True, slots=True)
class Number:
    """An exact rational. `spelling` is how it was typed, if it was."""

    value: fmpq
    spelling: str = field(default="", compare=False)

    def __hash__(self) -> int:
        return hash((self.value.p, self.value.q))  # fmpq's own hash builds a Fraction


@dataclass(frozen=True, slots=True)
class Name:
    """A variable, bound by an enclosing `Bind`."""

    id: str


@dataclass(frozen=True, slots=True)
class Op:
    head: str
    args: "tuple[Node, ...]" = ()


@dataclass(frozen=True, slots=True)
class Bind:
    head: str
    variable: str
    domain: "Node"
    body: "Node"


@dataclass(frozen=True, slots=True)
class Step:
    """One use of a rule, written `rule { field = value, ... }`."""

    rule: str
    fields: "dict[str, Value]"


Node: TypeAlias = Number | Name | Op | Bind
Value: TypeAlias = "Node | Step | list[Value]"

# Arguments taken; None is two or more.
FUNCTIONS: dict[str, int | None] = {
    **dict.fromkeys(("abs", "sgn", "sqrt", "exp", "log", "log2", "floor", "ceil"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("erf", "erfc", "gamma", "lgamma", "factorial", "digamma", "lambertw"), 1),
    "binomial": 2,
    "xlogy": 2,
    "min": None,
    "max": None,
}
RELATIONS = ("<=", "<", ">=", ">", "==", "!=")
INTERVALS = ("[]", "[)", "(]", "()")
SETS = (*INTERVALS, "..", "union")  # of numbers
DRAWS = ("E", "Pr", "law")
JOINS = {"sum": ("+", 0), "prod": ("*", 1)}  # how each joins its terms, and its value without any
WHERE = {"forall": "implies", "exists": "meets"}
# Each model's arguments, in the order of `Op.args`.
MODELS = {
    "kwise": ("n", "k", "p"),
    "kwise_biased": ("n", "k", "p", "bias"),
    "kwise_bounded": ("n", "k", "mean"),
    "weighted_signs": ("k",),
}

HOLE = Op("?")
INFINITY = Op("inf")
MINUS_INFINITY = Op("neg", (INFINITY,))
REALS = Op("()", (MINUS_INFINITY, INFINITY))

Operand: TypeAlias = Node | int | fmpz | fmpq


def node(operand: Operand) -> Node:
    return Number(fmpq(operand)) if isinstance(operand, int | fmpz | fmpq) else operand


def op(head: str, *operands: Operand) -> Op:
    """Build an `Op`, wrapping plain numbers."""
    return Op(head, tuple(map(node, operands)))


def minus(left: Operand, right: Operand) -> Op:
    return op("+", left, op("neg", right))


def draws(tree: Bind) -> tuple[dict[str, Node], Node]:
    """The independent draws that are written as one list, and the event or function of them."""
    laws, body = {tree.variable: tree.domain}, tree.body
    while isinstance(body, Bind) and body.head == tree.head:
        if body.variable in laws or not free_names(body.domain).isdisjoint(laws):
            break
        laws[body.variable], body = body.domain, body.body
    return laws, body


def children(tree: Node) -> tuple[Node, ...]:
    if isinstance(tree, Op):
        return tree.args
    return (tree.domain, tree.body) if isinstance(tree, Bind) else ()


def walk(tree: Node) -> Iterator[Node]:
    """Every node, parents first and left to right."""
    pending = [tree]
    while pending:
        yield (current := pending.pop())
        if isinstance(current, Op):
            pending += current.args[::-1]
        elif isinstance(current, Bind):
            pending += current.body, current.domain


def map_children(tree: Node, change: Callable[[Node], Node]) -> Node:
    if isinstance(tree, Op):
        return Op(tree.head, tuple([change(argument) for argument in tree.args]))
    if isinstance(tree, Bind):
        return Bind(tree.head, tree.variable, change(tree.domain), change(tree.body))
    return tree


def free_names(tree: Node) -> set[str]:
    names: set[str] = set()
    pending = [tree]
    for part in pending:
        if isinstance(part, Op):
            pending += part.args
        elif isinstance(part, Name):
            names.add(part.id)
        elif isinstance(part, Bind):
            pending.append(part.domain)
            names |= free_names(part.body) - {part.variable}
    return names


def bound_names(tree: Node) -> list[str]:
    return [part.variable for part in walk(tree) if isinstance(part, Bind)]


def fresh_name(wanted: str, taken: set[str]) -> str:
    name, tries = wanted, 0
    while name in taken:
        tries += 1
        name = f"{wanted}_{tries}" if tries > 1 else f"{wanted}_"
    return name


def unshadowed(tree: Node, outer: Iterable[str] = ()) -> Node:
    """Rename each binder whose name is that of one around it, a free name, or one in `outer`.

    A name then means one thing wherever it can be seen, so equal subtrees have equal values.
    """

    def visit(current: Node, renamed: dict[str, Name], taken: set[str]) -> Node:
        if isinstance(current, Name):
            return renamed.get(current.id, current)
        if not isinstance(current, Bind):
            return map_children(current, lambda child: visit(child, renamed, taken))
        name = fresh_name(current.variable, taken)
        body = visit(current.body, {**renamed, current.variable: Name(name)}, taken | {name})
        return Bind(current.head, name, visit(current.domain, renamed, taken), body)

    if not (bound := bound_names(tree)):
        return tree
    taken = {*outer, *free_names(tree)}
    return tree if len(set(bound) - taken) == len(bound) else visit(tree, {}, taken)


def substitute(tree: Node, variable: str, value: Node) -> Node:
    """Put `value` for the free uses of `variable`, renaming binders that capture or shadow."""
    exposed = free_names(value)
    if bound_names(value):
        value = unshadowed(value, [*free_names(tree), *bound_names(tree)])

    def visit(current: Node) -> Node:
        if isinstance(current, Name):
            return value if current.id == variable else current
        if not isinstance(current, Bind):
            return map_children(current, visit)
        bound, body = current.variable, current.body
        if bound == variable:
            return Bind(current.head, bound, visit(current.domain), body)
        if bound in exposed:
            bound = fresh_name(bound, exposed | free_names(body) | {variable})
            body = substitute(body, current.variable, Name(bound))
        return Bind(current.head, bound, visit(current.domain), visit(body))

    return visit(tree)


def replace(tree: Node, old: Node, new: Node) -> Node:
    """Put `new` for every subtree equal to `old`. No binder may use their free names."""
    return new if tree == old else map_children(tree, lambda child: replace(child, old, new))
