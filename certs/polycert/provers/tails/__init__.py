"""Exact worst cases for sums of k-wise independent bits."""

from polycert.provers.tails.guesses import guess
from polycert.provers.tails.proofs import settle

__all__ = ["guess", "settle"]
