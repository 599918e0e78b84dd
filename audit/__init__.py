"""Attacks on the checker. `make audit` runs them all, and the tests run a seeded slice of each."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the commands
