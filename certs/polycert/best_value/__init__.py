"""The best value of a `?`: a proof at that value, and a refutation just beyond it."""

from polycert.best_value.filling import Answer, Beyond, fill, guess_of

__all__ = ["Answer", "Beyond", "fill", "guess_of"]
