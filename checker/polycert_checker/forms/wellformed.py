"""Empty sets and models, which are malformed. No rule relies on this test having run."""

from contextlib import suppress

from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms import sets
from polycert_checker.numbers import constants
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import INTERVALS, MODELS, Node, Op, minus, op, walk

PIECES = (*INTERVALS, "..")
ARGUMENTS = {
    **MODELS,
    "binom": ("n", "p"),
    "exppower": ("g",),
    "poly": ("the degree",),
    "space": ("the dimension",),
    "copies": ("", "the dimension"),
}
# The least value of each argument that counts something.
COUNTS = {"n": 0, "k": 0, "the degree": 0, "the dimension": 1}


def defect(formula: Node) -> str | None:
    """Why some set or model in `formula` is empty, if a quick look shows that it is."""
    quick = limits.current()._replace(work=100_000, precision=1024)
    with limits.metered(quick):
        for part in walk(formula):
            if isinstance(part, Op) and (part.head in PIECES or part.head in ARGUMENTS):
                with suppress(Rejected, LimitReached):  # a variable, a hole, or a hard number
                    if reason := _defect(part):
                        return f"{shorten(show(part), 120)} {reason}"
    return None


def _defect(part: Op) -> str | None:
    if part.head in PIECES:
        return "is an empty set" if sets.pieces(part)[0].is_empty() else None
    given = dict(zip(ARGUMENTS[part.head], part.args, strict=False))
    for key, value in given.items():
        with suppress(Rejected):
            if requirement := _unmet(key, value, given):
                return f"is empty or meaningless: {key} must be {requirement}"
    return None


def _unmet(key: str, value: Node, given: dict[str, Node]) -> str | None:
    if key in COUNTS:
        whole = constants.floor(value)
        if whole < COUNTS[key] or constants.sign(minus(value, whole)) != 0:
            return f"an integer, at least {COUNTS[key]}"
    if key == "p" and not sets.contains(op("[]", 0, 1), value):
        return "in [0, 1]"
    if key == "mean" and not sets.contains(op("[]", 0, given["n"]), value):
        return "in [0, n]"
    if key == "bias" and constants.sign(value) < 0:
        return "at least 0"
    return "above 0" if key == "g" and constants.sign(value) <= 0 else None
