"""Exact values, balls, roots, and the table of functions."""
