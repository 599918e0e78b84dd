"""The translation, which Coq cannot check: it must mean what the claim means."""

import itertools
import math
import random
from fractions import Fraction

import mpmath
import pytest

from polycert.coq import statements
from polycert.coq.protocol import NotExported
from polycert.coq.theorems import comment
from polycert_checker.formulas import normal_form
from polycert_grammar.parser import parse_claim


def stated(claim):
    text = statements.proposition(statements.guarded(normal_form(parse_claim(claim))))
    return " ".join(text.split())


def by_hand(proposition, proof, needs="Constants"):
    loads = f"From Polycert Require Import Definitions.\nFrom Polycert Require {needs}.\n"
    return f"{loads}Theorem it : {proposition}.\nProof. Import {needs}. {proof} Qed.\n"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (
            "forall S ~ kwise(n = 1e3, k = 16): P[S >= 580] <= 2e-6",
            "kwise_defined 1000 16 (1 / 2) /\\ (forall law_S, kwise 1000 16 (1 / 2) law_S -> "
            "Pr law_S (fun S => S >=? 580) <= 2e-6)",
        ),
        (
            "forall x in (0, 1]: log(x) <= 0",
            "(forall x : R, 0 < x <= 1 -> x > 0) /\\ (forall x : R, 0 < x <= 1 -> ln x <= 0)",
        ),
        ("not forall x in R: 1/x > 0", "exists x : R, x <> 0 /\\ 1 / x <= 0"),
        ("1 < 2 or 1/0 < 1", "0 <> 0 /\\ (1 < 2 \\/ 1 / 0 < 1)"),
        (
            "forall q in poly(2): sup(q(x), x in [0, 1]) <= sup(1/j, j in 1..2)",
            "(forall j : R, j = floor j /\\ 1 <= j /\\ j <= 2 -> j <> 0) /\\ "
            "(forall q : R -> R, polynomial 2 q -> exists sup_1 sup_2, "
            "is_sup (fun x => q x) (fun x => 0 <= x <= 1) sup_1 /\\ "
            "is_sup (fun j => 1 / j) (fun j => j = floor j /\\ 1 <= j /\\ j <= 2) sup_2 /\\ "
            "sup_1 <= sup_2)",
        ),
        ("forall PI in R: PI <= pi", "forall PI' : R, PI' <= PI"),
        ("forall fun in R: -fun^2 <= (-fun)^2", "forall fun' : R, - (fun' ^ 2) <= (- fun') ^ 2"),
    ],
)
def test_a_theorem_reads_like_its_claim(claim, expected):
    assert stated(claim) == expected


@pytest.mark.parametrize(
    "claim",
    [
        "digamma(2) > 0",
        "forall S ~ kwise(n = 9, k = 2, bias = 0.1): P[S >= 5] <= 1",
        "forall S ~ kwise(n = 9, k = 2): P[1/S >= 5] <= 1",
    ],
)
def test_an_unknown_form_is_refused(claim):
    with pytest.raises(NotExported):
        stated(claim)


@pytest.mark.parametrize("text", ["*) Axiom a : False. (*", "(*)", "**))", '"', "a\nb\u2028", "(*"])
def test_no_text_leaves_its_comment(text):
    inside = comment(text).removeprefix("(* ").removesuffix(" *)")
    assert inside.isascii() and inside.isprintable()
    assert not any(mark in inside for mark in ("(*", "*)", '"'))


# Each is true of Coq's total functions, as the proof shows, and undefined in the language.
UNDEFINED = {
    "1/0 == 0": "unfold Rdiv. rewrite Rinv_0. ring.",
    "0^-1 == 0": "rewrite pow_1. apply Rinv_0.",
    "sqrt(-1) == 0": "apply sqrt_neg_0. lra.",
    "0*log(0) == 0": "ring.",
    "0*log2(-1) == 0": "ring.",
    "0*asin(2) == 0": "ring.",
    "0*tan(pi/2) == 0": "ring.",
    "0*0^(-1/2) == 0": "ring.",
    "0*(-8)^(1/3) == 0": "ring.",
    "1 < 2 or 1/0 > 0": "lra.",
    "forall x in [0, 1]: 0*(1/x) == 0": "intros. ring.",
    "exists x in [0, 0]: 0*log(x) == 0": "exists 0. lra.",
    "forall S ~ kwise(n = -1, k = 2): P[S >= 0] >= 2": (
        "intros mu [? _]. generalize (pos_INR (size mu)). lra."
    ),
}
CONTRADICTION = """
  unfold kwise_defined. rewrite ?cos_PI2, ?(floor_is 0 (1 / 3)) by lra. intros whole.
  first [lra | destruct whole as [x ?]; lra | destruct whole as [all _]; specialize (all 0); lra].
"""


@pytest.mark.coq
def test_the_theorem_of_an_undefined_claim_is_false(accepted):
    texts = []
    for claim, proof in UNDEFINED.items():
        texts.append(by_hand(statements.proposition(normal_form(parse_claim(claim))), proof))
        texts.append(by_hand(f"~ ({stated(claim)})", CONTRADICTION))
    assert accepted(texts) == [True] * len(texts)


def expression(draw, depth):
    """Text that both the language and Python read, with few brackets, so that precedence counts."""
    if depth == 0:
        return draw.choice(["2", "3", "0.75", "1.5e-1", "pi", "e"])
    a, b = expression(draw, depth - 1), expression(draw, draw.randrange(depth))
    function = draw.choice(["exp", "sin", "cos", "atan", "abs", "sinh", "cosh", "tanh"])
    return draw.choice(
        [
            *(f"{a} + {b}", f"{a} - {b}", f"{a} - ({b})", f"{a}*{b}", f"{a}/{b}", f"{a}/({b})"),
            *(f"(-{a})", f"({a})^3", f"(-({a})^2)", f"({a})^-2", f"2^sin({a})", f"e^cos({a})"),
            *(
                f"{function}({a})",
                f"sqrt(abs({a}) + 1)",
                f"log2(abs({a}) + 2)",
                f"log(2 + abs({a}))",
            ),
        ]
    )


@pytest.mark.coq
def test_expressions_have_the_values_that_mpmath_gives(accepted):
    draw, texts = random.Random(1), []
    names = vars(mpmath) | {"log2": lambda x: mpmath.log(x, 2)}
    for _ in range(60):
        text = expression(draw, 3)
        try:
            value = float(eval(text.replace("^", "**"), names.copy()))
        except ZeroDivisionError:
            continue
        width = 1e-9 * (1 + abs(value))
        term = statements.term(parse_claim(f"{text} < 0").args[0])
        near = f"{value - width:.15f} <= {term} <= {value + width:.15f}"
        texts.append(by_hand(near, "enclosed.", "Enclosures"))
    assert len(texts) > 50
    assert accepted(texts) == [True] * len(texts)


def event(draw, depth):
    """An event in the language, and the same in Python."""
    if depth == 0:
        relation, a = draw.choice(["<", "<=", "==", "!=", ">=", ">"]), draw.randrange(7)
        if draw.random() < 0.3:
            return draw.choice(
                [
                    (f"S in {a}..{a + 2}", f"{a} <= S <= {a + 2}"),
                    (f"S in ({a}, {a + 3}]", f"{a} < S <= {a + 3}"),
                    (f"S in [0, 1) union [{a + 1}.5, inf)", f"(S < 1 or S > {a + 1})"),
                ]
            )
        left = draw.choice(["S", "7 - 2*S", "abs(S - 3)", "S % 3", "S/2", "abs(2*S - 5) + 1"])
        return (f"{left} {relation} {a}",) * 2
    form = draw.choice(["{} and {}", "{} or {}", "not ({} or {})", "({}) and not {}"])
    parts = event(draw, depth - 1), event(draw, 0)
    return tuple(form.format(*texts) for texts in zip(*parts, strict=True))


@pytest.mark.coq
def test_events_have_the_probabilities_that_counting_gives(exported, accepted):
    draw, texts = random.Random(2), []
    for _ in range(25):
        typed, python = event(draw, draw.randrange(3))
        chance = sum(
            math.prod(Fraction(2 if bit else 9, 11) for bit in bits)
            for bits in itertools.product((0, 1), repeat=7)
            if eval(python, {"S": sum(bits)})
        )
        texts.append(exported(f"forall S ~ kwise(n = 7, k = 7, p = 2/11): P[{typed}] == {chance}"))
    assert accepted(texts) == [True] * len(texts)


@pytest.mark.coq
def test_the_krawtchouk_bound_holds_for_every_n_and_k(accepted):
    statement = """forall n m T mu, kwise n (2 * INR m) (1 / 2) mu ->
      0 < T -> 4 * (INR m - 1) * n <= T ^ 2 ->
      Pr mu (fun S => Rabs (2 * S - n) >=? T)
      <= INR (fact m) * (n / (T ^ 2 - 3 * (INR m - 1) * n)) ^ m"""
    proof = "intros. apply (krawtchouk_bound n (2 * INR m)); auto; lra."
    assert accepted([by_hand(statement, proof, "Krawtchouk")]) == [True]


@pytest.mark.coq
def test_two_bits_and_their_parity_are_pairwise_independent_and_no_more(accepted):
    """From the definitions alone."""
    parity = "{| size := 3; mass x := if Z.even (ones x) then 1/4 else 0 |}"
    pairwise = """
      repeat split; cbn [size mass]; [simpl; lra|intros; destruct Z.even; lra|].
      intros [|[[]|] [|[[]|] [|[[]|] []]]] long; try discriminate long; unfold chance; simpl; lra.
    """
    triple = """
      intros (_ & _ & patterns). specialize (patterns [Some true; Some true; Some true] eq_refl).
      unfold chance in patterns. simpl in patterns. lra.
    """
    texts = [
        by_hand(f"kwise 3 2 (1/2) {parity}", pairwise),
        by_hand(f"~ kwise 3 3 (1/2) {parity}", triple),
        by_hand(f"kwise 3 3 (1/2) {parity}", pairwise),
    ]
    assert accepted(texts) == [True, True, False]
