"""Floors for every degree: the best sum of waves, by a linear program over a dictionary.

For an integral, the extremal witness is near a square wave in u = a·|x - s|^γ. So the dictionary
holds the odd harmonics of sin(u·tan(πγ/2)), each under envelopes that decay at a range of rates.
For a sup it is a row of spikes, and the dictionary is a grid of decays around the best single one.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import acb, arb, fmpq

from polycert.numerics.rounding import to_digits
from polycert.provers.approximation import interior_point
from polycert.provers.approximation.bounds import LowerBound, depth, jumps, parity, weight_of
from polycert.provers.approximation.interior_point import Floats
from polycert.provers.approximation.wave_dictionary import REACH, Complexes, Decays, WaveDictionary
from polycert_checker.enclosures import orthogonal_functions
from polycert_checker.rules.approximation.statement import Distance


class Effort(NamedTuple):
    harmonics: int  # the highest in the dictionary; half as many without symmetry
    slowest: float  # decay, in units of the lesser of 1 and the basic frequency
    ratio: float  # of neighbouring decays
    rows: int  # about how many the program may have
    loss: float  # the share of the floor that the checker's cells may lose


EFFORTS = (
    Effort(3, 0.1, 2.5, 1000, 1e-3),
    Effort(13, 0.025, 2.5, 7000, 3e-4),
    Effort(41, 0.008, 2.0, 12000, 1e-4),
)
_SPACING = 0.6  # radians of the fastest live wave between rows
_STEADY = 0.995  # the most that the wave which never decays may have, to leave room in the tail
_PENALTY = 0.05  # a bound on amplitudes, as large ones that cancel make the check slow


def _directions(correlations: list[acb]) -> Complexes:
    scale = orthogonal_functions.largest([abs(value) for value in correlations])
    directions = np.array([complex((value / scale).mid()) for value in correlations])
    return np.where(np.isfinite(directions), directions, 0)


def _real(matrix: Complexes) -> Floats:
    """The matrix that takes the real parts of amplitudes, then the imaginary, to real parts."""
    return np.concatenate([matrix.real, -matrix.imag], axis=-1).reshape(-1, 2 * matrix.shape[-1])


def _complex(parts: Floats) -> Complexes:
    real, imaginary = parts.reshape(2, -1)
    return np.asarray(real + 1j * imaginary)


@lru_cache(maxsize=64)
def _best_decay(distance: Distance) -> fmpq:
    """Under a sup, the witness gathers around the kinks of f, however near the centre they are."""
    weight = weight_of(distance)
    spread = max(depth(weight, cut) for cut in jumps(distance)) or 0.1
    fastest = 32 / float(weight.power) / min(max(spread, 1e-6), 1)
    rates = [to_digits(fastest / 2**i, 2) for i in range(20)]
    correlations = WaveDictionary(distance, [(rate, rate) for rate in rates], 0).correlations
    merits = [c * arb(r) ** arb(1 / weight.power) for c, r in zip(correlations, rates, strict=True)]
    return rates[int(np.abs(_directions(merits)).argmax())]


@lru_cache(maxsize=64)
def single_wave(distance: Distance) -> LowerBound:
    """One wave at its best phase, which the checker bounds with no cells at all."""
    decay = _best_decay(distance) if distance.measure == "sup" else fmpq(0)
    waves = WaveDictionary(distance, [(decay, decay)], 0)
    amplitudes = _directions(waves.correlations).conj().round(8)
    return waves.floor(amplitudes if amplitudes.any() else amplitudes + 1, [])


def _ladder(low: float, high: float, ratio: float) -> list[float]:
    return [low * ratio**i for i in range(1 + max(0, int(math.log(high / low, ratio))))]


def _harmonics(power: float, effort: Effort, mirror: int) -> Decays:
    cosine, frequency = math.cos(math.pi * power), math.tan(math.pi * power / 2)
    unit, sides = min(frequency, 1), 1 if mirror else 2
    # Faster decays when the basic frequency is so high that rows run short.
    slowest = max(effort.slowest * unit, 3 * sides * frequency * REACH / _SPACING / effort.rows)
    pairs = [(decay, decay) for decay in [0, *_ladder(slowest, 16 * unit, effort.ratio**0.7)]]
    for harmonic in range(3, max(effort.harmonics // sides, 3) + 1, 2):
        for near in _ladder(slowest * harmonic, 5 * unit, effort.ratio):
            far = harmonic * (1 - cosine) + (1 + near) * cosine - 1
            if far > 1.1 * near and near < 5:
                pairs += [(near, far), (far, near)][:sides]
    return [(to_digits(right, 4), to_digits(left, 4)) for right, left in pairs]


def _highest(distance: Distance, effort: Effort) -> LowerBound:
    """The largest correlation under |g| <= w, adding rows wherever g overshoots between them."""
    mirror = parity(distance)
    decays = _harmonics(float(weight_of(distance).power), effort, mirror)
    if decays[1][0] > 2:
        return single_wave(distance)
    waves = WaveDictionary(distance, decays, mirror)
    [gains] = _real(_directions(waves.correlations))
    # Of the steady wave, mirroring doubles one part of the amplitude and cancels the other.
    phases = 2 * np.array([1, 1j]) if mirror else np.exp(1j * np.linspace(0, math.pi, 48))
    steady = np.outer(phases, np.eye(len(decays))[0]) / _STEADY
    fine = waves.depths(_SPACING / 5)
    # Near 0 every wave is alive, and together they can turn faster than any one of them.
    depths = np.concatenate([fine[: 2 * len(decays)], waves.depths(_SPACING)])
    rows = [_real(waves.values(depths)), _real(steady), _PENALTY * np.eye(len(gains))]
    for _ in range(3):
        amplitudes = _complex(
            interior_point.maximise_within_one(np.vstack(rows), gains, effort.loss)
        )
        chunks = np.array_split(fine, len(fine) // 2000 + 1)  # to bound memory
        heights = np.hstack(
            [np.abs((waves.values(u) @ amplitudes).real).max(axis=0) for u in chunks]
        )
        if heights.max() < 1 + effort.loss:
            break
        rows.append(_real(waves.values(fine[heights > 1 + effort.loss / 4])))
    return waves.floor(amplitudes, waves.cuts(amplitudes, effort.loss, fine[-1]))


def _leanest(distance: Distance, effort: Effort) -> LowerBound:
    """The least ∫|g|/w for a correlation of 1."""
    power, best = float(weight_of(distance).power), float(_best_decay(distance))
    mirror, count = parity(distance), (4, 8, 12)[EFFORTS.index(effort)]
    if math.tan(math.pi * power / 2) * (1 + 1 / best) * 100 > effort.rows:
        return single_wave(distance)
    # The area of a wave falls as decay^(-1/γ), so for a small γ the decays stay close.
    spread = (2 if count == 4 else 3) * min(1, math.sqrt(2 * power))
    rates = [to_digits(best * math.exp(spread * t), 3) for t in np.linspace(-0.3, 1, count)]
    pairs = [(right, left) for right in rates for left in rates if right <= left or not mirror]
    waves = WaveDictionary(distance, pairs, mirror)
    depths = waves.depths(_SPACING / 2, REACH + 2 / power)
    lengths = np.diff((depths / depths[-1]) ** (1 / power))
    middles = (depths[1:] + depths[:-1]) / 2
    areas = lengths @ np.exp(np.outer(middles, waves.growth.real.max(axis=0)))
    matrix = _real(waves.values(middles) * lengths[:, None])
    matrix = np.vstack([matrix, np.diag(1e-4 * np.tile(areas, 2))])
    [gains] = _real(_directions(waves.correlations))
    pivot = int(np.argmax(np.abs(gains) / np.tile(areas, 2)))
    column = matrix[:, pivot] / gains[pivot]
    others = np.delete(matrix - np.outer(column, gains), pivot, axis=1)
    parts = np.insert(interior_point.least_absolute(others, -column, 1e-3), pivot, 0)
    parts[pivot] = (1 - gains @ parts) / gains[pivot]
    amplitudes = _complex(parts / np.abs(matrix @ parts).sum())
    return waves.floor(amplitudes, waves.cuts(amplitudes, 3 * math.sqrt(effort.loss), depths[-1]))


@lru_cache(maxsize=64)
def wave_sum(distance: Distance, effort: Effort) -> LowerBound:
    return (_leanest if distance.measure == "sup" else _highest)(distance, effort)
