"""Inequalities in several variables, with hypotheses and lemmas."""

RULES = dict.fromkeys(("evident", "instance", "split"), "structure")
