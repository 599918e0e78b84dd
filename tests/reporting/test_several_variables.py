"""Words, slack and the figure for claims in several variables."""

import re

from support import run

GOALS = """
claim bowl: forall x in [-1, 1], y in [-1, 1]: x^2 + x*y + y^2 - x >= -1/2
claim disc: forall x in R, y in R where x^2 + y^2 <= 4: x + y <= 2.5
claim outer: forall x in [-2, 2] where x^2 >= 1: x^2 + x >= -1/2
"""


def test_they_are_explained_and_drawn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.claims").write_text(GOALS)
    run("polycert", "prove", "a.claims", "-o", "a.cert")
    told = " ".join(run("polycert", "explain", "a.cert").out.split())
    assert "For every x in [-1, 1] and y in [-1, 1], " in told
    assert "For some real x and real y such that x^2 + y^2 <= 4, " in told
    assert "the least margin is 0.1667, at x = 0.666667, y = -0.333333" in told
    assert re.search(r"the least margin is 0\.5\d*, at x = -?1", told)

    run("polycert", "report", "a.cert", "-o", "a.html")
    bowl, disc, _ = re.findall("<svg.*?</svg>", (tmp_path / "a.html").read_text(), re.DOTALL)
    assert "&lt; 0<" in disc
    assert "&lt; 0<" not in bowl
