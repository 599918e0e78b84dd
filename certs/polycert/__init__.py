"""Prove and check bounds on tails, inequalities and polynomials."""
