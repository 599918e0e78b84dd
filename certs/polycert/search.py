"""The door to the provers: hand a claim to the family that knows its shape."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpz

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.formulas import normal_form
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import MODELS, Bind, Node, Op, Step, Value, node, walk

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


class Unproved(Exception):
    """No proof was found either way. The message gives the reason and a next step."""


class NoValue(Exception):
    """No value fills the hole: `finding` refutes `claim`, which covers every value at once."""

    def __init__(self, claim: Node, finding: Finding) -> None:
        super().__init__(show(claim))
        self.claim = claim
        self.finding = finding


def step(rule: str, /, **fields: Field) -> Step:
    def value(field: Field) -> Value:
        if isinstance(field, Sequence):
            return [value(item) for item in field]
        return field if isinstance(field, Step) else node(field)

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


def families(claim: Node) -> Iterator[ModuleType]:
    """The provers that may know this shape, most special first, each loaded when its turn comes."""
    bindings = [part for part in walk(claim) if isinstance(part, Bind)]
    domains = {each.domain.head for each in bindings if isinstance(each.domain, Op)}
    binders = {each.head for each in bindings}
    if isinstance(claim, Op) and claim.head in ("and", "or"):
        names = ["logic"]
    elif domains & MODELS.keys():
        # A lower bound on k may follow from comparisons of norms that stand above it.
        lemmas = (each.domain for each in earlier().values() if isinstance(each, Bind))
        cites = any(isinstance(each, Op) and each.head == "poly" for each in lemmas)
        names = ["norms"] * cites + ["tails", "models"]
    elif "poly" in domains:
        names = ["norms", "approximation", "quantities"]
    elif binders & {"sup", "integral", "E"}:
        names = ["quantities", "approximation"]
    else:
        names = ["algebra", "reals"] if isinstance(claim, Bind) else ["reals"]
    for name in dict.fromkeys([*names, "logic"]):
        yield import_module(f"polycert.provers.{name}")


def settle(claim: Node) -> Finding:
    """Prove or refute a closed claim, or raise Unproved."""
    claim = normal_form(claim)
    reasons: list[Exception] = []
    for family in families(claim):
        try:
            finding: Finding | None = family.settle(claim)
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
