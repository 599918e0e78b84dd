"""A claim about each integer of a range, such as a bound on a row of binomials.

The range is cut into blocks, on each of which interval arithmetic has room, and single points.
"""

from flint import fmpq, fmpz

from polycert.coq import constants
from polycert.coq.protocol import (
    COMPUTE,
    Kind,
    NotExported,
    Script,
    Session,
    choice,
    conjunction,
    focused,
)
from polycert.coq.statements import term, variable
from polycert.search import has_head
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.forms.truth import holds_at
from polycert_checker.messages import brief
from polycert_checker.numbers.constants import floor, rational
from polycert_grammar.tree import (
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Name,
    Node,
    Op,
    Step,
    children,
    free_names,
    node,
    op,
    replace,
    substitute,
    walk,
)

MOST_PIECES = 1000
SAMPLES = 8  # a block is tried at this many places and its end, and Coq has the last word
STRICT = {"<=": "<", ">=": ">", "<": "<", ">": ">"}


class _Range:
    def __init__(self, name: str, session: Session) -> None:
        self.name, self.session = name, session

    def _row(self, part: Node) -> int | None:
        """n, if the part is binomial(n, j) for the variable j."""
        match part:
            case Op("binomial", (top, Name(self.name))) if not free_names(top):
                n = rational(top)
                return int(n.p) if n is not None and n.q == 1 and n >= 0 else None
        return None

    def _binomials(self, body: Node, first: int, last: int) -> dict[Node, tuple[fmpz, fmpz]]:
        """The least and the largest value of each binomial on a block."""
        extremes = {}
        for part in walk(body):
            if (
                n := self._row(part)
            ) is not None and 0 <= first <= last <= constants.LONGEST_PRODUCT:
                values = [fmpz.bin_uiui(n, j) for j in (first, last, min(max(n // 2, first), last))]
                extremes[part] = min(values), max(values)
        return extremes

    def has_room(self, body: Node, first: int, last: int) -> bool:
        match body:
            case Op("and", parts):
                return all(self.has_room(part, first, last) for part in parts)
            case Op("or", parts):
                return any(self.has_room(part, first, last) for part in parts)
            case Op("==", (Name(self.name), Op("floor", (Name(self.name),)))):
                return True
            case Op(head, sides) if head in STRICT:
                return self._holds_strictly(Op(STRICT[head], sides), first, last)
        return False

    def _holds_strictly(self, comparison: Node, first: int, last: int) -> bool:
        cases = [comparison]
        for part, ends in self._binomials(comparison, first, last).items():
            cases = [replace(case, part, node(end)) for case in cases for end in ends]
        for part in walk(cases[0]):
            if isinstance(part, Bind) or (isinstance(part, Op) and _is_stepped(part)):
                return False
        points = [first + fmpq((last - first) * i, SAMPLES) for i in range(SAMPLES + 1)]
        try:
            return all(holds_at(substitute(x, self.name, node(j))) for x in cases for j in points)
        except Rejected:
            return False

    def on_block(self, body: Node, first: int, last: int) -> Script:
        match body:
            case Op("and", parts):
                return conjunction([self.on_block(part, first, last) for part in parts])
            case Op("or", parts):
                index = [self.has_room(part, first, last) for part in parts].index(True)
                return [*choice(index, len(parts)), *self.on_block(parts[index], first, last)]
            case Op("=="):
                return ["assumption."]
        script, j = [], variable(self.name)
        for part, (low, high) in self._binomials(body, first, last).items():
            n = self._row(part) or 0
            top = constants.comparison(op("==", children(part)[0], n), self.session)
            proof = [
                f"apply (binomials_between {n} {first} {last}); [{COMPUTE[:-1]}| |easy..].",
                *top,
            ]
            script += [f"assert (bounds_ : {low} <= {term(part)} <= {high}).", *focused(proof)]
            script.append(f"revert bounds_. generalize {term(part)}. intros ? ?.")
            body = replace(body, part, Name(self.name))  # what is left decides the tactic
        tactic = constants.closing(body, self.session, j)
        self.session.need("Enclosures")
        halving = f"enclosed_by_halving {j}"
        return [*script, *constants.rewriting(body, self.session), f"first [{tactic}|{halving}]."]

    def pieces(self, body: Node, first: int, last: int) -> list[tuple[int, int]]:
        found: list[tuple[int, int]] = []
        while first <= last:
            if len(found) == MOST_PIECES:
                raise NotExported(f"the range needs over {MOST_PIECES} pieces")
            end, step = first, last - first
            if not (step and self.has_room(body, first, last)):
                step = 1
            while step:  # doubling, and then halving
                if end + step <= last and self.has_room(body, first, end + step):
                    end, step = end + step, step * 2
                else:
                    step //= 2
            found.append((first, end))
            first = end + 1
        return found

    def on_piece(self, body: Node, first: int, last: int) -> Script:
        if first < last:
            opening = f"apply range_block. intros {variable(self.name)} ? ?."
            return [opening, *self.on_block(body, first, last)]
        # A sum of one term is no numeral, so that x^j prints as it did with the variable.
        instance = substitute(body, self.name, op("+", first))
        return ["apply range_point.", *self.session.prove(instance)]


def _is_stepped(part: Op) -> bool:
    return part.head in (*constants.STEPPED, "sgn", "min", "max") and bool(free_names(part))


def _prove(claim: Node, step: Step | None, session: Session) -> Script:
    if not isinstance(claim, Bind):
        raise NotExported("the claim must start with `forall`")
    low, high = children(claim.domain)
    first, last = int(sets.ceil(low)), int(floor(high))
    if first > last:
        raise NotExported("the range is empty")
    counted = (x for x in walk(claim) if has_head(x, "binomial", "factorial") and free_names(x))
    if last > constants.LONGEST_PRODUCT and (part := next(counted, None)) is not None:
        raise NotExported(f"{brief(part, 80)} has over {constants.LONGEST_PRODUCT} factors")
    session.need("Counting")
    ends = op("<", first - 1, low), op("<", high, last + 1)
    script = [f"apply (range_all ({first}) ({last}))."]
    script += focused(*(constants.comparison(end, session) for end in ends))
    prover = _Range(claim.variable, session)
    *others, final = prover.pieces(claim.body, first, last)
    for start, end in others:
        script.append(f"apply (range_cut ({end}) ({end + 1}) _ _ _ eq_refl).")
        script += focused(prover.on_piece(claim.body, start, end))
    return script + prover.on_piece(claim.body, *final)


def _owns(claim: Node) -> bool:
    match claim:
        case Bind("forall", _, Op("..", ends)):
            return INFINITY not in ends and MINUS_INFINITY not in ends and not free_names(claim)
    return False


KIND = Kind(_owns, _prove)
