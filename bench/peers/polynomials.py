"""Freshly drawn polynomial inequalities in which equality can hold, beside z3."""

from collections.abc import Iterator
from random import Random

from bench.draws.polynomials import means, squares
from bench.measure import Row, prove_seconds
from bench.peers.boxes import CAP, z3_seconds


def rows() -> Iterator[Row]:
    rng = Random()
    for draw in (squares, means):
        for scale in (1, 1, 2, 2):
            claim = draw(rng, scale)
            name = f"{draw.__name__} in {claim.split(':')[0].count('x')} variables"
            ours, theirs = prove_seconds(f"claim it: {claim}"), z3_seconds(claim)
            yield Row(name, ours, "z3", theirs, remark="stopped unfinished" * (theirs == CAP))
