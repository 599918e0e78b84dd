"""The least mean of q among those within given bounds, by the dual simplex method.

A basis is d + 1 points at which q touches a bound, with the weights there that have the moments of
the mean. A pivot takes O(d) steps, by Lagrange's formula. Each bound is tightened by a margin, so
that a polynomial that nearly meets those meets the true ones; the weights do not depend on it.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from math import comb, prod
from operator import attrgetter, itemgetter, mul
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert.numerics.rounding import as_rational, exponent, to_bits, to_tolerance
from polycert.provers.duality import meshes
from polycert.provers.duality.brackets import Bracket, Solver, Witness, enclosed, leeway, through
from polycert.provers.duality.meshes import Band, logarithm
from polycert.search import Field, Unproved
from polycert_checker import limits
from polycert_checker.numbers import balls
from polycert_checker.rules.duality import moments
from polycert_checker.rules.duality.demands import ABSOLUTE, Demand

# For each bracket, the margin in bits.
MARGINS = (12, 24, 36, 48, 60, 76, 100, 130, 170, 220, 290, 380)
SWEEPS = 800
FEW_MOMENTS = 8  # with no more, any start will do
ASIDE = 64  # the two points for a node are this part of its gap away from it
FINENESS = 1024  # a dip counts from this part of the margin, as its deepest point may be missed
FICTITIOUS = 0  # the number of a far bound that stands in where the demands give none


class Wall(NamedTuple):
    """side·q(x) >= side·limit by the demand of that number; `tight` is `limit` with the margin."""

    x: fmpq
    ball: arb
    side: int
    number: int
    limit: arb
    tight: arb
    margin: arb
    room: arb  # the margin that is usual so far from the centre

    def depth(self, poly: arb_poly) -> arb:
        """How far the polynomial is beyond the tightened wall, in units of `room`."""
        return (self.side * (self.tight - poly(self.ball)) / self.room).mid()


class Contradiction(Exception):
    def __init__(self, wall: Wall) -> None:
        self.wall = wall


class Exchange(Solver):
    """With no `mean`, the optimum is taken to be -1 if the demands can be met, and else 1."""

    def __init__(self, degree: int, asked: Sequence[Demand], mean: Demand | None) -> None:
        super().__init__()
        self.degree, self.mean = degree, mean
        self.demands = [
            (number, demand, Band(demand), meshes.stretches(demand))
            for number, demand in enumerate(asked, 1)
            if demand.head == "forall"
        ]
        self.stretches = [each for *_, found in self.demands for each in found]
        is_line = all(any(each[end] is None for each in self.stretches) for end in (0, 1))
        # A polynomial of odd degree is below any bound somewhere on the line.
        self.top = degree - (degree % 2) * is_line
        self.marks = {
            x
            for _, demand, _, found in self.demands
            for stretch in found
            for x in meshes.landmarks(demand, stretch)
        }
        self.basis: list[Wall] = []
        self.weights: list[arb] = []
        self.slopes: list[arb] = []  # of Π (x - x_j) at each point of the basis
        self.centre, self.scale, self.margin = fmpq(0), fmpq(1), 0
        self.reach = 5  # the octaves from the centre in which contacts are sought
        self.is_over = not self.stretches

    def _place(self, found: Sequence[arb]) -> None:
        """Where the measure lies: its mean, and the root of its highest even central moment."""
        if len(found) > 2 and abs(found[0]) > 0:
            centre, k = found[1] / found[0], self.degree // 2 * 2
            terms = (comb(k, j) * found[j] * prod([-centre] * (k - j)) for j in range(k + 1))
            if (size := sum(terms, arb(0)) / found[0]) > 0:
                self.scale = to_bits(size.root(k), 4)
            self.centre = to_tolerance(centre, self.scale / 16)
        elif self.marks and max(self.marks) - min(self.marks) > fmpq(2) ** -(meshes.NEAR // 2):
            low, high = min(self.marks), max(self.marks)
            self.centre, self.scale = (low + high) / 2, (high - low) / 2

    def _horizon(self) -> int:
        """The octave of the point that stands for an infinite end."""
        return self.margin + self.degree + 32

    def _is_near(self, x: fmpq) -> bool:
        return abs(x - self.centre) <= self.scale * fmpq(2) ** self.reach

    def _mesh(self) -> list[fmpq]:
        octaves = [*(k / 2 for k in range(-16, 2 * self.reach)), self._horizon()]
        rays = list(meshes.rays(self.centre, self.scale, octaves))
        width = (4 if self.mean else 1) * self.scale
        points, count = set(self.marks), 4 * self.degree + 40
        for each in set(self.stretches):
            points.update(map(each.nearest, rays))
            points.update(meshes.spread(each, self.centre - width, self.centre + width, count))
        return sorted(points)

    def _room(self, ball: arb) -> arb:
        """The margin grows as a polynomial does, so that it also holds between far points."""
        distance = abs(ball - self.centre) / self.scale
        return ((1 + balls.integer_power(distance, self.top)) * arb((1, -self.margin))).mid()

    def _walls(self, x: fmpq) -> list[Wall]:
        """The highest floor and the lowest ceiling at a point."""
        limits.spend(40 * len(self.demands))
        best: dict[int, tuple[arb, int]] = {}
        for number, demand, band, found in self.demands:
            if any(each.holds(x) for each in found) and (values := band.at(x)) is not None:
                (centre, radius), side = values, -1 if band.rises(x) else 1
                offers = [(side, centre + radius), (-side, centre - radius)]
                for side, limit in offers[: 1 + (demand.kind == ABSOLUTE)]:
                    if side not in best or side * limit > side * best[side][0]:
                        best[side] = limit.mid(), number
        margin = room = self._room(ball := arb(x).mid())
        if len(best) == 2:
            margin = min(margin, (abs(best[-1][0] - best[1][0]) / 2 ** (self.margin // 2)).mid())
        return [
            Wall(x, ball, side, number, limit, (limit + side * margin).mid(), margin, room)
            for side, (limit, number) in best.items()
        ]

    def _wall(self, x: fmpq, side: int) -> Wall:
        for wall in self._walls(x):
            if wall.side == side:
                return wall
        far = -side * self._room(ball := arb(x).mid()) * 2 ** (2 * self.margin + 96)
        return Wall(x, ball, side, FICTITIOUS, far, far, arb(0), arb(1))

    def _beside_gauss(self, mesh: list[fmpq], found: Sequence[arb]) -> list[fmpq]:
        """Pairs around Gauss's nodes have weights of one sign, as a bound on one side needs.

        For a jump, the optimum has one node on it (Chebyshev, Markov and Stieltjes).
        """
        if len(found) <= FEW_MOMENTS:
            return []
        inner = [x for x in self.marks if mesh[0] < x < mesh[-1]]
        kink = min(inner, key=lambda x: abs(x - self.centre), default=self.centre)
        # A hair away, since the kink may be a node of a shorter rule.
        nodes = meshes.gauss_nodes(found[: self.top + 1], kink + self.scale / 2**20, self.scale)
        points: list[fmpq] = []
        for k, node in enumerate(nodes):
            x = kink + self.scale * as_rational(node)
            gap = min(b - a for a, b in pairwise(nodes[max(k - 1, 0) : k + 2]))
            aside = self.scale * as_rational(gap) / ASIDE
            if self.top % 2 == 0 and node == min(nodes, key=abs):
                points.append(kink)
            elif self.stretches[0].integers:
                points += [fmpq(x.floor()), fmpq(x.floor() + 1)]
            else:
                points += [to_tolerance(x + side * aside, aside / 64) for side in (-1, 1)]
        if points and self.top < self.degree:  # a far point takes up the last moment
            rest = prod((arb_poly([-x, 1]) for x in points), start=arb_poly([1])).coeffs()
            excess = sum(map(mul, rest, found), arb(0)) * found[0]
            points = sorted([*points, mesh[-1] if excess > 0 else mesh[0]])
        is_held = all(any(each.holds(x) for each in self.stretches) for x in points)
        return points if is_held and all(a < b for a, b in pairwise(points)) else []

    def _begin(self, mesh: list[fmpq], found: Sequence[arb]) -> None:
        points = [wall.x for wall in self.basis] or self._beside_gauss(mesh, found)
        if not points:
            near = [x for x in mesh if self._is_near(x)] or mesh
            rooms = [self._room(self.centre + arb(x - self.centre) / 2) for x in near]
            sizes = [
                -2 * logarithm(room) - logarithm(arb(1 + abs(x))) / 99
                for x, room in zip(near, rooms, strict=True)
            ]
            points = [
                near[k] for k in meshes.far_apart(near, sizes, min(self.degree + 1, len(near)))
            ]
            points += [near[-1] + k + 1 for k in range(self.degree + 1 - len(points))]
        if self.mean is not None:
            self.weights = [balls.ball(each).mid() for each in moments.weights(points, found)]
        elif not self.basis:
            sides = [(self._walls(x) or [self._wall(x, 1)])[0].side for x in points]
            self.weights = [side * (1 + arb(k + 2).sqrt()).mid() for k, side in enumerate(sides)]
        sides = [wall.side for wall in self.basis] or [-1 if w < 0 else 1 for w in self.weights]
        self.basis = list(map(self._wall, points, sides))
        ends = [wall.ball for wall in self.basis]
        self.slopes = [prod((x - y for y in ends if y is not x), start=arb(1)).mid() for x in ends]

    def _enter(self, wall: Wall) -> bool:
        """Pivot on a wall, if q is beyond it."""
        limits.spend(len(self.basis) * (4 + balls.bits() // 200))
        gaps = [wall.ball - each.ball for each in self.basis]
        for place, each in enumerate(self.basis):
            if gaps[place].is_zero():  # q is on the other wall of this point
                if each.side != wall.side and wall.side * (wall.tight - each.tight) > 0:
                    raise Unproved(f"the bounds contradict each other at {balls.show(wall.x, 12)}")
                return False
        omega = prod(gaps, start=arb(1))
        shares = [
            (omega / (gap * slope)).mid() for gap, slope in zip(gaps, self.slopes, strict=True)
        ]
        value = sum((s * each.tight for s, each in zip(shares, self.basis, strict=True)), arb(0))
        if not wall.side * (wall.tight - value) > wall.margin / FINENESS:
            return False
        offers = [
            (abs(weight / share).mid(), place)
            for place, (weight, share) in enumerate(zip(self.weights, shares, strict=True))
            if (share > 0) == (self.basis[place].side == wall.side)
        ]
        if not offers:
            raise Contradiction(wall)
        amount, leaving = min(offers)
        amount, old = amount * wall.side, self.basis[leaving].ball
        self.weights = [(w - amount * s).mid() for w, s in zip(self.weights, shares, strict=True)]
        self.slopes = [
            (slope * gap / (old - each.ball)).mid()
            for slope, gap, each in zip(self.slopes, gaps, self.basis, strict=True)
        ]
        self.basis[leaving], self.weights[leaving] = wall, amount
        self.slopes[leaving] = (omega / gaps[leaving]).mid()
        return True

    def _beside(self, is_thorough: bool) -> Iterator[fmpq]:
        """Points between those of the basis, where q dips. They are off centre, to break ties."""
        shares = [fmpq(15, 32)]
        if is_thorough:
            shares += [fmpq(1, 2**k) for k in (2, 4, self.margin // 4 + 3, self.margin // 2 + 3)]
            shares += [1 - share for share in shares[1:]]
        # A share of the way to a far point would pass over the dip beside the last near one.
        contacts = sorted(filter(self._is_near, (wall.x for wall in self.basis))) or [self.centre]
        for low, high in pairwise([contacts[0] - self.scale, *contacts, contacts[-1] + self.scale]):
            around = {each for each in self.stretches if each.holds(low) or each.holds(high)}
            for share in shares:
                unit = fmpq(2) ** (exponent((high - low) * min(share, 1 - share)) - 5)
                x = ((low + (high - low) * share) / unit).floor() * unit
                yield from (each.nearest(x) for each in around)
            yield from (
                each.nearest(x) for each in around if each.integers for x in (low + 1, high - 1)
            )

    def _polynomial(self) -> arb_poly:
        """Far points come last, or Newton's form would cancel all its digits."""
        walls = sorted(self.basis, key=lambda wall: abs(wall.x - self.centre))
        return through([wall.ball for wall in walls], [wall.tight for wall in walls])

    def _sweep(self, mesh: list[Wall], is_thorough: bool) -> bool:
        """Pivot on the deepest point of each dip."""
        poly, dips = self._polynomial(), []
        added = [
            wall for x in self._beside(is_thorough) if self._is_near(x) for wall in self._walls(x)
        ]
        walls = sorted([*mesh, *self.basis, *added], key=attrgetter("x"))
        limits.spend(len(walls) * (5 + self.degree // 2))
        for side in (1, -1):
            rated = [(wall.depth(poly), wall) for wall in walls if wall.side == side]
            for is_deep, run in groupby(rated, key=_is_deep):
                if is_deep:
                    dips.append(max(run, key=itemgetter(0)))
        dips.sort(key=itemgetter(0), reverse=True)
        return sum([self._enter(wall) for wall in [self._deeper(poly, *dip) for dip in dips]]) > 0

    def _deeper(self, poly: arb_poly, depth: arb, wall: Wall) -> Wall:
        """Go on from the nearest contact while the dip deepens, or the contact would crawl."""
        contact = min(self.basis, key=lambda each: abs(each.ball - wall.ball).mid()).x
        while (further := self._wall(2 * wall.x - contact, wall.side)).number != FICTITIOUS:
            if not (further.depth(poly) > depth and self._is_near(further.x)):
                break
            depth, wall = further.depth(poly), further
        return wall

    def _lift(self) -> arb_poly | None:
        """A small multiple of the top power that mends all dips beyond the reach, if one does.

        A lower degree is often as good. Then q dips far out, and contacts there would never settle.
        """
        poly, octaves = self._polynomial(), range(3 * self.reach, 3 * self._horizon())
        rays = list(meshes.rays(self.centre, self.scale, (k / 3 for k in octaves)))
        far = sorted(x for each in self.stretches for x in map(each.nearest, rays))
        far = [x for x, _ in groupby(far) if not self._is_near(x)]
        poly = poly.truncate(self.top + 1)
        dips = [(wall.depth(poly), wall) for x in far for wall in self._walls(x)]
        if not (dips := list(filter(_is_deep, dips))):
            return arb_poly()
        depth, wall = max(dips, key=itemgetter(0))
        sides = {each.side for each in self.basis}
        if self.top % 2 or depth > 2 ** (self.margin // 2) or sides != {wall.side}:
            return None
        power = arb_poly([-self.centre / self.scale, 1 / self.scale]) ** self.top
        return power * (depth * arb((wall.side, 1 - self.margin)))

    def _optimise(self, points: list[fmpq]) -> tuple[arb_poly | None, list[Wall]]:
        """The lift that makes q meet every demand, if one is found, and the walls of the mesh."""
        mesh = [wall for x in points for wall in self._walls(x)]
        for sweep in range(SWEEPS):
            # A lone contact has a narrow dip, which must not wait for the others to be mended.
            if self._sweep(mesh, is_thorough=sweep % 3 == 2) or self._sweep(mesh, is_thorough=True):
                continue
            if (lift := self._lift()) is not None or self.reach >= self._horizon():
                return lift, mesh
            self.reach = min(self.reach + self.reach // 2, self._horizon())
            mesh = [wall for x in self._mesh() for wall in self._walls(x)]
        return None, mesh

    def _moments(self, bits: int) -> tuple[list[arb], list[Field]]:
        if (mean := self.mean) is None:
            return [], []
        found = [enclosed(each, bits, self.degree) for each in moments.of_slope(mean, self.degree)]
        values = [balls.ball(moments.as_real(each[:2])).mid() for each in found]
        return values, [each.step for each in found]

    def narrow(self, attempt: int) -> Bracket | None:
        if self.is_over or attempt >= len(MARGINS):
            return None
        self.margin = MARGINS[attempt]
        accuracy = 256 * (1 + (self.margin + 4 * self.degree) // 200)
        with balls.precision(accuracy + 64 * self.degree):
            found, methods = self._moments(accuracy)
            self._place(found)
        offset = max(0, exponent(abs(self.centre) / self.scale + 1))
        with balls.precision(bits := accuracy + 4 * self.margin + 128 + offset * self.degree):
            self._begin(mesh := self._mesh(), found)
            try:
                lift, walls = self._optimise(mesh)
            except Contradiction as found_at:
                return self._contradiction(found_at.wall, bits)
            self.is_over = lift is None
            return self._bracket(lift, walls, methods, bits)

    def _contradiction(self, entering: Wall, bits: int) -> Bracket:
        """The tightened bounds leave no polynomial, and so it may be with the true ones."""
        walls = sorted([*self.basis, entering], key=lambda wall: wall.x)
        fields: dict[str, Field] = {**_fields(walls, bits), "sign": walls[-1].side}
        weights = moments.weights(
            [wall.x for wall in walls], [fmpq(0)] * (self.degree + 1) + [fmpq(walls[-1].side)]
        )
        excess = sum((w * wall.limit for w, wall in zip(weights, walls, strict=True)), arb(0))
        low = fmpq(2) ** 4096 if excess > 0 else None
        return Bracket(low, None, partial(list, [Witness("dual_polynomial", fields)]))

    def _bracket(
        self, lift: arb_poly | None, mesh: list[Wall], methods: list[Field], bits: int
    ) -> Bracket:
        pairs = sorted(zip(self.basis, self.weights, strict=True), key=lambda pair: pair[0].x)
        walls = [wall for wall, _ in pairs]
        low = as_rational(sum((weight * wall.limit for wall, weight in pairs), arb(0)))
        is_met, lift = lift is not None, arb_poly() if lift is None else lift
        poly = self._polynomial() + lift
        raised = (weight * (wall.tight + lift(wall.ball)) for wall, weight in pairs)
        high = as_rational(sum(raised, arb(0)))
        # The margin is all the room that there is. It costs high - low, so that is the unit.
        cost = max(high - low, fmpq(1, 2**self.margin)) if self.mean else fmpq(1)
        every = [wall for wall in mesh if wall.margin > 0]
        rooms = [
            (wall.x, wall.margin / cost / 4)
            for wall in every[:: len(every) // 100 + 1] + every[-1:]
        ]
        shape = poly.coeffs()[: self.top + 1], leeway(rooms, self.top + 1)
        if self.mean is None:
            return Bracket(None, fmpq(-1) if is_met else None, list, *shape, most_slack=cost)
        is_real = all(wall.number != FICTITIOUS for wall in walls)
        witness = Witness("dual_law", {**_fields(walls, bits), "moments": methods})
        ends = low if is_real else None, high + cost if is_met else None
        return Bracket(*ends, partial(list, [witness]), *shape, most_slack=cost)


def _is_deep(rated: tuple[arb, Wall]) -> bool:
    depth, wall = rated
    return bool(FINENESS * depth * wall.room > wall.margin)


def _fields(walls: list[Wall], bits: int) -> dict[str, Field]:
    return {"points": [w.x for w in walls], "demands": [w.number for w in walls], "bits": bits}
