"""Inequalities in several variables, with hypotheses and lemmas."""

RULES = dict.fromkeys(("evident", "instance", "split", "rewrite", "every_value"), "structure")
RULES |= dict.fromkeys(("monotone", "concave", "ends", "induction", "logarithms"), "calculus")
RULES |= {"combine": "combining"}
RULES |= {"box": "boxes", "each_point": "finite"}
