"""The table of an event (see library/Events.v), with the proof that it describes the event."""

from collections.abc import Iterator

from polycert.coq import constants
from polycert.coq.protocol import NotExported, Script, Session, focused
from polycert.coq.statements import plain_event, predicate, term, variable
from polycert_checker.numbers.constants import whole_number
from polycert_checker.rules.tails.events import contains, integer_runs, read_event
from polycert_grammar.tree import RELATIONS, Name, Node, Op, free_names, op, replace, walk


def _stretches(comparison: Op, name: str, last: int) -> Iterator[tuple[int, int, bool]]:
    """Ranges that part 0..last. On each, the comparison has one value, also between integers."""
    event = read_event(comparison, name)
    starts = {0}
    for part in walk(event):
        if isinstance(part, Op) and part.head in (">=", ">"):
            starts.update(first for first, _ in integer_runs(part, last))
    runs, ordered = integer_runs(event, last), sorted(starts)
    for first, stop in zip(ordered, [*ordered[1:], last + 1], strict=True):
        yield first, stop - 1, contains(runs, first)


def _compared(comparison: Op, name: str, last: int, session: Session) -> Script:
    for part in walk(comparison):
        match part:
            case Op("^", (base, _)) if name in free_names(base):
                raise NotExported("a power in an event is not exported")
            case Op("*", factors) if sum(name in free_names(x) for x in factors) > 1:
                raise NotExported("a polynomial in an event is not exported")
    remainders = [x for x in walk(comparison) if isinstance(x, Op) and x.head == "%"]
    if remainders:
        dividend, modulus = remainders[0].args
        if dividend != Name(name):
            raise NotExported(f"only the remainder of {name} itself is exported")
        period = whole_number(modulus, "a modulus", 1)
        inner = op(comparison.head, *(replace(x, remainders[0], dividend) for x in comparison.args))
        return [
            f"eapply (describes_remainder {period} {predicate(name, inner)} _ {term(modulus)}).",
            *focused(constants.comparison(op("==", modulus, period), session)),
            *_compared(inner, name, period - 1, session),
        ]
    script, point = constants.rewriting(comparison, session), variable(name)
    closing = f"intros {point} ?; as_reals; {constants.closing(comparison, session, point)}"
    for first, stop, holds in _stretches(comparison, name, last):
        stretch = f"describes_stretch {first} {stop} {'true' if holds else 'false'}"
        script.append(f"eapply ({stretch}); [{closing}|].")
    return [*script, "apply describes_none."]


def _described(event: Node, name: str, n: int, session: Session) -> Script:
    match event:
        case Op("and" | "or" as head, ()):
            return [f"apply (describes_constant {'true' if head == 'and' else 'false'})."]
        case Op("and" | "or", (only,)):
            return _described(only, name, n, session)
        case Op("and" | "or" as head, (*others, final)):  # && and || group to the left
            left, right = (_described(x, name, n, session) for x in (op(head, *others), final))
            return [f"eapply describes_{head}.", *focused(left), *right]
        case Op("not", (inner,)):
            return ["eapply describes_not.", *_described(inner, name, n, session)]
        case Op("!=", sides):
            return _described(op("not", Op("==", sides)), name, n, session)
        case Op(head) if head in RELATIONS:
            return _compared(event, name, n, session)
    raise NotExported("this event has no table")


def description(probability: Op, name: str, n: int, session: Session) -> Script:
    """Closes `describes ?t EVENT`, and so finds the table t."""
    return _described(plain_event(probability.args[0], name), name, n, session)
