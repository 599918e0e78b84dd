"""Probabilities of events for a sum of k-wise independent bits."""

RULES = {
    "sandwich": "bounds",
    "distribute": "bounds",
    "moments": "exhibited_laws",
    "binomial_law": "exhibited_laws",
    "nonempty": "exhibited_laws",
}
