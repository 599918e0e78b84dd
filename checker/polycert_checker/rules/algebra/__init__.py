"""Claims about rational functions of one real or integer variable, decided exactly."""

RULES = {"sign_table": "table"}
