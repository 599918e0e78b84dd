"""Points of a claim's scope, at which a step's side claims are tried before any is proved."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq

from polycert.numerics.rounding import approximate
from polycert.provers import instances
from polycert_checker.errors import Rejected, Undefined
from polycert_checker.forms import scopes
from polycert_checker.forms.definedness import is_settled
from polycert_checker.forms.scopes import Condition, Scope
from polycert_checker.forms.truth import holds
from polycert_checker.kernel import Context, Fields, rule_named
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.exact import Values
from polycert_grammar.tree import Node, Op, Step, children, free_names, minus

MOST_POINTS = 60
BITS = 256
SHARES = (fmpq(1, 2**40), fmpq(1, 2), 1 - fmpq(1, 2**40))  # of the way across a rule's own set


class _Recorder(Context):
    """Accepts every side claim, and keeps it."""

    def __init__(self) -> None:
        super().__init__()
        self.needed: list[Condition] = []
        self.owed: list[Node] = []

    def owe(self, claim: Node, step: Step) -> None:
        self.owed.append(claim)

    def require(self, condition: Condition) -> None:
        self.needed.append(condition)

    def require_defined(self, claim: Node) -> None:
        pass


def side_claims(claim: Node, step: Step) -> tuple[list[Condition], Node]:
    """What a step that lacks its field `by` needs, and what that field must prove."""
    rule_named(step.rule)(claim, Fields({**step.fields, "by": step}), recorder := _Recorder())
    return recorder.needed, recorder.owed[0]


class Samples:
    def __init__(self, scope: Scope, order: Node) -> None:
        """The variables of the `order` are kept small."""
        self.scope = scope
        self.points: list[Values] = [
            {name: approximate(value, BITS) for name, value in point.items()}
            for point in islice(instances.points(scope, free_names(order)), MOST_POINTS)
        ]

    def signs(self, tree: Node) -> set[int]:
        """Those that the expression is seen to take."""
        found = set()
        for point in self.points:
            with suppress(Rejected):
                found.add(_sign(tree, point))
        return found

    def plausible(self, claim: Node, steps: Iterable[Step]) -> Iterator[tuple[Step, Node]]:
        """The steps that no point refutes, each with the claim for its field `by`."""
        for each in steps:
            with suppress(Rejected):
                needed, owed = side_claims(claim, each)
                if self.allow(owed) and self.meet(needed):
                    yield each, owed

    def meet(self, conditions: list[Condition]) -> bool:
        """Whether no point refutes any of them."""
        with suppress(Rejected):
            return all(is_settled(each) or self.allow(each.claim()) for each in conditions)
        return False

    def allow(self, claim: Node) -> bool:
        """Whether no point refutes a side claim, which may have one more variable than they."""
        scope, body = scopes.opened(claim)
        points = self.points
        for name, domain, _ in scope[len(self.scope) :]:
            points = [{**point, name: x} for point in points for x in _across(domain, point)]
        return all(may_hold(body, point) for point in points)


def _across(stretch: Node, point: Values) -> list[fmpq]:
    ends = [constants.enclose(end, BITS, point) for end in children(stretch)]
    low, high = map(balls.midpoint, ends)
    return [low + share * (high - low) for share in SHARES] if low <= high else []


def _sign(tree: Node, point: Values) -> int:
    """0 if it is in doubt."""
    with balls.precision(BITS + 2 * max((x.height_bits() for x in point.values()), default=0)):
        value = constants.value(tree, point)
    return 1 if value > 0 else -1 if value < 0 else 0


def may_hold(formula: Node, point: Values) -> bool:
    match formula:
        case Op("and" | "or" as head, parts):
            return (all if head == "and" else any)(may_hold(part, point) for part in parts)
    try:
        return holds(formula, lambda *sides: _sign(minus(*sides), point))
    except Undefined:
        return False
    except Rejected:
        return True
