"""The sharp value of a hole that enters one comparison linearly: the extreme of a quotient."""

from flint import fmpq, fmpq_poly

from polycert.numerics.rounding import magnitude, simplest
from polycert.provers.algebra.algebraic_roots import narrowed
from polycert.provers.algebra.shape import is_easy
from polycert.search import Guess
from polycert.turning.solving import is_linear
from polycert_checker.errors import Undefined, Unsupported
from polycert_checker.forms import sets
from polycert_checker.numbers import balls, constants, exact, roots
from polycert_checker.rules.algebra.quotients import Reader, Signs, add
from polycert_checker.rules.algebra.table import tabulate
from polycert_grammar.tree import HOLE, Bind, Node, Op, minus, node, replace, walk


def guess(claim: Node, digits: int) -> Guess | None:
    match claim:
        case Bind(_, _, domain, Op("<=" | "<" | ">=" | ">" as head, sides)):
            excess = minus(*(sides if "<" in head else sides[::-1]))
        case _:
            return None
    if HOLE in walk(domain) or not (is_linear(excess) and is_easy(claim)):
        return None
    try:
        return _threshold(claim, excess, bits=7 * digits + 64)
    except (Unsupported, Undefined):
        return None


def _threshold(claim: Bind, excess: Node, bits: int) -> Guess | None:
    """The claim says excess = a + b·hole <= 0, which turns at -a/b wherever b is not 0."""
    reader = Reader(claim.variable)
    at_zero, at_one = (replace(excess, HOLE, node(value)) for value in (0, 1))

    def turning(signs: Signs) -> tuple[int, int]:
        """The signs of b and -a/b. Asking for the slope's puts the extremes in the table."""
        a = reader.value(at_zero, signs)
        b = add(reader.value(at_one, signs), a, -1)
        top, bottom = -a.top * b.bottom, a.bottom * b.top
        signs(top.derivative() * bottom - top * bottom.derivative())
        return signs(b.top) * signs(b.bottom), signs(top) * signs(bottom)

    critical, table = tabulate(claim.domain, turning)
    slopes = {entry[0] for _, entry in table if entry is not None} - {0}
    if len(slopes) != 1:
        return None
    rising = slopes == {-1}
    side = 1 if rising == (claim.head == "forall") else -1
    if max(side * entry[1] for _, entry in table if entry is not None and entry[0] != 0) == 0:
        return Guess(fmpq(0), fmpq(0), rising)
    found = []
    for depth in (bits, 2 * bits):
        places = _places(
            claim.domain, [narrowed(critical, point, depth) for point, _ in table], depth
        )
        values = [_turn_at(reader, at_zero, at_one, place) for place in places]
        found.append(side * max(side * value for value in values if value is not None))
    first, best = found
    if abs(best) * 2 ** (bits // 2) <= abs(first):
        return Guess(fmpq(0), fmpq(0), rising)  # a limit of 0, approached ever more closely
    slack = abs(best) / 2 ** (bits - 24)
    if abs(best - first) > slack:
        return None
    short = simplest(best - slack, best + slack)
    is_short = 3 * short.height_bits() < bits
    return Guess(short, short, rising) if is_short else Guess(best - slack, best + slack, rising)


def _places(domain: Node, marks: list[roots.Bracket], bits: int) -> list[fmpq]:
    """Points of the set at and beside each mark and end, as an extreme may be only a limit."""
    centres = {low for low, _ in marks}
    pieces = sets.pieces(domain)
    for end in (end for piece in pieces for end in (piece.low, piece.high) if end is not None):
        known = exact.rational(end)
        centres.add(balls.midpoint(constants.enclose(end, bits)) if known is None else known)
    far = max(fmpq(1), *(abs(centre) for centre in centres)) * fmpq(2) ** bits
    places = [far, -far, *centres]
    if not all(piece.integers for piece in pieces):
        steps = [(centre, magnitude(centre) * fmpq(2) ** (4 - bits)) for centre in centres]
        places += [centre + side * step for centre, step in steps for side in (-1, 1)]
    return [place for place in places if sets.contains(domain, node(place))]


def _turn_at(reader: Reader, at_zero: Node, at_one: Node, place: fmpq) -> fmpq | None:
    def signs(poly: fmpq_poly) -> int:
        return roots.sign_at(poly.numer(), place)

    try:
        quotients = [reader.value(tree, signs) for tree in (at_zero, at_one)]
    except Undefined:
        return None
    a, after = (top(place) / bottom(place) for top, bottom in quotients)
    return None if a == after else a / (a - after)
