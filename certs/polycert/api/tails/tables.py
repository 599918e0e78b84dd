"""A sweep as a table: for a terminal, as CSV, as LaTeX and for a notebook."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from polycert.api.tails.solution import Solution
from polycert.api.tails.textbook import FULLY_INDEPENDENT
from polycert.errors import in_caller
from polycert.latex import escape, latex
from polycert.numerics.rounding import approximate
from polycert_checker.limits import Limits
from polycert_grammar.numerals import decimal
from polycert_grammar.parser import parse_expression
from polycert_grammar.printer import show
from polycert_grammar.tree import INFINITY, Node, node

Cell: TypeAlias = Node | str

BOUNDS = ("Chebyshev", "k-th moment", "Bellare-Rompel", *FULLY_INDEPENDENT)
NONE = "none"
CSV_DIGITS = 1000


class Table(NamedTuple):
    """`places` has, for each answer, its values of the `swept` arguments."""

    swept: list[str]
    places: list[list[Node]]
    answers: Sequence[Solution]


def described(names: Sequence[str], values: Sequence[Node]) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in zip(names, values, strict=True))


def standing(answer: Solution) -> str:
    """One word for how much is known."""
    if answer.value_text is None:
        return answer.status
    if not answer.is_monotone:
        return "nearby"
    return "sharp" if answer.sharp else "bracket" if answer.refuted_text else "bound"


def _compared(table: Table) -> list[str]:
    return [name for name in BOUNDS if any(name in answer.textbook for answer in table.answers)]


def _number(text: str | None) -> Cell:
    return "" if text is None else parse_expression(text)


def _columns(table: Table) -> dict[str, list[Cell]]:
    """An empty cell does not apply, and NONE is a bound that applies but gives nothing."""
    columns: dict[str, list[Cell]] = {
        name: [place[index] for place in table.places] for index, name in enumerate(table.swept)
    }
    if asked := table.answers[0].asked:
        columns[asked] = [
            NONE if a.status == "refuted" else _number(a.value_text) for a in table.answers
        ]
    else:
        columns["worst case"] = [_number(answer.worst_text) for answer in table.answers]
    if any(answer.onward for answer in table.answers):
        columns["all from"] = [node(a.onward) if a.onward else "" for a in table.answers]
    columns["status"] = list(map(standing, table.answers))
    if "bracket" in columns["status"]:
        columns["false at"] = [_number(answer.refuted_text) for answer in table.answers]
    seeds = [answer.seed if answer else None for answer in table.answers]
    if any(seeds):
        columns["seed bits"] = [node(seed.bits) if seed else "" for seed in seeds]
    for name in _compared(table):
        columns[name] = [
            answer.textbook.get(name, "") or NONE * (name in answer.textbook)
            for answer in table.answers
        ]
    return columns


def _rows(
    table: Table, number: Callable[[Node], str], words: Callable[[str], str]
) -> list[list[str]]:
    cells = [[name, *column] for name, column in _columns(table).items()]
    return [
        [words(cell) if isinstance(cell, str) else number(cell) for cell in row]
        for row in zip(*cells, strict=True)
    ]


def _notes(table: Table) -> list[str]:
    notes = []
    if names := _compared(table):
        notes.append(f"The columns from {names[0]} on are textbook comparisons, not certified.")
    if full := [name for name in names if name in FULLY_INDEPENDENT]:
        notes.append(f"Full independence is assumed by {' and '.join(full)}.")
    if (question := table.answers[0].question).union is not None:
        one = "bucket" if question.model == "hashing" else "event"
        notes.append(f"Delta is a union bound; what is sharp is the bound for one {one}.")
    return notes


def as_text(table: Table) -> str:
    rows = _rows(table, show, str)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    notes = _notes(table)
    return "\n".join(lines + [""] * bool(notes) + notes)


def _plain(tree: Node) -> str:
    """A numeral that a spreadsheet reads: all of an integer, or else a decimal."""
    if tree == INFINITY:
        return "inf"
    with in_caller(Limits()):
        value = approximate(tree)
    if value.q == 1:
        return str(value)
    is_finite = decimal(value, CSV_DIGITS) == decimal(value, CSV_DIGITS, up=True)
    return decimal(value, CSV_DIGITS if is_finite and "^" not in show(tree) else 17)


def as_csv(table: Table) -> str:
    """No cell has a comma, a quote or a formula: each is a numeral or one of our own words."""
    header, *rows = _rows(table, _plain, lambda word: word * (word != NONE))
    marked = [f"{name} (comparison)" if name in BOUNDS else name for name in header]
    return "\n".join(",".join(row) for row in [marked, *rows]) + "\n"


def as_latex(table: Table) -> str:
    names = {"delta": r"$\delta$", "k": "$k$", "n": "$n$", "k-th moment": "$k$-th moment"}
    rows = _rows(
        table,
        lambda tree: f"${latex(tree)}$",
        lambda word: names.get(word, escape(word.replace("_", " "))),
    )
    header, *body = [" & ".join(row) + r" \\" for row in rows]
    opening = rf"\begin{{tabular}}{{{'r' * len(rows[0])}}}"
    lines = [opening, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "\n".join([f"% {note}" for note in _notes(table)] + lines) + "\n"


def as_html(table: Table) -> str:
    import html

    header, *rows = _rows(table, lambda tree: html.escape(show(tree)), html.escape)
    lines = ["<tr><th>" + "</th><th>".join(header) + "</th></tr>"]
    lines += ["<tr><td>" + "</td><td>".join(row) + "</td></tr>" for row in rows]
    return "\n".join(["<table>", *lines, "</table>", f"<p>{' '.join(_notes(table))}</p>"])
