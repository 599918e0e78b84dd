"""Readers of the shapes that several families of rules share."""
