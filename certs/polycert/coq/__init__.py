"""A second verdict from Coq. Only `statements` and `library/Definitions.v` affect what it means."""
