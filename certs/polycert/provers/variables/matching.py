"""The terms at which a lemma speaks of the same things as a goal."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, permutations
from math import prod
from typing import TypeAlias
from zlib import crc32

from flint import fmpq

from polycert.provers.variables.equations import solutions
from polycert.search import has_head
from polycert_checker.formulas import canonical
from polycert_checker.numbers import exact
from polycert_grammar.tree import (
    Bind,
    Name,
    Node,
    Number,
    Op,
    children,
    free_names,
    map_children,
    node,
    op,
    substitute,
)

Assignment: TypeAlias = Mapping[str, Node]
PRIME = 2**61 - 1
UNKNOWN = "?"  # marks the lemma's variables, so that none is mistaken for one of the goal's
KINDRED = {"cosh": "exp", "sinh": "exp", "tanh": "exp", "log2": "log"}
MOST_PERMUTED = 4
MOST_ASSIGNMENTS = 60
MOST_MATCHES = 400
MOST_FILLINGS = 30


@lru_cache(maxsize=2**14)
def fingerprint(tree: Node) -> int:
    """A value modulo a prime, which rearranging sums, products and quotients does not change."""
    if isinstance(tree, Number):
        return int(tree.value.p) * pow(int(tree.value.q), PRIME - 2, PRIME) % PRIME
    if not isinstance(tree, Op):
        return _scrambled(canonical(tree))
    parts = [fingerprint(part) for part in tree.args]
    match tree.head:
        case "+":
            return sum(parts) % PRIME
        case "*":
            return prod(parts) % PRIME
        case "neg":
            return -parts[0] % PRIME
        case "/":
            return parts[0] * pow(parts[1], PRIME - 2, PRIME) % PRIME
        case "^" if not is_opaque(tree):
            return pow(parts[0], (parts[1] + 2**32) % PRIME - 2**32 + PRIME - 1, PRIME)
        case "abs":
            parts = [min(parts[0], PRIME - parts[0])]
    return _scrambled((tree.head, parts))


def _scrambled(value: object) -> int:
    return pow(37, crc32(repr(value).encode()), PRIME)


def is_opaque(tree: Node) -> bool:
    """Whether this is an operation that the arithmetic of polynomials does not see through."""
    match tree:
        case Op("^", (_, Number(count) | Op("neg", (Number(count),)))):
            return count.q != 1
        case Op(head, arguments):
            return bool(arguments) and head not in ("+", "*", "neg", "/")
    return isinstance(tree, Bind)


def parts(tree: Node) -> Iterator[Node]:
    """The expression and all that it is made of, short of what stands under a binder."""
    yield tree
    for part in tree.args if isinstance(tree, Op) else ():
        yield from parts(part)


def summands(tree: Node, scale: fmpq | int = 1) -> Iterator[tuple[fmpq, Node]]:
    """The terms of a sum, each as a rational and the rest."""
    match tree:
        case Number(value):
            yield value * scale, node(1)
        case Op("+", terms):
            yield from (each for term in terms for each in summands(term, scale))
        case Op("neg", (inner,)):
            yield from summands(inner, -scale)
        case Op("/", (above, below)) if (divisor := exact.rational(below)) not in (None, 0):
            yield from summands(above, scale / divisor) if divisor is not None else ()
        case Op("*", (first, *rest)) if (factor := exact.rational(first)) is not None:
            yield from summands(op("*", *rest) if rest[1:] else rest[0], scale * factor)
        case _:
            yield fmpq(scale), tree


def outermost(tree: Node) -> Iterator[Node]:
    """The opaque parts that stand in no other."""
    if is_opaque(tree):
        yield tree
    else:
        yield from (atom for part in children(tree) for atom in outermost(part))


def marked(tree: Node, names: Sequence[str]) -> Node:
    return placed(tree, {name: Name(UNKNOWN + name) for name in names})


def placed(pattern: Node, assignment: Assignment) -> Node:
    """With the terms put in at once. Under a binder they go in turn, which marked names allow."""
    if isinstance(pattern, Name):
        return assignment.get(pattern.id, pattern)
    if not isinstance(pattern, Bind):
        return map_children(pattern, lambda part: placed(part, assignment))
    for name, term in assignment.items():
        pattern = substitute(pattern, name, term)
    return pattern


def _unknowns(pattern: Node) -> set[str]:
    return {name for name in free_names(pattern) if name.startswith(UNKNOWN)}


def kindred(tree: Node) -> Node:
    """One spelling for the atoms that the normal form relates, as it does cosh(u) and exp(u)."""
    if has_head(tree, "^") and fingerprint(children(tree)[1]) == (PRIME + 1) // 2:
        return op("sqrt", children(tree)[0])
    if has_head(tree, "^") and children(tree)[0] == Op("e"):
        return op("exp", children(tree)[1])
    if isinstance(tree, Op) and tree.head in KINDRED:
        return Op(KINDRED[tree.head], tree.args)
    return tree


def head_of(tree: Node) -> str:
    return getattr(kindred(tree), "head", "")


def matches(pattern: Node, target: Node, assignment: Assignment) -> Iterator[Assignment]:
    """Ways to extend the assignment so that the pattern has the value of the target."""
    pattern, target = kindred(placed(pattern, assignment)), kindred(target)
    if not (unknowns := _unknowns(pattern)):
        yield from [assignment] if fingerprint(pattern) == fingerprint(target) else []
    elif isinstance(pattern, Name):
        yield {**assignment, pattern.id: target}
    elif isinstance(pattern, Bind):
        if isinstance(target, Bind) and target.head == pattern.head:
            body = substitute(pattern.body, pattern.variable, Name(target.variable))
            for found in _in_turn((pattern.domain, body), children(target), assignment):
                if all(
                    free_names(term) <= free_names(target)
                    for name, term in found.items()
                    if name in unknowns
                ):
                    yield found
    elif isinstance(pattern, Op):
        if has_head(target, pattern.head) and len(given := children(target)) == len(pattern.args):
            commutes = pattern.head in ("+", "*", "min", "max") and len(given) <= MOST_PERMUTED
            for order in permutations(given) if commutes else [given]:
                yield from _in_turn(pattern.args, order, assignment)
        if not is_opaque(pattern):
            yield from _solved(pattern, target, unknowns, assignment)


def _solved(
    pattern: Op, target: Node, unknowns: set[str], assignment: Assignment
) -> Iterator[Assignment]:
    if len(unknowns) == 1 and not any(map(_is_bent, parts(pattern))):
        [name] = unknowns
        yield from ({**assignment, name: term} for term in solutions(pattern, target, name)[:1])
    elif pattern.head == "/":
        yield from _in_turn(pattern.args, (target, node(1)), assignment)


def _is_bent(part: Node) -> bool:
    return (is_opaque(part) or has_head(part, "^")) and bool(_unknowns(part))


def _in_turn(
    patterns: Sequence[Node], targets: Sequence[Node], assignment: Assignment
) -> Iterator[Assignment]:
    """The pattern with the fewest unknowns goes first, as it leaves the others easier."""
    if not patterns:
        yield assignment
        return
    counts = [len(_unknowns(each) - assignment.keys()) for each in patterns]
    first = counts.index(min(counts))
    for found in matches(patterns[first], targets[first], assignment):
        rest = [[*each[:first], *each[first + 1 :]] for each in (patterns, targets)]
        yield from _in_turn(rest[0], rest[1], found)


def assignments(
    names: Sequence[str], gap: Node, targets: Sequence[Node], spare: Sequence[Node]
) -> Iterator[list[Node]]:
    """Terms for the variables of a lemma, by matching parts of its gap with the targets.

    The `spare` terms stand in for variables that no match determines.
    """
    unknowns = [UNKNOWN + name for name in names]
    anchors = [part for part in dict.fromkeys(parts(marked(gap, names))) if children(part)]
    anchors.sort(key=lambda part: not is_opaque(part))
    has_opaque = any(is_opaque(part) and _unknowns(part) for part in anchors)
    by_head: dict[str, list[Node]] = {}
    for target in targets:
        by_head.setdefault(head_of(target), []).append(target)
    choices = [
        (anchor, _unknowns(anchor), by_head.get(head_of(anchor), []))
        for anchor in anchors
        if not has_head(anchor, "neg")
    ]
    in_atoms = set().union(*(own for anchor, own, _ in choices if is_opaque(anchor)))
    found: list[Assignment] = [{}]
    seen: set[object] = set()

    def attempts() -> Iterator[tuple[Node, Node, Assignment]]:
        for assignment in found:
            for anchor, own, alike in choices:
                # A sum such as 1 + x matches anything, so it settles only what no atom does.
                is_idle = (
                    has_opaque and not is_opaque(anchor) and not (assignment and own - in_atoms)
                )
                if own - assignment.keys() and not is_idle:
                    yield from ((anchor, target, assignment) for target in alike)

    for attempt in islice(attempts(), MOST_MATCHES):
        for more in matches(*attempt):
            key = frozenset((name, fingerprint(term)) for name, term in more.items())
            if key not in seen and len(found) < MOST_ASSIGNMENTS:
                seen.add(key)
                found.append(more)
    for assignment in sorted(found, key=len, reverse=True):
        missing = [name for name in unknowns if name not in assignment]
        if (len(missing) <= 1 and assignment) or not in_atoms.intersection(missing):
            for terms in _fillings(missing, spare):
                whole = {**assignment, **dict(zip(missing, terms, strict=True))}
                yield [whole[name] for name in unknowns]


def _fillings(missing: Sequence[str], spare: Sequence[Node]) -> Iterator[Sequence[Node]]:
    namesakes = [Name(name.removeprefix(UNKNOWN)) for name in missing]
    if missing and all(each in spare for each in namesakes):
        yield namesakes
    yield from islice(permutations(spare, len(missing)), MOST_FILLINGS)
