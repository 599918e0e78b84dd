"""Comparisons of two norms of every polynomial of a degree, and the lower bound on k they give."""

RULES = {
    "samples": "sampling",
    "pointwise": "domination",
    "chebyshev": "classical",
    "ehlich_zeller": "classical",
    "riesz": "classical",
    "gaussian_growth": "growth",
    "poisson_growth": "growth",
    "via": "chains",
    "point_mass": "chains",
}
