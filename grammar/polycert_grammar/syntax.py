"""Text to parse trees, and the reading of their parts. No name means anything yet."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polycert_grammar.advice import syntax_error
from polycert_grammar.automaton import Automaton, Tree, token
from polycert_grammar.automaton import Part as Part
from polycert_grammar.errors import Malformed
from polycert_grammar.lexer import tokenize
from polycert_grammar.limits import Limits


class Span(NamedTuple):
    start: int
    end: int


def statements(text: str, limits: Limits) -> Iterator[tuple[Part, Span]]:
    tokens, automaton = tokenize(text, limits), Automaton()
    if (culprit := automaton.feed([*tokens, token("$END", "", len(text.rstrip()))])) is not None:
        raise syntax_error(text, tokens, culprit)
    found = automaton.parts[0].parts
    starts = [*map(offset, found), len(text)]
    for statement, start, following in zip(found, starts, starts[1:], strict=False):
        last = tokens[bisect_left(tokens, following, key=offset) - 1]
        yield statement, Span(start, last.start + len(last))


def offset(syntax: Part) -> int:
    while isinstance(syntax, Tree):
        syntax = syntax.parts[0]
    return syntax.start


def error(reason: str, place: Part) -> Malformed:
    return Malformed(reason, offset(place))


def callee(syntax: Part) -> str:
    return str(syntax.parts[0]) if syntax.kind == "call" else ""


def arguments(call: Part, wanted: int | None = None) -> Sequence[Part]:
    """What stands between the brackets, which must be `wanted` in number if that is given."""
    given = call.parts[2].parts
    if wanted is None or len(given) == wanted:
        return given
    reason = f"expected {wanted} argument{'s' * (wanted > 1)} here, but found {len(given)}"
    if len(given) > wanted and any(each.kind == "NUMBER" for each in given[1:]):
        reason += "; a decimal is written with a point, as in 0.5"
    raise error(reason, call)


def named(
    call: Part, keys: tuple[str, ...], positional: bool, optional: str = ""
) -> dict[str, Part]:
    """The arguments by their names. Only the key `optional` may be missing."""
    form = f"{callee(call)}({', '.join(f'{key} = ...' for key in keys)})"
    given: dict[str, Part] = {}
    for index, argument in enumerate(arguments(call)):
        if argument.kind == "keyword":
            key, value = str(argument.parts[0]), argument.parts[1]
        elif positional and index < len(keys):
            key, value = keys[index], argument
        else:
            reason = f"expected a named argument, as in {form}; write 0.5 or 1_000, with no comma"
            raise error(reason, argument)
        if key not in keys or key in given:
            raise error(f"expected each argument of {form} once", argument)
        given[key] = value
    if missing := [key for key in keys if key not in given and key != optional]:
        raise error(f"{missing[0]} is missing from {form}", call)
    return given
