"""An independent opinion on a claim: true, false, or undefined at some point.

A quantifier tries points, extreme laws and polynomials. So "true" says of a `forall` only that none
of them contradicts it, but for `kwise(n, k, p)`, where both extremes are confirmed exactly.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import product, zip_longest
from typing import Literal, NamedTuple

from mpmath import mp

from audit import deadline, models, numeric, sets, several
from audit.arithmetic import (
    CannotJudge,
    NoValue,
    Polynomial,
    Real,
    Unsteady,
    is_exact,
    is_infinite,
    operate,
    order,
    rounded,
    steady,
    whole,
)
from audit.numeric import SIGNS, Scope, settled, stretches, value
from audit.sets import Stretch
from polycert_grammar.tree import (
    INTERVALS,
    MINUS_INFINITY,
    MODELS,
    Bind,
    Name,
    Node,
    Op,
    Step,
    Value,
    free_names,
    replace,
    walk,
)

Opinion = Literal["true", "false", "undefined"]
PRECISION, HIGH_PRECISION = 200, 800
GRID, PEAKS = 90, 3
INSTANCES, FEWEST_INSTANCES, DRAWS = 40, 4, 400
NEAR_MISS = 1e-6  # a search does not land on the one point that meets an equation
HIGHEST_DEGREE = 12
OPPOSITES = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "=="}


class Hints(NamedTuple):
    """What to try, taken from proofs and trusted no further."""

    points: Sequence[Node]
    polynomials: Sequence[Polynomial]
    length: int | None  # of a sum of bits in a wider model
    biased_laws: Sequence[models.Law] = ()


def steps_in(part: Value) -> Iterator[Step]:
    if isinstance(part, Step):
        yield part
    for inner in (
        part.fields.values() if isinstance(part, Step) else part if isinstance(part, list) else ()
    ):
        yield from steps_in(inner)


def opinion(claim: Node, proofs: Sequence[Step] = ()) -> Opinion:
    """Raises CannotJudge."""
    with mp.workprec(PRECISION):
        hints = _hints(proofs)
        with numeric.in_floats(), suppress(NoValue):
            if margin(claim, {}, hints) >= 0:
                return "true"
        try:
            return "true" if margin(claim, {}, hints) >= 0 else "false"
        except NoValue:
            return "undefined"


def holds(hypothesis: Node, scope: Scope) -> bool:
    """Whether it is beyond doubt."""
    return margin(hypothesis, scope, Hints((), (), None), negated=True) < 0


def _hints(proofs: Sequence[Step]) -> Hints:
    points, polynomials, length, laws = [], [], None, []
    for step in steps_in(list(proofs)):
        if step.rule == "witness":
            points.append(step.fields["value"])
        if step.rule == "polynomial":
            polynomials.append(Polynomial.of([value(c, {}) for c in step.fields["coefficients"]]))
        if step.rule == "from_bits" and not free_names(step.fields["bits"]):
            length = value(step.fields["bits"], {})
        if step.rule == "biased_law":
            columns = ([value(x, {}) for x in step.fields[key]] for key in ("points", "weights"))
            laws.append(dict(zip(*columns, strict=False)))
    return Hints(points, polynomials, length, laws)


def margin(claim: Node, scope: Scope, hints: Hints, negated: bool = False) -> float:
    """From -1 to 1, and below 0 if the claim or its negation certainly fails."""
    match claim:
        case Op("not", (inner,)):
            return margin(inner, scope, hints, not negated)
        case Op("and" | "or" as head, parts):
            choose = min if (head == "and") != negated else max
            return choose([margin(part, scope, hints, negated) for part in parts])
        case Op("implies" | "meets" as head, (hypothesis, body)):
            if (head == "implies") == negated:
                met = margin(hypothesis, scope, hints)
                return met if met < 0 else margin(body, scope, hints, negated)
            if not holds(hypothesis, scope):
                raise CannotJudge("no point was found that meets the hypotheses")
            return margin(body, scope, hints, negated)
        case Op(relation, (left, right)):
            return _compared(OPPOSITES[relation] if negated else relation, left, right, scope)
    search = _Search(claim, scope, hints, negated)
    with suppress(_Decided):
        if claim.domain.head == "poly":
            search.polynomials()
        elif claim.domain.head in MODELS:
            search.laws()
        else:
            search.numbers()
    return search.result()


def _compared(relation: str, left: Node, right: Node, scope: Scope) -> float:
    """A failure counts only if it is steady. What is lost in rounding is a tie, and passes."""

    def gap() -> Real:
        a, b = (_side(each, scope) for each in (left, right))
        if is_infinite(a) or is_infinite(b):
            return order(a, b)
        difference = operate("+", a, -b)
        size = operate("+", abs(a), abs(b), int(a == 0 or b == 0))
        return rounded(operate("/", difference, size))

    def score(found: Real) -> float:
        is_met = order(found, 0) in SIGNS[relation]
        if found == 0:
            return 0 if is_met else -1
        return max(float(abs(found)), 1e-300) * (1 if is_met else -1)

    with suppress(NoValue):
        if (first := score(gap())) >= (0 if scope else 1e-45):
            return first
    is_exact_point = not any(isinstance(each, mp.mpf) for each in scope.values())
    for bits in (PRECISION, HIGH_PRECISION)[: 1 + is_exact_point]:
        with suppress(Unsteady), mp.workprec(bits):
            return score(steady(gap))
    with suppress(NoValue):
        gap()
        return 0
    raise Unsteady


def _side(side: Node, scope: Scope) -> Real:
    if (found := value(side, scope)) < 0 and is_infinite(found) and side != MINUS_INFINITY:
        raise NoValue
    return found


class _Decided(Exception):
    """A counterexample or a witness ends the search."""


class _Search:
    """The instances of one quantifier, or of a list of them over numbers."""

    def __init__(self, claim: Bind, scope: Scope, hints: Hints, negated: bool) -> None:
        self.claim, self.scope, self.hints, self.negated = claim, scope, hints, negated
        self.is_universal = (claim.head == "forall") != negated
        self.margins: list[float] = []
        self.is_thorough = False  # whether finding no witness is to deny that there is one
        self.skipped = self.undefined = 0

    def result(self) -> float:
        if not self.margins:
            if self.undefined and self.is_thorough and not self.skipped:
                raise NoValue
            raise CannotJudge("no instance")
        if self.is_universal:
            return min(self.margins)
        if max(self.margins) < 0 and (self.skipped or not self.is_thorough):
            raise CannotJudge("no witness was found")
        return max(self.margins)

    def merit(self, body: Node, point: Callable[[], Scope]) -> float:
        """The higher, the nearer this instance is to deciding the claim."""
        try:
            found = margin(body, point(), self.hints, self.negated)
        except NoValue:
            if self.is_universal:
                raise
            self.undefined += 1
            return -math.inf
        except CannotJudge:
            self.skipped += 1
            return -math.inf
        self.margins.append(found)
        if (found < 0) == self.is_universal:
            raise _Decided
        return -found if self.is_universal else found

    def each(self, body: Node, points: Iterable[Callable[[], Scope]]) -> None:
        for point in points:
            self.merit(body, point)
            enough = FEWEST_INSTANCES if deadline.is_half_spent() else INSTANCES
            if len(self.margins) >= enough:
                self.skipped += 1
                return

    def numbers(self) -> None:
        group, body = several.group_of(self.claim)
        point = partial(several.point, group, self.scope)
        is_costly = any(isinstance(part, Bind) for part in walk(body))
        hinted = [partial(point, choose) for choose in self._hinted(len(group))]
        self.each(body, hinted)
        if len(group) == 1:
            domain = stretches(self.claim.domain, self.scope)
            if not is_costly or sum(stretch.count() for stretch in domain) <= INSTANCES:
                return self._along(body, self.claim.variable, domain, NEAR_MISS)
            marks = [x for stretch in domain for x in stretch.marks()[:4]]
            self.each(body, (partial(point, lambda *_, x=x: x) for x in marks))
        self.each(body, (partial(point, choose) for choose in several.instances(DRAWS)))
        if not is_costly:
            several.climb(lambda choose: self.merit(body, partial(point, choose)), len(group))
        return None

    def _hinted(self, size: int) -> Iterator[several.Choose]:
        values = []
        for node in self.hints.points:
            if free_names(node) <= self.scope.keys():
                with suppress(NoValue, CannotJudge):
                    values.append(settled(node, self.scope))
        for start in range(len(values) - size + 1):
            yield lambda place, _, start=start: values[start + place]

    def _along(self, body: Node, variable: str, domain: list[Stretch], near_miss: float) -> None:
        def merit(x: Real) -> float:
            x = mp.mpf(x) if type(x) is float else x
            return self.merit(body, lambda: {**self.scope, variable: x})

        self.is_thorough, self.skipped = True, 0
        for stretch in domain:
            for x in stretch.marks() if stretch.count() > INSTANCES else ():
                merit(x)
            sets.largest(merit, stretch, GRID, PEAKS)
        is_continuous = any(stretch.kind != ".." for stretch in domain)
        if not self.is_universal and is_continuous and max(self.margins, default=-1) > -near_miss:
            self.margins.append(0)

    def polynomials(self) -> None:
        domain = self.claim.domain
        degree = whole(settled(domain.args[0], self.scope), 0) if domain.args else math.inf
        tried = [*self.hints.polynomials, *self._plain_polynomials(min(degree, HIGHEST_DEGREE))]
        self.is_thorough = bool(self.hints.polynomials)
        name, allowed = self.claim.variable, (q for q in dict.fromkeys(tried) if q.degree <= degree)
        for q in allowed:
            self.merit(self.claim.body, lambda q=q: {**self.scope, name: q})

    def _plain_polynomials(self, degree: int) -> Iterator[Polynomial]:
        """The first powers, Chebyshev's on an interval of the claim, and x(x - 1)(x - 2)..."""
        yield from map(Polynomial, [(1,), (1, 0), (0,)])
        if not self.scope:
            yield from (Polynomial((1, 0), 2), Polynomial((-1, 0)), Polynomial((-1,)))
        low, high = -1, 1
        for part in reversed(list(walk(self.claim.body))):
            if isinstance(part, Op) and part.head in INTERVALS:
                with suppress(KeyError, NoValue, CannotJudge):
                    ends = [settled(end, self.scope) for end in part.args]
                    if all(map(is_exact, ends)) and ends[0] < ends[1]:
                        low, high = ends
        slope, shift = operate("/", 2, high - low), operate("/", low + high, low - high)
        before, now = [1], [shift, slope]
        for _ in range(1, degree):
            terms = zip_longest([0, *now], now, before, fillvalue=0)
            before, now = now, [2 * (slope * a + shift * b) - c for a, b, c in terms]
        yield Polynomial.of(now)
        if any(isinstance(part, Op) and part.head == ".." for part in walk(self.claim.body)):
            now = [1]
            for root in range(degree):
                now = [a - root * b for a, b in zip_longest([0, *now], now, fillvalue=0)]
            yield Polynomial.of(now)

    def laws(self) -> None:
        """Each P[...] and E[...] of the model becomes a variable, with its value under a law."""
        variable, body, scope = self.claim.variable, self.claim.body, self.scope
        model = models.bits_in(self.claim.domain, scope, self.hints.length)
        parts = [p for p in walk(body) if isinstance(p, Op) and p.head in ("P", "mean")]
        parts = [p for p in dict.fromkeys(parts) if variable in free_names(p) or not free_names(p)]
        if any(not free_names(part) <= {variable, *scope} for part in parts):
            raise CannotJudge("a probability or a mean under a later variable")
        names = [f"#{variable}{place}" for place in range(len(parts))]
        for part, name in zip(parts, names, strict=True):
            body = replace(body, part, Name(name))

        def means(law: models.Law) -> list[Real]:
            return [models.mean(model, law, part, variable, scope) for part in parts]

        def attempt(values: list[Real]) -> None:
            self.merit(body, lambda: {**scope, **dict(zip(names, values, strict=True))})

        for law in self.hints.biased_laws if self.claim.domain.head == "kwise_biased" else ():
            if models.is_biased_law(law, model, settled(self.claim.domain.args[-1], scope)):
                attempt(means(law))
        seen = []
        for part, upper in product(parts, self._telling_sides(body, names)):
            seen.append(means(models.extreme(model, part, variable, scope, upper)))
        if len(parts) == 1 and self.claim.domain.head == "kwise":
            self.is_thorough = parts[0].head == "P" or model.n <= models.EVERY_POINT_UP_TO
        for values in seen or [[]]:
            attempt(values)
        if len(parts) == 1 and len(seen) == 2:  # mixtures of laws take every value between
            is_thorough = self.is_thorough
            ends = (reduce(partial(operate, head), seen[0] + seen[1]) for head in ("min", "max"))
            is_equation = any(isinstance(p, Op) and p.head in ("==", "!=") for p in walk(body))
            self._along(body, names[0], [Stretch(*ends, "[]")], NEAR_MISS * is_equation)
            self.is_thorough = is_thorough

    def _telling_sides(self, body: Node, names: list[str]) -> list[bool]:
        """Both extremes, unless the body is a plain bound and only one of them can matter."""
        match body:
            case Op("<=" | "<" | ">=" | ">" as relation, (Name(name), bound)) if names == [name]:
                if name not in free_names(bound):
                    return [(relation[0] == "<") == (self.claim.head == "forall")]
        return [True, False]
