"""Exactly k-wise independent values, bits and hashes, and small-bias bits.

`polycert.generators.worst`, which loads a prover, draws from the worst case of a claim.
"""

from polycert.generators.families import seed_bits
from polycert.generators.seeded import KWiseBits, KWiseHash, KWiseValues, SmallBiasBits

__all__ = ["KWiseBits", "KWiseHash", "KWiseValues", "SmallBiasBits", "seed_bits"]
