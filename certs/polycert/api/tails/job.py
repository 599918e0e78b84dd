"""The work on one question, in a worker: its goal, then the worst case at the answer."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from polycert import search
from polycert.api.tails.question import Question, whole
from polycert.certify import Certify
from polycert_checker.errors import Rejected
from polycert_checker.kernel import Context
from polycert_checker.limits import Limits, metered
from polycert_checker.sources import Source
from polycert_checker.verdicts import Verdict, stopped
from polycert_grammar.parser import parse_expression
from polycert_grammar.printer import show
from polycert_grammar.tree import HOLE, Number

FILE = "tail"
EXACT = "exact"  # the verdict whose value is the worst case as a fraction
SHORT_BITS = 128
EXACT_DIGITS = 40  # too many for a prover to answer by an estimate
# The worst case at an answer is an extra, which may not cost more than this.
EXTRA_WORK = 10_000_000
# Past this k, a bound that is given may have been proved at a lower order, at far less cost.
EXTRA_ORDER = 256


def worst_name(name: str) -> str:
    return f"{name}_worst"


def onward_name(name: str) -> str:
    return f"{name}_onward"


def _is_large(question: Question) -> bool:
    return not question.is_one_law and whole(question.k) > EXTRA_ORDER


class Ask(NamedTuple):
    """`exactly` asks for the worst case as a fraction however long it is."""

    question: Question
    name: str
    digits: int
    limits: Limits
    exactly: bool

    def job(self, done: Sequence[Verdict]) -> Iterator[Verdict]:
        reached = {verdict.name: verdict for verdict in done}
        question, name = self.question, self.name
        yield from self._answered(reached)
        if (first := reached.get(name)) is None:
            return
        if first.status == "verified" and (onward := question.onward()) is not None:
            yield from self._certified(onward, onward_name(name), self.limits, reached)
        if question.unknown != "delta":
            if first.value is not None and first.status == "verified":
                question = question.filled(parse_expression(first.value))
            elif question.unknown or first.status not in ("verified", "refuted"):
                return
            if question.between or (first.value is None and _is_large(question)):
                return
            question, name = question._replace(delta=HOLE), worst_name(name)
            sparing = self.limits._replace(work=min(self.limits.work, EXTRA_WORK))
            yield from self._certified(question, name, sparing, reached)
        is_known = name in reached and reached[name].status == "verified"
        if is_known and question.has_exact_worst_case and EXACT not in reached:
            yield (running := Verdict(FILE, EXACT, "running"))
            try:
                with metered(self.limits), suppress(Rejected, search.Unproved):
                    if (value := self._exact(question)) is not None:
                        yield running._replace(status="verified", value=value)
            except Exception as error:
                yield stopped(running, error, self.limits)

    def _answered(self, reached: dict[str, Verdict]) -> Iterator[Verdict]:
        """If solving exactly is too much work, a lower limit on degrees gets a bracket."""
        question, name = self.question, self.name
        is_large = question.k == HOLE or _is_large(question)
        for verdict in self._certified(question, name, self.limits, reached):
            if (verdict.name, verdict.status) == (name, "limit") and is_large:
                yield verdict._replace(status="running")
                modest = self.limits._replace(degree=min(self.limits.degree, EXTRA_ORDER))
                again = dict[str, Verdict]()
                deque(self._certified(question, name, modest, again), maxlen=0)
                if again[name].status in ("verified", "refuted"):
                    reached |= again
                    yield from again.values()
                    return
            yield verdict

    def _certified(
        self, question: Question, name: str, limits: Limits, reached: dict[str, Verdict]
    ) -> Iterator[Verdict]:
        if name not in reached:
            with limits.stack():
                goals = Source(FILE, f"claim {name}:\n  {show(question.claim())}\n")
            for verdict in Certify(goals, None, self.digits, limits).job([]):
                reached[verdict.name] = verdict
                yield verdict

    def _exact(self, question: Question) -> str | None:
        """A value that the checker accepts both as a bound and as attained."""
        guess = search.guess(question.claim(), EXACT_DIGITS if self.exactly else self.digits)
        if guess is None or (value := guess.low) is None or value != guess.high:
            return None
        if value.height_bits() > SHORT_BITS and not self.exactly:
            return None
        tight = question.filled(Number(value, "the_exact_value"))
        for claim in (tight.claim(), tight.claim("exists", ">=")):
            Context().establish(claim, search.prove(claim))
        return str(value)
