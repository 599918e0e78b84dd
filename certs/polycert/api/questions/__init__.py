"""The questions of `polycert tail`: from arguments to goals, and from verdicts to answers."""
