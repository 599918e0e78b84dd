"""Exact and ball arithmetic. No other part of the checker calls Arb."""
