"""Comparisons of constants: rewrite those that are rational, and enclose the rest."""

from collections.abc import Iterator

from flint import fmpq

from polycert.coq.protocol import COMPUTE, Kind, NotExported, Script, Session, focused
from polycert.coq.statements import LONGEST_POWER, integer_numeral, term
from polycert.numerics.rounding import ball_exponent
from polycert.search import has_head
from polycert_checker.messages import brief
from polycert_checker.numbers import constants
from polycert_grammar.tree import RELATIONS, Node, Number, Op, Step, free_names, op, walk

LINEAR = {"+", "*", "/", "neg", "abs", "min", "max", "sgn", *RELATIONS}  # what `rational` reads
LONGEST_PRODUCT = 5000
MOST_BITS = 10**8  # of a power; with far more, CoqInterval runs out of memory
STEPPED = {"floor", "ceil", "binomial", "factorial"}  # `enclosed` cannot read these
# Where a function has a rational value at a rational point, Coq has a lemma for it.
SPECIAL_VALUES = {"log": "ln_1", "acos": "acos_1"} | {
    name: f"{name}_0" for name in ("exp", "sin", "cos", "tan", "asin", "atan", "sinh", "cosh")
}


def _is_linear(tree: Node) -> bool:
    if not isinstance(tree, Op):
        return True
    if tree.head == "^" and (whole := integer_numeral(tree.args[1])) is not None:
        return abs(whole) <= LONGEST_POWER
    return tree.head in LINEAR


def _divides_by(tree: Op, argument: Node) -> bool:
    if tree.head == "^":
        return argument is tree.args[0] and (integer_numeral(tree.args[1]) or 0) < 0
    return tree.head == "/" and argument is tree.args[1]


def _compound_divisor(divisor: Node) -> fmpq | None:
    """The value of a divisor that is more than products and powers of numerals."""
    plain = all(part.head in ("*", "/", "^") for part in walk(divisor) if isinstance(part, Op))
    return None if plain or free_names(divisor) else constants.rational(divisor)


def _hard_parts(tree: Node) -> Iterator[tuple[Op, fmpq | None]]:
    """The parts that linear arithmetic cannot read, with their values if those are rational."""
    if not isinstance(tree, Op) or tree.head in ("P", "%"):
        return
    if not _is_linear(tree):
        yield tree, (value := None if free_names(tree) else constants.rational(tree))
        if value is not None:
            return
    for argument in tree.args:
        value = _compound_divisor(argument) if _divides_by(tree, argument) else None
        if isinstance(argument, Op) and value is not None:
            yield argument, value
        else:
            yield from _hard_parts(argument)


def _evaluation(tree: Op, value: fmpq, session: Session) -> Script:
    """A proof of `tree = value`."""

    def by(lemma: str, *sides: Node) -> Script:
        return [f"apply {lemma}.", *focused(*(comparison(side, session) for side in sides))]

    if _is_linear(tree):
        return comparison(op("==", tree, value), session)
    inner = tree.args[0]
    match tree.head:
        case "floor":
            return by("floor_is", op("<=", value, inner), op("<", inner, value + 1))
        case "ceil":
            return by("ceil_is", op("<", value - 1, inner), op("<=", inner, value))
        case "sqrt":
            return by("sqrt_is", op("<=", 0, value), op("==", inner, value * value))
        case "log2":
            return by(f"(log2_is ({value}))", op("==", inner, fmpq(2) ** int(value.p)))
        case "^" if inner != Op("e") and (power := constants.rational(tree.args[1])) is not None:
            if power.q == 1:
                sides = op("==", tree.args[1], power), op("==", inner, inner)
                return by(f"(power_integer_is ({power}))", *sides)
            if value == 0:
                return by("power_of_zero", op("==", inner, 0), op("<", 0, tree.args[1]))
            signs = op("<", 0, inner), op("<", 0, value), op("<", 0, power.q)
            sides = op("==", tree.args[1], power), op("==", inner, inner)
            return by(f"(power_is ({power.p}) {power.q})", *signs, *sides)
        case "binomial" | "factorial":
            counts = [constants.whole_number(x, "in Coq, a count", 0) for x in tree.args]
            if counts[-1] > LONGEST_PRODUCT:
                raise NotExported(f"{brief(tree, 80)} has over {LONGEST_PRODUCT} factors")
            session.need("Counting")
            equations = [op("==", x, y) for x, y in zip(tree.args, counts, strict=True)]
            lemma = f"{tree.head}_is {' '.join(map(str, counts))} {value}"
            return by(f"({lemma} ltac:({COMPUTE[:-1]}))", *equations)
        case head if head in SPECIAL_VALUES:
            return [*exactly(inner, session), f"apply {SPECIAL_VALUES[head]}."]
    raise NotExported(f"no proof is exported that {brief(tree, 80)} is rational")


def _replacement(tree: Node, value: fmpq, proof: Script) -> Script:
    replace = f"replace {term(tree)} with {term(Number(value))}."
    return [replace, "2: " + focused(["symmetry.", *proof])[0]]


def exactly(tree: Node, session: Session) -> Script:
    """Replace a rational constant in the goal by its value."""
    if (value := constants.rational(tree)) is None:
        raise NotExported(f"{brief(tree, 80)} is not rational")
    if term(tree) == term(Number(value)):
        return []
    return _replacement(tree, value, comparison(op("==", tree, value), session))


def rewriting(tree: Node, session: Session) -> Script:
    """Replace in the goal each floor, root and the like of the tree by its rational value."""
    known = {part: value for part, value in _hard_parts(tree) if value is not None}
    script = []
    for part in sorted(known, key=lambda each: -sum(1 for _ in walk(each))):  # outer ones first
        script += _replacement(part, known[part], _evaluation(part, known[part], session))
    return script


def _is_vast(part: Op) -> bool:
    if free_names(part) or any(has_head(each, "P") for each in walk(part)):
        return False
    return abs(ball_exponent(constants.enclose(part, 32))) > MOST_BITS


def _faces_numeral(part: Op, tree: Node) -> bool:
    """CoqInterval reads exp(u) <= 3 as it is, where with < it would subtract the sides."""
    sides = tree.args if isinstance(tree, Op) and tree.head in ("<=", ">=") else ()
    return part.head == "exp" and part in sides and any(isinstance(x, Number) for x in sides)


def closing(tree: Node, session: Session, over: str | None = None) -> str:
    """The tactic for a comparison after `rewriting`. It may be monotone in one Coq variable."""
    if not (left := [part for part, value in _hard_parts(tree) if value is None]):
        return "rational"
    for part in left:
        if part.head in STEPPED:
            raise NotExported(f"no proof is exported that needs an estimate of {brief(part, 80)}")
        if part.head in ("^", "exp") and _is_vast(part) and not _faces_numeral(part, tree):
            raise NotExported(f"{brief(part, 80)} is too far from 1 for CoqInterval")
    session.need("Enclosures")
    return f"enclosed_over {over}" if over else "enclosed"


def comparison(claim: Node, session: Session) -> Script:
    return [*rewriting(claim, session), f"{closing(claim, session)}."]


def _is_comparison(claim: Node) -> bool:
    return isinstance(claim, Op) and claim.head in RELATIONS and not free_names(claim)


def _prove(claim: Node, step: Step | None, session: Session) -> Script:
    return comparison(claim, session)


KIND = Kind(_is_comparison, _prove)
