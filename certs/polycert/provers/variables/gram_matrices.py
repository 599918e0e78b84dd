"""Exact sums of squares from a floating-point solution.

A Gram matrix that is positive definite stays so when it is rounded. One that is singular, as it is
wherever equality can hold, is first restricted to the rational vectors in its range.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from polycert.provers.variables.semidefinite import Array, interior
from polycert.provers.variables.systems import (
    Fact,
    Monomial,
    System,
    primitive,
    product_of,
    sum_of,
    terms_of,
)
from polycert_checker.rules.variables.quotients import Poly
from polycert_grammar.tree import Node, node

MOST_ROWS = 500
MOST_RESTRICTIONS = 5
NEGLIGIBLE = 1e-5  # an eigenvalue below this, for a goal with coefficients up to 1, may be 0
GRIDS = (2, 12, 720, 10**6, 10**10, 10**15)  # the denominators that are tried in rounding
Entries = dict[tuple[int, int, int], dict[Monomial, fmpq]]  # by block, row and column


class Block(NamedTuple):
    """A fact times a sum of squares of combinations of the basis."""

    fact: Fact
    basis: list[Poly]


def decomposed(system: System, goal: Poly, blocks: Sequence[Block]) -> Node | None:
    scale = max(map(abs, goal.coeffs()))
    target = terms_of(goal / scale)
    for _ in range(MOST_RESTRICTIONS):
        blocks = _pruned(system, target, blocks)
        entries = _entries(system, blocks)
        rows = {key: i for i, key in enumerate(set(target).union(*entries.values()))}
        if not blocks or len(rows) > MOST_ROWS:
            return None
        tables = [np.zeros((len(rows), len(basis), len(basis))) for _, basis in blocks]
        for (k, i, j), terms in entries.items():
            for key, value in terms.items():
                tables[k][rows[key], i, j] = tables[k][rows[key], j, i] = float(value)
        grams = interior(tables, np.array([float(target.get(key, 0)) for key in rows]))
        if grams is None:
            return None
        if min(np.linalg.eigvalsh(gram)[0] for gram in grams) > 0:
            for exact in _rounded(entries, target, list(rows), grams, scale):
                if (found := _squares(system, blocks, exact)) is not None:
                    return found
        smaller = [_restricted(block, gram) for block, gram in zip(blocks, grams, strict=True)]
        if smaller == blocks:
            return None
        blocks = smaller
    return None


def _entries(system: System, blocks: Sequence[Block]) -> Entries:
    return {
        (k, i, j): terms_of(system.reduced(fact.poly * basis[i] * basis[j]))
        for k, (fact, basis) in enumerate(blocks)
        for i in range(len(basis))
        for j in range(i + 1)
    }


def _pruned(system: System, target: dict[Monomial, fmpq], blocks: Sequence[Block]) -> list[Block]:
    """Without the members of a basis whose square has a term that nothing could cancel."""
    entries = _entries(system, blocks)
    while True:
        present = {(key, value < 0) for key, value in target.items()}
        for (_, i, j), terms in entries.items():
            present.update((key, value > 0) for key, value in terms.items())
            present.update((key, value < 0) for key, value in terms.items() if i != j)
        lone = {
            (k, i)
            for (k, i, j), terms in entries.items()
            if i == j and any((key, value < 0) not in present for key, value in terms.items())
        }
        if not lone:
            break
        entries = {(k, i, j): t for (k, i, j), t in entries.items() if not {(k, i), (k, j)} & lone}
    kept = [
        Block(fact, [each for i, each in enumerate(basis) if entries.get((k, i, i))])
        for k, (fact, basis) in enumerate(blocks)
    ]
    return [block for block in kept if block.basis]


def _restricted(block: Block, gram: Array) -> Block:
    """The short integer vectors that are orthogonal to the kernel, by lattice reduction."""
    values, vectors = np.linalg.eigh(gram)
    size, nullity = len(values), int(np.sum(values < NEGLIGIBLE))
    if nullity in (0, size):
        return block._replace(basis=[]) if nullity else block
    error = max(np.abs(values[:nullity]).max() / values[nullity], 1e-14)
    weight = max(error**-0.6, 100)
    lattice = np.hstack([np.eye(size), np.round(weight * vectors[:, :nullity])])
    reduced = fmpz_mat(lattice.astype(np.int64).tolist()).lll().tolist()
    reduced.sort(key=lambda line: sum(x * x for x in line))
    lengths = np.array([1.0, *(float(sum(x * x for x in line)) for line in reduced)])
    # An irrational kernel leaves fewer such vectors. A leap in length shows where they end.
    count = int((lengths[1:] / lengths[:-1])[: size - nullity + 1].argmax())
    combined = (zip(line, block.basis, strict=False) for line in reduced[:count])
    return block._replace(
        basis=[sum((x * b for x, b in pairs), block.fact.poly * 0) for pairs in combined]
    )


def _rounded(
    entries: Entries,
    target: dict[Monomial, fmpq],
    rows: list[Monomial],
    grams: Sequence[Array],
    scale: fmpq,
) -> Iterator[list[list[list[fmpq]]]]:
    """Lower triangles that meet the equations exactly, ever closer to the floating-point ones."""
    places, zero = list(entries), fmpq(0)
    columns = [
        {key: c * (1 + (i != j)) for key, c in entries[k, i, j].items()} for k, i, j in places
    ]
    table = [[*(each.get(key, zero) for each in columns), target.get(key, zero)] for key in rows]
    echelon, rank = fmpq_mat(table).rref()
    lines = [[(n, x) for n, x in enumerate(line) if x != 0] for line in echelon.tolist()[:rank]]
    if lines[-1][0][0] == len(places):
        return
    for grid in GRIDS:
        values = [fmpq(round(grams[k][i, j] * grid), grid) for k, i, j in places] + [fmpq(-1)]
        for (pivot, _), *others in lines:
            values[pivot] = -sum((x * values[n] for n, x in others), zero)
        found = iter(values)
        yield [[[next(found) * scale for _ in range(i + 1)] for i in range(len(g))] for g in grams]


def _squares(system: System, blocks: Sequence[Block], grams: list[list[list[fmpq]]]) -> Node | None:
    """By elimination from the last of each basis, so that a constant is left over by itself."""
    parts = []
    for (fact, basis), gram in zip(blocks, grams, strict=True):
        squares = []
        while gram:
            *line, pivot = gram.pop()
            if pivot < 0 or (pivot == 0 and any(x != 0 for x in line)):
                return None
            if pivot == 0:
                continue
            root = sum((x / pivot * b for x, b in zip(line, basis, strict=False)), basis[len(line)])
            for i, above in enumerate(gram):
                above[:] = [x - line[i] * y / pivot for x, y in zip(above, line, strict=False)]
            whole = primitive(root)
            weight = pivot * (root.leading_coefficient() / whole.leading_coefficient()) ** 2
            squares.append(product_of([node(weight), system.square(whole).tree]))
        parts.append(product_of([fact.tree, sum_of(squares)]))
    return sum_of(parts)
