"""Floors on the weighted distance from a function to the polynomials."""

RULES = {
    "orthogonal_steps": "floors",
    "orthogonal_waves": "floors",
    "oscillation": "floors",
    "nonnegative_error": "floors",
    "dense": "floors",
    "dominate": "transfers",
    "nearby": "transfers",
    "marginal": "transfers",
    "diameters": "transfers",
    "polar": "transfers",
}
