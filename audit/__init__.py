"""Attacks on the checker. `make audit` runs them all, and the tests run a seeded slice of each."""
