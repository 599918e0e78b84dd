"""Branch and bound: the tree for the rule `box`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import floor, log10
from typing import TypeAlias, TypeVar

from flint import arb, fmpq

from polycert.numerics.rounding import to_digits
from polycert.provers.variables import curvature
from polycert.provers.variables.multipliers import best_weights, central_weights
from polycert_checker import limits
from polycert_checker.enclosures.boxes import Box, Range
from polycert_checker.enclosures.terms import Term
from polycert_checker.errors import Rejected
from polycert_checker.numbers import balls
from polycert_checker.rules.variables.boxes import Move, Region, Target, exact_bound

MOST_WORK = 30_000_000
GREATEST_LEAD = 12  # in halvings
MOST_WEIGHINGS = 80
LEAST_MARGIN = 1e-15  # of weights, which are found in floats
Tree: TypeAlias = list[int | fmpq]
Result = TypeVar("Result")


class Stuck(Exception):
    """No tree was found. `box` is where the claim fails, or has too little room."""

    def __init__(self, box: Box) -> None:
        super().__init__()
        self.box = box


class Exhausted(Stuck):
    """The budget is spent."""


def centre(box: Box) -> list[fmpq]:
    """Of the free variables. An unbounded span gives its end, or 0."""
    spans = (box.spans[place] for place in box.free)
    return [(a + b) / 2 if a is not None and b is not None else a or b or fmpq(0) for a, b in spans]


def middle(box: Box) -> Box:
    spans = list(box.spans)
    for place, value in zip(box.free, centre(box), strict=True):
        spans[place] = value, value
    return Box(box.functions, spans)


def _contains(box: Box, point: Box) -> bool:
    ends = ((box.ends(k), point.ends(k)[0]) for k in range(len(box.spans)))
    return all(low <= x <= high for (low, high), x in ends)


def _defined(method: Callable[..., Result], *arguments: object) -> Result | None:
    try:
        return method(*arguments)
    except Rejected:
        return None


def _first_unsettled_group(
    box: Box, term: Term, bends: dict[int, Range], halved: tuple[int, ...]
) -> list[int]:
    """Of groups of variables that no slope links, the first in which the term is not yet convex.

    Cutting one group at a time discards most of its range once, and not for each box of the others.
    At a flat minimum, as of x^4, convexity may never show, so no group gets far ahead.
    """
    groups: list[set[int]] = []
    for place in bends if len(bends) == len(box.free) else ():
        uses = box.functions.uses.get(box.functions.partial(term, place), 0)
        linked = {place, *(k for k in box.free if uses >> k & 1)}
        groups = [
            *(g for g in groups if not g & linked),
            linked.union(*(g for g in groups if g & linked)),
        ]
    limit = min(halved[k] for k in box.free) + GREATEST_LEAD
    groups = [group for group in groups if any(halved[k] < limit for k in group)]
    unsettled = [sorted(group) for group in groups if not all(bends[k][0] > 0 for k in group)]
    return min(unsettled, default=box.free)


class Brancher:
    """It halves no span more than `depth` times. A second search keeps the first one's subtrees."""

    def __init__(self, region: Region, depth: int) -> None:
        self._region, self._terms, self._depth = region, region.terms, depth
        self._budget, self._deadline = 0, 0
        self._finished: dict[object, Tree] = {}
        self._weak_points: list[Box] = []  # at which some sum of gaps has failed

    def search(self, budget: int) -> Tree:
        """A tree for the whole region, after a look at no more than so many new boxes."""
        self._budget, self._deadline = budget, limits.spent() + MOST_WORK
        return self._tree(self._region.box, (0,) * len(self._region.box.spans))

    def _tree(self, box: Box, halved: tuple[int, ...]) -> Tree:
        """A tree that picks or weighs gaps. `halved` counts the cuts so far, for each variable."""
        self._pay(box)
        ranges = [self._range(box, term) for term in self._terms]
        alive = [k for k, found in enumerate(ranges) if found is None or not found[1] < 0]
        for k in alive:
            if (found := ranges[k]) is not None and found[0] >= 0:
                with suppress(Stuck):
                    return self._picked(box, k, halved, cuts=0)
        here, integers = middle(box), [k for k in box.free if self._region.integers[k]]
        values = {k: found[0] for k in alive if (found := _defined(here.range, self._terms[k]))}
        if not integers and len(alive) == 1:
            return self._picked(box, alive[0], halved, cuts=self._depth * len(halved))
        if not integers and len(values) == len(alive) and all(v < 0 for v in values.values()):
            raise Stuck(here)
        for k in alive:
            if k not in values or not values[k] < 0:
                with suppress(Stuck):
                    return self._picked(box, k, halved, cuts=0)
        if (weights := self._weights(box, here, list(values))) is not None:
            with suppress(Stuck):
                target = self._region.target(box, weights)
                return [Move.WEIGH.value, *weights, *self._bounded(box, target, halved, 0)]
        if not alive and not integers:
            raise Stuck(here)
        if not integers and len(values) == len(alive) > 1 and box.is_bounded():
            with suppress(Rejected):
                if (tree := self._weighed_throughout(box, alive, halved)) is not None:
                    return tree
        place = self._widest(box, [self._terms[k] for k in alive], halved, box.free)
        halves = self._region.halves(box, place, place in integers)
        return self._both(place, halves, halved, self._terms, self._tree)

    def _pay(self, box: Box) -> None:
        self._budget -= 1
        if self._budget < 0 or limits.spent() > self._deadline:
            raise Exhausted(box)

    def _range(self, box: Box, term: Term) -> Range | None:
        if box.is_bounded():
            return _defined(box.range, term)
        found = _defined(box.exact_range, term, {})
        return found and (balls.ball(found.low), balls.ball(found.high))

    def _picked(self, box: Box, index: int, halved: tuple[int, ...], cuts: int) -> Tree:
        target = self._region.target(box, [fmpq(k == index) for k in range(len(self._terms))])
        return [10 * index + Move.PICK, *self._bounded(box, target, halved, cuts)]

    def _weights(self, box: Box, here: Box, indices: list[int]) -> list[fmpq] | None:
        if len(indices) < 2 or not box.free or not box.is_bounded():
            return None
        radii = [(high - low) / 2 for low, high in map(box.ends, box.free)]
        with suppress(Rejected):
            planes = [
                [here.range(term)[0]]
                + [here.slope(term, k)[0] * r for k, r in zip(box.free, radii, strict=True)]
                for term in (self._terms[index] for index in indices)
            ]
            if (best := best_weights(planes)) is not None and best[1] > 0:
                shares = dict(zip(indices, best[0], strict=True))
                unit = next(share for share in best[0] if share > 0)
                digits = 3 + max(0, min(r.q.bit_length() - r.p.bit_length() for r in radii)) // 3
                return [
                    to_digits(shares[k] / unit, digits) if k in shares else fmpq(0)
                    for k in range(len(self._terms))
                ]
        return None

    def _weighed_throughout(
        self, box: Box, indices: list[int], halved: tuple[int, ...]
    ) -> Tree | None:
        """One sum of gaps for the whole box, which spares the cuts along a hypothesis's edge.

        Each failure gives a point, which the next weights must serve too.
        """
        points = [middle(box), *(each for each in self._weak_points if _contains(box, each))]
        rows: list[list[float]] = []
        for _ in range(MOST_WEIGHINGS):
            self._pay(box)
            for point in points[len(rows) :]:
                rows.append([float(point.range(self._terms[k])[1]) for k in indices])
                if max(rows[-1]) < 0:
                    raise Stuck(point)
            shares, margin = central_weights(rows)
            if not margin > LEAST_MARGIN:
                return None
            weights, digits = [fmpq(0)] * len(self._terms), 2 - floor(log10(margin))
            for k, share in zip(indices, shares, strict=True):
                weights[k] = to_digits(arb(share), digits)
            target = self._region.target(box, weights)
            low = curvature.downhill(box, points, target.term, digits)
            try:
                if not low.range(target.term)[1] < 0:  # a descent is far cheaper than a tree
                    cuts = self._depth * len(halved)
                    return [Move.WEIGH.value, *weights, *self._bounded(box, target, halved, cuts)]
            except Stuck as stuck:
                if stuck.box.free or isinstance(stuck, Exhausted):
                    return None
                low = curvature.downhill(box, [stuck.box], target.term, digits)
            points.append(low)
            self._weak_points.append(low)
        return None

    def _bounded(self, box: Box, target: Target, halved: tuple[int, ...], cuts: int) -> Tree:
        """A tree that bounds the target from below, with at most so many cuts on a path."""
        self._pay(box)
        term, found = target.term, _defined(box.range, target.term)
        if found is not None and target.is_met_by(found[0]):
            return [Move.RANGE.value]
        if found is None or not found[0] < 0 or not box.free:
            exact = _defined(exact_bound, box, target)
            if exact is not None and target.is_met_by(exact):
                return [Move.EXACT.value]
        slopes = {k: s for k in box.free if found and (s := _defined(box.slope, term, k))}
        if (tree := self._monotone(box, target, slopes, halved, cuts)) is not None:
            return tree
        bends: dict[int, Range] = {}
        value = _defined((here := middle(box)).range, term)
        if not box.free or (value is not None and value[1] < 0):
            raise Stuck(here)
        if value is not None and len(slopes) == len(box.free):
            radii = [(high - low) / 2 for low, high in map(box.ends, box.free)]
            drops = [b.max(-a) * r for (a, b), r in zip(slopes.values(), radii, strict=True)]
            if value[0] > sum(drops) and target.is_met_by(box.by_slopes(term)):
                return [Move.SLOPES.value]
            bends = {k: bend for k in box.free if (bend := _defined(box.bend, term, k, k))}
            if (tree := self._concave(box, target, bends, halved, cuts)) is not None:
                return tree
            if len(bends) == len(box.free):
                losses = [
                    (-a).max(arb(0)) * r**2 for (a, _), r in zip(bends.values(), radii, strict=True)
                ]
                if sum(losses) <= value[0] and (tree := self._curved(box, here, target)):
                    return tree
        if not cuts:
            raise Stuck(box)
        place = self._widest(box, [term], halved, _first_unsettled_group(box, term, bends, halved))

        def bounded(half: Box, counts: tuple[int, ...]) -> Tree:
            if (key := (term, str(half.spans), str(target.root.spans))) not in self._finished:
                self._finished[key] = self._bounded(half, target, counts, cuts - 1)
            return self._finished[key]

        return self._both(place, self._region.halves(box, place, False), halved, [term], bounded)

    def _monotone(
        self, box: Box, target: Target, slopes: dict[int, Range], halved: tuple[int, ...], cuts: int
    ) -> Tree | None:
        options = []
        for place, (least, most) in slopes.items():
            for side, move, sign in ((0, Move.RISING, least), (1, Move.FALLING, -most)):
                if sign >= 0 and None not in box.spans[place]:
                    faces = target.faces(box, place, [side], sign > 0)
                    if not faces:
                        return [10 * place + move]
                    options.append((10 * place + move, faces[0]))
        if not options:
            return None
        code, face = options[0]
        return [code, *self._bounded(face, target, halved, cuts)]

    def _concave(
        self, box: Box, target: Target, bends: dict[int, Range], halved: tuple[int, ...], cuts: int
    ) -> Tree | None:
        options = [
            (10 * place + Move.CONCAVE, target.faces(box, place, [0, 1], most < 0))
            for place, (_, most) in bends.items()
            if most <= 0
        ]
        if not options:
            return None
        code, faces = min(options, key=lambda option: len(option[1]))
        return [code, *(x for face in faces for x in self._bounded(face, target, halved, cuts))]

    def _curved(self, box: Box, here: Box, target: Target) -> Tree | None:
        """`here` is the middle of the box."""
        term, room, before = target.term, here.range(target.term)[0], None
        radii = [(high - low) / 2 for low, high in map(box.ends, box.free)]
        with suppress(Rejected, ZeroDivisionError):
            shifts = curvature.convexifying_shifts(box.least_curvature(term), radii, room)
            if shifts is None:
                return None
            for count in range(curvature.NEWTON_STEPS):
                point = curvature.newton_step(box, here, term, shifts, count)
                if (value := (here := box.at(point)).range(term)[1]) < 0:
                    raise Stuck(here)
                if value < curvature.sag(box, point, shifts):
                    break
                if target.is_met_by(bound := box.by_curvature(term, point, shifts)):
                    return [Move.CURVATURE.value, *point, *shifts]
                if before is not None and not bound > before * 0.7:
                    break
                before = bound
        return None

    def _widest(
        self, box: Box, terms: list[Term], halved: tuple[int, ...], among: list[int]
    ) -> int:
        """The variable along which the terms vary most, unless another has been left far behind."""
        movable = [k for k in among if any(box.functions.uses.get(t, 0) >> k & 1 for t in terms)]
        behind = min(movable or box.free, key=halved.__getitem__, default=None)
        if behind is None or halved[behind] >= self._depth:
            raise Stuck(box)
        with suppress(Rejected):
            scores = dict.fromkeys(movable or box.free, 0.0)
            for term in terms:
                changes = {k: self._change(box, term, k) for k in scores}
                total = sum(changes.values(), arb(0))
                for k, change in changes.items():
                    scores[k] += float(change / total) if total > 0 else 0
            best = max(scores, key=scores.__getitem__)
            if halved[best] < halved[behind] + 40:
                return best
        return behind

    def _change(self, box: Box, term: Term, place: int) -> arb:
        (low, high), (least, most) = box.ends(place), box.slope(term, place)
        return most.max(-least) * (high - low)

    def _both(
        self,
        place: int,
        halves: list[Box],
        halved: tuple[int, ...],
        terms: Sequence[Term],
        grow: Callable[[Box, tuple[int, ...]], Tree],
    ) -> Tree:
        """The half that looks worse goes first, so that a failure comes soon."""
        counts = (*halved[:place], halved[place] + 1, *halved[place + 1 :])

        def promise(half: Box) -> float:
            ranges = [_defined(half.range, term) for term in terms]
            return max((float(found[0]) for found in ranges if found), default=-1e300)

        trees = {
            k: grow(halves[k], counts) for k in sorted((0, 1), key=lambda k: promise(halves[k]))
        }
        return [10 * place + Move.HALVE, *trees[0], *trees[1]]
