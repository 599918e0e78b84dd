import pickle
import subprocess
import sys
from fractions import Fraction
from math import comb
from pathlib import Path
from pkgutil import iter_modules

import pytest
import sympy

import polycert
from support import run

TAIL = "forall S ~ kwise(n = 20, k = 4, p = 1/3): P[S >= 13] <= {}"
GOALS = "# two claims\nclaim good: 1 < 2\nclaim best: forall x in [0, 1]: x*(1 - x) <= ?\n"


def test_importing_loads_nothing_and_no_module_hides_a_function():
    script = (
        "import sys, polycert; print([m for m in sys.modules if 'polycert' in m or m == 'flint'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['polycert']\n"
    assert not {module.name for module in iter_modules(polycert.__path__)} & set(polycert.__all__)
    assert sorted(sum(polycert._EXPORTS.values(), ())) == sorted(polycert.__all__)
    assert [getattr(polycert, name).__name__ for name in polycert.__all__] == polycert.__all__
    assert not hasattr(polycert, "proof")


def test_prove_writes_what_the_command_writes(write):
    goals = write("a.claims", GOALS)
    assert run("polycert", "prove", goals).code == 0
    for given in (GOALS, goals, "a.claims"):
        assert polycert.prove(given).text == Path("a.cert").read_text()


def test_results_by_name_and_position():
    certificate = polycert.prove(GOALS)
    assert [each.name for each in certificate] == ["good", "best", "best_sharp"]
    assert certificate["best"].value == certificate[1].value == Fraction(1, 4)
    assert certificate.require() is certificate
    with pytest.raises(KeyError):
        certificate["other"]
    with pytest.raises(polycert.InputError, match="choose one"):
        _ = certificate.value
    assert pickle.loads(pickle.dumps(certificate)).text == certificate.text


@pytest.mark.parametrize(
    ("claim", "status"),
    [("2 < 1", "refuted"), ("forall x in [0, 1]: sin(x)/x <= 1", "unproved")],
)
def test_what_is_not_verified_is_false(claim, status):
    certificate = polycert.prove({"fine": "1 < 2", "other": claim})
    assert (certificate["other"].status, bool(certificate["other"])) == (status, False)
    assert not certificate
    assert not polycert.check(certificate)
    with pytest.raises(polycert.NotVerified, match=f"{status} +other"):
        certificate.require()


@pytest.mark.parametrize("bound", ["?", "1/10", "1/1000"])
def test_the_law_has_the_binomial_moments_and_meets_the_sandwich(bound):
    best, S = polycert.prove(TAIL.format("?")), sympy.Symbol("S")
    law = polycert.prove(TAIL.format(bound)).law
    binomial = {j: Fraction(comb(20, j) * 2 ** (20 - j), 3**20) for j in range(21)}
    for order in range(5):
        moments = [sum(w * j**order for j, w in each.items()) for each in (law, binomial)]
        assert moments[0] == moments[1]
    heights = {j: best.polynomial.subs(S, j) for j in binomial}
    assert all(height >= int(j >= 13) for j, height in heights.items())
    worst = sum(weight for j, weight in law.items() if j >= 13)
    assert worst == sum(binomial[j] * heights[j] for j in binomial)
    assert 0 <= best.value - worst < 1e-13


def test_a_companion_about_another_model_lends_no_law():
    claims = {
        "c": "forall S ~ kwise(n = 20, k = 2): P[S >= 21] <= 1",
        "c_sharp": "exists S ~ kwise(n = 9, k = 2): P[S >= 5] > 0",
    }
    certificate = polycert.prove(claims).require()
    assert certificate["c_sharp"].law
    assert certificate["c"].law is None


def test_the_extremal_polynomial_attains_the_constant():
    claim = "forall q in poly(3): sup(abs(q(x)), x in [0, 5]) <= ? * sup(abs(q(j)), j in 0..5)"
    certificate = polycert.prove(claim, digits=6)
    q = sympy.lambdify("x", certificate.polynomial)
    ratio = max(abs(q(i / 1000)) for i in range(5001)) / max(abs(q(j)) for j in range(6))
    assert ratio == pytest.approx(float(certificate.value), rel=1e-4)


def test_the_approximant_is_within_its_bound():
    import mpmath

    certificate = polycert.prove("exists q in poly(3): E[abs(q(x) - sgn(x)), x ~ normal] <= 0.4")
    q = sympy.lambdify("x", certificate.polynomial)
    grid = [(i + 0.5) / 100 for i in range(-800, 800)]
    assert 0.3 < sum(abs(q(x) - mpmath.sign(x)) * mpmath.npdf(x) for x in grid) / 100 <= 0.4


def test_save_load_and_check(write):
    polycert.save(polycert.prove(GOALS), "certs/a.cert")
    polycert.prove("3 < 4", output="certs/b.cert")
    assert polycert.load("certs/a.cert").text == Path("certs/a.cert").read_text()
    assert [each.file for each in polycert.check("certs")][-2:] == ["certs/a.cert", "certs/b.cert"]
    assert [each.name for each in polycert.check("certs", only="goal")] == ["goal"]
    assert polycert.check("certs/b.cert", expect="claim goal: 4 > 3")
    assert polycert.check("certs/b.cert", expect="claim goal: 3 < 5")[0].status == "rejected"
    assert not polycert.check("certs/b.cert", expect=write("p.claims", "claim absent: 3 < 4"))


def test_output_keeps_a_proof_that_still_serves(write):
    claim = "forall S ~ kwise(n = 20, k = 2): P[abs(S - 10) >= 5] <= 1/5"
    proof = "proof sandwich { polynomial = ((S - 10)/5)^2 }"
    write("a.cert", f"polycert 1\nclaim goal: {claim}\n{proof}\n")
    assert proof in polycert.prove(claim, output="a.cert").text


def test_a_tampered_certificate_is_rejected_and_shows_no_evidence(write):
    text = polycert.prove(TAIL.format("1/10")).text.replace("1/10", "1/1000")
    loaded = polycert.load(write("a.cert", text))
    assert (loaded.status, loaded.law, loaded.polynomial) == ("rejected", None, None)


def test_text_is_never_taken_for_a_path(write):
    polycert.prove("1 < 2", output="good.cert")
    with pytest.raises(polycert.InputError, match="<text>:1:"):
        polycert.check(text="good.cert")


def test_bad_input_raises(write):
    with pytest.raises(polycert.InputError, match="expected an expression"):
        polycert.prove("1 <")
    with pytest.raises(polycert.InputError, match="no claims"):
        polycert.check(text="polycert 1\n")
    with pytest.raises(polycert.InputError, match=r"no \.cert file"):
        polycert.check(".")
    with pytest.raises(polycert.InputError, match="no claim named b"):
        polycert.check(polycert.prove("1 < 2"), only=["goal", "b"])
    with pytest.raises(polycert.InputError, match="digits"):
        polycert.prove("pi < ?", digits=0)
    with pytest.raises(polycert.InputError, match="not a regular file"):
        polycert.load(".")
    with pytest.raises(FileNotFoundError):
        polycert.check("absent.cert")
    with pytest.raises(polycert.LimitError, match="bytes"):
        polycert.check(text="claim a: 1 < 2", limits=polycert.Limits(bytes=5))


def test_a_notebook_shows_the_status_beside_the_mathematics():
    true, false = (polycert.prove({"my_claim": f"exp(1) < {bound}"}) for bound in (3, 2))
    assert (
        r"\textbf{verified} & \mathtt{my\_claim} & \displaystyle \exp(1) < 3" in true._repr_latex_()
    )
    assert (true._repr_markdown_(), false._repr_latex_()) == (None, None)
    assert false._repr_markdown_().split("\n\n") == [
        r"**refuted** `my_claim`: $\displaystyle \exp(1) < 2$",
        f"    {false[0].detail}",
    ]
