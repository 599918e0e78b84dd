"""The LALR automaton of claims.lark, from the tables that grammar/make_tables.py wrote.

A state maps a symbol to the next state, or to ~r for the reduction r. A reduction has its rule's
symbol and length, the kind of tree that it builds, if any, and whether a lone part stands for it.
"""

import json
import os
from collections.abc import Iterable, Sequence
from typing import TypeAlias

with open(os.path.join(os.path.dirname(__file__), "tables.json"), "rb") as _file:
    _STATES, _REDUCTIONS = json.load(_file)


class Token(str):
    __slots__ = ("kind", "start")
    kind: str
    start: int
    parts: "Sequence[Part]" = ()


class Tree:
    __slots__ = ("kind", "parts")

    def __init__(self, kind: str, parts: "Sequence[Part]") -> None:
        self.kind = kind
        self.parts = parts


Part: TypeAlias = Tree | Token


def token(kind: str, word: str, start: int) -> Token:
    made = Token(word)
    made.kind, made.start = kind, start
    return made


class Automaton:
    def __init__(self) -> None:
        self.parts: list[Part] = []  # what has been read, less the tokens whose kind starts with _
        self.stack = [(_STATES[0], 0)]  # each state, and the number of parts when it was entered

    def feed(self, tokens: Iterable[Token]) -> Token | None:
        """Read on. Returns the first token that cannot stand where it does."""
        parts, stack = self.parts, self.stack
        state, size = stack[-1]
        for ahead in tokens:
            kind = ahead.kind
            while (action := state.get(kind)) is not None and action < 0:
                symbol, length, label, skips_lone = _REDUCTIONS[~action]
                below, first = stack[-1 - length]
                if label and not (skips_lone and size == first + 1):
                    parts[first:] = [Tree(label, parts[first:])]
                    size = first + 1
                state = _STATES[below[symbol]]
                if length == 1:  # most are, and this is quicker than a slice
                    stack[-1] = state, size
                else:
                    stack[len(stack) - length :] = [(state, size)]
            if action is None:
                return ahead
            if kind[0] != "_":
                parts.append(ahead)
                size += 1
            state = _STATES[action]
            stack.append((state, size))
        return None

    def accepts(self, kind: str) -> bool:
        """Whether a token of this kind can come next."""
        trial = Automaton()
        trial.parts, trial.stack = self.parts.copy(), self.stack.copy()
        return trial.feed([token(kind, "", 0)]) is None
