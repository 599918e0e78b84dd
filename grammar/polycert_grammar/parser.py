"""Files to claims and proofs."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from lark import Token, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from polycert_grammar import tables
from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.lexer import FORMAT, KEYWORDS, SYMBOLS, tokenize
from polycert_grammar.limits import DEFAULT_LIMITS, Limits
from polycert_grammar.resolver import Definitions, Resolver, Syntax, parts, tokens_of
from polycert_grammar.tree import Name, Node, Step

HEADER = f"polycert {FORMAT}"
# Of several things that could come next, these say most.
EXPECTED = {
    "NUMBER": "an expression",
    "NAME": "a name",
    "SIGN": "an operator",
    "RELATION": "a relation such as <=",
    **{kind: f"`{symbol}`" for symbol, kind in SYMBOLS.items() if symbol in ")]{}:,=~"},
    "LPAREN": "`(`",
    "IN": "`in`",
    "CLAIM": "`claim`, `let` or `def`",
}


class Span(NamedTuple):
    start: int
    end: int


class Proof(NamedTuple):
    step: Step
    refutes: bool
    span: Span


class Claim(NamedTuple):
    name: str
    formula: Node
    line: int
    span: Span
    formula_start: int
    hole: int | None  # the offset of its `?`
    definitions: Definitions  # the let and def names that its proof may use
    proof: Proof | None = None


class Document(NamedTuple):
    text: str
    header: Span | None
    claims: list[Claim]


def plain_text(text: str) -> str:
    """The text to which offsets refer: no byte-order mark, and `\\n` for every line end."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse_file(text: str, limits: Limits = DEFAULT_LIMITS) -> Document:
    """Read a goal file or a certificate. Raises Malformed or LimitReached."""
    if len(text) > limits.bytes:
        raise limits.reached("bytes")
    text = plain_text(text)
    header, previous, line, counted = None, "", 1, 0
    claims: dict[str, Claim] = {}
    resolver, name = Resolver(limits, Definitions({}, 0)), ""
    with limits.stack():
        for statement, span in _statements(text, limits):
            if statement.data == "header":
                if previous:
                    raise Malformed(f"the header `{HEADER}` must come first", span.start)
                header = span
            elif statement.data == "claim":
                name = str(tokens_of(statement)[1])
                if name in claims:
                    raise Malformed(f"there is already a claim named {shorten(name)}", span.start)
                line, counted = line + text.count("\n", counted, span.start), span.start
                formula, start, hole = resolver.claim(parts(statement)[2])
                claims[name] = Claim(name, formula, line, span, start, hole, resolver.definitions)
            elif statement.data == "proof":
                if header is None:
                    raise Malformed(f"a file with proofs must start with `{HEADER}`", span.start)
                if previous != "claim":
                    raise Malformed("a proof must follow its claim directly", span.start)
                if claims[name].hole is not None:
                    raise Malformed("a claim with a `?` cannot have a proof", span.start)
                claims[name] = claims[name]._replace(proof=_proof(statement, span, resolver))
            else:
                resolver.define(statement)
            previous = statement.data
    return Document(text, header, list(claims.values()))


def parse_proof(text: str, definitions: Definitions, limits: Limits = DEFAULT_LIMITS) -> Proof:
    """Read one `proof ...` as it would be read after those definitions."""
    statement, span = _only_statement(text, "proof", limits)
    with limits.stack():
        return _proof(statement, span, Resolver(limits, definitions))


def parse_claim(
    text: str, definitions: Definitions | None = None, limits: Limits = DEFAULT_LIMITS
) -> Node:
    """Read a formula that stands alone."""
    statement, _ = _only_statement(f"claim it: {text}", "claim", limits)
    with limits.stack():
        return Resolver(limits, definitions or Definitions({}, 0)).claim(parts(statement)[2])[0]


def parse_expression(text: str, *variables: str) -> Node:
    """Read an expression in the given variables."""
    statement, _ = _only_statement(f"let it = {text}", "let", DEFAULT_LIMITS)
    with DEFAULT_LIMITS.stack():
        resolver = Resolver(DEFAULT_LIMITS, Definitions({}, 0))
        return resolver.open_expression(parts(statement)[2], list(map(Name, variables)))


def _only_statement(text: str, kind: str, limits: Limits) -> tuple[Syntax, Span]:
    statements = list(_statements(plain_text(text), limits))
    if [statement.data for statement, _ in statements] != [kind]:
        raise Malformed("expected this alone, with no other statement")
    return statements[0]


def _proof(statement: Syntax, span: Span, resolver: Resolver) -> Proof:
    refutes = len(statement.children) == 3
    return Proof(resolver.proof(parts(statement)[-1]), refutes, span)


def _statements(text: str, limits: Limits) -> Iterator[tuple[Syntax, Span]]:
    tokens = tokenize(text, limits)
    parser = tables.load().parse_interactive()
    end = Token("$END", "", len(text.rstrip()))
    try:
        for token in tokens:
            parser.feed_token(token)
        statements: list[Syntax] = parser.feed_token(end).children
    except UnexpectedToken as error:
        raise _syntax_error(text, tokens, error.token) from None
    starts = [token.start_pos or 0 for token in tokens]
    firsts = [bisect_left(starts, tokens_of(each)[0].start_pos or 0) for each in statements]
    for statement, first, after in zip(
        statements, firsts, [*firsts[1:], len(tokens)], strict=False
    ):
        yield statement, Span(starts[first], starts[after - 1] + len(tokens[after - 1]))


def _syntax_error(text: str, tokens: list[Token], culprit: Token) -> Malformed:
    offset = culprit.start_pos or 0
    # Parse again up to the culprit: the failed attempt has already reduced past some choices.
    before = [token for token in tokens if (token.start_pos or 0) < offset]
    parser: InteractiveParser = tables.load().parse_interactive()
    for token in before:
        parser.feed_token(token)
    possible: set[str] = parser.accepts()  # type: ignore[no-untyped-call]
    if "NUMBER" in possible:
        possible -= {"NAME", "SIGN"}
    if "NUMBER" in possible or "SIGN" in possible:
        possible -= {"LPAREN", "TILDE", "IN"} if "RELATION" in possible else {"LPAREN"}
    expected = " or ".join(words for kind, words in EXPECTED.items() if kind in possible)
    found = f"`{shorten(culprit)}`" if culprit else "the end of the file"
    advice = _advice(text, offset, culprit, before[-1].type if before else "")
    return Malformed(f"expected {expected}, but found {found}{advice}", offset)


def _advice(text: str, offset: int, culprit: Token, previous: str) -> str:
    if culprit == "," and re.search(r"[0-9],[0-9]", text[max(0, offset - 30) : offset + 2]):
        return "; write a decimal with a point (0.5) and group digits with _ (1_000)"
    if culprit == "=" or previous == "_EQUALS" == SYMBOLS.get(text[offset - 1 : offset]):
        return "; the relations are <=, <, >=, > and =="
    if culprit.type == "NUMBER" and previous == "NUMBER":
        return "; write a product with *, and group digits with _ (1_000)"
    if culprit.type in ("NAME", "NUMBER", "LPAREN") and previous in ("NAME", "NUMBER", "RPAREN"):
        return "; write a product with *, as in 2*x, and start each claim with `claim NAME:`"
    if culprit in KEYWORDS and previous in ("LET", "DEF", "FORALL", "EXISTS"):
        return f"; `{culprit}` is a keyword, so use another name, such as {culprit}1"
    return "; a claim starts with `claim NAME:`" if not previous else ""
