"""Proofs to text. It need not be trusted, as what it prints is read again and checked."""

from polycert_grammar.printer import SUM, spell
from polycert_grammar.tree import Step, Value

WIDTH = 100


def show_proof(step: Step, refutes: bool = False) -> str:
    return f"proof {'not ' * refutes}{show_step(step)}"


def show_step(step: Step) -> str:
    return _value(step, "")


def _value(value: Value, indent: str) -> str:
    """One line where it fits; else a line for each part, with plain numbers filling their lines."""
    inner = indent + "  "
    if isinstance(value, Step):
        items = [f"{key} = {_value(item, inner)}" for key, item in value.fields.items()]
        opening, closing, padding = f"{value.rule} {{", "}", " " * bool(items)
    elif isinstance(value, list):
        items = [_value(item, inner) for item in value]
        opening, closing, padding = "[", "]", ""
    else:
        return spell(value, SUM)
    line = opening + padding + ", ".join(items) + padding + closing
    if len(indent) + len(line) <= WIDTH - 16 and "\n" not in line:
        return line
    if isinstance(value, list) and not any(isinstance(item, Step | list) for item in value):
        items = _filled(items, WIDTH - len(inner))
    return f"{opening}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{closing}"


def _filled(items: list[str], width: int) -> list[str]:
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) + 3 <= width:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return lines
