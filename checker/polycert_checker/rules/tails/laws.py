from polycert_checker.rules.tails.exhibited_laws import read_law

__all__ = ["read_law"]
