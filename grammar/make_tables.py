"""Have lark turn claims.lark into tables.json. Run this after a change to the grammar.

Only developers need it. polycert_grammar/automaton.py reads the tables, and describes them.
"""

import json
from pathlib import Path

from lark import Lark
from lark.grammar import Rule

PACKAGE = Path(__file__).with_name("polycert_grammar")


def lark_parser() -> Lark:
    """Strict, so that a conflict in the grammar is an error."""
    return Lark((PACKAGE / "claims.lark").read_text(), parser="lalr", lexer="basic", strict=True)


def _reduction(rule: Rule) -> tuple[str, int, str, bool]:
    symbol = str(rule.origin.name)
    label = "" if symbol.startswith("_") else str(rule.alias or symbol)
    return symbol, len(rule.expansion), label, rule.options.expand1 and not rule.alias


def tables_text() -> str:
    """lark numbers the states differently on each run, so they are numbered as first reached."""
    table = lark_parser().parser.parser.parser.parse_table
    order, end = [table.start_states["start"]], table.end_states["start"]
    states, reductions = [], []
    for state in order:
        actions = {}
        for symbol, (_, target) in sorted(table.states[state].items()):
            if isinstance(target, Rule):
                actions[symbol] = ~_index(reductions, _reduction(target))
            else:
                actions[symbol] = _index(order, target)
        states.append(actions)
    states[order.index(end)]["$END"] = order.index(end)  # to accept is to shift the last token
    return json.dumps([states, reductions], separators=(",", ":")) + "\n"


def _index(items: list, item: object) -> int:
    if item not in items:
        items.append(item)
    return items.index(item)


if __name__ == "__main__":
    (PACKAGE / "tables.json").write_text(tables_text())
