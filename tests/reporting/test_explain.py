"""`polycert explain`: every rule has its words, and only what was checked is called proved."""

import re
import shutil
import subprocess
from fractions import Fraction

import pytest

from polycert.explaining.abbreviations import TOLERATED, abbreviated
from polycert.explaining.facts import FACTS, METHODS
from polycert.explaining.reasons import INSTANCES
from polycert_checker.kernel import rule_modules
from polycert_checker.rules.quantities import comparison
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import Op, replace
from support import ROOT, run

LIBRARY = ROOT / "certs" / "library"
HORNER = "".join(f"{j}/7919 + x*(" for j in range(1, 20)) + "1" + ")" * 19
FLAT = " + ".join(f"{j}234567*x^{j}" for j in range(1, 30))
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def explained(*line, stdin=""):
    """The exit code, and each claim's text on one line."""
    done = run("polycert", "explain", *line, stdin=stdin)
    blocks = [" ".join(block.split()) for block in re.split(r"(?m)^-{20,}$", done.out)]
    return done.code, {block.partition(":")[0]: block for block in blocks}


def of_goals(goals, *line):
    certificate = run("polycert", "prove", "-", "-o", "-", stdin=goals).out
    return explained("-", *line, stdin=certificate)[1]


def compiled(lemmas, write):
    """The log of pdflatex, which must succeed with the preamble that the lemmas ask for."""
    preamble = "".join(re.findall(r"\\\S+\}", lemmas.partition("\n")[0]))
    body = f"\\begin{{document}}\n{lemmas}\\end{{document}}\n"
    write("paper.tex", f"\\documentclass{{article}}{preamble}{body}")
    line = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(line, capture_output=True, text=True, errors="replace", timeout=120)
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def test_exactly_the_rules_of_the_checker_have_a_fact():
    assert FACTS.keys() == rule_modules().keys()
    assert INSTANCES.keys() <= FACTS.keys()
    assert {name for names in comparison.METHODS.values() for name in names} <= METHODS.keys()


def test_every_rule_is_explained_in_a_real_proof(every_rule):
    used = set()
    for file in (every_rule, LIBRARY / "paper_lower_bound.cert", LIBRARY / "evenly_spaced.cert"):
        done = run("polycert", "explain", file)
        assert done.code == 0
        assert not re.findall(r"(?m)^No \w+:.*", done.out)
        used |= {*re.findall(r"(?:Why \(rule |\d\. \[)(\w+)", done.out)}
    assert used == rule_modules().keys()


def test_a_claim_without_an_accepted_proof_gets_no_reasons(mixed):
    code, texts = explained(mixed)
    assert code == 1
    for name in ("forged", "bare", "holed", "leaning"):
        assert "In words (not proved)" in texts[name]
        assert not re.search(r": verified|Why \(|Slack|No \w+:", texts[name])
    assert "It is false. What is proved For some x in [0, 1], exp(x) is more" in texts["wrong"]


def test_only_proved_statements_become_lemmas(mixed):
    done = run("polycert", "explain", mixed, "--latex")
    assert done.code == 1
    assert re.findall(r"\\label\{(.*)\}", done.out) == ["lem:good", "lem:not-wrong"]
    assert r"\exp(x) > 1 + x" in done.out
    assert done.out.count("so there is no lemma") == 4


def test_one_claim_is_explained_with_the_failure_that_it_rests_on(mixed):
    assert explained(mixed, "good")[0] == 0
    code, texts = explained(mixed, "leaning")
    assert (code, list(texts)) == (1, ["forged", "leaning"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (["mixed.cert", "absent"], "there is no claim named absent"),
        (["absent.cert"], "cannot be read"),
        (["broken.cert", "--latex"], "broken.cert:1:"),
    ],
)
def test_bad_input_prints_no_explanation(line, message, mixed, write):
    write("broken.cert", "claim a: 1 <= <")
    done = run("polycert", "explain", *line)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_the_slack_of_a_tail_is_that_of_chebyshevs_inequality():
    text = of_goals("claim a: forall S ~ kwise(n = 20, k = 2): P[abs(S - 10) >= 5] <= 1/4")["a"]
    best = re.search(r"not checked\): the best bound is about ([0-9./]*[0-9])", text)[1]
    assert Fraction(best) == Fraction(5, 5**2)
    assert "differs by 20%" in text


def test_the_least_margin_is_found_between_the_samples():
    text = of_goals("claim a: forall x in [0, 3]: 2*x <= exp(x)")["a"]
    margin, place = re.search(r"margin is (\S+), at x = (\S+)\.", text).groups()
    assert float(place) == pytest.approx(0.693147, abs=1e-4)  # log 2
    assert float(margin) == pytest.approx(2 - 2 * 0.693147, abs=1e-4)


@pytest.mark.parametrize(
    ("companion", "verdict"),
    [
        ("not pi <= 3.1415926", ["Sharp"]),
        ("not pi <= 3", ["Bracket"]),  # too far, whatever its name says
        ("not e + 1 <= 3.1415926", []),  # about something else
        ("pi <= 3.1415926", []),  # refuted
    ],
)
def test_sharpness_is_read_from_the_companion_and_not_from_its_name(companion, verdict):
    text = of_goals(f"claim a: pi <= 3.1415927\nclaim a_sharp: {companion}", "a")["a"]
    assert re.findall("Sharp|Bracket", text) == verdict


@pytest.mark.parametrize("side", [HORNER, FLAT, f"({HORNER})/({FLAT})", f"f_1*abs({HORNER})"])
def test_abbreviations_spell_the_same_formula(side):
    body = parse_claim(f"forall f_1 in R: forall x in R: {side} <= 1").body.body
    short, definitions = abbreviated(body)
    assert all(len(show(part)) <= TOLERATED for part in (short, *dict(definitions).values()))
    for symbol, meaning in reversed(definitions):
        short = replace(short, symbol, meaning)
    assert flattened(short) == flattened(body)


def flattened(tree):
    if not isinstance(tree, Op):
        return tree
    parts = []
    for part in map(flattened, tree.args):
        is_same = isinstance(part, Op) and part.head == tree.head in ("+", "*")
        parts += part.args if is_same else [part]
    return Op(tree.head, tuple(parts))


@needs_latex
def test_the_lemmas_compile(every_rule, mixed, write):
    lemmas = "".join(run("polycert", "explain", f, "--latex").out for f in (every_rule, mixed))
    assert "% No " not in lemmas
    assert "Output written" in compiled(lemmas, write)


@needs_latex
def test_a_long_polynomial_stays_within_the_margins(write):
    write("long.claims", f"claim a: forall x in [0, 1]: abs({HORNER}) <= {FLAT} + 2")
    assert run("polycert", "prove", "long.claims", "-o", "long.cert").code == 0
    lemma = run("polycert", "explain", "long.cert", "--latex").out
    assert "Overfull" not in compiled(lemma, write)


def test_names_stay_text_in_latex_and_on_a_terminal(hostile):
    lemmas = run("polycert", "explain", hostile[0], "--latex").out
    assert lemmas.isascii()
    assert r"\&\$\#\%\_\textasciicircum{}\textasciitilde{}\textbackslash{}stop\{" in lemmas
    assert not re.search(r"\\stop|\\input|\x1b", lemmas)
    assert "\x1b" not in "".join(run("polycert", "explain", hostile[0])[1:])


@needs_latex
def test_a_lemma_from_a_hostile_file_compiles(hostile, write):
    lemmas = run("polycert", "explain", hostile[0], "--latex").out
    assert "Output written" in compiled(lemmas, write)
