"""Explicit polynomials, and comparisons of a sup, an integral or an expectation."""

RULES = {"polynomial": "substitution", "enclosures": "comparison", "series": "series"}
