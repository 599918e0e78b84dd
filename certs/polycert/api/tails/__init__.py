"""`tail` and `sweep`: from arguments to questions, their solutions, and how those are shown."""
