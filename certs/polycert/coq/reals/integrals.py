"""Comparisons of integrals of continuous functions over bounded intervals."""

from flint import fmpq

from polycert.coq.protocol import Kind, NotExported, Script, Session, focused
from polycert.coq.reals import cells
from polycert.coq.reals.expanding import expanded
from polycert.coq.reals.signs import Signs
from polycert.coq.statements import interval_ends, named, term, variable
from polycert.numerics.compiled import compiled
from polycert.numerics.rounding import magnitude, rarity, to_bits
from polycert_checker.forms.sets import Piece
from polycert_checker.messages import brief
from polycert_checker.numbers import balls
from polycert_grammar.tree import (
    RELATIONS,
    Bind,
    Name,
    Node,
    Op,
    Step,
    free_names,
    minus,
    op,
    replace,
)

LEVELS = (8, 16, 24, 32, 48, 64, 96, 128, 192)  # bits of accuracy that are tried
FLOAT_ROOM = 32  # up to this accuracy, the machine's floats are tried first
MOST_PIECES = 2000


def _enclosed(claim: Op, integrals: list[Bind]) -> list[tuple[fmpq, fmpq]]:
    """Wide ranges for the integrals, all over which the claim holds."""
    from polycert.provers.quantities import estimates

    for bits in LEVELS:
        ranges = []
        for integral in integrals:
            low, high = estimates.value(integral, bits // 3 + 3)
            if low is None or high is None:
                raise NotExported(f"{brief(integral, 80)} is not finite")
            room = max(magnitude(max(-low, high)), high - low) / 2**bits
            ranges.append(
                (to_bits(low - room, bits + 4, False), to_bits(high + room, bits + 4, True))
            )
        gap: Node = minus(*claim.args)
        names = [f"integral_{index}" for index in range(len(integrals))]
        for name, integral in zip(names, integrals, strict=True):
            gap = replace(gap, integral, Name(name))
        if compiled(gap, names)([balls.between(*ends) for ends in ranges]) != 0:
            return ranges
    raise NotExported(f"the two sides agree to {LEVELS[-1]} bits, and only estimates are exported")


def _integrated(integral: Bind, name: str, ends: tuple[fmpq, fmpq]) -> Script:
    """Adds that the integral is a number with this name, between these ends."""
    signs, x, (low, high) = Signs(), variable(integral.variable), interval_ends(integral.domain)
    if low == high:
        raise NotExported("CoqInterval does not integrate over one point")
    box = {integral.variable: Piece(low, high, False, False, False)}
    try:
        body, rewriting = expanded(integral.body, box, signs)
        domains = signs.inside_domains(body, box, roots=False)
    except NotExported as reason:
        raise NotExported(f"the integrand must be continuous up to the ends: {reason}") from None
    typed, plain = (f"(fun {x} => {term(each)})" for each in (integral.body, body))
    span = f"{term(low)} {term(high)}"
    width = ends[1] - ends[0]  # terms of size 1 may cancel
    bits = rarity(width / max(abs(ends[0]), abs(ends[1]), fmpq(1)))
    search = f"i_fuel {MOST_PIECES}, i_degree {max(8, min(bits // 4, 50))}"
    options = [search] * (bits <= FLOAT_ROOM)
    options += [f"{search}, i_prec {bits + extra}" for extra in (30, 120)]
    ladder = " | ".join(f"integral with ({each})" for each in options)
    return [
        f"assert (exists v_, is_integral {typed} {span} v_ /\\ {ends[0]} <= v_ <= {ends[1]})",
        f"  as ({name} & ? & ?).",
        *focused(
            [
                f"exists (area {plain} {span}). split.",
                *focused(
                    [
                        "apply integral_of; [first [lra | enclosed]|].",
                        f"intros {x} ?. split.",
                        *focused([*rewriting, "reflexivity."]),
                        *domains,
                        "continuity_at.",
                    ]
                ),
                f"first [{ladder}].",
            ]
        ),
    ]


def _prove(claim: Node, step: Step | None, session: Session) -> Script:
    if not isinstance(claim, Op):
        raise NotExported("an integral is exported only in a comparison")
    session.need("Calculus")
    integrals, script = named(claim), []
    names = [op("integral", index + 1) for index in range(len(integrals))]
    with balls.precision(cells.BITS):
        ranges = _enclosed(claim, integrals)
        for integral, name, ends in zip(integrals, names, ranges, strict=True):
            script += _integrated(integral, term(name), ends)
    return [
        *script,
        f"exists {', '.join(map(term, names))}. do {len(names)} (split; [assumption|]).",
        "first [lra | against_zero; enclosed].",
    ]


def _owns(claim: Node) -> bool:
    is_closed = isinstance(claim, Op) and claim.head in RELATIONS and not free_names(claim)
    return is_closed and {each.head for each in named(claim)} == {"integral"}


KIND = Kind(_owns, _prove)
