"""The LALR parser of claims.lark, loaded from saved tables.

Building the tables takes longer than the rest of start-up, and lark's own cache unpickles a file
from the temporary folder. So they ship as JSON: `python -m polycert_grammar.tables` writes it,
and a test holds it equal to the grammar.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

GRAMMAR = Path(__file__).with_name("claims.lark")
TABLES = Path(__file__).with_name("tables.json")


def build(strict: bool = False) -> lark.Lark:
    return lark.Lark(GRAMMAR.read_text(), parser="lalr", lexer="basic", strict=strict)


def _with_integer_keys(mapping: dict[str, Any]) -> dict[str | int, Any]:
    return {int(key) if key.isdigit() else key: value for key, value in mapping.items()}


@cache
def load() -> lark.Lark:
    saved = json.loads(TABLES.read_bytes(), object_hook=_with_integer_keys)
    # The layout of the tables belongs to one version of lark.
    return lark.Lark.load(saved) if saved["lark"] == lark.__version__ else build()


if __name__ == "__main__":
    data, memo = build().memo_serialize([TerminalDef, Rule])
    tables = {"lark": lark.__version__, "data": data, "memo": memo}
    TABLES.write_text(json.dumps(tables, separators=(",", ":")) + "\n")
