"""Inequalities between elementary functions, and integrals, through CoqInterval."""
