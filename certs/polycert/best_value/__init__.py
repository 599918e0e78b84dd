"""The best value of a `?`: a proof at that value, and a refutation just beyond it."""

# The endings of the name of the claim that is added beside an answer, by what it shows.
COMPANIONS = ("sharp", "bracket", "nearby")
