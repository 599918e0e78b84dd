"""The one search for the value at which a claim turns, which every family drives."""
