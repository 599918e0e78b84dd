"""What was found for one question, read from the verdicts on its certificate."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from polycert.api.results import Certificate, File, Result, Weights, companions
from polycert.api.tails import textbook
from polycert.api.tails.job import EXACT, Ask, onward_name, worst_name
from polycert.api.tails.question import Question, Unknown, whole
from polycert.errors import LimitError, in_caller
from polycert.exact import fraction, fraction_of
from polycert.numerics.rounding import approximate
from polycert_checker.limits import Limits
from polycert_checker.numbers import balls
from polycert_checker.verdicts import Status, Verdict
from polycert_grammar.numerals import decimal
from polycert_grammar.parser import HEADER, parse_claim, parse_expression
from polycert_grammar.printer import show
from polycert_grammar.tree import HOLE, INFINITY, Node, free_names, node, walk

if TYPE_CHECKING:
    import sympy


class Seed(NamedTuple):
    bits: int
    construction: str


def certificate_text(verdicts: Sequence[Verdict]) -> str:
    """The shares of several certificates, as one."""
    shares = "".join(verdict.text for verdict in verdicts).split(f"{HEADER}\n")
    return f"{HEADER}\n" + "".join(shares)


class Solution:
    """The numbers and evidence that answer a question. It is true only if its claim is verified."""

    def __init__(self, ask: Ask, verdicts: Sequence[Verdict]) -> None:
        self.question: Question = ask.question
        self.asked: Unknown | None = ask.question.unknown
        self.limits, self._name = ask.limits, ask.name
        # An extra that was not reached is left out, and does not spoil the answer.
        kept = {v.name: v for v in verdicts if v.name == ask.name or v.status == "verified"}
        self.exact_text: str | None = kept.pop(EXACT).value if EXACT in kept else None
        self.verdicts, self._named = list(kept.values()), kept
        self.status: Status = kept[ask.name].status
        self.statement: str = kept[ask.name].statement
        self.detail: str = kept[ask.name].detail
        self._worst = ask.name if self.asked == "delta" else worst_name(ask.name)
        self.certificate = Certificate(
            File(certificate_text(self.verdicts), self.verdicts, ask.limits)
        )

    def __bool__(self) -> bool:
        return self.status == "verified"

    @property
    def value_text(self) -> str | None:
        """The value that was asked for, as the certificate spells it."""
        return self._named[self._name].value if self else None

    @property
    def worst_text(self) -> str | None:
        verdict = self._named.get(self._worst)
        return verdict.value if verdict and verdict.status == "verified" else None

    @cached_property
    def solved(self) -> Question:
        """The question with its answer put in, if it has one."""
        return (
            self.question.filled(parse_expression(self.value_text))
            if self.value_text
            else self.question
        )

    def _fraction(self, number: Node | str | None) -> Fraction | None:
        if not isinstance(number, str | None) and free_names(number):  # a size was not found
            return None
        with in_caller(self.limits):
            return fraction_of(number)

    @property
    def value(self) -> Fraction | None:
        """The size, k, threshold or delta that was asked for."""
        return self._fraction(self.value_text)

    @property
    def n(self) -> int | None:
        """The number of terms, keys or draws, if it is finite and known."""
        n = None if self.solved.n == INFINITY else self._fraction(self.solved.n)
        return None if n is None else int(n)

    @property
    def onward(self) -> int | None:
        """Beside a least size, the one from which all work, if that was shown."""
        verdict = self._named.get(onward_name(self._name))
        return int(verdict.value) if verdict and verdict.value else None

    @property
    def is_onward_sharp(self) -> bool:
        return self._is_sharp(onward_name(self._name))

    @property
    def k(self) -> int | None:
        return None if (k := self._fraction(self.solved.k)) is None else int(k)

    @property
    def threshold(self) -> Fraction | None:
        if self.asked == "threshold":
            return self.value
        return None if self.question.shape == "event" else self._fraction(self.solved.threshold)

    @property
    def delta(self) -> Fraction | None:
        return self._fraction(self.solved.delta)

    @property
    def worst_case(self) -> Fraction | None:
        """A bound on the probability at this k and threshold, rounded up."""
        return self._fraction(self.worst_text)

    @cached_property
    def exact(self) -> Fraction | None:
        """The largest probability at this k and threshold, where it is known exactly."""
        return None if self.exact_text is None else fraction(fmpq(self.exact_text))

    def _companion(self, name: str) -> Verdict | None:
        return next(filter(None, map(self._named.get, companions(name))), None)

    def _is_sharp(self, name: str) -> bool:
        return companions(name)[0] in self._named

    @property
    def sharp(self) -> bool:
        """Whether the certificate shows that no better value holds."""
        is_least = self.asked in ("k", "delta") and self.value_text == "0"
        return is_least or self._is_sharp(self._name)

    @property
    def is_monotone(self) -> bool:
        """False if the refuted value says nothing of those beyond it."""
        return f"{self._name}_nearby" not in self._named

    @property
    def is_worst_case_sharp(self) -> bool:
        return self.worst_text == "0" or self._is_sharp(self._worst)

    @cached_property
    def refuted_text(self) -> str | None:
        if (companion := self._companion(self._name)) is None:
            return None
        with in_caller(self.limits):
            goal = parse_claim(f"not {show(self.question.claim())}", None, self.limits)
            denial = parse_claim(companion.statement, None, self.limits)
            pairs = zip(walk(goal), walk(denial), strict=False)
            return next(show(value) for place, value in pairs if place == HOLE)

    @property
    def refuted_at(self) -> Fraction | None:
        """The nearest value at which the certificate refutes the claim."""
        return self._fraction(self.refuted_text)

    def _result(self, name: str) -> Result:
        return self.certificate[name if name in self._named else self._name]

    @property
    def law(self) -> Weights | None:
        """The worst-case law of S at this k and threshold."""
        return self._result(self._worst).law

    @property
    def counterexample(self) -> Weights | None:
        """A law that breaks the claim: at `refuted_at`, or as it stands if it is refuted."""
        breaking = self._named[self._name] if not self else self._companion(self._name)
        if self.question.size is not None:  # its proof is about many sizes
            return None
        return None if breaking is None else self.certificate[breaking.name].law

    @property
    def polynomial(self) -> "sympy.Expr | None":
        """The sandwich: a polynomial in S of degree at most k, above the event's indicator."""
        return self._result(
            self._name if self and not self.question.size else self._worst
        ).polynomial

    @cached_property
    def textbook(self) -> dict[str, Node | None]:
        """They have no bearing on the answer, so one that is too large to compute is left out."""
        with suppress(LimitError), in_caller(Limits()):
            return textbook.comparisons(self.question)
        return {}

    @cached_property
    def closed_forms(self) -> tuple[str, str] | None:
        """The theorems' bounds on the worst case at this k and threshold, for unbiased bits."""
        from polycert.provers.tail_bounds.brackets import bracket, is_printable

        is_known = self.value_text is not None or self.asked is None
        if not (self.question.model == "bits" and self.question.union is None and is_known):
            return None
        with suppress(LimitError), in_caller(Limits()):
            ends = bracket(self.solved._replace(delta=node(1)).claim())
            if ends and is_printable(ends.low):
                low = decimal(balls.lower(ends.low), textbook.SHOWN_DIGITS, False)
                return low, decimal(balls.upper(ends.high), textbook.SHOWN_DIGITS, True)
        return None

    @property
    def comparisons(self) -> dict[str, Fraction | None]:
        """What each textbook bound that applies answers, or None if nothing. Not certified."""
        return {name: self._fraction(value) for name, value in self.textbook.items()}

    @cached_property
    def seed(self) -> Seed | None:
        """The seed of `polycert sample` at this k, if it has a construction for the model."""
        from polycert.generators.families import HALF, family_for

        question, k = self.solved, self.k
        if not question.has_exact_worst_case or not k or question.size is not None:
            return None
        with in_caller(self.limits):
            n, p, bias = whole(question.n), approximate(question.rate), approximate(question.bias)
        buckets = int(p.q) if question.model == "hashing" else None
        try:
            family = family_for(n, k, HALF if buckets else p, buckets, bias)
        except ValueError:  # past the generators' limits
            return None
        return Seed((family.seeds() - 1).bit_length(), family.name)
