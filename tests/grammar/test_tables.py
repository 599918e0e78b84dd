"""The saved tables and the loop that runs them, held to lark."""

import random
from pathlib import Path

import lark
import pytest

from grammar.make_tables import PACKAGE, lark_parser, tables_text
from polycert_grammar.automaton import Automaton, Tree, token
from polycert_grammar.lexer import tokenize
from polycert_grammar.limits import DEFAULT_LIMITS
from polycert_grammar.syntax import statements

LIBRARY = Path(__file__).parents[2] / "certs" / "library"
RARE = """claim a: not not forall q in poly(2), 0 < x, y ~ table(1: 1/2, 2: 1/2) where x > 1, y < 2:
    q'(x) <= v[1]^-? or not x in (0, 1] union 2..3 and f(a = 1, 1..2) % 2 == +1
    proof not r { a = [], b = [s {}, [1, 2], x,], }"""
END = token("$END", "", 0)


@pytest.fixture(scope="module")
def parser():
    return lark_parser()


@pytest.fixture(scope="module")
def samples():
    """The tokens of an empty file, of rare forms, and of each short statement of the library."""
    texts = ["", RARE]
    for path in sorted(LIBRARY.glob("*.cert")):
        text = path.read_text()
        texts += [text[start:end] for _, (start, end) in statements(text, DEFAULT_LIMITS)]
    return [tokenize(text, DEFAULT_LIMITS) for text in texts if len(text) < 400]


def shape(part):
    if isinstance(part, lark.Tree):
        return str(part.data), [shape(child) for child in part.children]
    if isinstance(part, Tree):
        return part.kind, [shape(child) for child in part.parts]
    return part.value if isinstance(part, lark.Token) else id(part)


def by_lark(parser, tokens):
    """The tree, or the token that was refused."""
    running = parser.parse_interactive()
    for each in tokens:
        try:
            tree = running.feed_token(lark.Token(each.kind, id(each)))
        except lark.UnexpectedToken:
            return id(each)
    return shape(tree)


def by_the_loop(tokens):
    automaton = Automaton()
    culprit = automaton.feed(tokens)
    return shape(automaton.parts[0]) if culprit is None else id(culprit)


def test_the_saved_tables_are_those_of_the_grammar_which_has_no_conflict():
    assert (PACKAGE / "tables.json").read_text() == tables_text()


def test_the_loop_builds_the_trees_that_lark_builds(parser, samples):
    assert len(samples) > 100
    for tokens in samples:
        tree = by_the_loop([*tokens, END])
        assert tree[0] == "start"
        assert tree == by_lark(parser, [*tokens, END])


def test_the_loop_refuses_mangled_input_where_lark_does(parser, samples):
    draw, refused = random.Random(1), 0
    kinds = sorted({each.kind for tokens in samples for each in tokens} | {"STRAY"})
    for _ in range(1500):
        tokens = [*draw.choice([samples[1], draw.choice(samples)])]
        place = draw.randint(0, len(tokens))
        new = [token(draw.choice(kinds), "", 0) for _ in range(draw.randrange(2))]
        tokens[place : place + draw.randrange(3)] = new
        outcome = by_the_loop([*tokens, END])
        assert outcome == by_lark(parser, [*tokens, END])
        refused += isinstance(outcome, int)
    assert 500 < refused < 1300


def test_the_loop_expects_what_lark_expects(parser, samples):
    running, automaton = parser.parse_interactive(), Automaton()
    kinds = {each.kind for tokens in samples for each in tokens} | {"$END"}
    for each in samples[1]:
        assert set(filter(automaton.accepts, kinds)) == running.accepts()
        running.feed_token(lark.Token(each.kind, ""))
        automaton.feed([each])
