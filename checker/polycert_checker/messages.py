"""Numbers and trees as they stand in a message: short, however large they are."""

from flint import fmpq

from polycert_checker.errors import Unsupported
from polycert_grammar.errors import shorten
from polycert_grammar.numerals import decimal
from polycert_grammar.printer import show
from polycert_grammar.tree import Operand, node


def brief(value: Operand, width: int = 60) -> str:
    return shorten(show(node(value)), width)


def about(value: fmpq, digits: int = 25) -> str:
    """A number, exact if that is short."""
    return str(value) if value.height_bits() <= 40 else f"about {decimal(value, digits, True)}"


class WrongForm(Unsupported):
    """The `cause`, and then the form that the rule reads, which a caller may replace by its own."""

    def __init__(self, cause: str, form: str = "") -> None:
        super().__init__(f"{cause}; {form}" if form else cause)
        self.cause = cause
