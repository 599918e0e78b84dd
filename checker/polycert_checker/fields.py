"""Typed reading of a step's fields."""

from collections.abc import Callable, Mapping, Sequence

from flint import fmpq, fmpz

from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.numbers import constants
from polycert_grammar.errors import shorten
from polycert_grammar.tree import (
    RELATIONS,
    WHERE,
    Bind,
    Name,
    Node,
    Number,
    Op,
    Step,
    Value,
    free_names,
    unshadowed,
)


def _is_formula(value: Value) -> bool:
    return isinstance(value, Op | Bind) and value.head in (*RELATIONS, *WHERE, "and", "or", "not")


def as_expression(value: Value, what: str, *variables: str) -> Node:
    if isinstance(value, Step | list) or _is_formula(value):
        raise Rejected(f"{what} must be an expression")
    return _in_scope(value, what, variables)


def _in_scope(value: Node, what: str, variables: tuple[str, ...]) -> Node:
    if stray := free_names(value) - set(variables):
        raise Rejected(f"{what} uses {shorten(min(stray))}, which is not defined there")
    return unshadowed(value, variables)


def as_rational(value: Value, what: str) -> fmpq:
    if isinstance(value, Number):
        return value.value
    number = constants.rational(as_expression(value, what))
    if number is None:
        raise Rejected(f"{what} must be rational")
    return number


def as_integer(value: Value, what: str) -> fmpz:
    number = as_rational(value, what)
    if number.q != 1:
        raise Rejected(f"{what} must be an integer")
    return number.p


def as_list(value: Value, what: str) -> list[Value]:
    if not isinstance(value, list):
        raise Rejected(f"{what} must be a list")
    limits.spend(len(value))
    return value


def as_step(value: Value, what: str) -> Step:
    if not isinstance(value, Step):
        raise Rejected(f"{what} must be a step, such as rule {{ ... }}")
    return value


class Fields:
    """A field that is missing, of the wrong type, or never read rejects the step."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        self._values = values
        self._unread = set(values)

    def has(self, key: str) -> bool:
        return key in self._values

    def value(self, key: str) -> Value:
        if key not in self._values:
            raise Rejected(f"the field {key} is missing")
        self._unread.discard(key)
        return self._values[key]

    def finish(self) -> None:
        if self._unread:
            raise Rejected(f"the field {shorten(min(self._unread))} does not belong here")

    def expression(self, key: str, *variables: str) -> Node:
        return as_expression(self.value(key), key, *variables)

    def formula(self, key: str, *variables: str) -> Node:
        value = self.value(key)
        if isinstance(value, Step | list) or not _is_formula(value):
            raise Rejected(f"{key} must be a formula in parentheses")
        return _in_scope(value, key, variables)

    def flag(self, key: str) -> bool:
        if (value := self.integer(key)) not in (0, 1):
            raise Rejected(f"{key} must be 1 or 0")
        return value == 1

    def rational(self, key: str) -> fmpq:
        return as_rational(self.value(key), key)

    def integer(self, key: str) -> int:
        return int(as_integer(self.value(key), key))

    def step(self, key: str) -> Step:
        return as_step(self.value(key), key)

    def items(self, key: str, count: int | None = None) -> list[Value]:
        items = as_list(self.value(key), key)
        if count not in (None, len(items)):
            raise Rejected(f"{key} must list {count}, not {len(items)}")
        return items

    def expressions(self, key: str, *variables: str, count: int | None = None) -> list[Node]:
        return [as_expression(x, f"each of {key}", *variables) for x in self.items(key, count)]

    def rationals(self, key: str) -> list[fmpq]:
        return [as_rational(item, f"each of {key}") for item in self.items(key)]

    def integers(self, key: str) -> list[int]:
        return [int(as_integer(item, f"each of {key}")) for item in self.items(key)]

    def steps(self, key: str, count: int | None = None) -> list[Step]:
        return [as_step(item, f"each of {key}") for item in self.items(key, count)]

    def owed(self, key: str, claims: Sequence[Node], owe: Callable[[Node, Step], object]) -> None:
        """The field has a step for each claim, in order."""
        for claim, step in zip(claims, self.steps(key, len(claims)), strict=True):
            owe(claim, step)

    def citation(self) -> str:
        """The name in the field `claim`, the one place where a claim's name can stand."""
        name = self.value("claim")
        if not isinstance(name, Name):
            raise Rejected("claim must be the name of a claim")
        return name.id
