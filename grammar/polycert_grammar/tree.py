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
from typing import Final, NamedTuple, TypeAlias

from flint import fmpq, fmpz


class _Plain:
    """No field of a node ever changes. Frozen dataclasses take three times as long to build."""

    __slots__ = ()
    __match_args__: tuple[str, ...]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Pickle the fields alone, as hashes differ between processes."""
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self.__reduce__()[1]}"


class Number(_Plain):
    """An exact rational. `spelling` is how it was typed, if it was."""

    __slots__ = ("spelling", "value")
    __match_args__ = ("value", "spelling")

    def __init__(self, value: fmpq, spelling: str = "") -> None:
        self.value: Final = value
        self.spelling: Final = spelling

    def __eq__(self, other: object) -> bool:
        return type(other) is Number and self.value == other.value

    def __hash__(self) -> int:
        return hash((self.value.p, self.value.q))  # fmpq's own hash builds a Fraction


class Name(_Plain):
    """A variable, bound by an enclosing `Bind`."""

    __slots__ = __match_args__ = ("id",)

    def __init__(self, id: str) -> None:
        self.id: Final = id

    def __eq__(self, other: object) -> bool:
        return type(other) is Name and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)


class Op(_Plain):
    __slots__ = ("_contents", "_hash", "args", "head")
    __match_args__ = ("head", "args")

    def __init__(self, head: str, args: "tuple[Node, ...]" = ()) -> None:
        self.head: Final = head
        self.args: Final = args
        self._hash = 0
        self._contents: Contents | None = None

    def __eq__(self, other: object) -> bool:
        return type(other) is Op and self.head == other.head and self.args == other.args

    def __hash__(self) -> int:
        self._hash = self._hash or hash((self.head, self.args))
        return self._hash


class Bind(_Plain):
    __slots__ = ("_contents", "body", "domain", "head", "variable")
    __match_args__ = ("head", "variable", "domain", "body")

    def __init__(self, head: str, variable: str, domain: "Node", body: "Node") -> None:
        self.head: Final = head
        self.variable: Final = variable
        self.domain: Final = domain
        self.body: Final = body
        self._contents: Contents | None = None

    def _fields(self) -> tuple[object, ...]:
        return self.head, self.variable, self.domain, self.body

    def __eq__(self, other: object) -> bool:
        return type(other) is Bind and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(self._fields())


class Step(_Plain):
    """One use of a rule, written `rule { field = value, ... }`."""

    __slots__ = ("fields", "rule")
    __match_args__ = ("rule", "fields")

    def __init__(self, rule: str, fields: "dict[str, Value]") -> None:
        self.rule: Final = rule
        self.fields: Final = fields

    def __eq__(self, other: object) -> bool:
        return type(other) is Step and self.rule == other.rule and self.fields == other.fields


class Contents(NamedTuple):
    """What occurs in a tree."""

    heads: frozenset[str]
    free: frozenset[str]
    bound: tuple[str, ...]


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
    return Number(fmpq(operand)) if isinstance(operand, (int, fmpz, fmpq)) else operand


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


def walk(tree: Node, into_binders: bool = True) -> Iterator[Node]:
    """Every node, parents first and left to right. Under a binder a name may mean another thing."""
    pending = [tree]
    while pending:
        yield (current := pending.pop())
        if isinstance(current, Op):
            pending += current.args[::-1]
        elif into_binders and isinstance(current, Bind):
            pending += current.body, current.domain


def map_children(tree: Node, change: Callable[[Node], Node]) -> Node:
    if isinstance(tree, Op):
        return Op(tree.head, tuple([change(argument) for argument in tree.args]))
    if isinstance(tree, Bind):
        return Bind(tree.head, tree.variable, change(tree.domain), change(tree.body))
    return tree


def contents(tree: Node) -> Contents:
    """Kept in the node, as every prover and rule asks it of the same claim."""
    if isinstance(tree, (Op, Bind)) and tree._contents:
        return tree._contents
    heads, free, bound, pending = set(), set(), [], [tree]
    while pending:
        part = pending.pop()
        if isinstance(part, Op):
            heads.add(part.head)
            pending += part.args[::-1]
        elif isinstance(part, Name):
            free.add(part.id)
        elif isinstance(part, Bind):
            domain, body = contents(part.domain), contents(part.body)
            heads.update((part.head,), domain.heads, body.heads)
            free.update(domain.free, body.free - {part.variable})
            bound += [part.variable, *domain.bound, *body.bound]
    found = Contents(frozenset(heads), frozenset(free), tuple(bound))
    if isinstance(tree, (Op, Bind)):
        tree._contents = found
    return found


def free_names(tree: Node) -> set[str]:
    return set() if isinstance(tree, Number) else set(contents(tree).free)


def bound_names(tree: Node) -> list[str]:
    """Parents first, and left to right."""
    return list(contents(tree).bound)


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
    if bound_names(value):
        value = unshadowed(value, [*free_names(tree), *bound_names(tree)])
    return replace(tree, Name(variable), value)


def replace(tree: Node, old: Node, new: Node) -> Node:
    """Put `new` for every subtree equal to `old` whose free names no binder around it binds.

    A binder that would capture a name of `new` is renamed.
    """
    kind = type(old)

    def visit(current: Node) -> Node:
        if type(current) is kind and current == old:
            return new
        if not isinstance(current, Bind):
            return map_children(current, visit)
        bound, body = current.variable, current.body
        if bound in (sought := free_names(old)):
            return Bind(current.head, bound, visit(current.domain), body)
        if bound in (exposed := free_names(new)):
            bound = fresh_name(bound, exposed | free_names(body) | sought)
            body = replace(body, Name(current.variable), Name(bound))
        return Bind(current.head, bound, visit(current.domain), visit(body))

    return visit(tree)
