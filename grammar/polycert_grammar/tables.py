"""The LALR parser of claims.lark, loaded from saved tables.

Building the tables takes longer than the rest of start-up, and lark's own cache unpickles a file
from the temporary folder. So they ship as JSON: `python -m polycert_grammar.tables` writes it,
and a test holds it equal to the grammar.
"""

import json
import os
from functools import cache
from typing import Any

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef

GRAMMAR = os.path.join(os.path.dirname(__file__), "claims.lark")
TABLES = os.path.join(os.path.dirname(__file__), "tables.json")


def build(strict: bool = False) -> lark.Lark:
    with open(GRAMMAR) as file:
        return lark.Lark(file.read(), parser="lalr", lexer="basic", strict=strict)


def _with_integer_keys(mapping: dict[str, Any]) -> dict[str | int, Any]:
    return {int(key) if key.isdigit() else key: value for key, value in mapping.items()}


@cache
def load() -> lark.Lark:
    with open(TABLES, "rb") as file:
        saved = json.load(file, object_hook=_with_integer_keys)
    # The layout of the tables belongs to one version of lark.
    return lark.Lark.load(saved) if saved["lark"] == lark.__version__ else build()


if __name__ == "__main__":
    data, memo = build().memo_serialize([TerminalDef, Rule])
    tables = {"lark": lark.__version__, "data": data, "memo": memo}
    with open(TABLES, "w") as output:
        print(json.dumps(tables, separators=(",", ":")), file=output)
