"""How near polynomials can come to the sign function, and to others with kinks, under a weight."""

from polycert.provers.sign.deciding import settle
from polycert.provers.sign.guessing import guess

__all__ = ["guess", "settle"]
