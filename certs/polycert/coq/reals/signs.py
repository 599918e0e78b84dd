"""A proof that an expression is positive on a box.

Interval arithmetic does it where there is room. Where the expression touches 0, is undefined at an
open end, or the set is unbounded, it is factored or shown monotone, and the parts are treated
alike. Throughout, the variables are in Coq's context, with the box as hypotheses.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from flint import fmpq

from polycert.coq.protocol import NotExported, Script, focused
from polycert.coq.reals import bisection, cells, points
from polycert.coq.reals.cells import HIGH, LOW, Box, Curve, end, is_open, range_shows, with_end
from polycert.coq.reals.fractions import Fraction, atoms, factors, numeral, raised, slope_of
from polycert.coq.reals.points import bracketed
from polycert.coq.statements import integer_numeral, term, variable
from polycert.numerics.rounding import approximate, halfway, rarity, roundest
from polycert_checker.forms.products import product
from polycert_checker.forms.sets import Piece, only_point
from polycert_checker.messages import brief
from polycert_checker.numbers import exact
from polycert_grammar.tree import Name, Node, Op, free_names, node, op, replace, substitute, walk

Move = Callable[[], Script]
MOST_EFFORT = 12_000  # the sizes of all the expressions that are tried
DEEPEST = 30  # goals within goals


class OutOfReach(NotExported):
    """The search has used up its effort, so no other move is tried."""


def first_of(moves: Iterable[Move], reason: str) -> Script:
    for move in moves:
        try:
            return move()
        except OutOfReach:
            raise
        except NotExported:
            continue
    raise NotExported(reason)


def split(name: str, box: Box, point: Node, prove: Callable[[Box], Script]) -> Script:
    left = {**box, name: with_end(box[name], HIGH, point, False)}
    right = {**box, name: with_end(box[name], LOW, point, True)}
    cases = f"destruct (Rle_lt_dec {variable(name)} {term(point)})."
    return [cases, *focused(prove(left)), *prove(right)]


def _between(piece: Piece) -> Node:
    low, high = (None if x is None else approximate(x) for x in (piece.low, piece.high))
    if low is not None and high is not None:
        return node(halfway(low, high))
    if low is not None:
        return node(max(2 * int(low.ceil()), 1))
    return node(0 if high is None else min(2 * int(high.floor()), -1))


def _size(tree: Node) -> int:
    return sum(1 for _ in walk(tree))


def _is_plain(tree: Node) -> bool:
    """Whether it is one atom, or a polynomial in the variables."""
    parts = [each for each in atoms(tree) if free_names(each)]
    return parts == [tree] or all(isinstance(each, Name) for each in parts)


def _linear_shows(tree: Node, name: str, piece: Piece, strict: bool) -> bool:
    """Whether it is a line that is 0 at a rational end, and rises from there."""
    line = exact.polynomial(tree, name) if {*atoms(tree)} == {Name(name)} else None
    if line is None or line.degree() != 1:
        return False
    side = LOW if line[1] > 0 else HIGH
    if (point := end(piece, side)) is None or (value := numeral(point)) is None:
        return False
    return line(value) == 0 and (is_open(piece, side) or not strict)


class Signs:
    def __init__(self) -> None:
        self._effort = self._depth = 0
        self._unproved: set[object] = set()  # the goals that failed, or are being tried

    def positive(self, tree: Node, box: Box, strict: bool) -> Script:
        """Closes `0 < tree`, or `0 <= tree`."""
        self._effort += _size(tree)
        if self._effort > MOST_EFFORT:
            raise OutOfReach("no proof was found in the steps that the search is allowed")
        used = free_names(tree)
        box = {name: piece for name, piece in box.items() if name in used}
        if (goal := (tree, strict, *box.items())) in self._unproved or self._depth == DEEPEST:
            raise NotExported(f"no proof was found that {brief(tree, 80)} is positive")
        self._unproved.add(goal)
        self._depth += 1
        try:
            script = self._positive(tree, box, strict)
        finally:
            self._depth -= 1
        self._unproved.remove(goal)
        return script

    def fact(self, tree: Node, box: Box, strict: bool = True) -> Script:
        """Adds the hypothesis that it is positive."""
        claim = f"assert (0 {'<' if strict else '<='} {term(tree)})."
        return [claim, *focused(self.positive(tree, box, strict))]

    def oriented(self, tree: Node, box: Box, strict: bool = True) -> tuple[int, Script]:
        """Its sign, and a script that adds that hypothesis."""
        try:
            return 1, self.fact(tree, box, strict)
        except OutOfReach:
            raise
        except NotExported:
            return -1, self.fact(op("neg", tree), box, strict)

    def inside_domains(self, tree: Node, box: Box, roots: bool) -> Script:
        """Adds the signs of its divisors, and of the arguments of logarithms and perhaps roots."""
        divisors: list[Node] = []
        arguments = []
        for part in walk(tree):
            match part:
                case Op("/", (_, divisor)):
                    divisors += factors(divisor)
                case Op("^", (base, count)) if (integer_numeral(count) or 0) < 0:
                    divisors += factors(base)
                case Op(head, (inner,)) if head == "log" or (head == "sqrt" and roots):
                    if free_names(inner):
                        arguments += [inner, part] if head == "sqrt" else [inner]
        scripts = [self.fact(each, box) for each in dict.fromkeys(arguments)]
        scripts += [self.oriented(x, box)[1] for x in dict.fromkeys(divisors) if x not in arguments]
        return [line for script in scripts for line in script]

    def _positive(self, tree: Node, box: Box, strict: bool) -> Script:
        if not box:
            return points.positive(tree, strict)
        if range_shows(tree, box, strict):
            return ["by_range."]
        match tree:
            case Op("exp"):
                return ["apply exp_pos." if strict else "apply Rlt_le, exp_pos."]
            case Op("sqrt", (inner,)):
                if not strict:
                    return ["apply sqrt_pos."]
                return ["apply sqrt_lt_R0.", *self.positive(inner, box, True)]
        for name, piece in box.items():
            if _linear_shows(tree, name, piece, strict):
                return ["lra."]
            if (point := only_point(piece)) is not None:
                fixed = f"replace {variable(name)} with {term(point)} by lra."
                return [
                    fixed,
                    *self.positive(substitute(tree, name, bracketed(point)), box, strict),
                ]
        return (self._on_interval if len(box) == 1 else self._on_box)(tree, box, strict)

    def _on_box(self, tree: Node, box: Box, strict: bool) -> Script:
        if moves := [*self._without_abs(tree, box, strict)]:
            return first_of(moves, "with several variables, no proof was found by cases on abs")
        for name in box:
            slope = slope_of(tree, name)
            for side, rate in ((LOW, slope), (HIGH, op("neg", slope))):
                if range_shows(rate, box, False):
                    moves.append(partial(self._monotone, tree, box, strict, name, side))
        try:
            return first_of([*moves[:1], partial(self._factored, tree, box, strict)], "")
        except NotExported:
            return bisection.on_box(tree, box)

    def _on_interval(self, tree: Node, box: Box, strict: bool) -> Script:
        [(name, piece)] = box.items()
        curve = Curve(tree, name, piece)
        dips = [] if -1 in curve.signs else curve.dips()
        if -1 in curve.signs or any(dip.value < 0 for dip in dips):
            raise NotExported(f"{brief(tree, 80)} is negative somewhere")
        zeros = [zero for dip in dips if (zero := curve.zero_at(dip)) is not None]
        hard = [side for side in (LOW, HIGH) if not curve.at_end(side) > 0]
        is_tangent = any(dip.is_tangent for dip in dips)
        if not (zeros or hard or is_tangent):
            return bisection.on_interval(curve, name, dips)
        again = partial(self.positive, tree, strict=strict)
        factored = partial(self._factored, tree, box, strict)
        moves = [*self._without_abs(tree, box, strict)]
        if zeros:
            moves = [factored, partial(split, name, box, zeros[0], again)]
        elif not moves and hard:
            moves = [*self._from_ends(tree, box, strict, curve, hard)]
        elif not moves:
            moves = [factored]
            if curve.lost_bits(dips) < cells.REFINEMENTS:  # a narrow miss
                moves.append(partial(bisection.on_interval, curve, name, dips))
        where = "where it touches 0, at an open end or towards infinity"
        return first_of(moves, f"the sign of {brief(tree, 80)} was not shown {where}")

    def _from_ends(
        self, tree: Node, box: Box, strict: bool, curve: Curve, hard: list[int]
    ) -> Iterator[Move]:
        """Moves for a function whose only trouble is at the `hard` ends."""
        [(name, piece)] = box.items()
        again = partial(self.positive, tree, strict=strict)
        factored = partial(self._factored, tree, box, strict)
        is_singular = any(end(piece, x) and not curve.at_end(x).is_finite() for x in hard)
        # Clearing a divisor may make the derivatives worse, as it does beside an arctangent.
        powers = Fraction(tree).factored()[1]
        if factors_first := is_singular or not curve.signs or all(_is_plain(x) for x, _ in powers):
            yield factored
        slope = Curve(slope_of(tree, name), name, piece)
        # Else the derivative would bring new trouble at the other end.
        is_easy = len(hard) == 2 or slope.at_end(1 - hard[0]) != 0
        if len(slope.signs) == 1 and is_easy:
            yield partial(
                self._monotone, tree, box, strict, name, LOW if 1 in slope.signs else HIGH
            )
        if len(hard) == 2:
            yield partial(split, name, box, _between(piece), again)
        elif (cut := self._cut(tree, box, strict, slope, hard[0])) is not None:
            yield partial(split, name, box, cut, again)
        if not factors_first:
            yield factored
        if piece.high is None and piece.low is not None and approximate(piece.low) > 0:
            yield partial(self._inverted, tree, name, piece.low, strict)
        elif piece.high is None:
            yield partial(split, name, box, _between(piece), again)
        if op("sqrt", Name(name)) in walk(tree) and hard == [LOW] and piece.low == node(0):
            yield partial(self._squared, tree, name, piece, strict)

    def _inverted(self, tree: Node, name: str, low: Node, strict: bool) -> Script:
        """Put 1/x for x, where the function falls to its limit at infinity."""
        x, box = variable(name), {name: Piece(node(0), op("/", 1, low), True, False, False)}
        script = [
            f"destruct (inverted {term(low)} {x}) as (new_ & -> & ?); [nonzero..|].",
            f"match goal with new : 0 < new_ <= _ |- _ => clear - new end. rename new_ into {x}.",
        ]
        tree = substitute(tree, name, bracketed(op("/", 1, Name(name))))
        for atom in dict.fromkeys(atoms(tree)):
            if isinstance(atom, Op) and free_names(atom):
                plain = op(atom.head, Fraction(atom.args[0]).written())
                script += self.inside_domains(atom.args[0], box, roots=False)
                script.append(f"replace {term(atom)} with {term(plain)} by (f_equal; algebra).")
                tree = replace(tree, atom, plain)
        return script + self.positive(tree, box, strict)

    def _squared(self, tree: Node, name: str, piece: Piece, strict: bool) -> Script:
        """Put x^2 for x, since the square root has no derivative at 0."""
        x = variable(name)
        if piece.high is None or (high := exact.rational(op("sqrt", piece.high))) is None:
            root = node(fmpq(1, 2 ** (rarity(approximate(piece.high or node(1))) // 2 + 1)))
            cut = node(approximate(root) ** 2)
            return split(name, {name: piece}, cut, partial(self.positive, tree, strict=strict))
        part = piece._replace(high=node(high))
        rooted = replace(tree, op("sqrt", Name(name)), op("root"))
        squares = substitute(rooted, name, bracketed(op("^", Name(name), 2)))
        return [
            f"destruct (squared {x}) as (new_ & square_ & -> & ?); [lra|]. subst {x}.",
            f"rename new_ into {x}. assert (new_ : {cells.bounds(name, part)}) by nra.",
            "generalize new_. clear. intros ?.",
            *self.positive(replace(squares, op("root"), Name(name)), {name: part}, strict),
        ]

    def _cut(self, tree: Node, box: Box, strict: bool, slope: Curve, side: int) -> Node | None:
        """A point beyond which, towards one end, the function is monotone or plainly positive."""
        [(name, piece)] = box.items()
        if (point := end(piece, side)) is None:
            start, sign = approximate(_between(piece)), 1 if side == HIGH else -1
            for k in range(0, 64, 2):
                far = node(start + sign * fmpq(2) ** k)
                if range_shows(tree, {name: with_end(piece, 1 - side, far, False)}, strict):
                    return far
        if not (crossings := slope.crossings()):
            return None if slope.at_end(1 - side) != 0 else _between(piece)
        turn = crossings[-1][1] if side == HIGH else crossings[0][0]
        if point is None:
            return node(roundest(turn, turn + 1) if side == HIGH else roundest(turn - 1, turn))
        low, high = sorted([turn, approximate(point, cells.BITS)])
        return node(roundest((2 * low + high) / 3, (low + 2 * high) / 3))

    def _without_abs(self, tree: Node, box: Box, strict: bool) -> Iterator[Move]:
        parts = walk(tree, into_binders=False)
        found = (x for x in parts if isinstance(x, Op) and x.head == "abs" and free_names(x))
        if (size := next(found, None)) is None:
            return
        inner = size.args[0]

        def case(sign: int) -> Script:
            value, lemma = (inner, "Rabs_pos_eq") if sign > 0 else (op("neg", inner), "Rabs_left1")
            rest = self.positive(replace(tree, size, bracketed(value)), box, strict)
            return [f"rewrite ({lemma} {term(inner)}) by lra.", *rest]

        def both() -> Script:
            return [f"destruct (Rle_lt_dec 0 {term(inner)}).", *focused(case(1)), *case(-1)]

        def signed() -> Script:
            sign, script = self.oriented(inner, box, strict=False)
            return script + case(sign)

        yield both
        yield signed
        if len(box) == 1:
            [(name, piece)] = box.items()
            curve = Curve(inner, name, piece)
            if curve.crossings():  # halving parts a kink from the trouble, unless they coincide
                zero = next(filter(None, map(curve.zero_at, curve.dips())), _between(piece))
                yield partial(split, name, box, zero, partial(self.positive, tree, strict=strict))

    def _factored(self, tree: Node, box: Box, strict: bool) -> Script:
        scale, powers = Fraction(tree).factored()
        if [count for _, count in powers] == [1] and _size(powers[0][0]) >= _size(tree):
            raise NotExported("it has no factors")
        script = self.inside_domains(tree, box, roots=False)
        above: list[Node] = []
        below: list[Node] = []
        for factor, count in powers:
            if count > 0 and count % 2 == 0 and not strict:
                above.append(op("^", raised(factor, count // 2), 2))
                continue
            sign, proof = self.oriented(factor, box, strict or count < 0)
            script += proof
            scale *= fmpq(sign) ** count
            (above if count > 0 else below).append(
                raised(factor if sign > 0 else op("neg", factor), abs(count))
            )
        if scale < 0 or (strict and scale == 0):
            raise NotExported("its factors have the wrong sign")
        written = term(op("/", op("*", scale, *above), product(*below)))
        lemma = "Rlt_le_trans" if strict else "Rle_trans"
        return [*script, f"apply ({lemma} _ {written}); [signs|apply Req_le; algebra]."]

    def _monotone(self, tree: Node, box: Box, strict: bool, name: str, side: int) -> Script:
        """It is least at this end."""
        piece, x = box[name], variable(name)
        if (point := end(piece, side)) is None:
            raise NotExported("it is least at infinity")
        least = substitute(tree, name, bracketed(point))
        climbs = strict and is_open(piece, side) and not range_shows(least, box, True)
        start = self.positive(least, box, strict and not climbs)
        slope = slope_of(tree, name)
        if (expanded := Fraction(slope)).bottom.is_one() or len(expanded.top) == 1:
            slope = expanded.written()

        def within(part: Piece) -> str:
            bounds = f"assert ({cells.bounds(name, part)}) by lra."
            return f"rename {x} into outer_. intros {x} ?. {bounds} clear dependent outer_."

        closed = with_end(piece, side, point, False)
        smooth = self.inside_domains(tree, {**box, name: closed}, roots=True)
        inner = piece._replace(low_open=True, high_open=True)
        rate = self.positive(op("neg", slope) if side else slope, {**box, name: inner}, climbs)
        order = "Rle_lt_trans" if climbs else "Rlt_le_trans" if strict else "Rle_trans"
        lemma = ("falls" if side else "rises") + "_strictly" * climbs
        ends = f"{x} {term(point)}" if side else f"{term(point)} {x}"
        return [
            f"apply ({order} _ {term(least)}).",
            *focused(start),
            f"apply ({lemma} (fun {x} => {term(tree)})",
            f"  (fun {x} => {term(slope)}) {ends}); [lra| |].",
            *focused([within(closed), *smooth, "differentiate."]),
            within(inner),
            *rate,
        ]
