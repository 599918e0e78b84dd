"""`tail` and `sweep`."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, TypeAlias, TypedDict, Unpack

from polycert.api import worker
from polycert.api.tails.answers import Answer, Sweep, answered
from polycert.api.tails.arguments import Arguments
from polycert.certify import DEFAULT_DIGITS
from polycert.errors import InputError
from polycert.exact import digit_count
from polycert_checker.limits import Limits
from polycert_grammar.limits import DEFAULT_LIMITS

Exact: TypeAlias = int | Fraction | str
Several: TypeAlias = Exact | Iterable[Exact]


class Options(TypedDict, total=False):
    """Each is the flag of `polycert tail` with that name. `"?"` marks the value that is asked."""

    n: Several
    k: Several | None
    delta: Several | None
    p: Several
    keys: Several
    buckets: Several
    population: Several
    marked: Several
    bias: Several
    mean: Several
    weighted_signs: Literal[True]
    union: Several
    at_least: Several
    at_most: Several
    above: Several
    below: Several
    deviation: Several
    relative: Several
    signs: Several
    event: str


def tail(
    *, digits: int = DEFAULT_DIGITS, limits: Limits = DEFAULT_LIMITS, **options: Unpack[Options]
) -> Answer:
    """Given an event and two of k, its threshold and delta, find the third; or prove all three.

    The model is `n` bits with rate `p` (a tuple is an unknown rate in that range), `keys` hashed
    into `buckets`, `n` bits with a `bias`, `n` variables in [0, 1] with a `mean`,
    `weighted_signs=True`, or `n` draws from a `population` with `marked` items.
    The event is one of `at_least`, `at_most`, `above`, `below`,
    `deviation`, `relative`, `signs` and `event`; give it `"?"` to ask for its threshold.
    With all three given, `n`, `keys` or `buckets` may be `"?"`.
    Numbers are exact: an int, a Fraction, or text such as `"2^-64"`.

    >>> tail(n=10**6, signs=13321, delta="2^-64").k
    28
    """
    arguments = Arguments(options, limits)
    if arguments.swept:
        raise InputError(f"{arguments.swept[0]} has several values; use polycert.sweep for that")
    return answered(arguments, worker.run, digit_count(digits), exactly=True, quiet=True)[0]


def sweep(
    *, digits: int = DEFAULT_DIGITS, limits: Limits = DEFAULT_LIMITS, **options: Unpack[Options]
) -> Sweep:
    """`tail` at each combination of values. Give a range, a list, or text such as `"2..32:2"`.

    >>> [row.k for row in sweep(n=10**6, signs=[13321, 33303], delta="2^-64")]
    [28, 16]
    """
    return answered(Arguments(options, limits), worker.run, digit_count(digits), exactly=True)
