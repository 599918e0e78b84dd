"""Files to claims and proofs."""

from typing import NamedTuple

from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.lexer import FORMAT
from polycert_grammar.limits import DEFAULT_LIMITS, Limits
from polycert_grammar.resolver import Resolver
from polycert_grammar.scopes import Definitions
from polycert_grammar.syntax import Part, offset, statements
from polycert_grammar.syntax import Span as Span
from polycert_grammar.tree import Node, Step

HEADER = f"polycert {FORMAT}"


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
    resolver, name = Resolver(limits), ""
    with limits.stack():
        for statement, span in statements(text, limits):
            if statement.kind == "header":
                if previous:
                    raise Malformed(f"the header `{HEADER}` must come first", span.start)
                header = span
            elif statement.kind == "claim":
                name = str(statement.parts[1])
                if name in claims:
                    raise Malformed(f"there is already a claim named {shorten(name)}", span.start)
                line, counted = line + text.count("\n", counted, span.start), span.start
                formula, hole = resolver.claim(statement.parts[2])
                start = offset(statement.parts[2])
                claims[name] = Claim(name, formula, line, span, start, hole, resolver.definitions)
            elif statement.kind == "proof":
                if header is None:
                    raise Malformed(f"a file with proofs must start with `{HEADER}`", span.start)
                if previous != "claim":
                    raise Malformed("a proof must follow its claim directly", span.start)
                if claims[name].hole is not None:
                    raise Malformed("a claim with a `?` cannot have a proof", span.start)
                claims[name] = claims[name]._replace(proof=_proof(statement, span, resolver))
            else:
                resolver.define(statement)
            previous = statement.kind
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
        return Resolver(limits, definitions).claim(statement.parts[2])[0]


def parse_expression(text: str, *variables: str) -> Node:
    """Read an expression in the given variables."""
    statement, _ = _only_statement(f"let it = {text}", "let", DEFAULT_LIMITS)
    with DEFAULT_LIMITS.stack():
        return Resolver(DEFAULT_LIMITS).expression(statement.parts[2], variables)


def _only_statement(text: str, wanted: str, limits: Limits) -> tuple[Part, Span]:
    found = list(statements(plain_text(text), limits))
    if [statement.kind for statement, _ in found] != [wanted]:
        raise Malformed("expected this alone, with no other statement")
    return found[0]


def _proof(statement: Part, span: Span, resolver: Resolver) -> Proof:
    refutes = len(statement.parts) == 3
    return Proof(resolver.proof(statement.parts[-1]), refutes, span)
