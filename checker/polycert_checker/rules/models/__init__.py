"""Wider models of randomness: biased bits, unlike variables, weighted signs and unknown rates."""

RULES = {
    "parities": "biased",
    "biased_law": "biased",
    "diluted": "biased",
    "convex": "sums",
    "rounding": "sums",
    "from_bits": "sums",
    "majorant": "means",
    "between": "means",
    "cases": "ranges",
    "fixed_sandwich": "ranges",
    "moving_sandwich": "ranges",
    "normal_moment": "any_degree",
    "poisson_moment": "any_degree",
    "krawtchouk": "any_degree",
    "tilted_law": "any_degree",
}
