"""The tactics, in the order in which they are tried. Each is a `problem.Tactic`.

They are named as module.function and loaded on first use, as they call back for side claims.
"""

from polycert.provers.variables import samples
from polycert.provers.variables.problem import Problem
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.tree import Op, free_names, walk

TACTICS = (
    "structure.evident",
    "refuting.at_a_glance",
    "boxes.with_room",
    "algebraic.quickly",
    "structure.unused_dropped",
    "structure.by_parts",
    "lemmas.from_earlier",
    "algebraic_cases.by_integers",
    "structure.hypotheses_absorbed",
    # Here go the tactics that end a proof in one step.
    "boxes.by_few_boxes",
    "algebraic.promptly",
    "algebraic_cases.by_orders",
    "algebraic_cases.by_signs",
    "algebraic_cases.by_squaring",
    "lemmas.from_standard_facts",
    "refuting.by_descent",
    "separable.by_groups",
    "boxes.by_many_points",
    "boxes.by_many_boxes",
    "algebraic.thoroughly",
    "refuting.by_instances",
    "structure.hypotheses_dropped",
)
# These reshape a claim and leave the rest to side claims. A guess is not worth them.
INDIRECT = (
    "cases.hypothesis_denied",
    "cases.hypothesis_split",
    "cases.union_split",
    "substitutions.equation_used",
    "substitutions.sets_widened",
    "substitutions.part_named",
    "calculus.ends_apart",
    "cases.branch_taken",
    "substitutions.rounding_freed",
    "calculus.logarithms",
    "simplifying.factors_removed",
    "simplifying.separated",
    "factorials.stirling",
    "calculus.monotone",
    "substitutions.ratio_taken",
    "calculus.concave",
    "simplifying.logarithm_isolated",
    "calculus.induction",
    "calculus.logarithms_of_sums",
    "calculus.split_at_turn",
    "substitutions.excess_taken",
    "calculus.integer_end_apart",
)


def _is_asked(problem: Problem, depth: int) -> bool:
    return depth == 1


def _is_algebraic(problem: Problem, depth: int) -> bool:
    parts = [part for part in walk(problem.body) if isinstance(part, Op) and part.head in TABLE]
    return not any(
        free_names(part.args[-1] if part.head == "^" else part)
        for part in parts
        if part.head not in ("+", "*", "/", "neg", "sqrt", "abs", "min", "max")
    )


def _is_box_with_margin(problem: Problem, depth: int) -> bool:
    return depth == 1 and samples.has_room(problem)


# Tactics that take long to fail. They wait for a later round, unless the problem is of their kind.
SLOW = {
    "refuting.by_descent": _is_asked,
    "separable.by_groups": _is_box_with_margin,
    "boxes.by_many_points": _is_asked,
    "boxes.by_many_boxes": _is_box_with_margin,
    "algebraic.promptly": _is_algebraic,
    "algebraic_cases.by_orders": _is_algebraic,
    "algebraic_cases.by_signs": _is_algebraic,
    "algebraic_cases.by_squaring": _is_algebraic,
    "lemmas.from_standard_facts": _is_asked,
    "algebraic.thoroughly": _is_algebraic,
}
