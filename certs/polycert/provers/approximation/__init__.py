"""How near polynomials can come to the sign function, and to others with kinks, under a weight."""

from polycert.provers.approximation.deciding import settle
from polycert.provers.approximation.turning import guess

__all__ = ["guess", "settle"]
