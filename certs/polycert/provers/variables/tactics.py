"""The tactics, in the order in which they are tried. Each is a `problem.Tactic`.

They are named as module.function and loaded on first use, as they call back for side claims.
"""

TACTICS = (
    "structure.evident",
    "refuting.at_a_glance",
    "algebraic.quickly",
    "structure.unused_dropped",
    "structure.by_parts",
    "structure.hypotheses_absorbed",
    # Here go the tactics that end a proof in one step.
    "boxes.by_few_boxes",
    "refuting.by_descent",
    "boxes.by_many_points",
    "boxes.by_many_boxes",
    "algebraic.thoroughly",
    "refuting.by_instances",
    "structure.hypotheses_dropped",
)
