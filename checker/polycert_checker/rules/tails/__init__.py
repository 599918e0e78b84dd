"""Probabilities of events for a sum of k-wise independent bits."""

RULES = {
    "sandwich": "bounds",
    "distribute": "bounds",
    "moments": "laws",
    "binomial_law": "laws",
    "nonempty": "laws",
}
