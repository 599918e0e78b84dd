"""No polynomial of a degree meets certain demands, by a witness on the dual side."""

RULES = {
    "dual_polynomial": "at_points",
    "dual_law": "at_points",
    "dual_signs": "in_mean",
    "projection": "in_mean",
}
