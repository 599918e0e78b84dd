"""Empty sets and models, which are malformed. No rule relies on this test having run."""

from contextlib import suppress

from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms import laws, sets
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import ARITHMETIC
from polycert_checker.messages import brief
from polycert_grammar.tree import INTERVALS, Node, Op, walk


def defect(formula: Node) -> str | None:
    """Why some set or model in `formula` is empty, if a quick look shows that it is."""
    quick = limits.current()._replace(work=100_000, precision=1024)
    with limits.metered(quick):
        for part in walk(formula):
            if not isinstance(part, Op) or part.head in ARITHMETIC:
                continue
            with suppress(Rejected, LimitReached):  # a variable, a hole, or a hard number
                if reason := _defect(part):
                    return f"{brief(part, 120)} {reason}"
    return None


def _defect(part: Op) -> str | None:
    if part.head in (*INTERVALS, ".."):
        return "is an empty set" if sets.pieces(part)[0].is_empty() else None
    for requirement, formulas in laws.conditions(part).items():
        with suppress(Rejected):
            if not all(map(holds_at, formulas)):
                return f"is empty or meaningless: {requirement}"
    return None
