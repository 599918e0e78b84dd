"""L1 regression learns noisy halfspaces on Gaussian data, and fits nothing on heavy tails.

Run it with `python examples/halfspaces.py`. It needs `pip install 'polycert[learn]'`.
"""

import numpy as np
from numpy.typing import NDArray

from polycert.certify import certify
from polycert.learn import L1PolynomialClassifier
from polycert.provers.approximation.results import witness
from polycert_grammar.parser import Claim, parse_file

TRAINING, TESTING = 20_000, 100_000
EPSILON = 0.2
Floats = NDArray[np.float64]


def proved(goal: str) -> tuple[str, Claim]:
    """The best value for the goal's `?`, and the claim with that value and its checked proof."""
    certificate = certify(f"claim goal: {goal}", digits=3)
    verdict = certificate.verdicts[0]
    if verdict.status != "verified" or verdict.value is None:
        raise SystemExit(f"{goal} is {verdict.status}: {verdict.detail}")
    print(f"verified: {verdict.statement}")
    return verdict.value, parse_file(certificate.text).claims[0]


def gaussian(random: np.random.Generator) -> None:
    degree, _ = proved(f"exists q in poly(?): E[abs(q(x) - sgn(x)), x ~ normal] <= {EPSILON}")

    def draw(count: int) -> tuple[Floats, Floats, Floats]:
        """Labels flip in one quadrant, with probability under 1/2, so `truth` is the best rule."""
        x = random.normal(size=(count, 2))
        truth = np.sign(x @ [3, 4])
        flipped = (truth > 0) & (x @ [4, -3] > 0) & (random.random(count) < 0.4)
        return x, np.where(flipped, -truth, truth), truth

    (x, y, _), (fresh_x, fresh_y, truth) = draw(TRAINING), draw(TESTING)
    opt = np.mean(truth != fresh_y)
    print(f"opt is {opt:.3f}, and degree {degree} promises about {opt + EPSILON / 2:.3f}")
    for tried in (1, 5, int(degree)):
        error = 1 - L1PolynomialClassifier(tried).fit(x, y).score(fresh_x, fresh_y)
        print(f"  degree {tried}: test error {error:.3f}")


def heavy_tailed(random: np.random.Generator) -> None:
    _, claim = proved("forall q in poly: E[abs(q(x) - sgn(x)), x ~ exppower(1/2)] >= ?")
    ratio = witness(claim.formula, claim.proof.step if claim.proof else None).ratio

    def draw(count: int) -> tuple[Floats, Floats]:
        """E[y | x] is the witness over the density, so y correlates with no polynomial."""
        x = random.gamma(2, size=count) ** 2 * random.choice([-1, 1], count)
        return x[:, None], np.where(random.random(count) < (1 + ratio(x)) / 2, 1.0, -1.0)

    (x, y), (fresh_x, fresh_y) = draw(TRAINING), draw(TESTING)
    loss = np.abs(np.sign(fresh_x[:, 0]) - fresh_y).mean()
    print(f"sgn(x) has L1 loss {loss:.3f}, and the zero polynomial has 1")
    for degree in (1, 3, 7, 15):
        model = L1PolynomialClassifier(degree).fit(x, y)
        loss = np.abs(model.polynomial(fresh_x) - fresh_y).mean()
        print(
            f"  degree {degree}: L1 loss {model.loss_:.3f} in training, {loss:.4g} in testing;",
            f"after the threshold, error {1 - model.score(fresh_x, fresh_y):.3f}",
        )


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    gaussian(generator)
    print()
    heavy_tailed(generator)
