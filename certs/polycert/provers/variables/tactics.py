"""The tactics, in the order in which they are tried. Each is a `problem.Tactic`.

They are named as module.function and loaded on first use, as they call back for side claims.
"""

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
    "cases.hypotheses_solved",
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
    "simplifying.logarithms_joined",
    "simplifying.separated",
    "substitutions.scale_removed",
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
