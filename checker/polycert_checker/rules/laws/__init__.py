"""Probabilities and means under ordinary laws. `numbers.constants` asks `values` for them.

The rules are for a probability whose law or event has variables.
"""

RULES = {"chernoff": "bounds", "dominating_law": "bounds", "blocks": "blocks"}
