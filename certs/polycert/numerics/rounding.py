"""A rational that stands for a constant, where a search or a message needs one."""

from flint import fmpq

from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Node


def approximate(constant: Node, bits: int = 128) -> fmpq:
    """The value itself if it is rational."""
    value = constants.rational(constant)
    return balls.midpoint(constants.enclose(constant, bits)) if value is None else value
