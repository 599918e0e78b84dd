"""Floors on the weighted distance from a function to the polynomials."""

RULES = {
    "orthogonal_steps": "lower_bounds",
    "orthogonal_waves": "lower_bounds",
    "oscillation": "lower_bounds",
    "nonnegative_error": "lower_bounds",
    "dense": "lower_bounds",
    "dominate": "transfers",
    "nearby": "transfers",
    "marginal": "transfers",
    "diameters": "transfers",
    "polar": "transfers",
}
