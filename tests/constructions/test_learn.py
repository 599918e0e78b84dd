import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import QuantileRegressor
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import parametrize_with_checks

from polycert import learn
from polycert.learn import L1PolynomialClassifier
from support import ROOT, filled


def noisy(samples=300, features=3, offset=0.0):
    random = np.random.default_rng(0)
    x = random.normal(size=(samples, features))
    return x, np.sign(x.sum(axis=1) + offset) * np.where(random.random(samples) < 0.15, -1, 1)


def peer_loss(x, y, degree):
    monomials = PolynomialFeatures(degree).fit_transform(x)
    return np.abs(QuantileRegressor(alpha=0).fit(monomials, y).predict(monomials) - y).mean()


@parametrize_with_checks([L1PolynomialClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("degree", [0, 1, 4])
@pytest.mark.parametrize(
    "features",
    [
        lambda x: x,
        lambda x: (x > 0) * 1.0,
        lambda x: np.round(x),
        lambda x: np.column_stack([x[:, 0], x[:, 0], x[:, 1], np.ones(len(x))]),
    ],
    ids=["normal", "binary", "few values", "repeated and constant"],
)
def test_the_loss_is_the_least(features, degree):
    x, y = noisy()
    model = L1PolynomialClassifier(degree).fit(x := features(x), y)
    assert model.loss_ == pytest.approx(peer_loss(x, y, degree), abs=1e-7)
    assert model.loss_ == pytest.approx(np.abs(model.polynomial(x) - y).mean())
    assert 1 - model.score(x, y) <= model.loss_ / 2 + 1e-7


def test_a_poor_first_guess_costs_only_time(monkeypatch):
    monkeypatch.setattr(learn, "least_absolute", lambda basis, signs: np.ones(basis.shape[1]))
    x, y = noisy()
    assert L1PolynomialClassifier(2).fit(x, y).loss_ == pytest.approx(peer_loss(x, y, 2), abs=1e-7)


@pytest.mark.parametrize("offset", [0, 1, -1])
def test_no_threshold_has_fewer_errors(offset):
    x, y = noisy(offset=offset)
    model = L1PolynomialClassifier(3).fit(x, y)
    thresholds = np.linspace(-0.999, 0.999, 2001)[:, None]
    best = (np.sign(model.polynomial(x) - thresholds) == y).mean(axis=1).max()
    assert -1 < model.threshold_ < 1
    assert model.score(x, y) >= best


def test_the_units_of_a_feature_do_not_matter():
    x, y = noisy()
    plain, moved = (
        L1PolynomialClassifier(6).fit(z, y) for z in (x, x * [1e-90, 1, 1e90] + [0, 1e6, 0])
    )
    assert moved.loss_ == pytest.approx(plain.loss_, abs=1e-6)


def test_a_high_degree_nears_the_certified_error():
    least, _ = filled("exists q in poly(15): E[abs(q(x) - sgn(x)), x ~ normal] <= ?", digits=3)
    x = np.random.default_rng(0).normal(size=(5000, 1))
    assert float(least) - 0.04 < L1PolynomialClassifier(15).fit(x, x[:, 0] > 0).loss_ < float(least)


@pytest.mark.parametrize(
    ("model", "shape", "message"),
    [
        (L1PolynomialClassifier(3), (9, 21), "2024 terms, and the limit is max_terms=2000"),
        (L1PolynomialClassifier(10**9), (9, 5000), r"over 10\^18 terms"),
        (L1PolynomialClassifier(2, max_terms=9), (9, 3), "10 terms"),
        (L1PolynomialClassifier(3), (40_000, 20), "the limit is 37893 samples"),
        (L1PolynomialClassifier(-1), (9, 3), "degree must be an integer"),
        (L1PolynomialClassifier(2.5), (9, 3), "degree must be an integer"),
    ],
)
def test_refusals(model, shape, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*noisy(*shape))


@pytest.mark.parametrize("module", ["sklearn", "highspy"])
def test_a_missing_extra_is_named(module):
    script = f"import sys; sys.modules['{module}'] = None; import polycert.learn"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'polycert[learn]'" in done.stderr


def test_the_example():
    shown = subprocess.check_output([sys.executable, ROOT / "examples/halfspaces.py"], text=True)

    def figures(pattern):
        return list(map(float, re.findall(pattern.replace("#", r"([0-9.e+]+[0-9])"), shown)))

    [opt], errors = figures("opt is #"), figures("test error #")
    assert errors[-1] < opt + 0.015 < errors[0]
    [loss_of_sign], losses = figures(r"sgn\(x\) has L1 loss #"), figures("# in testing")
    assert loss_of_sign < 0.35
    assert len(losses) == 4
    assert min(losses) > 0.98
