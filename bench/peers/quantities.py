"""A tight bound on an integral, against FLINT's rigorous integrator on a Python integrand."""

from collections.abc import Iterator
from functools import partial

from flint import acb

from bench.measure import Row, certificate_of, prove_seconds, seconds
from polycert_checker.files import check_text

SPIKES = "sech(10*x - 2)^2 + sech(100*x - 40)^4 + sech(1000*x - 600)^6"
PROBLEMS = {
    ("sin(x + exp(x))", 0, 8): lambda x, _: (x + x.exp()).sin(),
    (SPIKES, 0, 1): lambda x, _: (
        (10 * x - 2).sech() ** 2 + (100 * x - 40).sech() ** 4 + (1000 * x - 600).sech() ** 6
    ),
    ("abs(sin(x))", 0, 20): lambda x, flag: x.sin().real_abs(analytic=flag),
    ("max(sin(x), cos(x))", 0, 10): lambda x, flag: x.sin().real_max(x.cos(), analytic=flag),
    ("x*sin(x)/(1 + cos(x)^2)", 0, 300): lambda x, _: x * x.sin() / (1 + x.cos() ** 2),
    ("sin((0.001 + (1 - x)^2)^(-3/2))", 0, 3): lambda x, flag: (
        (acb(1) / 1000 + (1 - x) ** 2).pow(-1.5, analytic=flag).sin()
    ),
    ("cos(x^2)", 0, 100): lambda x, _: (x * x).cos(),
    ("sqrt(abs(sin(x)))", 0, 10): lambda x, flag: x.sin().real_abs(flag).sqrt(flag),
    ("(x - floor(x) - 1/2)*max(sin(x), cos(x))", 0, 10): lambda x, flag: (
        (x - x.real_floor(flag) - 0.5) * x.sin().real_max(x.cos(), flag)
    ),
    ("sin(x)/gamma(x)", 1, 100): lambda x, _: x.sin() / x.gamma(),
    ("sqrt(x)*cos(300*x)", 0, 10): lambda x, flag: x.sqrt(flag) * (300 * x).cos(),
}


def rows() -> Iterator[Row]:
    for (body, low, high), integrand in PROBLEMS.items():
        quantity = f"integral({body}, x in [{low}, {high}])"
        bound = check_text(certificate_of(f"claim value: {quantity} <= ?"))[0].statement
        theirs = seconds(partial(acb.integral, integrand, low, high))
        ours = prove_seconds(f"claim value: {bound}")
        yield Row(quantity, ours, "acb.integral", theirs, 1 / 5, "12 digits, proved and checked")
        ours = prove_seconds(f"claim value: {quantity} <= ?")
        yield Row(f"{quantity} <= ?", ours, "acb.integral", theirs, 1 / 5, "with its sharpness")
