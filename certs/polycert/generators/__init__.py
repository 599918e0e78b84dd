"""Exactly k-wise independent values, bits and hashes, and small-bias bits.

`polycert.generators.worst`, which loads a prover, draws from the worst case of a claim.
"""

from typing import TYPE_CHECKING

from polycert.generators.families import seed_bits

__all__ = ["KWiseBits", "KWiseHash", "KWiseValues", "SmallBiasBits", "seed_bits"]

if TYPE_CHECKING:
    from polycert.generators.seeded import KWiseBits, KWiseHash, KWiseValues, SmallBiasBits
else:

    def __getattr__(name):
        """These load OpenSSL, which `polycert tail` does not need to count the bits of a seed."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from polycert.generators import seeded

        return getattr(seeded, name)
