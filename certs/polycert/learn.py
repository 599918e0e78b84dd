"""L1 polynomial regression (Kalai, Klivans, Mansour, Servedio), as a scikit-learn classifier."""

from collections import Counter
from itertools import combinations_with_replacement
from math import comb
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polycert.provers.approximation.interior_point import Floats, least_absolute

try:
    import highspy
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    advice = "polycert.learn needs scikit-learn and highspy: pip install 'polycert[learn]'"
    raise ModuleNotFoundError(advice, name=error.name) from error

# Samples times terms in one fit: 512 MiB of doubles.
MOST_ENTRIES = 2**26
# Fitted values closer than this differ by rounding alone.
RESOLUTION = 1e-6
PREDICTION_ROWS = 4096


class L1PolynomialClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Minimise the mean of |p(x) − y| over polynomials p, for y = ±1, then predict sgn(p(x) − t).

    Parameters
    ----------
    degree : int, default=3
        The total degree of p.
    max_terms : int, default=2000
        `fit` refuses data on which p would have more terms, comb(n_features + degree, degree).

    Attributes
    ----------
    classes_ : the two labels, which stand for −1 and +1.
    threshold_ : the t in [−1, 1] with the fewest training errors.
    loss_ : the mean of |p(x) − y| in training. The training error is at most half of it.
    n_terms_ : the number of terms of p.
    """

    def __init__(self, degree: int = 3, *, max_terms: int = 2000) -> None:
        self.degree = degree
        self.max_terms = max_terms

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        classes, positive = np.unique(labels, return_inverse=True)
        if len(classes) != 2:
            found = "one class" if len(classes) == 1 else f"{len(classes)} classes"
            raise ValueError(f"Only binary classification is supported. y has {found}.")
        self.n_terms_ = self._count_terms(*points.shape)
        self.classes_, signs = classes, 2.0 * positive - 1
        self._terms = _Terms(points, self.degree)
        self._coefficients = _regress(matrix := self._terms(points), signs)
        fitted = matrix @ self._coefficients
        self.loss_ = float(np.abs(fitted - signs).mean())
        self.threshold_ = _best_threshold(fitted, signs)
        return self

    def polynomial(self, X: ArrayLike) -> Floats:
        """p(x) for each row, before the threshold."""
        check_is_fitted(self, "threshold_")
        points = validate_data(self, X, dtype=np.float64, reset=False)
        batches = np.split(points, range(PREDICTION_ROWS, len(points), PREDICTION_ROWS))
        return np.concatenate([self._terms(batch) @ self._coefficients for batch in batches])

    def decision_function(self, X: ArrayLike) -> Floats:
        return self.polynomial(X) - self.threshold_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(int)])

    def _count_terms(self, samples: int, features: int) -> int:
        for name, value in self.get_params().items():
            if not isinstance(value, Integral) or int(value) < 0:
                raise ValueError(f"{name} must be an integer, 0 or more, not {value!r}")
        if (terms := comb(features + int(self.degree), features)) > self.max_terms:
            raise ValueError(
                f"{features} features at degree {self.degree} give "
                f"{terms if terms < 10**18 else 'over 10^18'} terms, and the limit is "
                f"max_terms={self.max_terms}; use fewer features or a lower degree, or raise it"
            )
        if samples * terms > MOST_ENTRIES:
            most = MOST_ENTRIES // terms
            raise ValueError(f"with {terms} terms the limit is {most} samples, not {samples}")
        return terms


class _Terms:
    """Products of each feature's orthonormal polynomials on the training data.

    They span what monomials do, and stay far from dependent at high degrees and on heavy tails.
    """

    def __init__(self, points: Floats, degree: int) -> None:
        low, high = points.min(axis=0) / 2, points.max(axis=0) / 2
        self.centres, self.radii = high + low, np.where(high > low, high - low, 1)
        self.recurrences = [_recurrence(x, degree) for x in self._scaled(points)]
        self.products = [
            Counter(factors)
            for total in range(degree + 1)
            for factors in combinations_with_replacement(range(points.shape[1]), total)
        ]

    def _scaled(self, points: Floats) -> Floats:
        return np.ascontiguousarray(((points - self.centres) / self.radii).T)

    def __call__(self, points: Floats) -> Floats:
        ladders = list(map(_ladder, self._scaled(points), self.recurrences))
        columns = np.ones((len(self.products), len(points)))
        for column, product in zip(columns, self.products, strict=True):
            for feature, degree in product.items():
                column *= ladders[feature][degree]
        return columns.T


def _recurrence(x: Floats, degree: int) -> Floats:
    """Row j has the c with p_(j+1) = c_(j+1)·(x·p_j − Σ c_i·p_i), by Arnoldi's method.

    On m distinct values, the polynomials of degree m and up add nothing, and are left at 0.
    """
    rows, ladder = np.zeros((degree, degree + 1)), np.ones((degree + 1, len(x)))
    for j in range(min(degree, len(np.unique(x)) - 1)):
        rest, lower = x * ladder[j], ladder[: j + 1]
        for _ in range(2):  # a second pass removes what rounding left of the first
            rows[j, : j + 1] += (shares := lower @ rest / len(x))
            rest -= shares @ lower
        if (size := np.sqrt(np.mean(rest**2))) < 1e-12:  # the other values differ by rounding
            break
        rows[j, j + 1], ladder[j + 1] = 1 / size, rest / size
    return rows


def _ladder(x: Floats, recurrence: Floats) -> Floats:
    ladder = np.ones((len(recurrence) + 1, len(x)))
    for j, row in enumerate(recurrence):
        ladder[j + 1] = row[j + 1] * (x * ladder[j] - row[: j + 1] @ ladder[: j + 1])
    return ladder


def _regress(matrix: Floats, signs: Floats) -> Floats:
    """The L1 fit, found in an orthogonal basis of the columns, which may be dependent."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    kept = values > 1e-10 * values[0]
    scale = np.sqrt(len(signs))  # entries near 1 suit the solver's absolute tolerances
    fit = _least_deviations(left[:, kept] * scale, signs)
    return np.asarray(fit * scale / values[kept] @ right[kept])


def _least_deviations(basis: Floats, signs: Floats) -> Floats:
    """The a with the least Σ|basis·a − signs|, as the multipliers of the dual program.

    The dual maximises signs·u over |u| <= 1 with u·basis = 0, and at its optimum u is the sign of
    each nonzero residual. A rough fit tells most of those signs, so HiGHS gets the other samples
    alone. The answer stands if it bears out every guessed sign; else more samples are set free.
    """
    residuals = signs - basis @ least_absolute(basis, signs)
    guesses, order = np.sign(residuals), np.argsort(np.abs(residuals), kind="stable")
    count = max(basis.shape[1] * 5 // 4 + 16, int(np.sum(np.abs(residuals) < 1e-4)))
    while True:
        guesses[order[:count]] = 0
        free = guesses == 0
        fit = _multipliers(basis[free], signs[free], -guesses @ basis)
        if fit is not None and np.all(guesses * (signs - basis @ fit) >= -1e-9):
            return fit
        if free.all():
            raise RuntimeError("HiGHS found no optimum; try a lower degree")
        count *= 2


def _multipliers(rows: Floats, gains: Floats, totals: Floats) -> Floats | None:
    """Those of u·rows = totals at the largest gains·u with |u| <= 1, if there is such a u."""
    samples, terms = rows.shape
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")  # it finds nothing in a dense matrix
    none, ones = np.zeros(0, np.int32), np.ones(samples)
    solver.addRows(terms, totals, totals, 0, np.zeros(terms, np.int32), none, np.zeros(0))
    starts = np.arange(samples, dtype=np.int32) * terms
    places = np.tile(np.arange(terms, dtype=np.int32), samples)
    solver.addCols(samples, -gains, -ones, ones, rows.size, starts, places, rows.ravel())
    solver.run()
    solved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return -np.array(solver.getSolution().row_dual) if solved else None


def _best_threshold(fitted: Floats, signs: Floats) -> float:
    """The middle of the gap in [−1, 1] with the fewest errors, and of those the nearest to 0."""
    order = np.argsort(fitted)
    edges = np.concatenate([[-1], np.clip(fitted[order], -1, 1), [1]])
    extra_errors = np.concatenate([[0], np.cumsum(signs[order])])
    gaps = np.diff(edges)
    middles, clear = edges[:-1] + gaps / 2, gaps >= min(RESOLUTION, gaps.max())
    return float(middles[clear][np.lexsort((np.abs(middles[clear]), extra_errors[clear]))[0]])
