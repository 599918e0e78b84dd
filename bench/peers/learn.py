"""L1 polynomial regression beside scikit-learn's QuantileRegressor, on the same features."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import QuantileRegressor
from sklearn.preprocessing import PolynomialFeatures

from bench.measure import Row, seconds
from polycert.learn import L1PolynomialClassifier

SAMPLES, FEATURES, DEGREE, NOISE = 5000, 10, 3, 0.1


def rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    x = random.normal(size=(SAMPLES, FEATURES))
    y = np.sign(x @ random.normal(size=FEATURES)) * np.where(random.random(SAMPLES) < NOISE, -1, 1)
    monomials = PolynomialFeatures(DEGREE, include_bias=False).fit_transform(x)
    model, peer = L1PolynomialClassifier(DEGREE), QuantileRegressor(quantile=0.5, alpha=0)
    ours = seconds(lambda: model.fit(x, y))
    theirs = seconds(lambda: peer.fit(monomials, y), repeats=1)
    loss = np.abs(peer.predict(monomials) - y).mean()
    if abs(model.loss_ - loss) > 1e-6:
        raise RuntimeError(f"the L1 losses differ: {model.loss_} here, and {loss} for the peer")
    problem = f"L1 fit, {SAMPLES} samples, {FEATURES} features, degree {DEGREE}"
    yield Row(problem, ours, "QuantileRegressor", theirs, 2, f"both reach loss {loss:.6f}")
