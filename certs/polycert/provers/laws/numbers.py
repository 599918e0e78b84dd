"""The rule `compare` evaluates a probability, so there is nothing to search for."""

from contextlib import suppress

from polycert.search import Finding, Guess, Unproved, step, within
from polycert.turning.solving import turn_of
from polycert_checker import limits
from polycert_checker.errors import LimitReached, Undecided
from polycert_checker.forms.truth import holds_at
from polycert_grammar.tree import HOLE, Bind, Node, walk

USUAL_BITS = 256
# Past that precision the sides are probably equal, so they get a few seconds at most.
PATIENT_WORK = 8_000_000


def settle(claim: Node) -> Finding:
    with suppress(Undecided):
        return Finding(holds_at(claim, max_bits=USUAL_BITS), step("compare"))
    try:
        with within(limits.current().work * PATIENT_WORK // limits.Limits().work):
            return Finding(holds_at(claim), step("compare"))
    except (Undecided, LimitReached):
        raise Unproved(
            "the two sides could not be told apart, or a part may be undefined or infinite; if "
            "they are equal, leave room between them, and else --max-work allows more digits"
        ) from None


def guess(claim: Node, digits: int) -> Guess | None:
    """A hole in an event or a law is left to a search by proofs, each of which is quick."""
    if any(isinstance(part, Bind) and HOLE in walk(part) for part in walk(claim)):
        return None
    return turn_of([claim], 4 * digits + 32)
