"""The tactics, in the order in which they are tried. Each is a `problem.Tactic`.

They are named as module.function and loaded on first use, as they call back for side claims.
"""

TACTICS = (
    "structure.evident",
    "structure.unused_dropped",
    "structure.by_parts",
    "structure.hypotheses_absorbed",
    # Here go counterexamples, then the tactics that end a proof in one step.
    "structure.hypotheses_dropped",
)
