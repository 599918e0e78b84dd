"""The range of one quantity, by whichever method suits it."""

from contextlib import suppress
from functools import lru_cache

from flint import fmpq

from polycert.provers.quantities import closed_integrals, quadrature, sums, suprema
from polycert.provers.quantities.ranges import ROUGH, USUAL, Estimate
from polycert.search import Unproved
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.rules.quantities.statement import as_integral, on_line
from polycert_checker.rules.quantities.sums import is_binomial
from polycert_grammar.tree import Bind, Node

# Accuracies in bits. Asking only for these lets a hole and its two proofs share one estimate.
LEVELS = (ROUGH, USUAL, 128, 256, 512, 1024)


@lru_cache(maxsize=64)
def _special(quantity: Bind, bits: int) -> Estimate | None:
    """The methods for polynomials, whose cost hardly depends on the accuracy."""
    with suppress(Unsupported):
        if quantity.head == "sup":
            return suprema.by_peaks(quantity, bits)
        return closed_integrals.estimate(as_integral(quantity), bits)
    return None


@lru_cache(maxsize=64)
def estimate(quantity: Bind, bits: int) -> Estimate:
    """A range whose ends agree to `bits` bits, or else the best that was found."""
    quantity = on_line(quantity)
    if is_binomial(quantity):
        return sums.estimate(quantity, bits)
    if (found := _special(quantity, max(bits, USUAL))) is not None:
        return found
    if quantity.head == "sup":
        return suprema.estimate(quantity, bits)
    return quadrature.estimate(as_integral(quantity), bits)


@lru_cache(maxsize=64)
def exact_estimate(quantity: Bind, hint: Node | None) -> Estimate | None:
    """The exact value of a quantity, if the checker can be shown one; it may be `hint`."""
    line = on_line(quantity)
    with suppress(Rejected, Unproved):
        if line.head == "sup":
            return suprema.exact_estimate(line, estimate(quantity, USUAL), hint, USUAL)
        if is_binomial(line):
            return sums.exact_estimate(line)
        return closed_integrals.exact_estimate(as_integral(line))
    return None


def by_antiderivative(quantity: Bind) -> Estimate | None:
    """A last resort for a tie, as it loads sympy."""
    with suppress(Rejected, Unproved):
        integral = as_integral(on_line(quantity))
        if integral.head == "integral" and not quadrature.has_kinks(integral):
            from polycert.provers.quantities import antiderivatives

            return antiderivatives.exact_estimate(integral)
    return None


def is_inexact(quantity: Bind, digits: int) -> bool:
    """Whether only quadrature over kinks serves. It shows no tie, and more digits cost much."""
    is_quadrature = estimate(quantity, level_for(digits)).step.rule == "quadrature"
    return is_quadrature and quadrature.has_kinks(as_integral(on_line(quantity)))


def level_for(digits: int) -> int:
    needed = digits * 10 // 3 + 10
    return next((level for level in LEVELS if level >= needed), needed)


def value(quantity: Bind, digits: int = 12) -> tuple[fmpq | None, fmpq | None]:
    """Rationals below and above a quantity, agreeing to `digits` digits; None is infinite."""
    bits = level_for(digits)
    return estimate(quantity, bits).numbers(bits + 16)
