"""Proofs from the verified claims above: chains of comparisons, and lower bounds on k."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import arb, fmpq

from polycert import search
from polycert.numerics.peaks import summit
from polycert.numerics.rounding import chebyshev_mesh, to_tolerance
from polycert.provers.norms import cover, curves
from polycert.provers.norms.weight_mesh import kinks, span_of
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.forms import laws
from polycert_checker.forms.products import ONE, split_constant
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import canonical, negate
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.norms import chains
from polycert_checker.rules.norms.domination import image, is_within
from polycert_checker.rules.norms.statement import Comparison, Line, Norm, X, simplest
from polycert_checker.rules.tails import events
from polycert_checker.rules.tails import statement as tails
from polycert_grammar.tree import Bind, Name, Node, Op, Step, children, minus, node, op

_LONGEST = 3
_LATEST = 6  # lemmas, counted back from the claim
_ROOM = 1 + fmpq(1, 10**4)  # makes each bridge between unlike weights easy to prove
_BITS = 128


class Link(NamedTuple):
    """A cited lemma used for q(line(x)), and the constant from its right side to what follows."""

    name: str
    line: Line
    lemma: Comparison
    factor: Node


def _lemmas(degree: int | Node | None, scalars: bool) -> dict[str, Comparison]:
    found: dict[str, Comparison] = {}
    for name, claim in reversed(list(search.earlier().items())):
        with suppress(Rejected):
            if isinstance(claim, Bind) and isinstance(claim.domain, Op):
                wanted = claim.domain.head == "poly" or (scalars and claim.domain.head == "..")
                lemma = chains.read_lemma(claim) if wanted else None
                if lemma and (
                    lemma.degree is None
                    or (degree is not None and holds_at(op("<=", degree, lemma.degree)))
                ):
                    found[name] = lemma
        if len(found) == _LATEST:
            break
    return found


def _ratio(left: Norm, right: Norm) -> Node | None:
    """A constant for which `pointwise` should show left ≤ constant·right, if it can."""
    bridge = Comparison(None, left, ONE, right)
    alike = left.kind == right.kind or (left.kind, right.kind) == ("sup", "sum")
    if left.order != right.order or not alike:
        return None
    if not all(is_within(image(bridge, piece), right) for piece in left.pieces):
        return None
    line = bridge.to_right()
    weight = right.weight_at(line(X))
    stretch = op("abs", line.slope) if left.kind == "integral" else ONE
    (small, shape), (large, other) = split_constant(left.weight), split_constant(weight)
    if canonical(shape) == canonical(other):
        return ONE if small == large == stretch else op("/", small, op("*", large, stretch))
    ratio, largest = curves.curve(op("/", left.weight, op("*", weight, stretch))), arb(0)
    for span in (span_of(piece, True, 48) for piece in left.pieces):
        if span.low is None or span.high is None:
            return None
        low, high = sorted((span.low, span.high))
        mesh = span.mesh(chebyshev_mesh(low, high, 8) + kinks(left.weight) + kinks(weight))
        largest = max(largest, summit(ratio, mesh, span.integers, fmpq(1, 10**8)).value)
    if not arb(2) ** -(10**4) < largest < arb(2) ** 10**4:
        return _power(largest)
    return node(to_tolerance(largest * _ROOM, largest / 10**6))


def _power(value: arb) -> Node | None:
    """A number a little above `value`, which is too long to write out."""
    if not value > 0:
        return None
    return op("exp", to_tolerance((value * _ROOM).log(), fmpq(1, 10**6)))


def _hull(norm: Norm) -> tuple[Node, Node] | None:
    """The ends of the set, as arguments of q."""
    low, high = norm.pieces[0].low, norm.pieces[-1].high
    if low is None or high is None or low == high:
        return None
    return norm.argument(low), norm.argument(high)


def _lines(inner: Norm, outer: Norm) -> Iterator[Line]:
    """Changes of variable that may put the first set inside the second."""
    yield Line()
    small, large = _hull(inner), _hull(outer)
    if small and large and not inner.pieces[0].integers:
        slope = simplest(op("/", minus(large[1], large[0]), minus(small[1], small[0])))
        yield Line(slope, simplest(minus(large[0], op("*", slope, small[0]))))
        return
    matched = outer.argument.after(inner.argument.inverse())
    yield matched
    if small and large:
        centre: Node = op("/", op("+", outer.pieces[0].low or ONE, outer.pieces[-1].high or ONE), 2)
        if law := laws.find(outer.written.domain):
            centre = law.mean(*children(outer.written.domain))
        own = op("/", op("+", inner.pieces[0].low or ONE, inner.pieces[-1].high or ONE), 2)
        offset = Line(ONE, node(constants.floor(minus(centre, own))))
        yield outer.argument.after(offset).after(inner.argument.inverse())


def _chains(right: Norm, lemmas: dict[str, Comparison], length: int) -> Iterator[list[Link]]:
    """Lemmas that lead one into the next and the last into `right`; the longer chains first."""
    for name, stated in lemmas.items() if length else ():
        with suppress(Rejected):
            best: tuple[arb, Link] | None = None
            for line in dict.fromkeys(_lines(stated.right, right)):
                lemma = chains.moved(stated, line)
                if (factor := _ratio(lemma.right, right)) is not None:
                    size = curves.number(factor)
                    if best is None or size < best[0]:
                        best = size, Link(name, line, lemma, factor)
            if best is not None:
                others = {key: each for key, each in lemmas.items() if key != name}
                for rest in _chains(best[1].lemma.left, others, length - 1):
                    yield [best[1], *rest]
                yield [best[1]]


def _constant(left: Norm, links: list[Link]) -> Node | None:
    if (first := _ratio(left, links[-1].lemma.left)) is None:
        return None
    return op("*", first, *(each for link in links for each in (link.factor, link.lemma.constant)))


def _proof(goal: Comparison, links: list[Link]) -> Step:
    if not links:
        return cover.pointwise(goal)
    name, line, lemma, factor = links[0]
    before, after = chains.bridges(goal, lemma, factor)
    steps = {"after": cover.pointwise(after), "before": _proof(before, links[1:])}
    return step("via", claim=Name(name), **line._asdict(), factor=factor, **steps)


def chain(goal: Comparison) -> Step | None:
    with balls.precision(_BITS):
        for links in _chains(goal.right, _lemmas(goal.degree, scalars=False), _LONGEST):
            with suppress(Rejected, Unproved):
                constant = _constant(goal.left, links)
                if constant and constants.sign(minus(goal.constant, constant), max_bits=512) >= 0:
                    return _proof(goal, links)
    return None


def _points(runs: events.Runs, lemma: Norm) -> list[int]:
    """The points of the event that are nearest to the ends of the lemma's left-hand set."""
    ends = [end for piece in lemma.pieces for end in (piece.low, piece.high) if end is not None]
    floors = [int(constants.floor(lemma.argument(end))) for end in ends]
    near = [point for each in floors for point in (each, each + 1)]
    return sorted({min(max(point, first), last) for first, last in runs[:8] for point in near})


def lower_bound(claim: Node) -> Finding | None:
    """That some k-wise independent law makes an event likely, from cited comparisons."""
    is_exists = isinstance(claim, Bind) and claim.head == "exists"
    try:
        bits, variable, body = tails.read_statement(claim if is_exists else negate(claim), "exists")
        wanted = tails.read_comparison(body, variable)
        if wanted.is_upper_bound():
            return None
        runs, mean = wanted.runs(bits.n), chains.mass_comparison(bits, 0, fmpq(1)).right
    except Rejected:
        return None
    with balls.precision(_BITS):
        found = _chains(mean, _lemmas(bits.k, scalars=True), _LONGEST)
        for links in sorted(found, key=len, reverse=True):
            for point in _points(runs, links[-1].lemma.left):
                with suppress(Rejected, Unproved):
                    value = chains.mass_comparison(bits, point, fmpq(1)).left
                    if (constant := _constant(value, links)) is None:
                        continue
                    most = 1 / (curves.number(constant) * _ROOM)
                    if wanted.holds_at(mass := to_tolerance(most, most / 10**5)) and mass > 0:
                        by = _proof(chains.mass_comparison(bits, point, mass), links)
                        return Finding(is_exists, step("point_mass", at=point, mass=mass, by=by))
    return None
