"""Options for CoqInterval's own bisection, where an inequality has room."""

from flint import arb

from polycert.coq.protocol import NotExported, Script
from polycert.coq.reals.cells import Box, Curve, Dip, value_of
from polycert.coq.reals.fractions import slope_of
from polycert.coq.statements import variable
from polycert.numerics.compiled import compiled
from polycert.numerics.rounding import ball_exponent
from polycert_checker.forms.sets import Piece
from polycert_checker.numbers import balls
from polycert_grammar.tree import Node

FLOAT_ROOM = 38  # with no more bits lost than this, the machine's floats do, and are far quicker
MOST_BOXES = 60_000
DEEPEST = 40  # halvings of each side of a box


def _ends(piece: Piece) -> tuple[arb, arb]:
    if piece.low is None or piece.high is None:
        raise NotExported("with several variables, bisection needs a bounded box")
    return value_of(piece.low), value_of(piece.high)


def on_interval(curve: Curve, name: str, dips: list[Dip]) -> Script:
    """Taylor models, or else first derivatives, which also serve where a root has no series."""
    lost, x, (low, high) = curve.lost_bits(dips), variable(name), _ends(curve.piece)
    halving = f"i_bisect {x}, i_depth {50 + lost + max(0, ball_exponent(high - low))}"
    taylor = f"{halving}, i_taylor {x}, i_degree {min(5 + lost // 12, 30)}"
    precision = f"i_prec {lost + 40}"
    options = [taylor] * (lost <= FLOAT_ROOM)
    options += [f"{taylor}, {precision}", f"{halving}, i_autodiff {x}, {precision}"]
    return ["first [ " + "\n      | ".join(f"interval with ({each})" for each in options) + " ]."]


def on_box(tree: Node, box: Box) -> Script:
    """The bisection is rehearsed, because one that cannot succeed would take all of Coq's time."""
    names = list(box)
    with balls.precision(64):
        function, slope = compiled(tree, names), compiled(slope_of(tree, names[0]), names)
        waiting = [(0, [low.union(high) for low, high in map(_ends, box.values())])]
        for _ in range(MOST_BOXES):
            if not waiting:
                break
            depth, sides = waiting.pop()
            if function(sides) > 0:
                continue
            if function([sides[0].mid(), *sides[1:]]) > abs(slope(sides)) * sides[0].rad():
                continue
            if depth == DEEPEST * len(names):
                raise NotExported("with several variables, the two sides must not touch")
            cut = depth % len(names)
            radius = sides[cut].rad() / 2
            for middle in (sides[cut].mid() - radius, sides[cut].mid() + radius):
                half = arb(middle.mid(), radius)
                waiting.append((depth + 1, [*sides[:cut], half, *sides[cut + 1 :]]))
    if waiting:
        raise NotExported(
            f"the two sides are so close that bisection needs over {MOST_BOXES} boxes"
        )
    halving = ", ".join(f"i_bisect {variable(name)}" for name in names)
    depth = DEEPEST * len(names)
    return [f"interval with ({halving}, i_autodiff {variable(names[0])}, i_depth {depth})."]
