"""Probabilities and means under ordinary laws. `numbers.constants` asks `values` for them."""
