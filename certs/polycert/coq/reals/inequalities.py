"""`forall` over intervals of comparisons, which `and` and `or` may join."""

from collections.abc import Iterator
from functools import partial

from polycert.coq.protocol import Kind, NotExported, Script, Session, choice, conjunction, focused
from polycert.coq.reals import cells
from polycert.coq.reals.cells import HIGH, LOW, Box, with_end
from polycert.coq.reals.expanding import expanded
from polycert.coq.reals.signs import Move, Signs, first_of, split
from polycert.coq.statements import membership, variable
from polycert_checker.forms import sets
from polycert_checker.formulas import MIRRORED
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import SETS, Bind, Name, Node, Op, Step, children, free_names, minus, op


def _pieces(domain: Node) -> list[sets.Piece]:
    """A range of integers is treated as the interval around it."""
    if not (isinstance(domain, Op) and domain.head in SETS) or free_names(domain):
        raise NotExported(f"{brief(domain, 80)} is not a set of numbers with constant ends")
    return [piece._replace(integers=False) for piece in sets.pieces(domain)]


def _is_inside(point: Node, piece: sets.Piece) -> bool:
    return not free_names(point) and piece._replace(low_open=True, high_open=True).contains(point)


def _narrowed(box: Box, hypothesis: Node) -> list[Box]:
    """Boxes that cover the part where the hypothesis holds. Only bounds on a variable count."""
    match hypothesis:
        case Op("and", parts):
            boxes = [box]
            for part in parts:
                boxes = [each for wider in boxes for each in _narrowed(wider, part)]
            return boxes
        case Op(head, (point, Name() as name)) if head in MIRRORED and not free_names(point):
            return _narrowed(box, op(MIRRORED[head], name, point))
        case Op(head, (Name(name), point)) if not free_names(point):
            piece = box[name]
            sides = {"<": [HIGH], "<=": [HIGH], ">": [LOW], ">=": [LOW], "!=": [HIGH, LOW]}
            if head in sides and _is_inside(point, piece):
                left_out = head not in ("<=", ">=")
                return [{**box, name: with_end(piece, x, point, left_out)} for x in sides[head]]
    return [box]


class _Prover:
    def __init__(self) -> None:
        self.signs = Signs()

    def _by_cases(self, boxes: list[Box], body: Node, shown: list[str]) -> Script:
        """The hypotheses put these variables in one of the boxes."""
        cases = [" /\\ ".join(f"({cells.bounds(x, box[x])})" for x in shown) for box in boxes]
        joined = " \\/ ".join(f"({case})" for case in cases)
        script = [f"assert (cases_ : {joined}) by lra.", "by_cases cases_."]
        return script + focused(*(self.prove(body, box) for box in boxes))

    def _by_gap(self, small: Node, large: Node, box: Box, strict: bool) -> Script:
        opening = f"apply by_gap_{'lt' if strict else 'le'}."
        return [opening, *self.signs.positive(minus(large, small), box, strict)]

    def _by_logarithms(self, small: Node, large: Node, box: Box, strict: bool) -> Script:
        sides: tuple[Node, Node]
        match small, large:
            case _, Op("exp", (exponent,)):
                lemma, other, sides = "under_exp", small, (op("log", small), exponent)
            case Op("exp", (exponent,)), _:
                lemma, other, sides = "over_exp", large, (exponent, op("log", large))
            case _:
                raise NotExported("neither side is an exponential")
        positive = focused(self.signs.positive(other, box, True))
        return [
            f"apply {lemma}{'_strictly' * strict}.",
            *positive,
            *self._by_gap(sides[0], sides[1], box, strict),
        ]

    def _compared(self, small: Node, large: Node, box: Box, strict: bool) -> Script:
        both, script = expanded(op("+", small, large), box, self.signs)
        small, large = children(both)
        try:
            return script + self._by_gap(small, large, box, strict)
        except NotExported as reason:
            self.signs = Signs()  # with its effort renewed
            logarithms = partial(self._by_logarithms, small, large, box, strict)
            return script + first_of([logarithms], str(reason))

    def _after(self, opening: Script, formula: Node, box: Box) -> Script:
        return [*opening, *self.prove(formula, box)]

    def _alternatives(self, formula: Op, box: Box) -> Iterator[Move]:
        if formula.head == "!=":
            yield partial(self._after, ["apply Rgt_not_eq."], Op(">", formula.args), box)
            yield partial(self._after, ["apply Rlt_not_eq."], Op("<", formula.args), box)
        else:
            for index, part in enumerate(formula.args):
                yield partial(self._after, choice(index, len(formula.args)), part, box)
            for part in formula.args:
                match part:
                    case Op("<=" | ">", (Name(name), point)) if _is_inside(point, box[name]):
                        yield partial(split, name, box, point, partial(self.prove, formula))

    def prove(self, formula: Node, box: Box) -> Script:
        for piece in box.values():
            if piece.low is not None and piece.high is not None:
                order = constants.sign(width := minus(piece.high, piece.low))
                if order < (piece.low_open or piece.high_open):  # it is empty
                    reversal = self.signs.fact(op("neg", width), {}, strict=order < 0)
                    return [*reversal, "exfalso. lra."]
        match formula:
            case Bind("forall", name, domain, body):
                boxes: list[Box] = [{**box, name: piece} for piece in _pieces(domain)]
                is_whole_line = membership(Name(name), domain) == Op("and")
                opening = [f"intros {variable(name)}{'' if is_whole_line else ' ?'}."]
                if len(boxes) == 1 and not sets.pieces(domain)[0].integers:
                    return self._after(opening, body, boxes[0])
                return opening + self._by_cases(boxes, body, [name])
            case Op("implies", (hypothesis, body)):
                boxes = _narrowed(box, hypothesis)
                if not (changed := [x for x in box if any(y[x] != box[x] for y in boxes)]):
                    return self._after(["intros _."], body, box)
                return ["intros ?.", *self._by_cases(boxes, body, changed)]
            case Op("and" | "defined", parts) if parts:
                return conjunction([self.prove(part, box) for part in parts])
            case Op("or" | "!="):
                reason = f"no one case of {brief(formula, 80)} was shown on a whole interval"
                return first_of(self._alternatives(formula, box), reason)
            case Op("==", (Name() as name, Op("floor", (same,)))) if name == same:
                raise NotExported(f"a proof that needs {name.id} to be an integer is not exported")
            case Op("==", sides):
                both = op("and", Op("<=", sides), Op(">=", sides))
                return self._after(["apply equal_by_both."], both, box)
            case Op("<" | "<=" as head, (small, large)):
                return self._compared(small, large, box, head == "<")
            case Op(">" | ">=" as head, (large, small)):
                turn = "apply Rlt_gt." if head == ">" else "apply Rle_ge."
                return [turn, *self._compared(small, large, box, head == ">")]
        raise NotExported(f"no proof is exported for {brief(formula, 120)} under a variable")


def _prove(claim: Node, step: Step | None, session: Session) -> Script:
    session.need("Calculus")
    with balls.precision(cells.BITS):
        return _Prover().prove(claim, {})


def _owns(claim: Node) -> bool:
    match claim:
        case Bind("forall", _, Op(head)):
            return head in SETS and not free_names(claim)
    return False


KIND = Kind(_owns, _prove)
