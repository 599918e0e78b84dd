"""The door to the provers: hand a claim to the family that knows its shape."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import NamedTuple, Protocol, TypeAlias

from flint import fmpq, fmpz

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.formulas import normal_form
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Node, Op, Step, Value, contents, node, substitute

Field: TypeAlias = "Node | Step | int | fmpz | fmpq | Sequence[Field]"

FORMS = (
    "the supported forms are a comparison of numbers, `forall x in SET: f(x) <= g(x)`, "
    "`forall S ~ MODEL: P[event] <= bound`, and `forall q in poly(d): ...` comparing two norms "
    "of q or bounding its distance from a function"
)
_earlier: ContextVar[Mapping[str, Node]] = ContextVar("earlier")


class Finding(NamedTuple):
    """A proof of the claim or, if it does not hold, of its negation."""

    holds: bool
    step: Step


class Guess(NamedTuple):
    """The value of a hole at which a claim turns lies in low..high.

    The claim holds above that point if `rising`, and else below it. Its family can prove the claim
    anywhere past one end and refute it anywhere past the other. An end is None if it cannot.
    """

    low: fmpq | None
    high: fmpq | None
    rising: bool

    def refuted_as(self, other: "Guess | None") -> "Guess":
        """This guess's proved end, with the refuted end of the other."""
        if self.rising:
            return self._replace(low=other.low if other else None)
        return self._replace(high=other.high if other else None)


class Family(Protocol):
    """A module of `provers`, listed in `provers.families`. Claims reach it in normal form.

    All families are imported to be asked, so each imports its solvers only when it uses them.
    """

    def owns(self, claim: Node) -> bool:
        """Whether the claim is of this family's kind, by a glance at its form."""

    def settle(self, claim: Node) -> Finding | None:
        """None, Unproved and Rejected leave the claim to the next family that owns it."""

    def guess(self, claim: Node, digits: int) -> Guess | None:
        """Where the claim turns as its hole moves. None leaves that to a search by proofs."""


class Unproved(Exception):
    """No proof was found either way. The message gives the reason and a next step."""


class NoValue(Exception):
    """No value fills the hole: `finding` refutes `claim`, which covers every value at once."""

    def __init__(self, claim: Node, finding: Finding) -> None:
        super().__init__(show(claim))
        self.claim = claim
        self.finding = finding


@contextmanager
def within(work: int) -> Iterator[None]:
    """A block that may do only so much work. What it does counts for the claim too."""
    done = 0
    try:
        with limits.metered(limits.current()._replace(work=work)):
            try:
                yield
            finally:
                done = min(limits.spent(), work)
    finally:
        limits.spend(done)


def step(rule: str, /, **fields: Field) -> Step:
    def value(field: Field) -> Value:
        if isinstance(field, (int, fmpz, fmpq)):
            return node(field)
        return [value(item) for item in field] if isinstance(field, Sequence) else field

    return Step(rule, {key: value(field) for key, field in fields.items()})


def earlier() -> Mapping[str, Node]:
    """The verified claims above this one in its file, which a proof may cite."""
    return _earlier.get({})


@contextmanager
def after(verified: Mapping[str, Node]) -> Iterator[None]:
    token = _earlier.set(verified)
    try:
        yield
    finally:
        _earlier.reset(token)


def has_head(tree: Node, *heads: str) -> bool:
    return isinstance(tree, (Op, Bind)) and tree.head in heads


def mentions(claim: Node, *heads: str) -> bool:
    return not contents(claim).heads.isdisjoint(heads)


def ranges_over(claim: Node, *heads: str) -> bool:
    """Whether the claim starts with a quantifier over a set or model of one of these kinds."""
    return isinstance(claim, Bind) and has_head(claim.domain, *heads)


def put(tree: Node, point: Mapping[str, Node]) -> Node:
    """The tree with the point's constants for its variables."""
    for name, value in point.items():
        tree = substitute(tree, name, value)
    return tree


def families(claim: Node) -> Iterator[Family]:
    """The families that own the claim. Loaded by name, as they call back here for its parts."""
    listed: Sequence[Family] = import_module("polycert.provers.families").FAMILIES
    return (family for family in listed if family.owns(claim))


def guess(claim: Node, digits: int) -> Guess | None:
    """The first guess that a family makes at the hole of a claim in normal form."""
    for family in families(claim):
        with suppress(Rejected):
            if (found := family.guess(claim, digits)) is not None:
                return found
    return None


def settle(claim: Node) -> Finding:
    """Prove or refute a closed claim, or raise Unproved."""
    claim = normal_form(claim)
    reasons: list[Exception] = []
    for family in families(claim):
        try:
            finding = family.settle(claim)
        except (Unproved, Rejected) as reason:
            reasons.append(reason)
            continue
        if finding is not None:
            return finding
    # A family that knew the shape has more to say than one that did not.
    reasons.sort(key=lambda reason: isinstance(reason, Unsupported))
    raise Unproved(str(reasons[0]) if reasons else FORMS)


def prove(claim: Node) -> Step:
    """A proof of a side claim, or Unproved."""
    finding = settle(claim)
    if not finding.holds:
        raise Unproved(f"the side claim {shorten(show(claim), 200)} is false")
    return finding.step
