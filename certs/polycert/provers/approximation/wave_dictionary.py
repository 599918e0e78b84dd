"""A list of waves in floating point: their values, their correlations with f, and their proof."""

from typing import TypeAlias

import numpy as np
from flint import acb, fmpq
from numpy.typing import NDArray

from polycert.numerics.rounding import to_digits
from polycert.provers.approximation.bounds import LowerBound, lost_bits, target_of, weight_of
from polycert.provers.approximation.interior_point import Floats
from polycert.search import step
from polycert_checker.enclosures import orthogonal_functions
from polycert_checker.fields import Fields
from polycert_checker.numbers import balls
from polycert_checker.rules.approximation.lower_bounds import waves_floor
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import node

Complexes: TypeAlias = NDArray[np.complex128]
Decays: TypeAlias = list[tuple[fmpq, fmpq]]

REACH = 10  # a wave is followed until it has decayed by exp(-REACH)
_CELLS = orthogonal_functions.GRID**2
_MOST_STRETCHES = 400


class WaveDictionary:
    """Waves with these decays to the right and to the left, as functions of u = a·|x - s|^γ."""

    def __init__(self, distance: Distance, decays: Decays, mirror: int) -> None:
        self.distance, self.decays, self.mirror = distance, decays, mirror
        self.weight = weight_of(distance)
        self.inverse = float(1 / self.weight.power)
        for bits in 64, 128, 256, 1024:
            self.bits = bits + lost_bits(distance)
            with balls.precision(self.bits):
                self._correlate()
            scale = max(abs(value).mid() for value in self.correlations)
            if all(value.rad() * 2**40 <= scale for value in self.correlations):
                break

    def _correlate(self) -> None:
        """∫f·h for the wave h of amplitude A is the real part of A times its correlation."""
        weight, target = self.weight, target_of(self.distance)
        sides, integrals = [], []
        for side in 1, -1:
            onsets = orthogonal_functions.onsets(target, weight.centre, side)
            terms = [
                orthogonal_functions.wave_term(weight.power, fmpq(1), fmpq(0), *pair[::side])
                for pair in self.decays
            ]
            sides.append([complex(-float(term.decay), float(term.frequency)) for term in terms])
            integrals.append(
                [orthogonal_functions.half_line_integral(weight, t, onsets) for t in terms]
            )
        self.correlations: list[acb] = [a + b.conjugate() for a, b in zip(*integrals, strict=True)]
        self.growth: Complexes = np.array(sides)

    def values(self, depths: Floats, slope: bool = False) -> Complexes:
        """g/w for amplitude A is the real part of A times this, by side, depth and wave."""
        both = np.exp(depths[:, None] * self.growth[:, None, :])
        right, left = both * self.growth[:, None, :] if slope else both
        return np.array(
            [right + self.mirror * left.conj()] if self.mirror else [right, left.conj()]
        )

    def depths(self, spacing: float, reach: float = REACH) -> Floats:
        """Points of u that resolve each wave while it lives, `spacing` radians apart."""
        decay, speed = -self.growth.real.ravel(), np.abs(self.growth).ravel()
        marks = np.append(0, np.geomspace(0.1 / speed.max(), reach / decay[decay > 0].min(), 200))
        fading = np.exp(-np.outer(marks, decay) * 2.5 / reach)
        counts = np.cumsum(np.diff(marks) * (speed * fading).max(axis=1)[:-1] / spacing)
        return np.asarray(np.interp(np.arange(counts[-1]), np.append(0, counts), marks))

    def sizes(self, amplitudes: Complexes, depth: float) -> Floats:
        """A bound on each term from `depth` on, by side."""
        sizes = np.abs(amplitudes) * np.exp(self.growth.real * depth)
        return np.asarray(sizes.reshape(1, -1) if self.mirror else sizes)

    def _cells(self, amplitudes: Complexes, depths: Floats) -> tuple[Floats, Floats]:
        """|g/w| at the ends of the cells of one stretch, and the checker's bound on each cell."""
        width = depths[1] - depths[0]
        heights = (self.values(depths) @ amplitudes).real
        rises = (self.values(depths, slope=True) @ amplitudes).real * width / 3
        points = (
            heights[:, :-1],
            (heights + rises)[:, :-1],
            (heights - rises)[:, 1:],
            heights[:, 1:],
        )
        sizes = self.sizes(amplitudes, depths[0])
        sizes = np.where(sizes < sizes.max(axis=1, keepdims=True) / 2**20, 0, sizes)
        errors = (sizes * np.abs(self.growth.reshape(sizes.shape) * width) ** 4).sum(axis=1) / 384
        return np.abs(heights), np.abs(points).max(axis=0) + errors[:, None]

    def cuts(self, amplitudes: Complexes, loss: float, end: float) -> list[fmpq]:
        """Stretches up to about `end`, as long as they can be if the floor is to lose only `loss`.

        The height of g/w is about 1. Under a sup its area is, with (u/end)^(1/γ) for length.
        """
        is_sup, peak = self.distance.measure == "sup", 1.0
        cuts, length = [fmpq(0)], _CELLS / np.abs(self.growth).max()
        while len(cuts) < _MOST_STRETCHES:
            start = float(cuts[-1])
            if start > end if is_sup else self.sizes(amplitudes, start).sum(axis=1).max() < peak:
                break
            cut = to_digits(start + length, 5, up=True)
            depths = np.linspace(start, float(cut), _CELLS + 1)
            heights, bounds = self._cells(amplitudes, depths)
            if is_sup:
                lengths = np.diff((depths / end) ** self.inverse)
                area = float(((heights[:, 1:] + heights[:, :-1]) @ lengths).sum() / 2)
                is_tight = (bounds @ lengths).sum() <= area + loss * (area + 0.03)
            else:
                peak = max(peak, heights.max())
                is_tight = bounds.max() <= peak + loss
            if is_tight or length < start * 1e-4:
                cuts.append(cut)
            length *= 1.25 if is_tight else 0.7
        return cuts[1:]

    def floor(self, amplitudes: Complexes, cuts: list[fmpq]) -> LowerBound:
        kept = np.flatnonzero(amplitudes)
        proof = step(
            "orthogonal_waves",
            real=[to_digits(part, 8) for part in amplitudes[kept].real],
            imaginary=[to_digits(part, 8) for part in amplitudes[kept].imag],
            right=[self.decays[index][0] for index in kept],
            left=[self.decays[index][1] for index in kept],
            mirror=self.mirror,
            cuts=cuts,
            bits=self.bits,
        )
        return LowerBound(node(waves_floor(self.distance, Fields(proof.fields))), lambda: proof)
