from polycert_checker.forms.truth import holds_at

__all__ = ["holds_at"]
