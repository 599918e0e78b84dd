"""Text to parse trees, and the reading of their parts. No name means anything yet."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from lark import Token, Tree, UnexpectedToken

from polycert_grammar import tables
from polycert_grammar.advice import syntax_error
from polycert_grammar.errors import Malformed
from polycert_grammar.lexer import tokenize
from polycert_grammar.limits import Limits

Part: TypeAlias = Tree[Token] | Token


class Span(NamedTuple):
    start: int
    end: int


def statements(text: str, limits: Limits) -> Iterator[tuple[Part, Span]]:
    tokens = [*tokenize(text, limits), Token("$END", "", len(text.rstrip()))]
    parser = tables.load().parse_interactive()
    try:
        for token in tokens:
            file = parser.feed_token(token)
    except UnexpectedToken as error:
        raise syntax_error(text, tokens, error.token) from None
    starts = [*map(offset, parts(file)), len(text) + 1]
    for statement, start, following in zip(parts(file), starts, starts[1:], strict=False):
        last = tokens[bisect_left(tokens, following, hi=len(tokens) - 1, key=offset) - 1]
        yield statement, Span(start, offset(last) + len(last))


def parts(syntax: Part) -> list[Part]:
    return [] if isinstance(syntax, Token) else syntax.children


def kind(syntax: Part) -> str:
    return syntax.type if isinstance(syntax, Token) else syntax.data


def offset(syntax: Part) -> int:
    while not isinstance(syntax, Token):
        syntax = syntax.children[0]
    return syntax.start_pos or 0


def error(reason: str, place: Part) -> Malformed:
    return Malformed(reason, offset(place))


def callee(syntax: Part) -> str:
    return str(parts(syntax)[0]) if kind(syntax) == "call" else ""


def arguments(call: Part, wanted: int | None = None) -> list[Part]:
    """What stands between the brackets, which must be `wanted` in number if that is given."""
    given = parts(parts(call)[2])
    if wanted is None or len(given) == wanted:
        return given
    reason = f"expected {wanted} argument{'s' * (wanted > 1)} here, but found {len(given)}"
    if len(given) > wanted and any(kind(each) == "NUMBER" for each in given[1:]):
        reason += "; a decimal is written with a point, as in 0.5"
    raise error(reason, call)


def named(
    call: Part, keys: tuple[str, ...], positional: bool, optional: str = ""
) -> dict[str, Part]:
    """The arguments by their names. Only the key `optional` may be missing."""
    form = f"{callee(call)}({', '.join(f'{key} = ...' for key in keys)})"
    given: dict[str, Part] = {}
    for index, argument in enumerate(arguments(call)):
        if kind(argument) == "keyword":
            key, value = str(parts(argument)[0]), parts(argument)[1]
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
