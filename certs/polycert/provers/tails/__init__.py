"""Exact worst cases for sums of k-wise independent bits."""

from polycert.provers.tails.proofs import settle
from polycert.provers.tails.turning import guess

__all__ = ["guess", "settle"]
