"""Numerical tools that the provers share. Nothing here is a proof."""
