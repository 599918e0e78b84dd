"""The typed statement of a claim about probabilities under kwise(n, k, p)."""

from typing import NamedTuple

from flint import fmpq

from polycert_checker.errors import Unsupported
from polycert_checker.forms.affine import affine
from polycert_checker.formulas import SIGNS
from polycert_checker.messages import WrongForm, brief
from polycert_checker.numbers import constants
from polycert_checker.rules.tails import events
from polycert_checker.rules.tails.events import Runs
from polycert_grammar.tree import Bind, Node, Op, Operand, minus, op, walk

FORM = "the supported form is `forall S ~ kwise(n, k, p): factor * P[event] <= bound`"


class Bits(NamedTuple):
    """The laws on 0..n whose moments of order 0 to k are those of Binomial(n, p)."""

    n: int
    k: int
    p: fmpq

    @property
    def determined(self) -> bool:
        """Whether the binomial is the only such law."""
        return self.k >= self.n or (self.k >= 1 and self.p in (0, 1))


class Comparison(NamedTuple):
    """slope*P[event] + offset stands in `relation` to 0, the event being from `read_event`."""

    event: Op
    slope: Node
    offset: Node
    relation: str

    def difference(self, probability: Operand) -> Node:
        return op("+", op("*", self.slope, probability), self.offset)

    def holds_at(self, probability: Operand) -> bool:
        return constants.sign(self.difference(probability)) in SIGNS[self.relation]

    def is_upper_bound(self) -> bool:
        """True if it holds below any probability where it holds; if False, it holds above."""
        if self.relation in ("==", "!="):
            raise Unsupported(f"{self.relation} is two inequalities, which `distribute` separates")
        return (constants.sign(self.slope) > 0) == (self.relation in ("<=", "<"))

    def runs(self, n: int) -> Runs:
        return events.integer_runs(self.event, n)


class Statement(NamedTuple):
    bits: Bits
    variable: str
    body: Node


def probability_in(tree: Node) -> Op:
    """The first P[...], or if there is none, that of the impossible event."""
    found = (part for part in walk(tree) if isinstance(part, Op) and part.head == "P")
    return next(found, op("P", Op("or")))


def read_comparison(body: Node, variable: str) -> Comparison:
    """Read a comparison whose sides are affine in one probability."""
    if not (isinstance(body, Op) and body.head in SIGNS):
        raise WrongForm(f"{brief(body, 120)} is not one comparison", FORM)
    difference = minus(*body.args)
    probability = probability_in(difference)
    slope, offset = affine(difference, probability, variable, FORM)
    return Comparison(events.read_event(probability.args[0], variable), slope, offset, body.head)


def read_bits(n: Node, k: Node, p: Node) -> Bits:
    rate = constants.rational(p)
    if rate is None or not 0 <= rate <= 1:
        advice = "; cover an irrational one by a range, `forall r in [a, b]`" * (rate is None)
        raise Unsupported(f"p must be a rational number in [0, 1], not {brief(p)}{advice}")
    return Bits(constants.whole_number(n, "n", 0), constants.whole_number(k, "k", 0), rate)


def read_statement(claim: Node, *quantifiers: str) -> Statement:
    match claim:
        case Bind(head, variable, Op("kwise", (n, k, p)), body) if head in quantifiers:
            return Statement(read_bits(n, k, p), variable, body)
    raise Unsupported(f"the claim must start with `{' or '.join(quantifiers)} S ~ kwise(n, k, p)`")
