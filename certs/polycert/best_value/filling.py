"""The best value of a hole that proofs bear out, and what is known of the values beyond it."""

from typing import Literal, NamedTuple

from flint import fmpq

from polycert import search
from polycert.best_value import sharpness
from polycert.best_value.monotonicity import DOWN, UP, trend
from polycert.search import Guess, Unproved
from polycert.turning.grids import Decimals, Grid, Integers, grid_of, literal
from polycert.turning.margins import Meaningless, Search
from polycert_checker import limits
from polycert_checker.errors import LimitReached
from polycert_checker.forms.wellformed import defect
from polycert_checker.formulas import normal_form
from polycert_grammar.tree import HOLE, Node, Step, replace, walk

SHARP_DIGITS = 8  # so that few digits cannot make a bracket look sharp


class Beyond(NamedTuple):
    """The nearest value at which the claim was refuted, and what that shows.

    `proof` is of the negation there or, if the set `throughout` is given, at all its values.
    """

    value: str
    kind: Literal["sharp", "bracket", "nearby"]
    proof: Step
    throughout: Node | None = None


class Answer(NamedTuple):
    value: str
    proof: Step
    beyond: Beyond | None
    remark: str


class Trials(Search):
    """The search whose margin is a proof or a refutation."""

    def __init__(self, claim: Node, grid: Grid) -> None:
        super().__init__(self._settle, grid)
        self.claim = claim
        self.steps: dict[fmpq, Step] = {}
        self.doubts: list[Exception] = []

    def _settle(self, value: fmpq) -> int | None:
        if defect(claim := replace(self.claim, HOLE, literal(self.grid, value))):
            raise Meaningless
        try:
            with limits.metered(limits.current()):
                holds, self.steps[value] = search.settle(claim)
        except (Unproved, LimitReached) as doubt:
            self.doubts.append(doubt)
            return None
        return 1 if holds else -1

    def failure(self, reason: str) -> Exception:
        if self.doubts and isinstance(self.doubts[0], LimitReached):
            return self.doubts[0]
        return Unproved(f"{reason}: {self.doubts[0]}" if self.doubts else reason)

    def run(self, guess: Guess | None) -> bool:
        """Search from the guess or, with none, from scratch. Returns whether the claim rises."""
        if guess is not None:
            self.follow(guess)
            return guess.rising
        rising = self.explore({UP: True, DOWN: False}.get(trend(self.claim)))
        if rising is not None:
            self.close_in(rising)
            return rising
        if not (good := self.where(True)):
            raise self.failure("the claim could not be proved at any value tried")
        least, most = (self.grid.show(value) for value in (min(good), max(good)))
        raise self.failure(f"the claim holds at every value decided, from {least} to {most}")

    def is_close(self, best: fmpq, beyond: fmpq, rising: bool) -> bool:
        """If a closer look at 0 finds that the claim turns elsewhere, the search goes on."""
        closer = Trials(self.claim, self.grid)
        if sharpness.is_close(self.grid, best, beyond, closer.holds):
            return True
        if closer.steps:
            self.margins |= closer.margins
            self.steps |= closer.steps
            self.close_in(rising)
        return False


def fill(claim: Node, digits: int) -> Answer:
    """Raises Unproved if no value is found, and NoValue if there is none."""
    if HOLE not in walk(claim):
        raise Unproved("the claim does not depend on its `?`")
    claim = normal_form(claim)
    trials = Trials(claim, grid_of(claim, digits))
    guess = search.guess(claim, max(digits, SHARP_DIGITS))
    return _answer(trials, trials.run(guess), guess)


def _answer(trials: Trials, rising: bool, guess: Guess | None) -> Answer:
    claim, grid = trials.claim, trials.grid
    best, beyond = trials.edge(True, rising), trials.edge(False, rising)
    if best is None:
        raise trials.failure("no value was found at which the claim can be proved")
    value, proof = grid.show(best), trials.steps[best]
    if beyond is None:
        is_last = grid.neighbour(best, not rising) in trials.meaningless
        remark = "no value beyond it has a meaning" if is_last else "it is not known to be sharp"
        return Answer(value, proof, None, remark)
    is_close = trials.is_close(best, beyond, rising)
    if (best, beyond) != (trials.edge(True, rising), trials.edge(False, rising)):
        return _answer(trials, rising, None)
    if guess is not None and guess.low is not None and guess.high is not None:
        is_narrow = Decimals(SHARP_DIGITS).is_sharp(guess.low, guess.high)
        is_close &= is_narrow or isinstance(grid, Integers)
    found = Beyond(grid.show(beyond), "sharp" if is_close else "bracket", trials.steps[beyond])
    remark = f"false at {found.value}"
    better = sharpness.better_values(claim, grid, beyond, rising)
    if not sharpness.fails_throughout(claim, better, rising, found.proof):
        if (refutation := sharpness.refutation_throughout(claim, better)) is None:
            remark += (
                ", but a better value may hold, as the claim is not monotone in its `?` by its "
                f"form; {sharpness.monotone_form(claim, grid)}"
            )
            return Answer(value, proof, found._replace(kind="nearby"), remark)
        found = found._replace(proof=refutation, throughout=better)
        remark += " and at every value beyond"
    remark += "" if is_close else ", and the best value is in this bracket"
    return Answer(value, proof, found, remark)
