"""The search for the value at which a claim turns, from a family's guess or by bisection."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from polycert import search
from polycert.best_value.grids import Decimals, Grid, Integers, grid_of
from polycert.search import Finding, Guess, Unproved
from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms.wellformed import defect
from polycert_checker.formulas import normal_form
from polycert_grammar.tree import HOLE, Node, Number, Step, op, replace, walk

PATIENCE = 12  # undecided values, each of which may have been slow, before the search gives up
RETREATS = 8  # tenfold steps away from a guess that does not bear a proof
SHARP_DIGITS = 8  # so that few digits cannot make a bracket look sharp
NEGLIGIBLE = fmpq(1, 10**300)


class Beyond(NamedTuple):
    """The nearest value at which the claim was refuted, and the proof of its negation there."""

    value: str
    proof: Step


class Answer(NamedTuple):
    value: str
    proof: Step
    beyond: Beyond | None
    sharp: bool
    remark: str


class _Trials:
    """What is known of the claim at each value tried."""

    def __init__(self, claim: Node, grid: Grid) -> None:
        self.claim, self.grid = claim, grid
        self.findings: dict[fmpq, Finding | None] = {}
        self.meaningless: set[fmpq] = set()
        self.doubts: list[Exception] = []

    def holds(self, value: fmpq) -> bool | None:
        if value not in self.findings:
            self.findings[value] = self._settle(value)
        finding = self.findings[value]
        return None if finding is None else finding.holds

    def _settle(self, value: fmpq) -> Finding | None:
        # The tree that the parser will make of the printed value.
        size = Number(abs(value), self.grid.show(abs(value)))
        claim = replace(self.claim, HOLE, op("neg", size) if value < 0 else size)
        if defect(claim):
            self.meaningless.add(value)
            return None
        try:
            with limits.metered(limits.current()):
                return search.settle(claim)
        except (Unproved, LimitReached) as doubt:
            self.doubts.append(doubt)
            return None

    def where(self, truth: bool) -> list[fmpq]:
        return [v for v, finding in self.findings.items() if finding and finding.holds == truth]

    def edge(self, truth: bool, rising: bool) -> fmpq | None:
        """Of the values where the claim is known to be `truth`, the nearest to where it turns."""
        return (min if truth == rising else max)(self.where(truth), default=None)

    def step(self, value: fmpq) -> Step:
        return next(found.step for v, found in self.findings.items() if found and v == value)

    def failure(self, reason: str) -> Exception:
        if self.doubts and isinstance(self.doubts[0], LimitReached):
            return self.doubts[0]
        return Unproved(f"{reason}: {self.doubts[0]}" if self.doubts else reason)


def fill(claim: Node, digits: int) -> Answer:
    """Raises Unproved if no value is found, and NoValue if there is none."""
    if HOLE not in walk(claim):
        raise Unproved("the claim does not depend on its `?`")
    claim = normal_form(claim)
    trials = _Trials(claim, grid := grid_of(claim, digits))
    if (guess := guess_of(claim, max(digits, SHARP_DIGITS))) is not None:
        rising = guess.rising
        _follow(trials, guess)
    else:
        rising = _explore(trials)
        _bisect(trials, rising)
    best, beyond = trials.edge(True, rising), trials.edge(False, rising)
    if best is None:
        raise trials.failure("no value was found at which the claim can be proved")
    if beyond is None:
        last = grid.neighbour(best, not rising) in trials.meaningless
        remark = "no value beyond it has a meaning" if last else "it is not known to be sharp"
        return Answer(grid.show(best), trials.step(best), None, last, remark)
    sharp, shown = grid.is_sharp(best, beyond), grid.show(beyond)
    if guess is not None and guess.low is not None and guess.high is not None:
        sharp &= isinstance(grid, Integers) or Decimals(SHARP_DIGITS).is_sharp(
            guess.low, guess.high
        )
    remark = f"false at {shown}" + ("" if sharp else ", and the best value is in this bracket")
    return Answer(
        grid.show(best), trials.step(best), Beyond(shown, trials.step(beyond)), sharp, remark
    )


def guess_of(claim: Node, digits: int) -> Guess | None:
    for family in search.families(claim):
        try:
            guess: Guess | None = family.guess(claim, digits)
        except Rejected:
            continue
        if guess is not None:
            return guess
    return None


def _follow(trials: _Trials, guess: Guess) -> None:
    """Try the values on both sides of a guess, and those within it if they are few."""
    grid, (low, high, rising) = trials.grid, guess
    narrow = low is not None and high is not None and high - low <= grid.spacing(high)
    if low is not None and high is not None:
        if low <= 0 <= high and grid.is_sharp(low, high):
            low, high = (fmpq(0), fmpq(0)) if trials.holds(fmpq(0)) else (low, high)
        elif narrow and grid.round(low, True) <= high:
            trials.holds(grid.round(low, True))
    for truth in (True, False):
        if (end := high if truth == rising else low) is not None:
            _retreat(trials, end, truth, upwards=truth == rising)
    if narrow and not trials.doubts and not low == high == 0:  # 0 has no nearest neighbour
        _bisect(trials, rising)


def _retreat(trials: _Trials, end: fmpq, truth: bool, upwards: bool) -> None:
    """Move away from `end` in growing steps until the claim is shown to be `truth`."""
    grid = trials.grid
    value = grid.round(end, upwards)
    for attempt in range(RETREATS + 2):
        if trials.where(truth) or trials.holds(value) == truth:
            return
        if value in trials.meaningless and attempt:
            return
        if attempt < 2:
            value = grid.neighbour(value, upwards)
        else:
            stride = grid.spacing(value) * (2 if isinstance(grid, Integers) else 10) ** (
                attempt - 1
            )
            value = grid.round(value + stride if upwards else value - stride, upwards)


def _probes(trials: _Trials) -> Iterator[fmpq]:
    """The grid's, with the negative ones last if 0 is undecided: `1/?` turns there too."""
    postponed = []
    for value in trials.grid.probes():
        if value < 0 and trials.holds(fmpq(0)) is None:
            postponed.append(value)
        else:
            yield value
    yield from postponed


def _explore(trials: _Trials) -> bool:
    """Find a value where the claim holds and one where it fails. Returns whether it is rising."""
    for value in _probes(trials):
        trials.holds(value)
        good, bad = trials.where(True), trials.where(False)
        if good and bad:
            if min(good) < max(bad) and min(bad) < max(good):
                raise Unproved("the claim is not monotone in its `?`")
            return good[0] > bad[0]
        if len(trials.doubts) >= PATIENCE:
            break
    if not good:
        raise trials.failure("the claim could not be proved at any value tried")
    least = trials.grid.neighbour(min(good), up=False)
    if trials.holds(least) is None and least in trials.meaningless:
        return True
    raise trials.failure("the claim holds at every value that was decided, so none is best")


def _bisect(trials: _Trials, rising: bool) -> None:
    """Close in from both sides, around any stretch of values that stay undecided."""
    for truth in (True, False):
        near, far = trials.edge(truth, rising), trials.edge(not truth, rising)
        allowed = len(trials.doubts) + PATIENCE
        while near is not None and far is not None and len(trials.doubts) < allowed:
            if (middle := _between(trials.grid, *sorted((near, far)))) is None:
                break
            near, far = (middle, far) if trials.holds(middle) == truth else (near, middle)


def _between(grid: Grid, low: fmpq, high: fmpq) -> fmpq | None:
    """A value strictly between: halfway in size if the sizes are far apart."""
    if low < 0 < high:
        return fmpq(0)
    if high <= 0:
        mirrored = _between(grid, -high, -low)
        return None if mirrored is None else -mirrored
    middle = (low + high) / 2
    if low == 0 and not isinstance(grid, Integers):
        if high <= NEGLIGIBLE:
            return None
        middle = min(high / 10, high * high)
    elif low > 0 and high > 16 * low:
        middle = low * 2 ** ((high / low).floor().bit_length() // 2)
    inside = [value for up in (False, True) if low < (value := grid.round(middle, up)) < high]
    return inside[0] if inside else None
