"""The steps that may prove a tail bound, each without its field `by`. The likeliest come first."""

from collections.abc import Iterator

from flint import fmpq

from polycert.provers.tail_bounds.samples import Samples
from polycert.provers.terms import collected
from polycert.search import has_head, mentions, step
from polycert_checker.forms.affine import affine
from polycert_checker.forms.evident import Evident
from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.models.far_events import Tail
from polycert_checker.rules.models.sums import central_moments_in_n
from polycert_grammar.tree import (
    Name,
    Node,
    Number,
    Op,
    Step,
    children,
    free_names,
    minus,
    node,
    op,
    replace,
    walk,
)

SMALL_ORDERS = range(1, 9)  # the m at which the reference law's own moment of order 2m is tried


def is_upper(tail: Tail, samples: Samples) -> bool:
    """Whether the comparison bounds its probability from above."""
    return (-1 not in samples.signs(tail.slope)) == (tail.body.head in ("<=", "<"))


def thresholds(event: Node, variable: str) -> list[Node]:
    """The values of S at which a comparison in the event may turn."""
    gaps = [minus(*x.args) for x in walk(event) if isinstance(x, Op) and x.head in SIGNS]
    return [*dict.fromkeys(collected(end) for gap in gaps for end in _zeros(gap, variable))]


def _zeros(gap: Node, variable: str) -> Iterator[Node]:
    """Those of an expression that is affine in S, or in an `abs` or an even power of such."""
    for part in walk(gap, into_binders=False):
        if has_head(part, "abs", "^", "min", "max") and variable in free_names(part):
            inner = children(part)[0]
            if has_head(part, "^"):
                size = _root(_solved(gap, part, variable), children(part)[1])
                options: list[Node] = [minus(inner, size), op("+", inner, size)]
            else:
                values = (inner, op("neg", inner)) if has_head(part, "abs") else children(part)
                options = [replace(gap, part, value) for value in values]
            for option in options:
                yield from _zeros(option, variable)
            return
    if variable in free_names(gap):
        yield _solved(gap, Name(variable), variable)


def _solved(gap: Node, atom: Node, variable: str) -> Node:
    form = "under variables, an event compares a*S + b, its abs or a power of it with a threshold"
    slope, offset = affine(gap, atom, variable, form)
    return collected(op("/", op("neg", offset), slope))


def _root(tree: Node, index: Node) -> Node:
    if isinstance(tree, Op) and tree.head == "^" and tree.args[1] == index:
        return tree.args[0]
    return op("sqrt", tree) if index == node(2) else op("^", tree, op("/", 1, index))


def distances(tail: Tail, upper: bool, samples: Samples) -> list[tuple[Node, int]]:
    """From the mean to the event, each with the side of the mean on which it lies."""
    found: dict[Node, int] = {}
    for end in thresholds(tail.covered(upper), tail.variable):
        offset = minus(end, tail.model.mean)
        if (signs := samples.signs(offset)) in ({1}, {-1}):
            found.setdefault(collected(op("*", side := signs.pop(), offset)), side)
    return [*found.items(), *([(op("min", *found), 1)] if len(found) > 1 else [])]


def folded(tree: Node) -> Node:
    return tree if (value := constants.rational(tree)) is None else node(value)


def half_degrees(tail: Tail, samples: Samples) -> list[Node]:
    """Exponents of the bound first, as it was probably derived at one of them."""
    k, evident = tail.model.k, Evident(samples.scope)
    powers = [children(x)[1] for x in walk(tail.at(True, node(0))) if has_head(x, "^")]
    powers = [each for each in powers if free_names(each)]
    halves = [collected(op("/", each, 2)) for each in (k, minus(k, 1), *powers)]
    found = [
        *powers,
        *filter(evident.is_integer, halves),
        *halves,
        op("floor", halves[0]),
        *map(node, SMALL_ORDERS),
    ]
    return [*dict.fromkeys(map(folded, found))]


def from_above(tail: Tail, samples: Samples) -> Iterator[Step]:
    upper, y = is_upper(tail, samples), Name(tail.variable)

    def power(degree: fmpq, scale: Node, shift: Node) -> Step:
        poly = op("^", y, degree)
        return step("moving_sandwich", upper=upper, polynomial=poly, scale=scale, shift=shift)

    yield step("moving_sandwich", upper=upper, polynomial=1)
    for distance, side in distances(tail, upper, samples):
        for m in half_degrees(tail, samples):
            if isinstance(m, Number) and m.value in SMALL_ORDERS:
                yield power(2 * m.value, distance, node(0))
            yield from closed_forms(upper, m, distance, mentions(tail.body, "factorial", "gamma"))
        # Cantelli's inequality centres the square on the far side of the mean.
        shift = collected(op("/", central_moments_in_n(tail.model, 2)[2], distance))
        yield power(fmpq(2), op("+", distance, shift), shift if side > 0 else op("neg", shift))


def closed_forms(upper: bool, m: Node, distance: Node, factorials: bool) -> list[Step]:
    """Those with factorials come first if the bound has `factorials`, as they may cancel."""
    plain = [
        step("normal_moment", upper=upper, m=m, distance=distance, stirling=1),
        step("poisson_moment", upper=upper, m=m, distance=distance),
    ]
    exact = [
        step("normal_moment", upper=upper, m=m, distance=distance, stirling=0),
        step("krawtchouk", upper=upper, m=m, deviation=collected(op("*", 2, distance))),
    ]
    return exact + plain if factorials else plain + exact


def from_below(tail: Tail, samples: Samples) -> Iterator[Step]:
    upper, n, evident = not is_upper(tail, samples), tail.model.n, Evident(samples.scope)

    def tilted(mirrored: bool, start: Node, far: Node | None = None) -> Step:
        """Without a deviation, the start is an integer."""
        deviation = far or folded(collected(minus(op("*", 2, start), n)))
        if isinstance(deviation, Number) and deviation.value < 0:
            deviation = node(0)
        fields = {"upper": upper, "mirrored": mirrored, "rounded": far is not None}
        return step("tilted_law", **fields, start=start, deviation=deviation)

    for mirrored in (False, True):
        for end in thresholds(tail.covered(upper), tail.variable):
            end = collected(minus(n, end)) if mirrored else end
            if free_names(end):
                yield from (tilted(mirrored, start) for start in (end, collected(op("+", end, 1))))
                for far in _widened(collected(minus(op("*", 2, end), n)), evident):
                    yield tilted(mirrored, end, far)
            for start in (op("ceil", end), op("+", op("floor", end), 1)):
                yield tilted(mirrored, folded(start))


def _widened(deviation: Node, evident: Evident) -> Iterator[Node]:
    """At least 2 more. A multiple comes first, since n then often cancels from the bound."""
    if (least := evident.values(deviation).range.low) >= 1:
        whole = (least if isinstance(least, fmpq) else balls.lower(least)).floor()
        yield collected(op("*", 1 + fmpq(2, whole), deviation))
    yield op("+", deviation, 2)
