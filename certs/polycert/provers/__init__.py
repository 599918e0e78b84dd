"""Searches for proofs, by family of claim. Untrusted: the checker confirms all they find."""
