"""Which tactics are slow to fail, and on which problems they are tried early all the same."""

from polycert.provers.variables import samples
from polycert.provers.variables.problem import Problem
from polycert.search import mentions
from polycert_checker.forms import sets
from polycert_checker.numbers.functions import GAMMAS, TABLE
from polycert_grammar.tree import DRAWS, Bind, Node, Op, children, free_names, walk


def _is_asked(problem: Problem, depth: int) -> bool:
    return depth == 1


def _is_asked_without_powers(problem: Problem, depth: int) -> bool:
    """Factorials and variable exponents yield sooner to logarithms."""
    return depth == 1 and not any(
        part.head in GAMMAS or (part.head == "^" and free_names(part.args[1]))
        for part in walk(problem.body)
        if isinstance(part, Op)
    )


def _functions(problem: Problem) -> set[Node]:
    """The parts with variables that are not algebraic."""
    return {
        part
        for part in walk(problem.body)
        if isinstance(part, Op | Bind)
        and (part.head in TABLE or part.head in DRAWS)
        and part.head not in ("+", "*", "/", "neg", "sqrt", "abs", "min", "max")
        and free_names(children(part)[-1] if part.head == "^" else part)
    }


def _is_algebraic(problem: Problem, depth: int) -> bool:
    return not _functions(problem)


def _is_worth_squares(problem: Problem, depth: int) -> bool:
    has_roots = mentions(problem.body, "sqrt")
    return _is_algebraic(problem, depth) and (depth == 1 or not has_roots)


def _may_be_box(problem: Problem, depth: int) -> bool:
    pieces = [piece for each in problem.scope for piece in sets.pieces(each.domain)]
    return depth == 1 or not any(None in piece[:2] for piece in pieces)


def _is_box_with_margin(problem: Problem, depth: int) -> bool:
    return depth == 1 and samples.has_room(problem)


# Tactics that take long to fail. They wait for a later round, unless the problem is of their kind.
SLOW = {
    "refuting.by_descent": _is_asked,
    "separable.by_groups": _is_box_with_margin,
    "boxes.by_few_boxes": _may_be_box,
    "boxes.by_many_points": _is_asked,
    "boxes.by_many_boxes": _is_box_with_margin,
    "algebraic.promptly": _is_algebraic,
    "algebraic_cases.by_orders": _is_algebraic,
    "algebraic_cases.by_signs": _is_algebraic,
    "algebraic_cases.by_squaring": _is_algebraic,
    "lemmas.from_standard_facts": _is_asked_without_powers,
    "algebraic.thoroughly": _is_worth_squares,
}


def is_in_vain(tactic: str, problem: Problem) -> bool:
    """A large sum of squares in several functions takes many seconds, and is hardly ever there."""
    return tactic == "algebraic.thoroughly" and len(_functions(problem)) > 1
