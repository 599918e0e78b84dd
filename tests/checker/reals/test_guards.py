"""Each place where FLINT, left alone, gives a wrong answer or ends the process."""

import pytest
from flint import arb, arb_series, ctx, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures import asymptotics, taylor
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import LimitReached, Rejected, Undecided, Undefined
from polycert_checker.numbers import balls, closed_forms, constants, exact
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import Name, op

UNIT = arb(0, 1)


@pytest.fixture(autouse=True)
def fresh_meter():
    with limits.metered(limits.Limits()):
        yield


def sign(text):
    return constants.sign(parse_expression(text), max_bits=1024)


def test_huge_exponents_do_not_wrap_around():
    with pytest.raises(Undecided, match="too large"):
        balls.upper(arb(190530846200).exp())
    tiny = arb(-190530846200).exp()
    assert balls.lower(tiny) == 0 < balls.upper(tiny) < fmpq(1, 10**100)


def test_bounds_round_outwards():
    for bits in (2, 10, 53):
        with balls.precision(bits):
            assert balls.lower(arb(fmpq(1, 3))) < fmpq(1, 3) < balls.upper(arb(fmpq(1, 3)))


def test_precision_and_cap_are_restored_and_limited():
    before = ctx.prec, ctx.cap
    with pytest.raises(LimitReached, match="degree"), balls.precision(99, 2**40):
        pass
    with pytest.raises(LimitReached, match="precision"), balls.precision(2**40):
        pass
    assert (ctx.prec, ctx.cap) == before


@pytest.mark.parametrize(
    "text",
    [
        *("log(-1)^0", "sgn(log(-1))", "0*log(0)", "atan(1/0)", "1/(1/0)", "0/0", "0^-1"),
        *("(-8)^(1/3)", "(-1)^pi", "asin(2)", "sqrt(-pi)", "gamma(-2)", "lgamma(-1/2)"),
        *("factorial(-1)", "1/sin(pi)", "log(sqrt(2)^2 - 2)", "min(1, log(-pi))", "tan(pi/2)"),
    ],
)
def test_an_undefined_part_never_turns_finite(text):
    with pytest.raises(Undefined):
        sign(text)


@pytest.mark.parametrize(
    "text",
    [
        *("0^0 - 1", "sgn(0) - 1", "sgn(sin(pi)) - 1", "floor(log(e^3)) - 3", "0^(1/3)"),
        *("(-1)^(2^70 + 1) + 1", "binomial(5, 7)", "sqrt(12) - 2*sqrt(3)", "sqrt(sin(pi))"),
        *("gamma(5/2) - 3*sqrt(pi)/4", "1/(sqrt(2) - 1) - sqrt(2) - 1", "log2(8^100) - 300"),
        *("sin(1)^2 + cos(1)^2 - 1", "atan(2) + atan(1/2) - pi/2", "sum(j, j in 1..100) - 5050"),
        *("digamma(1) - digamma(2) + 1", "gamma(10^6 + pi) - gamma(pi + 10^6)"),
    ],
)
def test_exact_zeros(text):
    assert sign(text) == 0


def test_powers_of_a_ball_around_zero():
    square = balls.integer_power(UNIT, 2)
    assert square.is_finite() and square.contains(0) and square.contains(1)
    with pytest.raises(Undecided):
        balls.integer_power(UNIT, -2)


@pytest.mark.parametrize("head", ["log", "sqrt", "gamma", "lgamma", "tan", "asin", "acos"])
def test_a_ball_that_leaves_the_domain_is_refused(head):
    with pytest.raises(Undecided):
        balls.apply(head, [arb(1, 1.5)])
    with pytest.raises(Undecided):
        taylor.function(head, arb_series([arb(1, 1.5), 1]))


@pytest.mark.parametrize(
    "text", ["2^(2^40)", "(1/3)^(2^40)", "factorial(2^40)", "3^3^3^3", "binomial(2^40, 2^39)"]
)
def test_huge_exact_values_are_left_to_balls(text):
    assert exact.rational(parse_expression(text)) is None
    assert sign(text) == 1


def test_what_no_precision_can_hold_is_a_limit():
    with pytest.raises(LimitReached):
        sign("2^2^2^99 - 1")
    with pytest.raises(LimitReached):
        sign("sum(1/j, j in 1..10^18)")
    with pytest.raises(LimitReached):
        exact.polynomial(parse_expression("x^(2^40)", "x"), "x")


def expansion(text, low, high, terms_kept, end=0):
    terms = Terms()
    with balls.precision(64, terms_kept):
        cell = taylor.Taylor(terms, fmpq(low), fmpq(high), end)
        found = cell.expansion(terms.read(parse_expression(text, "x"), {"x": terms.variable}))
        return found, cell.ball(found)


@pytest.mark.parametrize("text", ["exp(x)", "x^30", "2^x", "(2 + x)^(1/3)", "gamma(2 + x)"])
def test_a_remainder_past_the_default_cap_is_kept(text):
    found, _ = expansion(text, 0, 1, 25)
    assert found.at.prec == found.over.prec == 25
    assert not found.over[24].is_zero()


@pytest.mark.parametrize("outer", ["exp({})", "gamma({})", "{}^(1/3)", "{}^-2", "x/{0} + x", "-{}"])
def test_cancelling_a_zero_costs_a_term_for_good(outer):
    found, _ = expansion(outer.format("(sin(x)/x)"), 0, "1/8", 8, end=-1)
    assert found.at.prec == found.over.prec == 7


def test_a_series_without_stored_terms_is_not_the_zero_function():
    assert expansion("x^5/x^3", 0, 1, 5, end=-1)[1].contains(1)
    assert expansion("(x^6)^(1/3)", 0, 1, 5, end=-1)[1].contains(1)
    for text in ("0/x", "x/x", "(0*x)^-1", "sin(x)/x"):
        with pytest.raises(Rejected):
            expansion(text, -1, 1, 5)


def test_functions_of_a_constant_series():
    assert expansion("gamma(x)", 3, 3, 5)[1].contains(2)


def germ(text, anchor, width):
    terms = Terms()
    near = asymptotics.Germs(terms, None if anchor is None else terms.number(anchor), 1, width, 0)
    found = near.germ(terms.read(parse_expression(text, "x"), {"x": terms.variable}))
    return near.folded(found.items(), asymptotics.UNIT)


@pytest.mark.parametrize("width", [0, 1])
def test_the_width_of_an_expansion_is_between_0_and_1(width):
    with pytest.raises(Undecided, match="narrower than 1"):
        germ("1", None, arb(width))


def test_an_uncertain_width_counts_at_its_widest():
    width = arb(0.25, 0.125)
    assert germ("1/x", None, width).contains(fmpq(3, 8))
    with pytest.raises(Undecided):
        germ("sqrt(x - 3 + sin(x)^2)/x", None, arb(0.25, 0.24))
    with pytest.raises(Undecided):
        germ("sqrt(x + 1/4)", 0, width)


@pytest.mark.parametrize("text", ["1/(x + 1/4)", "log(x)", "x^(1/2)", "1/(x - x)", "(x + 1/4)^-2"])
def test_an_expansion_needs_its_divisors_and_bases_to_keep_a_sign(text):
    with pytest.raises(Rejected):
        germ(text, 0, arb(0.5))


def test_the_logarithm_of_a_logarithm_is_only_bounded_far_out():
    with pytest.raises(Undecided, match="L > 1"):
        germ("log(log(x))/x", None, arb(0.5))


def test_the_zero_series_has_no_inverse():
    with pytest.raises(Undecided, match="divisor"):
        taylor.power(arb_series([0]), fmpq(-1))


def test_a_term_that_is_dropped_from_a_model_joins_its_error():
    series = arb_series([5, arb(0, 0.125), 1], prec=3)
    poly, slack = taylor.Taylor(Terms(), fmpq(0), fmpq(1)).model(taylor.Expansion(series, series))
    assert poly.degree() == 0 and slack.contains(fmpq(9, 8))


def test_a_huge_order_is_refused_at_once():
    with pytest.raises(LimitReached):
        asymptotics.Germs(Terms(), None, 1, arb(0.5), 4000)


def test_only_a_constant_has_a_value():
    with pytest.raises(Rejected, match="a constant is needed"):
        Terms().variable.value()


def test_a_cell_of_uncertain_width_counts_as_its_widest():
    terms = Terms()
    gap = terms.read(parse_expression("2/5 - x", "x"), {"x": terms.variable})
    with balls.precision(64, 6):
        narrow, unsure = (
            asymptotics.Germs(terms, terms.number(0), -1, balls.between(fmpq(1, 5), top), 4).signs(
                gap, True
            )
            for top in (fmpq(1, 4), fmpq(3, 5))
        )
    assert narrow == {1}
    assert -1 in unsure


@pytest.mark.parametrize(("anchor", "point"), [(None, fmpq(5, 3)), (1, fmpq(2, 5))])
def test_the_plain_ranges_of_such_a_cell_reach_its_farthest_end(anchor, point):
    terms = Terms()
    with balls.precision(64, 6):
        width = balls.between(fmpq(1, 5), fmpq(3, 5))
        near = asymptotics.Germs(terms, anchor and terms.number(anchor), 1, width, 4)
        assert near._ranges.range(terms.variable).low <= point


def test_a_third_logarithm_is_only_bounded_further_out():
    with pytest.raises(Undecided, match="L > e"):
        germ("log(log(log(x)))/x + 0*lambertw(1/x)", None, arb(fmpq(1, 10)))


def test_gamma_is_not_taken_through_its_logarithm_below_zero():
    found = taylor.function("gamma", arb_series([arb(-0.5), 1]))
    assert found[0].is_finite() and found[0].overlaps(-2 * arb.pi().sqrt())


@pytest.mark.parametrize("tree", [Name("y"), op("P", Name("x"))])
def test_a_term_is_arithmetic_in_its_own_variables(tree):
    terms = Terms()
    with pytest.raises(Rejected, match="functions of one variable"):
        terms.read(tree, {"x": terms.variable})


@pytest.mark.parametrize("touching", [UNIT.nonnegative_part(), -UNIT.nonnegative_part()])
def test_a_ball_that_touches_zero_has_no_sign(monkeypatch, touching):
    form = closed_forms.pi()
    monkeypatch.setattr(closed_forms.ClosedForm, "ball", lambda _: touching)
    monkeypatch.setattr(constants, "value", lambda *_: touching)
    with pytest.raises(Undecided):
        form.sign()
    with pytest.raises(Undecided):
        sign("pi")


def test_only_whole_twelfths_of_pi_are_known_angles():
    assert constants.symbol(parse_expression("sin(6*pi/12)")).rational() == 1
    assert constants.symbol(parse_expression("sin(6/5*pi/12)")).rational() is None


@pytest.mark.parametrize(
    "text",
    ["sum(sqrt(j), j in 1..2)", "prod(3^j, j in 1..400)", "2^(1/10^30)", "sum(j, j in [1, 3])"],
)
def test_what_is_no_short_fraction_has_no_exact_value(text):
    assert exact.rational(parse_expression(text), max_bits=2000) is None


def test_a_refusal_does_not_print_a_long_argument():
    with pytest.raises(Undefined, match="at its argument"):
        sign("xlogy(1, -2^300)")


@pytest.mark.parametrize(("bits", "is_gathered"), [(2**10, True), (2**22, False)])
def test_a_polynomial_gets_no_common_denominator_that_is_too_long_to_hold(bits, is_gathered):
    tree = exact.polynomial_node(fmpq_poly([1] * 20, 2**bits), op("pi"))
    assert (constants._long_polynomial(tree) is not None) == is_gathered
