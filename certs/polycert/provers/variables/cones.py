"""Exact weights, none negative, with which sparse columns add up to a target."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

from flint import fmpq, fmpq_mat

from polycert_checker import limits

Column: TypeAlias = Mapping[Hashable, fmpq]
EXACT_ENTRIES = 2500  # a larger table is solved in floating point first
MOST_ROWS = 500


def weights(columns: Sequence[Column], row: Hashable) -> dict[int, fmpq] | None:
    """Positive weights for some columns, whose sum is then 1 in `row` and 0 in every other."""
    kept = _usable(columns, row)
    rows = list(dict.fromkeys(key for place in kept for key in columns[place]))
    if row not in rows or len(rows) > MOST_ROWS:
        return None
    if len(rows) * len(kept) > EXACT_ENTRIES:
        kept = [kept[i] for i in _support([columns[place] for place in kept], rows, row)]
        found = _solved([columns[place] for place in kept], rows, row)
    else:
        found = _simplex([columns[place] for place in kept], rows, row)
    return None if found is None else {kept[i]: weight for i, weight in found.items() if weight > 0}


def _usable(columns: Sequence[Column], row: Hashable) -> list[int]:
    """Without the columns that are empty, or have an entry which nothing can cancel."""
    entries = [{(key, value > 0) for key, value in column.items()} for column in columns]
    kept = [place for place, column in enumerate(columns) if column]
    while True:
        present = {(row, False)}.union(*(entries[place] for place in kept))
        lone = {(key, sign) for key, sign in present if (key, not sign) not in present}
        usable = [place for place in kept if lone.isdisjoint(entries[place])]
        if len(usable) == len(kept):
            return kept
        kept = usable


def _table(columns: Sequence[Column], rows: Sequence[Hashable], row: Hashable) -> list[list[fmpq]]:
    zero = fmpq(0)
    return [[*(each.get(key, zero) for each in columns), fmpq(int(key == row))] for key in rows]


def _simplex(
    columns: Sequence[Column], rows: Sequence[Hashable], row: Hashable
) -> dict[int, fmpq] | None:
    """The first phase of the simplex method, by Bland's rule."""
    table, width = _table(columns, rows, row), len(columns)
    costs = [sum(entries, fmpq(0)) for entries in zip(*table, strict=True)]
    basis = [-1 - i for i in range(len(rows))]
    while costs[-1] != 0:
        if (entering := next((j for j in range(width) if costs[j] > 0), None)) is None:
            return None
        limiting = (i for i, line in enumerate(table) if line[entering] > 0)
        leaving = min(limiting, key=lambda i: (table[i][-1] / table[i][entering], basis[i]))
        limits.spend(len(rows) * width // 8)
        pivot = table[leaving][entering]
        table[leaving] = [entry / pivot for entry in table[leaving]]
        used = [(j, entry) for j, entry in enumerate(table[leaving]) if entry != 0]
        for line in (*table[:leaving], *table[leaving + 1 :], costs):
            if (factor := line[entering]) != 0:
                for j, entry in used:
                    line[j] -= factor * entry
        basis[leaving] = entering
    return {j: line[-1] for j, line in zip(basis, table, strict=True) if j >= 0}


def _solved(
    columns: Sequence[Column], rows: Sequence[Hashable], row: Hashable
) -> dict[int, fmpq] | None:
    echelon, rank = fmpq_mat(_table(columns, rows, row)).rref()
    found = {}
    for line in echelon.tolist()[:rank]:
        pivot = next(j for j, entry in enumerate(line) if entry != 0)
        if pivot == len(columns) or line[-1] < 0:
            return None
        found[pivot] = line[-1]
    return found


def _support(columns: Sequence[Column], rows: Sequence[Hashable], row: Hashable) -> list[int]:
    """The columns of a solution, by Lawson and Hanson's non-negative least squares; or none."""
    import numpy as np

    places = {key: i for i, key in enumerate(rows)}
    matrix = np.zeros((len(rows), len(columns)))
    for j, column in enumerate(columns):
        largest = max(map(abs, column.values()))
        for key, value in column.items():
            matrix[places[key], j] = float(value / largest)
    matrix /= np.linalg.norm(matrix, axis=0)
    target = np.eye(len(rows))[places[row]]
    active: list[int] = []
    values, residual = np.zeros(0), target
    for _ in range(4 * len(rows)):
        if (size := np.linalg.norm(residual)) < 1e-9:
            return active
        gains = residual @ matrix
        gains[active] = 0
        if gains.max() < 1e-7 * size:
            break
        active, values = [*active, int(gains.argmax())], np.append(values, 0)
        while True:
            limits.spend(40 + matrix.size // 3000 + len(rows) * len(active) ** 2 // 15_000)
            part = matrix[:, active]
            try:
                best = np.linalg.solve(part.T @ part, target @ part)
            except np.linalg.LinAlgError:
                return []
            if not (falling := best <= 0).any():
                break
            shares = values[falling] / np.maximum(values[falling] - best[falling], 1e-300)
            values += shares.min() * (best - values)
            values[np.flatnonzero(falling)[shares.argmin()]] = 0
            active, values = (
                [j for j, x in zip(active, values, strict=True) if x > 0],
                values[values > 0],
            )
        values, residual = best, target - part @ best
    return []
